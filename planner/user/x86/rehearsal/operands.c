#include "planner/user/x86/rehearsal/operands.h"

#include "planner/user/x86/addresses.h"

#include <sys/param.h>

enum {
    /* An instruction that begins further than this from its pointer has a wild index. */
    REACH = 32 << 10,
    FIRST_EXECUTIONS = 8,
};

static struct datum *register_of(struct registers *registers, const struct place *place)
{
    return place->kind == PLACE_GPR      ? &registers->gprs[place->number]
           : place->kind == PLACE_VECTOR ? &registers->vectors[place->number]
                                         : &registers->masks[place->number];
}

struct datum operand_read_gpr(struct emulator *emulator, int number)
{
    emulator->first_read_gprs |= 1U << number & ~emulator->written.gprs;
    struct datum value = emulator->registers.gprs[number];
    /* Its role may have risen with no change of value. */
    if (value.lead != NO_ORIGIN && value.pull >= PULL_STEPPED) {
        enum pull now = casting_pull(emulator->scratch->casting, value.lead);
        value.pull = now >= PULL_BASE && now > value.pull ? (uint8_t)now : value.pull;
    }
    return value;
}

void operand_write_gpr(struct emulator *emulator, int number, const struct datum *value)
{
    emulator->written.gprs |= 1U << number;
    emulator->registers.gprs[number] = *value;
}

/* A number that lies in the program's own memory is a pointer to it. */
static struct datum number_of(const struct emulator *emulator, int64_t value)
{
    struct datum number = datum_of((uint64_t)value);
    if (number.bits >= LOWEST_ADDRESS &&
        (image_section_at(emulator->scratch->image, number.bits) ||
         number.bits - DATA_WINDOW < DATA_WINDOW_END - DATA_WINDOW)) {
        number.pull = PULL_POINTER;
        number.anchor = number.bits;
    }
    return number;
}

struct datum operand_address(const struct step *step, const struct place *place)
{
    struct emulator *emulator = step->emulator;
    struct datum address =
        place->number == NO_REGISTER ? datum_of(0) : operand_read_gpr(emulator, place->number);
    if (place->index != NO_REGISTER) {
        struct datum index = place->index_lane ? emulator->registers.vectors[place->index]
                                               : operand_read_gpr(emulator, place->index);
        if (place->index_lane)
            index.bits = (uint64_t)signed_bytes(index.bits, place->index_lane);
        if (place->scale > 1 || place->index_lane)
            datum_drop_lead(&index);
        index.bits *= MAX(place->scale, 1);
        datum_add(&address, &index);
    }
    struct datum displacement = number_of(emulator, place->value);
    datum_add(&address, &displacement);
    if (step->operation->has_short_address)
        datum_narrow(&address, 4);
    return address;
}

static void judge_address(const struct step *step, const struct place *place, struct datum *address,
                          bool writes)
{
    struct emulator *emulator = step->emulator;
    struct casting *casting = step->casting;
    bool was_stale = casting->needs_restart;
    casting_note_address(casting, address);
    if (place->index_lane) {
        ORIGINS_EACH(origin, &emulator->registers.vectors[place->index].from, &casting->open)
        casting->parts[origin].lane = origin >= ORIGIN_LOADS ? place->index_lane : 0;
    }
    if (casting->needs_restart || was_stale)
        return;
    bool is_allowed = scratch_allows(emulator->scratch, address->bits, writes);
    uint64_t distance = address->bits - address->anchor;
    distance = MIN(distance + REACH, distance - (uint64_t)place->value + REACH);
    if (!address->is_guess && address->anchor)
        emulator->reach = MAX(emulator->reach, distance);
    bool is_own_index = !place->index_lane && place->index != NO_REGISTER && !casting->count &&
                        !(emulator->written.gprs >> place->index & 1);
    if (!is_allowed || (distance > 2 * REACH && step->cue->executions < FIRST_EXECUTIONS))
        casting_tame(casting, address, is_own_index ? place->index : NO_ORIGIN, false);
    /* A guess that stays wild says more about the guess than about the code. */
    if (address->is_guess && !is_allowed && address->pull >= PULL_BASE) {
        address->bits = address->anchor;
        return;
    }
    if (!is_allowed && !casting->needs_restart && emulator->insists)
        casting_tame(casting, address, NO_ORIGIN, true);
    unsigned alignment = step->operation->alignment;
    bool is_aligned = alignment == 0 || address->bits % alignment == 0 || address->is_guess;
    if (!is_aligned && !casting->needs_restart && step->cue->executions == 0)
        casting_align(casting, address, alignment);
    int overrun = scratch_overrun(emulator->scratch, address);
    if (!is_allowed || !is_aligned) {
        emulator->mishap = MISHAP_FAULT;
    } else if (overrun != NO_ORIGIN) {
        emulator->mishap = MISHAP_OVERRUN;
        emulator->overrun_register = overrun;
    }
}

