#include "reports/exegesis/opcodes.h"

#include "reports/x86/probe.h"
#include "support/lookup.h"

#include <string.h>
#include <strings.h>
#include <sys/param.h>

enum {
    MOST_NAMES_TO_GUESS = 64,
};

/* The two run in step. */
struct survey {
    opcode_forms forms;
    struct llvm_code *codes;
};

struct opcode_key opcodes_key(const char *opcode)
{
    static const char *const marks[] = {"_Int", "_REV", "_NOREX", "_alt"};
    struct opcode_key key = {{0}};
    text_copy(key.text, MIN(sizeof key.text, strcspn(opcode, " ") + 1), opcode);
    TABLE_EACH(mark, marks) {
        char *at = strstr(key.text, *mark);
        if (at)
            memmove(at, at + strlen(*mark), strlen(at + strlen(*mark)) + 1);
    }
    return key;
}

const struct llvm_instruction *opcodes_single(const struct llvm_code *code)
{
    struct form form;
    bool is_single = !code->problem && code->instructions.count == 1 &&
                     form_decode(&form, buffer_bytes(&code->bytes)) && !probe_ignored_prefix(&form);
    return is_single ? code->instructions.items : NULL;
}

/* `add r8, r8` before `add r8h, r8`, and `lea r64, m [base+disp8]` before the other shapes. */
static int compare_plainness(const void *left, const void *right)
{
    const struct catalogue_entry *a = *(const struct catalogue_entry *const *)left;
    const struct catalogue_entry *b = *(const struct catalogue_entry *const *)right;
    size_t a_length = strlen(a->name) * !strstr(a->name, "m [base+disp8]");
    size_t b_length = strlen(b->name) * !strstr(b->name, "m [base+disp8]");
    return a_length != b_length ? (a_length < b_length ? -1 : 1) : strcmp(a->name, b->name);
}

static bool begins_any(const char *mnemonic, const text_list *names)
{
    ARRAY_EACH(name, names)
        if (strncasecmp(*name, mnemonic, strnlen(mnemonic, 3)) == 0)
            return true;
    return false;
}

/* Asks about the whole catalogue, or only the forms whose mnemonic begins as one of the names. */
static bool survey_open(struct survey *survey, const struct llvm *llvm, const text_list *names,
                        struct error *error)
{
    *survey = (struct survey){0};
    for (size_t i = 0; i < catalogue_size; i++)
        if (!names || begins_any(catalogue_entries[i].mnemonic, names))
            *ARRAY_PUSH(&survey->forms) = &catalogue_entries[i];
    size_t count = survey->forms.count;
    survey->codes = memory_allocate(count + 1, sizeof *survey->codes);
    if (count > 0)
        qsort(survey->forms.items, count, sizeof(struct catalogue_entry *), compare_plainness);
    for (size_t i = 0; i < count; i++)
        buffer_append(&survey->codes[i].bytes, survey->forms.items[i]->encoding,
                      survey->forms.items[i]->size);
    return llvm_disassemble(llvm, survey->codes, count, error);
}

static void survey_close(struct survey *survey)
{
    for (size_t i = 0; i < survey->forms.count; i++)
        llvm_code_free(&survey->codes[i]);
    free(survey->codes);
    free(survey->forms.items);
}

/* The number that the opcode was given first, or else `number`, which it then keeps. */
static uint32_t place_of(struct lookup *places, const char *opcode, size_t number)
{
    struct opcode_key key = opcodes_key(opcode);
    struct bytes bytes = {(const uint8_t *)key.text, strlen(key.text)};
    if (!lookup_find(places, bytes))
        lookup_add(places, bytes, (uint32_t)number);
    return *lookup_find(places, bytes);
}

static bool search(const struct llvm *llvm, const text_list *names, bool guesses,
                   opcode_forms *forms, struct error *error)
{
    struct lookup places = {0};
    for (size_t i = 0; i < names->count; i++) {
        forms[i].count = 0;
        place_of(&places, names->items[i], i);
    }
    struct survey survey;
    bool ok = survey_open(&survey, llvm, guesses ? names : NULL, error);
    for (size_t i = 0; ok && i < survey.forms.count; i++) {
        const struct llvm_instruction *instruction = opcodes_single(&survey.codes[i]);
        size_t place =
            instruction ? place_of(&places, instruction->opcode, names->count) : names->count;
        if (place < names->count)
            *ARRAY_PUSH(&forms[place]) = survey.forms.items[i];
    }
    for (size_t i = 0; i < names->count; i++) {
        uint32_t first = place_of(&places, names->items[i], i);
        for (size_t j = 0; first != i && j < forms[first].count; j++)
            *ARRAY_PUSH(&forms[i]) = forms[first].items[j];
    }
    survey_close(&survey);
    lookup_free(&places);
    return ok;
}

/* Most opcodes begin as their mnemonic does, which spares asking about the whole catalogue. */
bool opcodes_find(const struct llvm *llvm, const text_list *names, opcode_forms *forms,
                  struct error *error)
{
    if (names->count <= MOST_NAMES_TO_GUESS && !search(llvm, names, true, forms, error))
        return false;
    for (size_t i = 0; i < names->count; i++)
        if (forms[i].count == 0)
            return search(llvm, names, false, forms, error);
    return true;
}

bool opcodes_list(const struct llvm *llvm, size_t most, opcode_forms *forms, struct error *error)
{
    struct survey survey;
    struct lookup places = {0};
    size_t *counts = memory_allocate(catalogue_size, sizeof *counts);
    bool ok = survey_open(&survey, llvm, NULL, error);
    for (size_t i = 0; ok && i < survey.forms.count; i++) {
        const struct llvm_instruction *instruction = opcodes_single(&survey.codes[i]);
        if (instruction && counts[place_of(&places, instruction->opcode, i)]++ < most)
            *ARRAY_PUSH(forms) = survey.forms.items[i];
    }
    free(counts);
    lookup_free(&places);
    survey_close(&survey);
    return ok;
}

bool opcodes_name(const struct llvm *llvm, long index, text_list *names, struct error *error)
{
    struct survey survey;
    bool ok = survey_open(&survey, llvm, NULL, error);
    const char *name = NULL;
    for (size_t i = 0; ok && !name && i < survey.forms.count; i++) {
        const struct llvm_instruction *instruction = opcodes_single(&survey.codes[i]);
        name = instruction && instruction->index == index ? instruction->opcode : NULL;
    }
    if (name)
        text_list_add(names, name);
    survey_close(&survey);
    return ok &&
           (name || error_set(error,
                              "--opcode-index: LLVM %s gives no form the opcode %ld, which may "
                              "be a pseudo-instruction or another build's; use --opcode-name",
                              llvm->version, index));
}
