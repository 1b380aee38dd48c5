/* Run by the build: offers Zydis's decoder every opcode with every prefix and kind of operand, and
 * writes the distinct forms that it accepts as the C source of the catalogue. */
#include "isa/x86/catalogue.h"
#include "isa/x86/encode.h"
#include "support/text.h"

#include <search.h>
#include <stdio.h>
#include <string.h>

struct found {
    struct catalogue_entry entry;
    bool is_evex;
    unsigned cost; /* of two encodings with one name, the cheaper stands for the form */
};

static void *forms;
static FILE *output;

static int compare_found(const void *left, const void *right)
{
    const struct found *a = left;
    const struct found *b = right;
    int order = strcmp(a->entry.name, b->entry.name);
    return order ? order : a->is_evex - b->is_evex;
}

/* Prefers no redundant prefix or ignored bit, and the long nop that manuals recommend to the
 * reserved ones. */
static unsigned cost_of(const struct form *form, size_t size)
{
    bool is_reserved_nop = text_equal(form->mnemonic, "nop") && form->opcode.map == 1 &&
                           (form->opcode.byte != 0x1f || form->opcode.modrm & 0x38);
    return (unsigned)size + 4U * form->opcode.prefix_count + form->opcode.b +
           (is_reserved_nop ? 100 : 0);
}

static void add_form(const struct form *form)
{
    static struct buffer code;
    struct instruction example = instruction_example(form);
    buffer_clear(&code);
    instruction_encode(&example, &code);
    struct form again;
    if (form_decode(&again, buffer_bytes(&code)) != code.size)
        return;

    struct found found = {.is_evex = again.opcode.scheme == SCHEME_EVEX,
                          .cost = cost_of(&again, code.size),
                          .entry.size = (uint8_t)code.size};
    text_copy(found.entry.name, sizeof found.entry.name, again.name);
    text_copy(found.entry.mnemonic, sizeof found.entry.mnemonic, again.mnemonic);
    memcpy(found.entry.encoding, code.data, code.size);
    struct found **known = tfind(&found, &forms, compare_found);
    if (!known)
        tsearch(memcpy(memory_allocate(1, sizeof found), &found, sizeof found), &forms,
                compare_found);
    else if (found.cost < (*known)->cost)
        **known = found;
}

static void add_with_shapes(struct form *form)
{
    static const uint8_t shapes[] = {
        SHAPE_BASE | SHAPE_DISP8,
        SHAPE_BASE | SHAPE_DISP32,
        SHAPE_BASE | SHAPE_INDEX,
        SHAPE_BASE | SHAPE_INDEX | SHAPE_DISP8,
        SHAPE_BASE | SHAPE_INDEX | SHAPE_DISP32,
        SHAPE_BASE | SHAPE_INDEX | SHAPE_SCALE,
        SHAPE_BASE | SHAPE_INDEX | SHAPE_SCALE | SHAPE_DISP8,
        SHAPE_BASE | SHAPE_INDEX | SHAPE_SCALE | SHAPE_DISP32,
        SHAPE_INDEX | SHAPE_SCALE | SHAPE_DISP32,
        SHAPE_RIP | SHAPE_DISP32,
    };
    TABLE_EACH(shape, shapes) {
        form->shape = *shape;
        add_form(form);
    }
}

/* Returns whether `head` followed by zeros is an instruction that has a ModRM byte, or none. */
static bool probe(const uint8_t *head, size_t size)
{
    uint8_t bytes[2 * INSTRUCTION_MAX_SIZE] = {0};
    memcpy(bytes, head, size);
    struct form form;
    if (!form_decode(&form, (struct bytes){bytes, sizeof bytes}))
        return true;
    /* The first kind belongs to one discontinued coprocessor. The second is a plain operand that
     * the SIB byte of a probe, which is there for gathers, turned into another address shape. */
    bool needs_index = form.vector_index_bits || form_uses_file(&form, FILE_TILE);
    if (text_starts_with(form.isa, "KNC") || (form.shape & SHAPE_INDEX && !needs_index))
        return true;
    add_form(&form);
    if (form.branch == BRANCH_CONDITIONAL) {
        form.is_taken = true;
        add_form(&form);
    }
    /* One address computation, one load and one store show what each address shape costs. */
    if (text_equal(form.mnemonic, "lea") || text_equal(form.name, "mov r64, m64") ||
        text_equal(form.name, "mov m64, r64"))
        add_with_shapes(&form);
    /* These do nothing with any other address. */
    if (text_equal(form.isa, "ICACHE_PREFETCH")) {
        form.shape = SHAPE_RIP | SHAPE_DISP32;
        add_form(&form);
    }
    return form.opcode.has_modrm;
}

