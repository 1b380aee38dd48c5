#include "reports/exegesis/identify.h"

#include "reports/exegesis/opcodes.h"

#include <string.h>
#include <sys/param.h>

enum {
    /* Bounds the search of one benchmark's code, in comparisons. */
    MOST_EFFORT = 1 << 20,
    FEWEST_REPEATED = 4,
};

static uint32_t add_code(struct identities *identities, struct bytes bytes)
{
    const uint32_t *known = lookup_find(&identities->known, bytes);
    if (known)
        return *known;
    uint32_t index = (uint32_t)identities->codes.count;
    lookup_add(&identities->known, bytes, index);
    struct llvm_code *code = ARRAY_PUSH(&identities->codes);
    *code = (struct llvm_code){0};
    buffer_append(&code->bytes, bytes.data, bytes.size);
    return index;
}

static void split(struct identities *identities, struct bytes code, identity *pieces)
{
    struct form form;
    for (size_t size = 0; code.size > 0 && (size = form_decode(&form, code)) > 0;) {
        *ARRAY_PUSH(pieces) = add_code(identities, (struct bytes){code.data, size});
        code = (struct bytes){code.data + size, code.size - size};
    }
}

static bool is_match(const struct llvm_code *code, const char *wanted)
{
    if (code->problem || code->instructions.count == 0)
        return false;
    const char *opcode = code->instructions.items[code->instructions.count - 1].opcode;
    return text_equal(opcodes_key(wanted).text, opcodes_key(opcode).text);
}

/* An opcode may have been renamed, or be one that LLVM's disassembler never gives. But a
 * benchmark's code repeats its `length` instructions. */
static bool is_repeated(const struct identities *identities, const uint32_t *pieces, size_t end,
                        size_t length)
{
    size_t span = MAX(2 * length, FEWEST_REPEATED);
    bool is_so = span <= end;
    for (size_t i = 1; is_so && i + length <= span; i++)
        is_so = pieces[end - i] == pieces[end - i - length] &&
                !identities->codes.items[pieces[end - i]].problem;
    return is_so;
}

/* Keeps the last run of pieces that has the wanted opcodes: the set-up code comes first. */
static void narrow(const struct identities *identities, const text_list *wanted, identity *pieces)
{
    size_t end = pieces->count;
    pieces->count = 0;
    for (size_t effort = 0; end >= wanted->count && effort < MOST_EFFORT; end--) {
        const uint32_t *run = pieces->items + end - wanted->count;
        size_t same = 0;
        while (same < wanted->count &&
               is_match(&identities->codes.items[run[same]], wanted->items[same]))
            same++;
        effort += wanted->count;
        if (same == wanted->count || is_repeated(identities, pieces->items, end, wanted->count)) {
            memmove(pieces->items, run, wanted->count * sizeof *run);
            pieces->count = wanted->count;
            return;
        }
    }
}

static bool disassemble_from(struct identities *identities, size_t first, const struct llvm *llvm,
                             struct error *error)
{
    return first == identities->codes.count ||
           llvm_disassemble(llvm, identities->codes.items + first, identities->codes.count - first,
                            error);
}

/* An opcode's plainest form stands for it. */
static bool consult_catalogue(struct identities *identities, const struct llvm *llvm,
                              const benchmarks *list, struct error *error)
{
    text_list names = {0};
    for (size_t i = 0; i < list->count; i++)
        ARRAY_EACH(instruction, &list->items[i].instructions)
            if (identities->of[i].count == 0)
                *ARRAY_PUSH(&names) = strndup(*instruction, strcspn(*instruction, " "));
    size_t earlier = identities->codes.count;
    opcode_forms *forms = memory_allocate(names.count + 1, sizeof *forms);
    bool ok = opcodes_find(llvm, &names, forms, error);
    const opcode_forms *next = forms;
    for (size_t i = 0; i < list->count; i++) {
        identity *found = &identities->of[i];
        if (found->count > 0)
            continue;
        for (size_t j = 0; j < list->items[i].instructions.count; j++, next++)
            if (next->count > 0)
                *ARRAY_PUSH(found) = add_code(identities, catalogue_encoding(next->items[0]));
        if (found->count < list->items[i].instructions.count)
            found->count = 0;
    }
    for (size_t i = 0; i < names.count; i++)
        free(forms[i].items);
    free(forms);
    text_list_free(&names);
    return ok && disassemble_from(identities, earlier, llvm, error);
}

bool identities_find(struct identities *identities, const struct llvm *llvm, const benchmarks *list,
                     struct error *error)
{
    *identities = (struct identities){.of = memory_allocate(list->count + 1, sizeof(identity)),
                                      .count = list->count};
    for (size_t i = 0; i < list->count; i++)
        split(identities, buffer_bytes(&list->items[i].code), &identities->of[i]);
    if (!disassemble_from(identities, 0, llvm, error))
        return false;
    for (size_t i = 0; i < list->count; i++)
        narrow(identities, &list->items[i].instructions, &identities->of[i]);
    return consult_catalogue(identities, llvm, list, error);
}

struct llvm_code *identities_first(const struct identities *identities, size_t benchmark)
{
    const identity *found = &identities->of[benchmark];
    return found->count > 0 ? &identities->codes.items[found->items[0]] : NULL;
}

void identities_free(struct identities *identities)
{
    for (size_t i = 0; i < identities->count; i++)
        free(identities->of[i].items);
    free(identities->of);
    ARRAY_EACH(code, &identities->codes)
        llvm_code_free(code);
    free(identities->codes.items);
    lookup_free(&identities->known);
}
