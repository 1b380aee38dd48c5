#include "reports/tablegen/profile.h"

#include "reports/llvm/registers.h"
#include "reports/tablegen/x86/samples.h"

#include <string.h>

/* The measured opcodes, by what a follower may have in common with them. */
struct leaders {
    struct lookup encodings, signatures;
};

struct profile *profiles_find(const struct profiles *profiles, const struct sched_opcode *opcode)
{
    return &profiles->items[opcode - profiles->schedule->opcodes.items];
}

static void write_key(struct buffer *key, const struct sched_opcode *opcode, bool has_prefix)
{
    buffer_clear(key);
    schedule_append_encoding(key, opcode);
    buffer_append_text(key, has_prefix ? "with a prefix" : "");
}

static void add_first(struct lookup *lookup, const struct buffer *key, size_t index)
{
    if (!lookup_find(lookup, buffer_bytes(key)))
        lookup_add(lookup, buffer_bytes(key), (uint32_t)index);
}

static void add_leader(struct leaders *leaders, const struct sched_opcode *opcode, size_t index,
                       bool has_prefix)
{
    struct buffer key = {0};
    write_key(&key, opcode, has_prefix);
    add_first(&leaders->encodings, &key, index);
    buffer_clear(&key);
    schedule_append_signature(&key, opcode);
    if (!has_prefix)
        add_first(&leaders->signatures, &key, index);
    buffer_free(&key);
}

static const struct sched_opcode *find_leader(const struct leaders *leaders,
                                              const struct schedule *schedule,
                                              const struct sched_opcode *opcode)
{
    bool has_prefix = opcode->is_locked || opcode->is_repeated;
    struct buffer key = {0};
    write_key(&key, opcode, has_prefix);
    const uint32_t *index = lookup_find(&leaders->encodings, buffer_bytes(&key));
    buffer_clear(&key);
    schedule_append_signature(&key, opcode);
    if (!index && !has_prefix)
        index = lookup_find(&leaders->signatures, buffer_bytes(&key));
    buffer_free(&key);
    return index ? &schedule->opcodes.items[*index] : NULL;
}

/* A follower may lack an operand, which is then the first of its kind: `sqrtss` merges into its
 * destination, and the twin for scalars does not say so. */
static struct sample follow(const struct sample *model, const struct sched_opcode *opcode)
{
    const struct sched_opcode *leader = model->opcode;
    struct sample sample = {model->form, opcode};
    bool is_taken[SAMPLE_MOST_OPERANDS] = {0};
    for (size_t i = opcode->operands.count; i-- > 0;) {
        sample.operands[i] = "";
        for (size_t j = leader->operands.count; j-- > 0;) {
            if (is_taken[j] || leader->operands.items[j] != opcode->operands.items[i] ||
                (j < leader->def_count) != (i < opcode->def_count))
                continue;
            sample.operands[i] = model->operands[j];
            is_taken[j] = true;
            break;
        }
    }
    sample_read_form(&sample);
    return sample;
}

/* `prefixed` has the samples of locked and repeated forms, under the plain opcode. */
static void add_followers(struct profiles *profiles, const struct profiles *prefixed)
{
    const struct schedule *schedule = profiles->schedule;
    struct leaders leaders = {0};
    for (size_t i = 0; i < schedule->opcodes.count; i++) {
        if (profiles->items[i].samples.count > 0)
            add_leader(&leaders, &schedule->opcodes.items[i], i, false);
        if (prefixed->items[i].samples.count > 0)
            add_leader(&leaders, &schedule->opcodes.items[i], i, true);
    }
    ARRAY_EACH(opcode, &schedule->opcodes) {
        struct profile *profile = profiles_find(profiles, opcode);
        profiles->measured += profile->samples.count > 0;
        if (profile->samples.count > 0 || opcode->is_pseudo ||
            opcode->operands.count > SAMPLE_MOST_OPERANDS ||
            !(profile->leader = find_leader(&leaders, schedule, opcode)))
            continue;
        const struct profiles *source =
            opcode->is_locked || opcode->is_repeated ? prefixed : profiles;
        ARRAY_EACH(model, &profiles_find(source, profile->leader)->samples)
            *ARRAY_PUSH(&profile->samples) = follow(model, opcode);
        profiles->followers++;
    }
    lookup_free(&leaders.encodings);
    lookup_free(&leaders.signatures);
}