/* Tries every opcode after `head`, with each reg field and with each ModRM value in `rms`. */
static void probe_opcodes(uint8_t *head, size_t size, struct bytes rms)
{
    const uint8_t sib_rsi_plus_8_rdi = 0xfe;
    for (unsigned opcode = 0; opcode < 256; opcode++) {
        bool goes_on = true;
        for (size_t i = 0; goes_on && i < 8 * rms.size; i++) {
            uint8_t rm = rms.data[i / 8];
            head[size] = (uint8_t)opcode;
            head[size + 1] = (uint8_t)(rm | (i % 8) << 3);
            head[size + 2] = rm == 4 ? sib_rsi_plus_8_rdi : 0;
            goes_on = probe(head, size + 3);
        }
    }
}

static const uint8_t all_rms[] = {0x00, 0x04, 0xc0, 0xc1, 0xc2, 0xc3, 0xc4, 0xc5, 0xc6, 0xc7};
static const uint8_t few_rms[] = {0x00, 0x04, 0xc2};

static void probe_legacy(void)
{
    static const char *const prefixes[] = {"",         "\x66",     "\xf2",     "\xf3", "\xf0",
                                           "\x66\xf2", "\x66\xf3", "\x66\xf0", "\x67"};
    static const char *const escapes[] = {"", "\x0f", "\x0f\x38", "\x0f\x3a"};
    TABLE_EACH(prefix, prefixes) {
        for (unsigned wide = 0; wide < 2; wide++) {
            TABLE_EACH(escape, escapes) {
                char head[INSTRUCTION_MAX_SIZE];
                int size =
                    snprintf(head, sizeof head, "%s%s%s", *prefix, wide ? "\x48" : "", *escape);
                probe_opcodes((uint8_t *)head, (size_t)size,
                              (struct bytes){all_rms, sizeof all_rms});
            }
        }
    }
    for (unsigned suffix = 0; suffix < 256; suffix++) {
        probe((uint8_t[]){0x0f, 0x0f, 0xc1, (uint8_t)suffix}, 4);
        probe((uint8_t[]){0x0f, 0x0f, 0x00, (uint8_t)suffix}, 4);
    }
}

static void probe_vex(void)
{
    static const uint8_t maps[] = {1, 2, 3, 8, 9, 10};
    TABLE_EACH(map, maps) {
        for (unsigned w_l_pp = 0; w_l_pp < 16; w_l_pp++) {
            uint8_t head[INSTRUCTION_MAX_SIZE] = {*map < 8 ? 0xc4 : 0x8f, 0xe0 | *map,
                                                  (uint8_t)((w_l_pp & 8) << 4 | 0x78 | w_l_pp % 8)};
            probe_opcodes(head, 3, (struct bytes){all_rms, sizeof all_rms});
        }
    }
}

static void probe_evex(void)
{
    static const uint8_t maps[] = {1, 2, 3, 5, 6};
    static const uint8_t maskings[] = {0x00, 0x01, 0x81};
    TABLE_EACH(map, maps) {
        for (unsigned w_pp = 0; w_pp < 8; w_pp++) {
            for (unsigned length_b = 0; length_b < 6; length_b++) {
                TABLE_EACH(masking, maskings) {
                    uint8_t head[INSTRUCTION_MAX_SIZE] = {
                        0x62, 0xf0 | *map, (uint8_t)((w_pp & 4) << 5 | 0x7c | w_pp % 4),
                        (uint8_t)(*masking | length_b << 4 | 8)};
                    probe_opcodes(head, 4, (struct bytes){few_rms, sizeof few_rms});
                }
            }
        }
    }
}

static ARRAY(struct catalogue_entry) entries;

static void list_entry(const void *node, VISIT visit, int depth)
{
    (void)depth;
    if (visit != postorder && visit != leaf)
        return;
    const struct found *found = *(const struct found *const *)node;
    struct found twin = *found;
    twin.is_evex = false;
    struct catalogue_entry *entry = ARRAY_PUSH(&entries);
    *entry = found->entry;
    if (found->is_evex && tfind(&twin, &forms, compare_found))
        snprintf(entry->name, sizeof entry->name, "{evex} %.64s", found->entry.name);
}

static int compare_entries(const void *left, const void *right)
{
    return strcmp(((const struct catalogue_entry *)left)->name,
                  ((const struct catalogue_entry *)right)->name);
}

int main(int count, char **arguments)
{
    output = count == 2 ? fopen(arguments[1], "we") : NULL;
    if (!output) {
        fputs("usage: probe_forms OUTPUT.c\n", stderr);
        return EXIT_FAILURE;
    }
    probe_legacy();
    probe_vex();
    probe_evex();
    twalk(forms, list_entry);
    qsort(entries.items, entries.count, sizeof *entries.items, compare_entries);

    fputs("#include \"isa/x86/catalogue.h\"\n"
          "const struct catalogue_entry catalogue_entries[] = {\n",
          output);
    ARRAY_EACH(entry, &entries) {
        fprintf(output, "{\"%s\", \"%s\", %u, {", entry->name, entry->mnemonic, entry->size);
        for (size_t i = 0; i < entry->size; i++)
            fprintf(output, "0x%02x,", entry->encoding[i]);
        fputs("}},\n", output);
    }
    fprintf(output, "};\nconst size_t catalogue_size = %zu;\n", entries.count);
    return fclose(output) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
