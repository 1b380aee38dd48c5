#include "reports/tablegen/x86/samples.h"

#include "isa/x86/register_name.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_NAMES = 4,
};

/* What `latencies` may call one of an opcode's operands. */
struct names {
    struct end_name items[MOST_NAMES];
    size_t count;
};

static bool decode(struct form *form, const struct sample *sample)
{
    struct buffer bytes = {0};
    bool ok = buffer_append_unhex(&bytes, sample->form->encoding) &&
              form_decode(form, buffer_bytes(&bytes));
    buffer_free(&bytes);
    return ok;
}

bool sample_has_prefix(const struct sample *sample)
{
    struct form form;
    return decode(&form, sample) && (form.is_locked || form.is_repeated);
}

static void add_name(struct names *names, const struct operand *operand, const char *part)
{
    char name[OPERAND_NAME_SIZE];
    char whole[2 * OPERAND_NAME_SIZE];
    operand_write_name(operand, name);
    snprintf(whole, sizeof whole, "%s%s", name, part);
    if (names->count < MOST_NAMES)
        names->items[names->count++] = end_name_of(whole);
}

static struct names name_register(const struct form *form, const char *name, bool is_def)
{
    if (text_equal(name, "EFLAGS"))
        return (struct names){{end_name_of("flags"), end_name_of("flags.cf")}, 2};
    struct names names = {0};
    struct named_register found;
    if (!*name || !register_find(name, &found) || found.file == FILE_OTHER ||
        found.file == FILE_X87)
        return names;
    for (const struct operand *operand = form->operands;
         operand < form->operands + form->operand_count; operand++) {
        if (operand->number != found.number)
            continue;
        if (operand->kind == OPERAND_REGISTER && operand->file == found.file &&
            (!is_def || operand->writes))
            add_name(&names, operand, "");
        else if (operand->kind == OPERAND_MEMORY && found.file == FILE_GPR && !is_def)
            add_name(&names, operand, ".base");
    }
    return names;
}

static struct names name_def(const struct form *form, const struct sample *sample, size_t def)
{
    const struct sched_opcode *opcode = sample->opcode;
    if (def < opcode->def_count)
        return name_register(form, sample->operands[def], true);
    def -= opcode->def_count;
    return name_register(
        form, def < opcode->implicit_defs.count ? opcode->implicit_defs.items[def] : "", true);
}

static struct names name_use(const struct form *form, const struct sample *sample, size_t use)
{
    const struct sched_opcode *opcode = sample->opcode;
    const struct operand *address = form_explicit_address(form);
    size_t index = opcode->def_count + use;
    if (index >= opcode->operands.count) {
        index -= opcode->operands.count;
        return name_register(
            form, index < opcode->implicit_uses.count ? opcode->implicit_uses.items[index] : "",
            false);
    }
    enum sched_operand kind = opcode->operands.items[index];
    struct names names = {0};
    if (address && (kind == SCHED_BASE || kind == SCHED_INDEX))
        add_name(&names, address, kind == SCHED_BASE ? ".base" : ".index");
    else if (kind == SCHED_BASE || kind == SCHED_REGISTER)
        names = name_register(form, sample->operands[index], false);
    return names;
}

/* A form lists what it writes first, so of `rax` and `eax` the later is the source. */
static struct end_name source_among(struct names names)
{
    for (size_t i = names.count; i-- > 0;)
        if (!strchr(names.items[i].text, '.'))
            return names.items[i];
    return names.items[0];
}

void sample_name_ends(const struct sample *sample, struct end_name uses[TIMING_MOST_USES],
                      struct end_name defs[TIMING_MOST_DEFS])
{
    struct form form;
    bool is_known = decode(&form, sample);
    for (size_t use = 0; use < TIMING_MOST_USES; use++)
        uses[use] = is_known ? source_among(name_use(&form, sample, use)) : end_name_of("");
    for (size_t def = 0; def < TIMING_MOST_DEFS; def++)
        defs[def] = is_known ? name_def(&form, sample, def).items[0] : end_name_of("");
}

