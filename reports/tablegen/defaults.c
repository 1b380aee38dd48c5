#include "reports/tablegen/defaults.h"

#include "reports/tablegen/x86/samples.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    PLACEHOLDER_LATENCY = 100, /* as in all of LLVM's models */
    USUAL_LOAD_LATENCY = 4,    /* as SchedMachineModel has it */
    MOST_LEAVES = 8,
};

/* For a write's cost, or for a read's advance in place of the latency. */
struct vote {
    struct cost cost;
    long weight;
};

typedef ARRAY(struct vote) ballot;

/* The writes with figures that a list comes to, each with the def that it is for. */
struct leaves {
    struct {
        const struct sched_write *write;
        size_t def;
    } items[MOST_LEAVES];
    size_t count;
};

/* A measured opcode, and its figures with no class in mind. */
struct voter {
    const struct sched_opcode *opcode;
    const struct sample *sample;
    struct timing timing;
};

typedef ARRAY(struct voter) voter_list;

struct default_write *defaults_write(const struct defaults *defaults,
                                     const struct sched_write *write)
{
    return &defaults->writes[write - defaults->schedule->writes.items];
}

struct default_read *defaults_read(const struct defaults *defaults, const struct sched_read *read)
{
    return &defaults->reads[read - defaults->schedule->reads.items];
}

bool write_needs_figures(const struct sched_write *write)
{
    return write->is_shared && (write->parts.count == 0 || write->is_alias) &&
           text_starts_with(write->name, "Write");
}

static void add_leaves(struct leaves *leaves, const struct sched_write *write, size_t def)
{
    if (!write_needs_figures(write)) {
        ARRAY_EACH(part, &write->parts)
            add_leaves(leaves, *part, def);
    } else if (leaves->count < MOST_LEAVES && def < TIMING_MOST_DEFS) {
        leaves->items[leaves->count].write = write;
        leaves->items[leaves->count++].def = def;
    }
}

static struct leaves leaves_of(const struct sched_opcode *opcode)
{
    struct leaves leaves = {.count = 0};
    for (size_t def = 0; def < opcode->own.writes.count; def++)
        add_leaves(&leaves, opcode->own.writes.items[def], def);
    return leaves;
}

bool defaults_timing(const struct defaults *defaults, const struct sched_opcode *opcode,
                     struct timing *timing)
{
    struct leaves leaves = leaves_of(opcode);
    int longest = 0;
    bool is_measured = leaves.count > 0;
    *timing = (struct timing){0};
    for (size_t i = 0; i < leaves.count; i++) {
        const struct default_write *value = defaults_write(defaults, leaves.items[i].write);
        int latency = timing_latency(timing, leaves.items[i].def) + value->cost.latency;
        cost_add(&timing->cost, &value->cost, 1);
        timing_set_latency(timing, leaves.items[i].def, latency);
        longest = MAX(longest, latency);
        is_measured &= value->origin == ORIGIN_MEASURED;
    }
    for (size_t def = opcode->own.writes.count; def < TIMING_MOST_DEFS; def++)
        timing_set_latency(timing, def, longest);
    for (size_t use = 0; use < opcode->own.reads.count && use < TIMING_MOST_USES; use++)
        timing->advances[use] = defaults_read(defaults, opcode->own.reads.items[use])->advance;
    if (!is_measured)
        *timing = timing_unknown();
    return is_measured;
}

static void cast(ballot *votes, const struct cost *cost, long weight)
{
    ARRAY_EACH(vote, votes) {
        if (cost_equal(&vote->cost, cost)) {
            vote->weight += weight;
            return;
        }
    }
    *ARRAY_PUSH(votes) = (struct vote){*cost, weight};
}

/* Frees the votes. */
static bool count_votes(ballot *votes, struct cost *winner)
{
    long most = 0;
    ARRAY_EACH(vote, votes) {
        *winner = vote->weight > most ? vote->cost : *winner;
        most = MAX(most, vote->weight);
    }
    free(votes->items);
    return most > 0;
}

static bool has_read(const struct sched_opcode *opcode, size_t use)
{
    return use < opcode->own.reads.count &&
           !text_equal(opcode->own.reads.items[use]->name, "ReadDefault");
}

/* An opcode that needs reads of its own is an exception whatever its class has, so it counts for
 * little. One with a figure missing counts for less still. */
static long weight_of(const struct voter *voter)
{
    bool needs_reads = false;
    for (size_t use = 0; use < TIMING_MOST_USES; use++)
        needs_reads |= voter->timing.advances[use] != 0 && !has_read(voter->opcode, use) &&
                       sample_has_use(voter->sample, use);
    return (sample_is_certain(voter->sample) ? 100L : 1L) * (needs_reads ? 1 : 10) *
           (voter->sample->pairs.count > 0 ? 2 : 1) *
           (opcode_is_typical(voter->opcode) ? 10000 : 1);
}

/* These stand beside another write, and only say when a second result is ready. */
static bool is_latency_alone(const struct sched_write *write)
{
    return strstr(write->name, "IMulH") || strstr(write->name, "Writeback");
}

