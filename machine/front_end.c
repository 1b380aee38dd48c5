/* How fast instructions reach the core: dispatch, fetching by lines, and taken branches. */
#include "machine/latency.h"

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

/* NAN if it was not measured. */
static double quickest_loop(const struct machine *machine)
{
    double least = NAN;
    for (size_t i = 0; i < machine->curves[CURVE_LOOP].count; i++)
        least = fmin(least, machine->curves[CURVE_LOOP].cycles[i]);
    return latency_in_whole_cycles(least);
}

/* For so many entries in each line of straight code; NAN if that is no limit. */
static double streaming_cycles(const struct machine *machine, double entries)
{
    const struct measured_curve *curve = &machine->curves[CURVE_LINE];
    if (curve->count == 0 || entries < curve->x[0])
        return NAN;
    return measured_curve_at(curve, entries) * fmax(1, entries / curve->x[curve->count - 1]);
}

/* What the line with a taken branch costs: one fetch, unless a loop of as many is slower. */
static double last_line_cycles(const struct machine *machine, double entries, double least)
{
    double cycles = measured_curve_at(&machine->curves[CURVE_LOOP], entries);
    return cycles > clear_excess * fmax(1, run_cycles(machine, entries)) ? cycles : least;
}

/* The first line after a branch costs what it adds to a loop, and later ones stream. */
static double earlier_line_cycles(const struct machine *machine, double entries, unsigned place)
{
    const struct measured_curve *curves = machine->curves;
    if (place > 0)
        return fmax(entries * machine->slot_cycles, streaming_cycles(machine, entries));
    return fmax(0, measured_curve_at(&curves[CURVE_SPLIT_LOOP], entries) - quickest_loop(machine));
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
    workspace_add_limit(workspace,
                        (struct limit){.kind = LIMIT_FRONT_END, .cycles = cycles, cause});
}

static void add_branching(struct workspace *workspace, size_t last_taken, unsigned taken)
{
    const struct machine *machine = workspace->machine;
    const struct loop_body *body = workspace->body;
    /* A core may have a quicker way for a loop's only branch. */
    double branch = 1 / machine->facts[FACT_TAKEN_BRANCHES_PER_CYCLE];
    if (taken == 1 && machine->curves[CURVE_LOOP].count > 0)
        branch = quickest_loop(machine);
    double dispatch = 0;
    double fetching = 0;
    double run = 0;
    unsigned lines = 0;
    struct entries line = {0};
    for (size_t step = 1; step <= body->count; step++) {
        size_t i = (last_taken + step) % body->count;
        const struct loop_instruction *instruction = &body->instructions[i];
        double before = fmax(line.instructions, line.constants);
        run += workspace->prediction->costs.items[i].slots;
        /* An instruction belongs to the line in which it ends. */
        if (before > 0 &&
            (instruction->address + instruction->size - 1) % LINE_SIZE < instruction->size) {
            fetching += earlier_line_cycles(machine, before, lines++);
            line = (struct entries){0};
        }
        double entries = count_entries(&line, instruction);
        if (instruction->is_taken) {
            fetching += last_line_cycles(machine, entries, branch);
            dispatch += run_cycles(machine, run);
            run = lines = 0;
            line = (struct entries){0};
        }
    }
    add_limit(workspace, dispatch, "dispatch");
    add_limit(workspace, fetching,
              fetching > taken * branch + 0.1 ? "fetching lines of code" : "taken branches");
}

/* Copies of the code follow each other, and so meet the lines in every way. */
static void add_straight(struct workspace *workspace, double slots)
{
    const struct machine *machine = workspace->machine;
    double lines = 0;
    struct entries pass = {0};
    double entries = 0;
    for (size_t i = 0; i < workspace->body->count; i++) {
        lines += (double)workspace->body->instructions[i].size / LINE_SIZE;
        entries = count_entries(&pass, &workspace->body->instructions[i]);
    }
    add_limit(workspace, slots * machine->slot_cycles, "dispatch");
    double fetching = lines * streaming_cycles(machine, entries / lines);
    if (fetching > 1.02 * slots * machine->slot_cycles)
        add_limit(workspace, fetching, "fetching lines of code");
}

void front_end_add_limits(struct workspace *workspace)
{
    const struct machine *machine = workspace->machine;
    const struct loop_body *body = workspace->body;
    double slots = body->other_slots;
    double vector_slots = 0;
    unsigned taken = 0;
    size_t last_taken = body->count;
    for (size_t i = 0; i < body->count; i++) {
        slots += workspace->prediction->costs.items[i].slots;
        vector_slots +=
            body->instructions[i].is_vector ? workspace->prediction->costs.items[i].slots : 0;
        taken += body->instructions[i].is_taken;
        last_taken = body->instructions[i].is_taken ? i : last_taken;
    }
    if (body->is_unordered)
        add_limit(workspace,
                  slots * machine->slot_cycles * (1 + machine->frictions[FRICTION_DISPATCH]),
                  "dispatch");
    else if (last_taken < body->count)
        add_branching(workspace, last_taken, taken);
    else
        add_straight(workspace, slots);
    double vector_width = machine->facts[FACT_VECTOR_DISPATCH_WIDTH];
    if (clear_excess * vector_width * machine->slot_cycles < 1)
        add_limit(workspace, vector_slots / vector_width, "dispatch to the vector units");
}