/* False if the access cannot be made. */
static bool locate(const struct step *step, const struct place *place, bool writes,
                   struct datum *address)
{
    struct emulator *emulator = step->emulator;
    *address = operand_address(step, place);
    if (place->in_fs || place->in_gs) {
        datum_drop_lead(address);
        address->anchor = place->in_fs ? emulator->fs_base : emulator->gs_base;
        address->bits += address->anchor;
    }
    origins_merge(&emulator->critical, &address->from);
    judge_address(step, place, address, writes);
    *(writes ? &emulator->store : &emulator->load) = address->bits;
    emulator->is_exact &= !address->is_guess && !place->index_lane;
    return emulator->mishap == MISHAP_NONE && !step->casting->needs_restart;
}

static enum role role_of_element(enum element element)
{
    static const enum role roles[] = {[ELEMENT_HALF] = ROLE_HALF,
                                      [ELEMENT_SINGLE] = ROLE_SINGLE,
                                      [ELEMENT_DOUBLE] = ROLE_DOUBLE,
                                      [ELEMENT_EXTENDED] = ROLE_EXTENDED};
    return roles[element];
}

static struct datum load(const struct step *step, const struct place *place)
{
    struct datum address;
    if (!locate(step, place, false, &address))
        return datum_of(0);
    unsigned bytes = MIN(MAX(place->bytes, 1U), (unsigned)STATE_VECTOR_BYTES);
    unsigned lane = bytes <= 8 && powerof2(bytes) ? bytes : 0;
    /* What is not loaded yet can take its role at no cost. */
    struct part *part = &step->casting->parts[step->cue->origin];
    if (!step->operation->is_pure_move && !origins_have(&step->casting->open, step->cue->origin))
        part->role = MAX(part->role, role_of_element(place->element));
    struct datum value =
        scratch_load(step->emulator->scratch, address.bits, bytes, lane, step->cue->origin);
    /* An entry of a table stands for its index. */
    if (value.lead == NO_ORIGIN && image_section_at(step->emulator->scratch->image, address.bits))
        datum_depend(&value, &address);
    value.is_guess |= address.is_guess || place->index_lane;
    value.is_random |= address.is_random;
    return value;
}

struct datum operand_read(const struct step *step, const struct place *place)
{
    struct emulator *emulator = step->emulator;
    if (place->kind == PLACE_NUMBER)
        return number_of(emulator, place->value);
    if (place->kind == PLACE_GPR) {
        struct datum value = operand_read_gpr(emulator, place->number);
        value.bits >>= place->is_high_byte ? 8 : 0;
        datum_narrow(&value, place->bytes);
        return value;
    }
    if (place->kind == PLACE_VECTOR && !(emulator->written.vectors >> place->number & 1)) {
        uint16_t *bytes = &emulator->first_read_bytes[place->number];
        *bytes = MAX(*bytes, place->bytes);
    }
    struct datum value =
        place->kind == PLACE_MEMORY ? load(step, place) : *register_of(&emulator->registers, place);
    if (place->element != ELEMENT_INTEGER && !step->operation->is_pure_move && !value.is_computed)
        casting_assign_loads(step->casting, &value.from, role_of_element(place->element));
    datum_narrow(&value, place->bytes);
    return value;
}

void operand_write(const struct step *step, const struct place *place, struct datum value)
{
    struct emulator *emulator = step->emulator;
    struct datum address;
    datum_narrow(&value, place->bytes);
    if (place->kind == PLACE_MEMORY) {
        if (locate(step, place, true, &address))
            scratch_store(emulator->scratch, address.bits,
                          MIN(MAX(place->bytes, 1U), (unsigned)STATE_VECTOR_BYTES), &value);
    } else if (place->kind == PLACE_GPR && place->bytes < 4) {
        unsigned shift = place->is_high_byte ? 8 : 0;
        struct datum whole = emulator->registers.gprs[place->number];
        whole.bits = (whole.bits & ~(low_bytes(UINT64_MAX, place->bytes) << shift)) | value.bits
                                                                                          << shift;
        datum_depend(&whole, &value);
        operand_write_gpr(emulator, place->number, &whole);
    } else if (place->kind == PLACE_GPR) {
        operand_write_gpr(emulator, place->number, &value);
    } else {
        emulator->written.vectors |= place->kind == PLACE_VECTOR ? 1U << place->number : 0;
        *register_of(&emulator->registers, place) = value;
    }
}
