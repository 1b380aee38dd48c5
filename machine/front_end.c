/* How fast instructions reach the core: dispatch, fetching by lines, and taken branches. */
#include "machine/workspace.h"

#include <math.h>

/* A curve that is this far above the slots' own time shows a limit of its own. */
static const double clear_excess = 1.1;

/* Some cores dispatch nothing after a taken branch in its cycle. */
static double run_cycles(const struct machine *machine, double slots)
{
    double width = round(1 / machine->slot_cycles);
    double longer = (width + 1) * machine->slot_cycles;
    double loss =
        (measured_curve_at(&machine->curves[CURVE_LOOP], width + 1) - longer) / (2 - longer);
    double plain = slots * machine->slot_cycles;
    return loss > 0.5 ? fmax(plain, ceil(slots / width)) : plain;
}

/* What the slots from a line's start or a branch's target to the line's end or a taken branch
 * cost, if a loop of as many is slow for that reason. */
static double crowded_line_cycles(const struct machine *machine, double slots)
{
    double cycles = measured_curve_at(&machine->curves[CURVE_LOOP], slots);
    return cycles > clear_excess * fmax(1, run_cycles(machine, slots)) ? cycles : 0;
}

/* An instruction with two constants can use the room of one with none. */
struct entries {
    double instructions, constants;
};

static double count_entries(struct entries *entries, const struct loop_instruction *instruction)
{
    entries->instructions += !instruction->is_fused;
    entries->constants += instruction->constants;
    return fmax(entries->instructions, entries->constants);
}

static void add_limit(struct workspace *workspace, double cycles, const char *cause)
{
    workspace_add_limit(workspace, (struct limit){LIMIT_FRONT_END, cycles, cause});
}

static void add_branching(struct workspace *workspace, size_t last_taken)
{
    const struct machine *machine = workspace->machine;
    const struct loop_body *body = workspace->body;
    double dispatch = 0;
    double fetching = 0;
    double run = 0;
    struct entries line = {0};
    unsigned taken = 0;
    for (size_t step = 1; step <= body->count; step++) {
        size_t i = (last_taken + step) % body->count;
        const struct loop_instruction *instruction = &body->instructions[i];
        run += workspace->prediction->costs.items[i].slots;
        double in_line = count_entries(&line, instruction);
        if (instruction->is_taken ||
            instruction->address % LINE_SIZE + instruction->size >= LINE_SIZE) {
            fetching += crowded_line_cycles(machine, in_line);
            line = (struct entries){0};
        }
        if (instruction->is_taken) {
            dispatch += run_cycles(machine, run);
            run = 0;
            taken++;
        }
    }
    add_limit(workspace, dispatch, "dispatch");
    add_limit(workspace, fetching, "many instructions in one line of code");
    /* A core may have a quicker way for a loop's only branch. */
    add_limit(workspace,
              fmin(taken / machine->facts[FACT_TAKEN_BRANCHES_PER_CYCLE],
                   taken == 1 ? measured_curve_at(&machine->curves[CURVE_LOOP], 0) : NAN),
              "taken branches");
}

/* Copies of the code follow each other, and so meet the lines in every way. */
static void add_straight(struct workspace *workspace, double slots)
{
    const struct machine *machine = workspace->machine;
    const struct measured_curve *curve = &machine->curves[CURVE_LINE];
    double lines = 0;
    struct entries pass = {0};
    double entries = 0;
    for (size_t i = 0; i < workspace->body->count; i++) {
        lines += (double)workspace->body->instructions[i].size / LINE_SIZE;
        entries = count_entries(&pass, &workspace->body->instructions[i]);
    }
    add_limit(workspace, slots * machine->slot_cycles, "dispatch");
    if (curve->count == 0 || entries < curve->x[0] * lines)
        return;
    double in_line = fmin(entries / lines, curve->x[curve->count - 1]);
    double fetching = measured_curve_at(curve, in_line) * entries / in_line;
    if (fetching > 1.02 * slots * machine->slot_cycles)
        add_limit(workspace, fetching, "many instructions in one line of code");
}

void front_end_add_limits(struct workspace *workspace)
{
    const struct machine *machine = workspace->machine;
    const struct loop_body *body = workspace->body;
    double slots = body->other_slots;
    size_t last_taken = body->count;
    for (size_t i = 0; i < body->count; i++) {
        slots += workspace->prediction->costs.items[i].slots;
        last_taken = body->instructions[i].is_taken ? i : last_taken;
    }
    if (body->is_unordered)
        add_limit(workspace,
                  slots * machine->slot_cycles * (1 + machine->frictions[FRICTION_DISPATCH]),
                  "dispatch");
    else if (last_taken < body->count)
        add_branching(workspace, last_taken);
    else
        add_straight(workspace, slots);
}