/* An opcode votes for the one of its writes that has no value yet, with what the others leave. */
static void vote_on_write(const struct defaults *defaults, ballot *ballots,
                          const struct voter *voter)
{
    struct leaves leaves = leaves_of(voter->opcode);
    struct timing rest = voter->timing;
    size_t open = 0;
    size_t open_count = 0;
    for (size_t i = 0; i < leaves.count; i++) {
        const struct sched_write *write = leaves.items[i].write;
        const struct default_write *value = defaults_write(defaults, write);
        int latency = timing_latency(&rest, leaves.items[i].def);
        if (value->origin != ORIGIN_NONE) {
            cost_add(&rest.cost, &value->cost, -1);
            timing_set_latency(&rest, leaves.items[i].def, MAX(0, latency - value->cost.latency));
        } else if (is_latency_alone(write)) {
            cast(&ballots[value - defaults->writes], &(struct cost){.latency = latency},
                 weight_of(voter));
        } else {
            open = i;
            open_count++;
        }
    }
    if (open_count != 1)
        return;
    rest.cost.latency = timing_latency(&rest, leaves.items[open].def);
    rest.cost.uops = MAX(0, rest.cost.uops);
    cast(&ballots[leaves.items[open].write - defaults->schedule->writes.items], &rest.cost,
         weight_of(voter));
}

/* Those whose ports are unknown have a round of their own, for what the others left open. */
static bool choose_writes(struct defaults *defaults, const voter_list *voters, bool have_ports)
{
    size_t count = defaults->schedule->writes.count;
    ballot *ballots = memory_allocate(count + 1, sizeof *ballots);
    bool has_chosen = false;
    ARRAY_EACH(voter, voters)
        if (voter->sample->form->has_ports == have_ports)
            vote_on_write(defaults, ballots, voter);
    for (size_t i = 0; i < count; i++) {
        if (count_votes(&ballots[i], &defaults->writes[i].cost)) {
            defaults->writes[i].origin = ORIGIN_MEASURED;
            defaults->writes[i].lacks_ports =
                !have_ports && !is_latency_alone(&defaults->schedule->writes.items[i]);
            has_chosen = true;
        }
    }
    free(ballots);
    return has_chosen;
}

static void choose_reads(struct defaults *defaults, const voter_list *voters, int load_latency)
{
    ARRAY_EACH(read, &defaults->schedule->reads) {
        if (!read->is_shared || text_equal(read->name, "ReadDefault"))
            continue;
        ballot votes = {0};
        ARRAY_EACH(voter, voters)
            for (size_t use = 0; use < voter->opcode->own.reads.count && use < TIMING_MOST_USES;
                 use++)
                if (voter->opcode->own.reads.items[use] == read &&
                    sample_has_use(voter->sample, use))
                    cast(&votes, &(struct cost){.latency = voter->timing.advances[use]},
                         weight_of(voter));
        struct cost winner = {.latency = strstr(read->name, "Ld") ? load_latency : 0};
        defaults_read(defaults, read)->is_measured = count_votes(&votes, &winner);
        defaults_read(defaults, read)->advance = winner.latency;
    }
}

static const struct default_write *find_measured(const struct defaults *defaults, const char *name)
{
    const struct sched_write *write = schedule_write(defaults->schedule, name);
    const struct default_write *value = write ? defaults_write(defaults, write) : NULL;
    return value && value->origin == ORIGIN_MEASURED ? value : NULL;
}

/* The same operation at the nearest other width, as WriteFAddYLd is to WriteFAddZLd. */
static const char *find_other_width(const struct defaults *defaults, const char *name)
{
    static const char *const widths[] = {"Y", "X", "", "Z"};
    size_t length = strlen(name);
    const char *ending =
        text_matches(name, "*Ld") || text_matches(name, "*St") ? name + length - 2 : "";
    length -= strlen(ending);
    length -= strchr("XYZ", name[length - 1]) != NULL;
    const char *found = NULL;
    struct buffer other = {0};
    TABLE_EACH(width, widths) {
        buffer_clear(&other);
        buffer_printf(&other, "%.*s%s%s", (int)length, name, *width, ending);
        if (!found && find_measured(defaults, buffer_text(&other)))
            found = schedule_write(defaults->schedule, buffer_text(&other))->name;
    }
    buffer_free(&other);
    return found;
}

/* For an operation whose forms with a load were not measured. */
static void add_load(struct defaults *defaults, const struct sched_write *write, int load_latency)
{
    const struct default_write *plain = defaults_write(defaults, write);
    struct default_write *folded = defaults_write(defaults, write->folded);
    const struct default_write *load = find_measured(defaults, "WriteLoad");
    if (folded->origin != ORIGIN_PLACEHOLDER)
        return;
    folded->cost = plain->cost;
    folded->cost.latency += load_latency;
    if (load)
        cost_add(&folded->cost, &load->cost, 1);
    folded->cost.uops = plain->cost.uops;
    if (plain->origin != ORIGIN_PLACEHOLDER) {
        folded->origin = ORIGIN_FOLLOWS;
        folded->kin = write->name;
    }
}

