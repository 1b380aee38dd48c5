#include "planner/user/x86/rehearsal/emulator.h"

#include "planner/user/x86/rehearsal/arithmetic.h"
#include "planner/user/x86/rehearsal/operands.h"

#include <sys/param.h>

enum {
    EVERY_OTHER_LANE = 0x55,
    LONGEST_STRING = 1 << 16,
};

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

/* An integer is guessed to be as large as its inputs, so that taming them tames it. */
static void run_other(const struct step *step)
{
    const struct operation *operation = step->operation;
    struct datum result = datum_of(0);
    bool is_float = operation->is_x87;
    for (const struct place *place = operation->places;
         place < operation->places + operation->place_count; place++) {
        is_float |= place->element != ELEMENT_INTEGER && !operation->is_pure_move;
        if (!place->reads || place->kind == PLACE_NUMBER)
            continue;
        struct datum input = operand_read(step, place);
        datum_depend(&result, &input);
        result.bits |= input.bits;
    }
    depend_on_flags(step->emulator, operation->flags_read, &result);
    result.is_guess = true;
    result.is_computed = is_float;
    result.bits = operation->gathers_signs ? EVERY_OTHER_LANE : is_float ? 1 : result.bits;
    for (const struct place *place = operation->places;
         place < operation->places + operation->place_count; place++) {
        if (place->writes)
            operand_write(step, place, result);
    }
    write_flags(step, result, 0);
}

static struct datum combine(const struct step *step, struct datum left, const struct datum *right,
                            unsigned bytes)
{
    enum action action = step->operation->action;
    const uint64_t widest_alignment = 4096;
    if (action == ACTION_SUBTRACT && bytes == 8)
        casting_note_end(step->casting, &left, right);
    /* What is taken away from a pointer is an offset. */
    if (action == ACTION_SUBTRACT && bytes == 8 && !step->operation->places[0].writes)
        casting_note_end(step->casting, right, &left);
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
    struct datum right = operand_read(step, last);
    struct datum left = is_unary ? right : operand_read(step, last - 1);
    struct computed computed = arithmetic_compute(operation->action, left.bits, right.bits,
                                                  first->bytes, flags_of(&emulator->registers));
    struct datum result = combine(step, left, &right, first->bytes);
    depend_on_flags(emulator, operation->flags_read, &result);
    result.bits = computed.bits;
    /* Its bit may lie in another word. */
    result.is_guess |= operation->action == ACTION_TEST_BIT && first->kind == PLACE_MEMORY &&
                       last->kind == PLACE_GPR;
    if (first->writes)
        operand_write(step, first, result);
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
    struct datum other = operand_read(step, &step->operation->places[0]);
    struct datum result = operand_read(step, &low_place);
    datum_depend(&result, &other);
    datum_drop_lead(&result);
    uint64_t high = 0;
    if (step->operation->action == ACTION_DIVIDE && !step->casting->needs_restart) {
        struct datum upper = operand_read(step, &high_place);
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
    operand_write(step, &low_place, result);
    result.bits = high;
    operand_write(step, &high_place, result);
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
    struct datum moved = operand_read_gpr(emulator, number);
    moved.bits += (uint64_t)distance;
    operand_write_gpr(emulator, number, &moved);
}

static void push(const struct step *step, struct datum value, unsigned bytes)
{
    const struct place top = top_of_stack(bytes, -(int64_t)bytes);
    operand_write(step, &top, value);
    move_register(step->emulator, RSP, top.value);
}

static struct datum pop(const struct step *step, unsigned bytes)
{
    const struct place top = top_of_stack(bytes, 0);
    struct datum value = operand_read(step, &top);
    move_register(step->emulator, RSP, bytes);
    return value;
}

/* What a repeated comparison finds is not followed. */
static void run_string(const struct step *step)
{
    struct emulator *emulator = step->emulator;
    const struct operation *operation = step->operation;
    struct datum count = operation->is_repeated ? operand_read_gpr(emulator, RCX) : datum_of(1);
    origins_merge(&emulator->critical, &count.from);
    if (count.bits > LONGEST_STRING) {
        datum_drop_lead(&count);
        casting_tame(step->casting, &count, NO_ORIGIN, false);
    }
    const struct place *places = operation->places;
    struct datum value = datum_of(0);
    for (uint64_t left = MIN(count.bits, LONGEST_STRING);
         left > 0 && !emulator->mishap && !step->casting->needs_restart; left--) {
        value = operand_read(step, &places[1]);
        if (places[0].writes)
            operand_write(step, &places[0], value);
        else
            value = operand_read(step, &places[0]);
        for (int i = 0; i < 2; i++)
            if (places[i].kind == PLACE_MEMORY)
                move_register(emulator, places[i].number, places[i].bytes);
    }
    value.is_guess = true;
    write_flags(step, value, 0);
    count = datum_of(0);
    count.is_guess = operation->flags_written != 0;
    if (operation->is_repeated)
        operand_write_gpr(emulator, RCX, &count);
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
        struct datum pointer = operand_read(step, &operation->places[0]);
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
        operand_write(step, &places[0], holds);
        return;
    }
    const struct datum choices[] = {operand_read(step, &places[0]), operand_read(step, &places[1])};
    struct datum result = choices[holds.bits];
    datum_depend(&result, &choices[!holds.bits]);
    datum_depend(&result, &holds);
    operand_write(step, &places[0], result);
}

static void run_move(const struct step *step)
{
    const struct place *places = step->operation->places;
    enum action action = step->operation->action;
    struct datum value = action == ACTION_CLEAR     ? datum_of(0)
                         : action == ACTION_ADDRESS ? operand_address(step, &places[1])
                                                    : operand_read(step, &places[1]);
    if (action == ACTION_MOVE_SIGNED || action == ACTION_SIGN_FILL)
        value.bits = (uint64_t)(signed_bytes(value.bits, places[1].bytes) >>
                                (action == ACTION_SIGN_FILL ? 63 : 0));
    if (action == ACTION_SIGN_FILL)
        datum_drop_lead(&value);
    if (action == ACTION_EXCHANGE)
        operand_write(step, &places[1], operand_read(step, &places[0]));
    operand_write(step, &places[0], value);
    write_flags(step, value, FLAG_ZF | FLAG_PF);
}

static void run_stack(const struct step *step)
{
    const struct place *place = step->operation->places;
    unsigned bytes = place->kind != PLACE_NUMBER && place->bytes == 2 ? 2 : 8;
    if (step->operation->action == ACTION_PUSH) {
        push(step, operand_read(step, place), bytes);
    } else if (step->operation->action == ACTION_POP) {
        operand_write(step, place, pop(step, bytes));
    } else {
        struct datum frame = operand_read_gpr(step->emulator, RBP);
        operand_write_gpr(step->emulator, RSP, &frame);
        frame = pop(step, 8);
        operand_write_gpr(step->emulator, RBP, &frame);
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
