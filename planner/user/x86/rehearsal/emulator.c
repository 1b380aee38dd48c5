#include "planner/user/x86/rehearsal/emulator.h"

#include "planner/user/x86/addresses.h"
#include "planner/user/x86/rehearsal/arithmetic.h"

#include <sys/param.h>

enum {
    /* An instruction that begins further than this from its pointer has a wild index. */
    REACH = 32 << 10,
    FIRST_EXECUTIONS = 8,
    LONGEST_STRING = 1 << 16,
};

struct step {
    struct emulator *emulator;
    struct casting *casting;
    const struct cue *cue;
    const struct operation *operation;
};

static struct datum *register_of(struct registers *registers, const struct place *place)
{
    return place->kind == PLACE_GPR      ? &registers->gprs[place->number]
           : place->kind == PLACE_VECTOR ? &registers->vectors[place->number]
                                         : &registers->masks[place->number];
}

static struct datum read_gpr(struct emulator *emulator, int number)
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

static void write_gpr(struct emulator *emulator, int number, const struct datum *value)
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

static struct datum address_of(const struct step *step, const struct place *place)
{
    struct emulator *emulator = step->emulator;
    struct datum address =
        place->number == NO_REGISTER ? datum_of(0) : read_gpr(emulator, place->number);
    if (place->index != NO_REGISTER) {
        struct datum index = place->index_lane ? emulator->registers.vectors[place->index]
                                               : read_gpr(emulator, place->index);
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
    *address = address_of(step, place);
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

static struct datum read_place(const struct step *step, const struct place *place)
{
    struct emulator *emulator = step->emulator;
    if (place->kind == PLACE_NUMBER)
        return number_of(emulator, place->value);
    if (place->kind == PLACE_GPR) {
        struct datum value = read_gpr(emulator, place->number);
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

static void write_place(const struct step *step, const struct place *place, struct datum value)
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
        write_gpr(emulator, place->number, &whole);
    } else if (place->kind == PLACE_GPR) {
        write_gpr(emulator, place->number, &value);
    } else {
        emulator->written.vectors |= place->kind == PLACE_VECTOR ? 1U << place->number : 0;
        *register_of(&emulator->registers, place) = value;
    }
}

static uint16_t flags_of(const struct registers *registers)
{
    return (uint16_t)((registers->flags.bits & ~(uint64_t)FLAG_CF) |
                      (registers->carry.bits & FLAG_CF));
}

static void write_flags(const struct step *step, struct datum from, uint16_t flags)
{
    struct registers *registers = &step->emulator->registers;
    uint16_t written = step->operation->flags_written;
    from.bits = (flags & written) | (flags_of(registers) & ~written);
    datum_drop_lead(&from);
    step->emulator->written_flags |= written;
    if (written & FLAG_CF)
        registers->carry = from;
    if (written & ~FLAG_CF && !(written & FLAG_ZF))
        datum_depend(&from, &registers->flags);
    if (written & ~FLAG_CF)
        registers->flags = from;
}

static void depend_on_flags(const struct emulator *emulator, uint16_t read, struct datum *datum)
{
    if (read & FLAG_CF)
        datum_depend(datum, &emulator->registers.carry);
    if (read & ~FLAG_CF)
        datum_depend(datum, &emulator->registers.flags);
}

bool emulator_holds(const struct emulator *emulator, unsigned condition)
{
    return arithmetic_holds(condition, flags_of(&emulator->registers));
}

struct datum emulator_condition(const struct emulator *emulator, const struct operation *operation)
{
    struct datum holds = datum_of(emulator_holds(emulator, operation->condition));
    depend_on_flags(emulator, operation->flags_read, &holds);
    if (operation->condition == CONDITION_ON_RCX) {
        const struct datum *count = &emulator->registers.gprs[RCX];
        bool counts_down = operation->places[1].writes;
        datum_depend(&holds, count);
        holds.bits = counts_down ? count->bits != 1 : count->bits == 0;
        holds.is_guess |= operation->flags_read != 0;
    }
    return holds;
}

/* The guess is as large as the inputs are, so that taming them tames it. */
static void run_other(const struct step *step)
{
    const struct operation *operation = step->operation;
    struct datum result = datum_of(0);
    bool is_float = operation->is_x87;
    bool is_from_vector = false;
    for (const struct place *place = operation->places;
         place < operation->places + operation->place_count; place++) {
        is_float |= place->element != ELEMENT_INTEGER && !operation->is_pure_move;
        is_from_vector |= place->reads && place->kind == PLACE_VECTOR;
        if (!place->reads || place->kind == PLACE_NUMBER)
            continue;
        struct datum input = read_place(step, place);
        datum_depend(&result, &input);
        result.bits |= input.bits;
    }
    depend_on_flags(step->emulator, operation->flags_read, &result);
    result.is_guess = true;
    result.is_computed = is_float;
    for (const struct place *place = operation->places;
         place < operation->places + operation->place_count; place++) {
        /* Such as a mask of lanes, or a float made whole. */
        if (place->writes && place->kind == PLACE_GPR && is_from_vector &&
            (is_float || operation->gathers_signs))
            result.bits = 1;
        if (place->writes)
            write_place(step, place, result);
    }
    write_flags(step, result, 0);
}

static struct datum combine(const struct step *step, struct datum left, const struct datum *right,
                            unsigned bytes)
{
    enum action action = step->operation->action;
    const uint64_t widest_alignment = 4096;
    if (action == ACTION_SUBTRACT && bytes == 8)
        casting_note_comparison(step->casting, &left, right);
    bool keeps_lead = action == ACTION_ADD || action == ACTION_INCREMENT ||
                      action == ACTION_DECREMENT ||
                      (action == ACTION_SUBTRACT && right->pull < PULL_BASE) ||
                      (action == ACTION_AND && low_bytes(~right->bits, bytes) < widest_alignment &&
                       !right->pull) ||
                      (action == ACTION_OR && right->bits < widest_alignment && !right->pull);
    if (action == ACTION_ADD)
        datum_add(&left, right);
    datum_depend(&left, right);
    if (!keeps_lead)
        datum_drop_lead(&left);
    return left;
}

static void run_arithmetic(const struct step *step)
{
    const struct operation *operation = step->operation;
    struct emulator *emulator = step->emulator;
    const struct place *last = &operation->places[operation->place_count - 1];
    const struct place *first = operation->places;
    bool is_unary =
        last == first || (last == first + 1 && operation->action >= ACTION_CLEAR_LOWEST);
    struct datum right = read_place(step, last);
    struct datum left = is_unary ? right : read_place(step, last - 1);
    struct computed computed = arithmetic_compute(operation->action, left.bits, right.bits,
                                                  first->bytes, flags_of(&emulator->registers));
    struct datum result = combine(step, left, &right, first->bytes);
    depend_on_flags(emulator, operation->flags_read, &result);
    result.bits = computed.bits;
    /* Its bit may lie in another word. */
    result.is_guess |= operation->action == ACTION_TEST_BIT && first->kind == PLACE_MEMORY &&
                       last->kind == PLACE_GPR;
    if (first->writes)
        write_place(step, first, result);
    if (operation->flags_written)
        emulator->comparison =
            (struct comparison){signed_bytes(computed.bits, first->bytes), left.bits, right.bits};
    write_flags(step, result, computed.flags);
}

static void tame_division(const struct step *step, const struct datum *high,
                          const struct datum *divisor)
{
    struct casting *casting = step->casting;
    step->emulator->mishap = MISHAP_FAULT;
    origins_merge(&step->emulator->critical, &high->from);
    const struct datum *culprit = divisor->bits == 0 ? divisor : high;
    ORIGINS_EACH(origin, &culprit->from, &casting->open)
    {
        bool may_be_zero = culprit == high && !origins_have(&divisor->from, origin);
        if (step->emulator->insists)
            casting_assign(casting, origin, may_be_zero ? ROLE_ZERO : ROLE_DIVISOR);
    }
}

static void run_wide(const struct step *step)
{
    unsigned bytes = step->operation->places[0].bytes;
    const struct place low_place = {.kind = PLACE_GPR, .bytes = (uint16_t)bytes, .number = RAX};
    const struct place high_place = {.kind = PLACE_GPR,
                                     .bytes = (uint16_t)bytes,
                                     .number = bytes == 1 ? RAX : RDX,
                                     .is_high_byte = bytes == 1};
    struct datum other = read_place(step, &step->operation->places[0]);
    struct datum result = read_place(step, &low_place);
    datum_depend(&result, &other);
    datum_drop_lead(&result);
    uint64_t high = 0;
    if (step->operation->action == ACTION_DIVIDE && !step->casting->needs_restart) {
        struct datum upper = read_place(step, &high_place);
        datum_depend(&result, &upper);
        origins_merge(&step->emulator->critical, &other.from);
        high = upper.bits;
        /* A few random bits are zero sooner or later. */
        if (other.is_random && bytes < 8)
            casting_assign_loads(step->casting, &other.from, ROLE_DIVISOR);
        if (!arithmetic_divide(&high, &result.bits, other.bits, bytes,
                               step->operation->is_signed) &&
            !result.is_guess)
            tame_division(step, &upper, &other);
    } else {
        arithmetic_multiply(&high, &result.bits, other.bits, bytes, step->operation->is_signed);
    }
    write_place(step, &low_place, result);
    result.bits = high;
    write_place(step, &high_place, result);
    result.is_guess = true;
    write_flags(step, result, 0);
}

static struct place top_of_stack(unsigned bytes, int64_t offset)
{
    return (struct place){.kind = PLACE_MEMORY,
                          .bytes = (uint16_t)bytes,
                          .number = RSP,
                          .index = NO_REGISTER,
                          .value = offset};
}

static void move_register(struct emulator *emulator, int number, int64_t distance)
{
    struct datum moved = read_gpr(emulator, number);
    moved.bits += (uint64_t)distance;
    write_gpr(emulator, number, &moved);
}

static void push(const struct step *step, struct datum value, unsigned bytes)
{
    const struct place top = top_of_stack(bytes, -(int64_t)bytes);
    write_place(step, &top, value);
    move_register(step->emulator, RSP, top.value);
}

static struct datum pop(const struct step *step, unsigned bytes)
{
    const struct place top = top_of_stack(bytes, 0);
    struct datum value = read_place(step, &top);
    move_register(step->emulator, RSP, bytes);
    return value;
}

/* What a repeated comparison finds is not followed. */
static void run_string(const struct step *step)
{
    struct emulator *emulator = step->emulator;
    const struct operation *operation = step->operation;
    struct datum count = operation->is_repeated ? read_gpr(emulator, RCX) : datum_of(1);
    origins_merge(&emulator->critical, &count.from);
    if (count.bits > LONGEST_STRING) {
        datum_drop_lead(&count);
        casting_tame(step->casting, &count, NO_ORIGIN, false);
    }
    const struct place *places = operation->places;
    struct datum value = datum_of(0);
    for (uint64_t left = MIN(count.bits, LONGEST_STRING);
         left > 0 && !emulator->mishap && !step->casting->needs_restart; left--) {
        value = read_place(step, &places[1]);
        if (places[0].writes)
            write_place(step, &places[0], value);
        else
            value = read_place(step, &places[0]);
        for (int i = 0; i < 2; i++)
            if (places[i].kind == PLACE_MEMORY)
                move_register(emulator, places[i].number, places[i].bytes);
    }
    value.is_guess = true;
    write_flags(step, value, 0);
    count = datum_of(0);
    count.is_guess = operation->flags_written != 0;
    if (operation->is_repeated)
        write_gpr(emulator, RCX, &count);
}

static void run_branch(const struct step *step, bool is_taken)
{
    struct emulator *emulator = step->emulator;
    const struct operation *operation = step->operation;
    uint64_t target = operation->target;
    if (operation->action == ACTION_RETURN) {
        target = pop(step, 8).bits;
        if (operation->places[0].kind == PLACE_NUMBER)
            move_register(emulator, RSP, operation->places[0].value);
    } else if (operation->places[0].kind != PLACE_NUMBER) {
        struct datum pointer = read_place(step, &operation->places[0]);
        target = pointer.bits;
        casting_assign(step->casting, pointer.lead, ROLE_CALLBACK);
        /* Or else it is an entry of a table. */
        const struct image_section *section = image_section_at(emulator->scratch->image, target);
        origins_merge(&emulator->critical, &pointer.from);
        if (pointer.lead == NO_ORIGIN && !(section && section->is_code))
            casting_tame(step->casting, &pointer, NO_ORIGIN, emulator->insists);
    }
    emulator->reads_carried_flags |= operation->flags_read & ~emulator->written_flags;
    if (operation->action == ACTION_CALL)
        push(step, datum_of(emulator->rip), 8);
    if (operation->condition == CONDITION_ON_RCX && operation->places[1].writes) {
        move_register(emulator, RCX, -1);
        emulator->comparison.difference = (int64_t)emulator->registers.gprs[RCX].bits;
    }
    if (operation->action != ACTION_BRANCH || is_taken)
        emulator->rip = target;
}

static void run_select(const struct step *step)
{
    const struct place *places = step->operation->places;
    struct datum holds = emulator_condition(step->emulator, step->operation);
    if (step->operation->action == ACTION_SET) {
        write_place(step, &places[0], holds);
        return;
    }
    const struct datum choices[] = {read_place(step, &places[0]), read_place(step, &places[1])};
    struct datum result = choices[holds.bits];
    datum_depend(&result, &choices[!holds.bits]);
    datum_depend(&result, &holds);
    write_place(step, &places[0], result);
}

static void run_move(const struct step *step)
{
    const struct place *places = step->operation->places;
    enum action action = step->operation->action;
    struct datum value = action == ACTION_CLEAR     ? datum_of(0)
                         : action == ACTION_ADDRESS ? address_of(step, &places[1])
                                                    : read_place(step, &places[1]);
    if (action == ACTION_MOVE_SIGNED || action == ACTION_SIGN_FILL)
        value.bits = (uint64_t)(signed_bytes(value.bits, places[1].bytes) >>
                                (action == ACTION_SIGN_FILL ? 63 : 0));
    if (action == ACTION_SIGN_FILL)
        datum_drop_lead(&value);
    if (action == ACTION_EXCHANGE)
        write_place(step, &places[1], read_place(step, &places[0]));
    write_place(step, &places[0], value);
    write_flags(step, value, FLAG_ZF | FLAG_PF);
}

static void run_stack(const struct step *step)
{
    const struct place *place = step->operation->places;
    unsigned bytes = place->kind != PLACE_NUMBER && place->bytes == 2 ? 2 : 8;
    if (step->operation->action == ACTION_PUSH) {
        push(step, read_place(step, place), bytes);
    } else if (step->operation->action == ACTION_POP) {
        write_place(step, place, pop(step, bytes));
    } else {
        struct datum frame = read_gpr(step->emulator, RBP);
        write_gpr(step->emulator, RSP, &frame);
        frame = pop(step, 8);
        write_gpr(step->emulator, RBP, &frame);
    }
}

void emulator_step(struct emulator *emulator, const struct cue *cue, bool is_taken)
{
    const struct step step = {emulator, emulator->scratch->casting, cue, &cue->operation};
    enum action action = cue->operation.action;
    emulator->rip = cue->address + cue->operation.size;
    emulator->mishap = action == ACTION_TRAP ? MISHAP_FAULT : MISHAP_NONE;
    emulator->load = emulator->store = 0;
    emulator->is_exact = true;
    if (action >= ACTION_ADD)
        run_arithmetic(&step);
    else if (action >= ACTION_JUMP)
        run_branch(&step, is_taken);
    else if (action >= ACTION_MULTIPLY_WIDE)
        run_wide(&step);
    else if (action == ACTION_STRING)
        run_string(&step);
    else if (action >= ACTION_PUSH)
        run_stack(&step);
    else if (action >= ACTION_SELECT)
        run_select(&step);
    else if (action >= ACTION_MOVE)
        run_move(&step);
    else if (action == ACTION_OTHER)
        run_other(&step);
}