/* llvm-mca takes a `lock` on a line of its own, as disassemblers write it, for an instruction. What
 * locking costs dwarfs the operation, so the prefix gets the figures of the fastest locked form. */
static void add_lock_prefix(struct profiles *profiles, const struct profiles *prefixed)
{
    const struct sched_opcode *prefix = schedule_opcode(profiles->schedule, "LOCK_PREFIX");
    const struct sample *fastest = NULL;
    for (size_t i = 0; i < profiles->schedule->opcodes.count; i++)
        ARRAY_EACH(sample, &prefixed->items[i].samples)
            if (text_starts_with(sample->form->name, "lock ") && sample->form->throughput > 0 &&
                (!fastest || sample->form->throughput < fastest->form->throughput))
                fastest = sample;
    if (!prefix || !fastest || profiles_find(profiles, prefix)->samples.count > 0)
        return;
    profiles_find(profiles, prefix)->leader = fastest->opcode;
    *ARRAY_PUSH(&profiles_find(profiles, prefix)->samples) = (struct sample){fastest->form, prefix};
    profiles->followers++;
}

/* LLVM shows a prefix as an instruction before the one that it belongs to. */
static bool add_sample(struct profiles *profiles, struct profiles *prefixed,
                       const struct machine_form *form, const struct llvm_code *code)
{
    if (code->instructions.count == 0)
        return false;
    const struct llvm_instruction *last = &code->instructions.items[code->instructions.count - 1];
    struct sample sample = {form, schedule_opcode(profiles->schedule, last->opcode)};
    if (!sample.opcode || sample.opcode->operands.count > SAMPLE_MOST_OPERANDS)
        return false;
    for (size_t i = 0; i < sample.opcode->operands.count; i++)
        sample.operands[i] = i < last->operands.count && strchr(last->operands.items[i], ':')
                                 ? strchr(last->operands.items[i], ':') + 1
                                 : "";
    bool has_prefix = sample_has_prefix(&sample);
    if (!has_prefix && code->instructions.count > 1)
        return false;
    sample_read_form(&sample);
    *ARRAY_PUSH(&profiles_find(has_prefix ? prefixed : profiles, sample.opcode)->samples) = sample;
    return true;
}

static void open_profiles(struct profiles *profiles, const struct schedule *schedule)
{
    *profiles = (struct profiles){
        schedule, memory_allocate(schedule->opcodes.count + 1, sizeof *profiles->items)};
}

bool profiles_make(struct profiles *profiles, const struct machine *machine,
                   const struct schedule *schedule, const struct llvm *llvm, struct error *error)
{
    size_t count = machine->forms.count;
    open_profiles(profiles, schedule);
    profiles->codes = memory_allocate(count + 1, sizeof *profiles->codes);
    profiles->code_count = count;
    for (size_t i = 0; i < count; i++)
        llvm_code_from_hex(&profiles->codes[i], machine->forms.items[i]->encoding);
    if (!llvm_disassemble(llvm, profiles->codes, count, error) ||
        !llvm_name_registers(llvm, profiles->codes, count, error))
        return false;
    struct profiles prefixed;
    open_profiles(&prefixed, schedule);
    for (size_t i = 0; i < count; i++) {
        const struct machine_form *form = machine->forms.items[i];
        if (form->is_trapped)
            text_list_add(&profiles->trapped, form->name);
        else
            profiles->unknown += !add_sample(profiles, &prefixed, form, &profiles->codes[i]);
    }
    add_followers(profiles, &prefixed);
    add_lock_prefix(profiles, &prefixed);
    profiles_free(&prefixed);
    return true;
}

void profiles_free(struct profiles *profiles)
{
    for (size_t i = 0; profiles->items && i < profiles->schedule->opcodes.count; i++) {
        ARRAY_EACH(sample, &profiles->items[i].samples)
            free(sample->pairs.items);
        free(profiles->items[i].samples.items);
    }
    for (size_t i = 0; i < profiles->code_count; i++)
        llvm_code_free(&profiles->codes[i]);
    text_list_free(&profiles->trapped);
    free(profiles->items);
    free(profiles->codes);
}