/* Where the flags or a register's halves have several latencies, the model has the longest. */
static void add_pair(struct sample *sample, struct sample_pair pair, const struct names *sources,
                     const struct names *destinations)
{
    pair.cycles = NAN;
    for (size_t i = 0; i < sources->count * destinations->count; i++) {
        const struct form_latency *row =
            machine_form_latency(sample->form, &sources->items[i % sources->count],
                                 &destinations->items[i / sources->count], DATA_ORDINARY);
        if (row && !isnan(row->cycles) && !(row->cycles <= pair.cycles)) {
            pair.cycles = row->cycles;
            pair.is_settled = row->is_settled && !row->is_upper_bound;
        }
    }
    if (!isnan(pair.cycles))
        *ARRAY_PUSH(&sample->pairs) = pair;
}

/* LLVM's x87 opcodes do not name the stack's registers, and have one latency for all. */
static void add_overall_latency(struct sample *sample, const struct form *form)
{
    struct sample_pair longest = {NO_USE, 0, NAN};
    ARRAY_EACH(row, &sample->form->latencies)
        if (row->data <= DATA_SMALL && !row->is_upper_bound && !isnan(row->cycles) &&
            !(row->cycles <= longest.cycles))
            longest = (struct sample_pair){NO_USE, 0, row->cycles, row->is_settled};
    if (form_uses_file(form, FILE_X87) && !isnan(longest.cycles))
        *ARRAY_PUSH(&sample->pairs) = longest;
}

void sample_read_form(struct sample *sample)
{
    struct form form;
    if (!decode(&form, sample))
        return;
    for (size_t i = 0; i < form.operand_count; i++) {
        const struct operand *operand = &form.operands[i];
        sample->reads_memory |= operand->kind == OPERAND_MEMORY && operand->reads;
        sample->is_vector |= operand->kind == OPERAND_REGISTER && operand->file != FILE_GPR &&
                             operand->file != FILE_OTHER;
    }
    sample->divides = strstr(form.mnemonic, "div") ||
                      (strstr(form.mnemonic, "sqrt") && !strstr(form.mnemonic, "rsqrt"));
    struct names defs[TIMING_MOST_DEFS];
    for (size_t def = 0; def < TIMING_MOST_DEFS; def++)
        defs[def] = name_def(&form, sample, def);
    for (int use = 0; use < TIMING_MOST_USES; use++) {
        struct names sources = name_use(&form, sample, (size_t)use);
        for (size_t def = 0; def < TIMING_MOST_DEFS; def++)
            if ((int)def != opcode_stack_def(sample->opcode))
                add_pair(sample, (struct sample_pair){use, def}, &sources, &defs[def]);
    }
    if (sample->pairs.count == 0)
        add_overall_latency(sample, &form);
}

int opcode_stack_def(const struct sched_opcode *opcode)
{
    if (!text_starts_with(opcode->name, "PUSH") && !text_starts_with(opcode->name, "POP"))
        return -1;
    for (size_t i = 0; i < opcode->implicit_defs.count; i++)
        if (text_matches(opcode->implicit_defs.items[i], "?SP"))
            return (int)(opcode->def_count + i);
    return -1;
}

bool opcode_is_typical(const struct sched_opcode *opcode)
{
    static const char *const names[] = {"MOV32rm", "MOV32mr", "MOV32ri", "MOVSSmr", "JMP64m"};
    TABLE_EACH(name, names)
        if (text_equal(opcode->name, *name))
            return true;
    return false;
}

bool opcode_can_zero(const struct sched_opcode *opcode)
{
    static const char *const operations[] = {"XOR", "SUB", "ANDN", "CMPGT"};
    TABLE_EACH(operation, operations)
        if (strstr(opcode->name, *operation))
            return true;
    return false;
}
