#include "isa/x86/census.h"

#include "isa/x86/recognise.h"
#include "isa/x86/zydis.h"

#include <elf.h>
#include <string.h>

enum {
    TRIPS_OF_A_LOOP = 10,
    /* After so many bytes, decoding that began within an instruction has found its step. */
    BYTES_TO_FIND_THE_STEP = 32,
};

const int census_elf_machine = EM_X86_64;

struct sighting {
    size_t offset;
    uint32_t entry;
    bool is_in_loop;
};

typedef ARRAY(struct sighting) sighting_list;

static bool has_one_source_register(const struct form *form)
{
    const struct operand *first = NULL;
    size_t count = 0;
    for (const struct operand *operand = form->operands;
         operand < form->operands + form->operand_count; operand++) {
        if (!operand_is_encoded_register(operand) || !operand->reads ||
            operand->field == FIELD_MASK)
            continue;
        first = first ? first : operand;
        if (operand->file != first->file || operand->number != first->number)
            return false;
        count++;
    }
    return count > 1;
}

static uint32_t entry_of(struct census *census, const char *form)
{
    struct bytes key = {(const uint8_t *)form, strlen(form)};
    const uint32_t *known = lookup_find(&census->forms, key);
    if (known)
        return *known;
    lookup_add(&census->forms, key, (uint32_t)census->entries.count);
    *ARRAY_PUSH(&census->entries) = (struct census_entry){form};
    return (uint32_t)census->entries.count - 1;
}

/* Naming a form takes ten times as long as decoding, and what decides the name precedes the
 * displacement and the immediates. The low bit of the result says whether the sources are alike. */
static uint32_t find_entry(struct census *census, const ZydisDecodedInstruction *instruction,
                           struct bytes code)
{
    const ZydisDecodedInstructionRaw *raw = &instruction->raw;
    struct bytes key = {code.data, raw->disp.size     ? raw->disp.offset
                                   : raw->imm[0].size ? raw->imm[0].offset
                                                      : instruction->length};
    const uint32_t *known = lookup_find(&census->encodings, key);
    if (known)
        return *known;
    struct form form;
    const struct catalogue_entry *found =
        form_decode(&form, code) ? recognise_nearest_form(&form) : NULL;
    uint32_t entry =
        entry_of(census, found ? found->name : "") << 1 | (found && has_one_source_register(&form));
    lookup_add(&census->encodings, key, entry);
    return entry;
}

static void count(struct census *census, uint32_t entry, double weight)
{
    census->total += weight;
    census->entries.items[entry >> 1].weight += weight;
    census->entries.items[entry >> 1].same_register_weight += entry & 1 ? weight : 0;
}

/* Moves `code` to the next instruction, over any bytes that are none. */
static bool decode_next(struct bytes *code, ZydisDecodedInstruction *instruction)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    for (; code->size > 0; code->data++, code->size--)
        if (ZYAN_SUCCESS(
                ZydisDecoderDecodeInstruction(&decoder, NULL, code->data, code->size, instruction)))
            return true;
    return false;
}

static struct bytes after(struct bytes code, const ZydisDecodedInstruction *instruction)
{
    return (struct bytes){code.data + instruction->length, code.size - instruction->length};
}

void census_add_block(struct census *census, struct bytes code, double weight)
{
    for (ZydisDecodedInstruction next; decode_next(&code, &next); code = after(code, &next))
        count(census, find_entry(census, &next, code), weight);
}

static void mark_loop(sighting_list *seen, size_t head)
{
    for (size_t i = seen->count; i-- > 0 && seen->items[i].offset >= head;)
        seen->items[i].is_in_loop = true;
}

/* A loop is what a conditional branch jumps back over, unless that holds a return or a jump: then
 * it is more often the way back from a rare case. */
void census_add_text(struct census *census, struct bytes code, bool is_cut)
{
    sighting_list seen = {0};
    const uint8_t *start = code.data;
    size_t straight_from = 0;
    for (ZydisDecodedInstruction next; decode_next(&code, &next); code = after(code, &next)) {
        size_t offset = (size_t)(code.data - start);
        size_t end = offset + next.length;
        ZydisInstructionCategory category = next.meta.category;
        bool is_filling =
            next.mnemonic == ZYDIS_MNEMONIC_NOP || next.mnemonic == ZYDIS_MNEMONIC_INT3;
        bool is_skipped =
            (is_filling && offset == straight_from) || (is_cut && offset < BYTES_TO_FIND_THE_STEP);
        if (is_skipped || category == ZYDIS_CATEGORY_RET || category == ZYDIS_CATEGORY_UNCOND_BR)
            straight_from = end;
        if (!is_skipped)
            *ARRAY_PUSH(&seen) = (struct sighting){offset, find_entry(census, &next, code)};
        if (category != ZYDIS_CATEGORY_COND_BR)
            continue;
        int64_t target = (int64_t)end + next.raw.imm[0].value.s;
        if (target >= (int64_t)straight_from && target < (int64_t)offset)
            mark_loop(&seen, (size_t)target);
    }
    ARRAY_EACH(sighting, &seen)
        count(census, sighting->entry, sighting->is_in_loop ? TRIPS_OF_A_LOOP : 1);
    free(seen.items);
}

void census_add_shares(struct census *census, const struct census *other)
{
    ARRAY_EACH(entry, &other->entries) {
        uint32_t index = entry_of(census, entry->form);
        census->entries.items[index].weight += entry->weight / other->total;
        census->entries.items[index].same_register_weight +=
            entry->same_register_weight / other->total;
    }
    census->total++;
}

void census_free(struct census *census)
{
    free(census->entries.items);
    lookup_free(&census->encodings);
    lookup_free(&census->forms);
}