/* A load and an operation whose ports are unknown take those of the operation on registers. */
static void borrow_ports(struct defaults *defaults, const struct machine *machine)
{
    ARRAY_EACH(write, &defaults->schedule->writes) {
        const struct default_write *plain = defaults_write(defaults, write);
        struct default_write *folded =
            write->folded ? defaults_write(defaults, write->folded) : NULL;
        if (!folded || !folded->lacks_ports || plain->origin != ORIGIN_MEASURED ||
            plain->lacks_ports)
            continue;
        struct cost cost = plain->cost;
        if (machine->load_ports)
            cost_add_hold(&cost, hold_of_ports(machine->load_ports, 1));
        cost.latency = folded->cost.latency;
        cost.uops = folded->cost.uops;
        /* A limit far above the operation's shows that the forms are of another kind. */
        if (cost_throughput(&folded->cost) <= 2 * cost_throughput(&cost))
            *folded = (struct default_write){cost, ORIGIN_MEASURED, write->name, true};
    }
}

static void fill_unmeasured(struct defaults *defaults, int load_latency)
{
    ARRAY_EACH(write, &defaults->schedule->writes) {
        struct default_write *value = defaults_write(defaults, write);
        if (!write_needs_figures(write) || value->origin != ORIGIN_NONE)
            continue;
        const char *kin = find_other_width(defaults, write->name);
        if (write->is_unsupported)
            value->origin = ORIGIN_UNSUPPORTED;
        else if (kin)
            *value =
                (struct default_write){find_measured(defaults, kin)->cost, ORIGIN_FOLLOWS, kin};
        else
            *value = (struct default_write){
                {.latency = strstr(write->name, "Load") ? load_latency : 1, .uops = 1},
                ORIGIN_PLACEHOLDER};
    }
    ARRAY_EACH(write, &defaults->schedule->writes)
        if (write_needs_figures(write) && write->folded &&
            defaults_write(defaults, write)->origin != ORIGIN_UNSUPPORTED)
            add_load(defaults, write, load_latency);
}

/* Only the compiler's own names for a zero idiom have this write. */
static void follow_zero_idiom(struct defaults *defaults, const struct profiles *profiles,
                              const struct machine *machine)
{
    const struct sched_write *write = schedule_write(defaults->schedule, "WriteZero");
    const struct sched_opcode *idiom = schedule_opcode(defaults->schedule, "XOR32rr");
    if (!write || !idiom || profiles_find(profiles, idiom)->samples.count == 0 ||
        defaults_write(defaults, write)->origin != ORIGIN_NONE)
        return;
    struct behaviour behaviour;
    struct timing own;
    defaults_timing(defaults, idiom, &own);
    behaviour_find(&behaviour, &own, profiles_find(profiles, idiom), machine);
    *defaults_write(defaults, write) = (struct default_write){
        behaviour.case_count > 0 ? behaviour.cases->cost : behaviour.timing.cost, ORIGIN_FOLLOWS,
        idiom->name};
}

void defaults_choose(struct defaults *defaults, const struct profiles *profiles,
                     const struct machine *machine)
{
    static const char *const catch_alls[] = {"WriteSystem", "WriteMicrocoded"};
    const struct schedule *schedule = profiles->schedule;
    *defaults = (struct defaults){
        schedule, memory_allocate(schedule->writes.count + 1, sizeof *defaults->writes),
        memory_allocate(schedule->reads.count + 1, sizeof *defaults->reads)};
    TABLE_EACH(name, catch_alls)
        if (schedule_write(schedule, *name))
            *defaults_write(defaults, schedule_write(schedule, *name)) = (struct default_write){
                {.latency = PLACEHOLDER_LATENCY, .uops = 1}, ORIGIN_CATCH_ALL};
    voter_list voters = {0};
    ARRAY_EACH(opcode, &schedule->opcodes) {
        const struct profile *profile = profiles_find(profiles, opcode);
        if (profile->samples.count == 0 || profile->leader)
            continue;
        struct behaviour behaviour;
        struct timing unknown = timing_unknown();
        behaviour_find(&behaviour, &unknown, profile, machine);
        *ARRAY_PUSH(&voters) =
            (struct voter){opcode, profile_usual_sample(profile, machine), behaviour.timing};
    }
    double measured = machine->facts[FACT_L1_LATENCY];
    int load_latency = isnan(measured) ? USUAL_LOAD_LATENCY : (int)lround(measured);
    while (choose_writes(defaults, &voters, true) || choose_writes(defaults, &voters, false))
        continue;
    borrow_ports(defaults, machine);
    choose_reads(defaults, &voters, load_latency);
    follow_zero_idiom(defaults, profiles, machine);
    fill_unmeasured(defaults, load_latency);
    free(voters.items);
}

void defaults_free(struct defaults *defaults)
{
    free(defaults->writes);
    free(defaults->reads);
}
