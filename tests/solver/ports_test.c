/* The port solver against simulated machines, whose true mappings it must find from timings. */
#include "solver/ports/bound.h"
#include "solver/ports/discovery.h"
#include "solver/ports/fit.h"
#include "tests/harness/test.h"

#include <string.h>

enum {
    ROUND_CYCLES = 6,
    MOST_UOPS = 4,
};

/* Ports are hexadecimal digits. */
struct candidate {
    const char *form, *kind;
    unsigned vector_bits;
    const char *ports;
    double hold; /* cycles on the port; 0 means 1 */
};

struct machine {
    double width;
    struct candidate candidates[20]; /* ends with an empty one */
};

static const struct machine intel_like = {5,
                                          {{"movsxd r64, r32", "integer", 0, "0156"},
                                           {"rorx r64, r64, imm8", "integer", 0, "06"},
                                           {"pdep r64, r64, r64", "integer", 0, "1"},
                                           {"cmp r64, r64", "integer", 0, "0156"},
                                           {"andn r64, r64, r64", "integer", 0, "15"},
                                           {"vpor xmm, xmm, xmm", "vector", 128, "015"},
                                           {"vmulps xmm, xmm, xmm", "vector", 128, "01"},
                                           {"vaddps xmm, xmm, xmm", "vector", 128, "01"},
                                           {"vpacksswb xmm, xmm, xmm", "vector", 128, "5"},
                                           {"vpshufb xmm, xmm, xmm", "vector", 128, "15"},
                                           {"vrcpps xmm, xmm", "vector", 128, "0"},
                                           {"mov r64, m64", "load", 0, "23"},
                                           {"mov m64, r64", "store", 0, "49"}}};

static const struct machine zen_like = {6,
                                        {{"movsxd r64, r32", "integer", 0, "4567"},
                                         {"rorx r64, r64, imm8", "integer", 0, "56"},
                                         {"imul r64, r64, imm8", "integer", 0, "5"},
                                         {"cmovz r64, r64", "integer", 0, "47"},
                                         {"vpor xmm, xmm, xmm", "vector", 128, "0123"},
                                         {"vmulps xmm, xmm, xmm", "vector", 128, "01"},
                                         {"vmulps zmm, zmm, zmm", "vector", 512, "01", 2},
                                         {"vaddps xmm, xmm, xmm", "vector", 128, "23"},
                                         {"vpmaddwd xmm, xmm, xmm", "vector", 128, "03"},
                                         {"vpacksswb xmm, xmm, xmm", "vector", 128, "12"},
                                         {"vpshufb xmm, xmm, xmm", "vector", 128, "12"},
                                         {"mov r64, m64", "load", 0, "89A"},
                                         {"mov m64, r64", "store", 0, "BC"}}};

static uint64_t mask_of(const char *ports)
{
    uint64_t mask = 0;
    for (; *ports; ports++)
        mask |= 1ULL << strtol((char[]){*ports, 0}, NULL, 16);
    return mask;
}

static struct port_demand demand_of(const struct candidate *candidate, double copies)
{
    return (struct port_demand){mask_of(candidate->ports), copies * fmax(candidate->hold, 1)};
}

/* With 0.3% of noise. */
static double run(const struct machine *machine, const struct port_demand *demands, size_t count,
                  double slots)
{
    double noise = 1 + ((double)test_random(601) - 300) * 1e-5;
    return noise * fmax(bound_cycles(demands, count, NULL), slots / machine->width);
}

static const struct candidate *truth_of(const struct machine *machine, size_t blocker)
{
    return &machine->candidates[blocker - 1];
}

static struct reading block(const struct machine *machine, const struct port_model *model,
                            size_t blocker, const struct port_demand *uops, size_t count,
                            double slots)
{
    struct port_demand demands[MOST_UOPS + 1];
    double copies = round(ROUND_CYCLES / model->blockers[blocker].cycles);
    memcpy(demands, uops, count * sizeof *uops);
    demands[count] = demand_of(truth_of(machine, blocker), copies);
    double cycles = run(machine, demands, count + 1, copies + slots);
    return (struct reading){blocker, cycles / model->blockers[blocker].cycles - copies,
                            fit_floor(model, blocker, copies, slots), copies};
}

static struct port_model *discover(const struct machine *machine, const char *uarch)
{
    struct port_model *model = port_model_new();
    port_model_add_blocker(model, "nop", "filler", 0)->cycles = 1 / machine->width;
    for (const struct candidate *candidate = machine->candidates; candidate->form; candidate++) {
        struct blocker *blocker =
            port_model_add_blocker(model, candidate->form, candidate->kind, candidate->vector_bits);
        blocker->cycles = run(machine, (struct port_demand[]){demand_of(candidate, 1)}, 1, 1);
        blocker->slot_cycles = run(machine, NULL, 0, 25) - 24 / machine->width;
    }
    discovery_screen(model, uarch);
    for (size_t i = 1; i < model->blocker_count; i++) {
        for (size_t j = 1; j < i; j++) {
            double sizes[] = {blocker_size(&model->blockers[i]), blocker_size(&model->blockers[j])};
            const struct port_demand both[] = {demand_of(truth_of(machine, i), sizes[0]),
                                               demand_of(truth_of(machine, j), sizes[1])};
            model->slowdown[i][j] = model->slowdown[j][i] =
                run(machine, both, 2, sizes[0] + sizes[1]);
        }
    }
    discovery_find_sets(model);
    for (size_t i = 1; i < model->blocker_count; i++)
        for (size_t j = 1; j < model->blocker_count; j++)
            model->signature[i][j] =
                block(machine, model, j, (struct port_demand[]){demand_of(truth_of(machine, i), 1)},
                      1, 1)
                    .value;
    return model;
}

/* Neutral ports may be numbered in any way, so only sizes and overlaps can be compared. */
static void check_overlaps(const struct machine *machine, const char *uarch)
{
    struct port_model *model = discover(machine, uarch);
    for (size_t i = 1; i < model->blocker_count; i++)
        for (size_t j = 1; j <= i; j++)
            CHECK_THAT(ports_count(blocker_ports(model, i) & blocker_ports(model, j)) ==
                           ports_count(mask_of(truth_of(machine, i)->ports) &
                                       mask_of(truth_of(machine, j)->ports)),
                       "%s and %s", model->blockers[i].form, model->blockers[j].form);
    free(model);
}

static void finds_the_sets_of_unknown_cpus(void)
{
    struct machine narrow = intel_like;
    narrow.width = 4;
    for (int repeat = 0; repeat < 10; repeat++) {
        check_overlaps(&intel_like, "generic");
        check_overlaps(&narrow, "generic");
        check_overlaps(&zen_like, "generic");
    }
}

static const char *name_of(const struct port_model *model, size_t blocker)
{
    return model->sets[model->blockers[blocker].sets[0]].name;
}

static void uses_the_vendors_names(void)
{
    struct port_model *model = discover(&intel_like, "icelake-server");
    for (size_t i = 1; i < model->blocker_count; i++)
        CHECK_TEXT(name_of(model, i) + 1, truth_of(&intel_like, i)->ports);
    free(model);
    model = discover(&zen_like, "generic");
    CHECK_TEXT(name_of(model, 1), "INT0123");
    CHECK_TEXT(name_of(model, 5), "VEC0123");
    free(model);
}

static void refuses_a_name_that_is_too_small(void)
{
    struct machine machine = zen_like;
    machine.candidates[2].ports = "456";
    struct port_model *model = discover(&machine, "znver3");
    CHECK_INTEGER(ports_count(blocker_ports(model, 3)), 3);
    free(model);
}

static void tells_overlapping_sets_apart_when_ports_are_chosen_blindly(void)
{
    struct port_model *measured = discover(&zen_like, "generic");
    struct port_model *model = port_model_new();
    for (size_t i = 0; i < measured->blocker_count; i++) {
        model->blockers[model->blocker_count++] = measured->blockers[i];
        model->blockers[i].leader = i;
        model->blockers[i].set_count = 0;
        for (size_t j = 1; i > 0 && j < measured->blocker_count; j++) {
            bool overlap =
                mask_of(truth_of(&zen_like, i)->ports) & mask_of(truth_of(&zen_like, j)->ports);
            model->slowdown[i][j] = i == j ? NAN : overlap ? 1.95 : measured->slowdown[i][j];
        }
    }
    discovery_screen(model, "generic");
    discovery_find_sets(model);
    const size_t multiply = 6;
    const size_t add = 8;
    const size_t integer_multiply = 9;
    CHECK_INTEGER(ports_count(blocker_ports(model, multiply) & blocker_ports(model, add)), 0);
    CHECK_INTEGER(
        ports_count(blocker_ports(model, multiply) & blocker_ports(model, integer_multiply)), 1);
    free(model);
    free(measured);
}

static struct port_usage infer(const struct machine *machine, const struct port_model *model,
                               const struct port_demand *uops, size_t count, unsigned slots)
{
    struct form_evidence evidence = {.throughput = run(machine, uops, count, slots),
                                     .slots = slots,
                                     .accesses = MOST_UOPS,
                                     .computes = true};
    for (size_t i = 1; i < model->blocker_count; i++) {
        bool is_new = model->blockers[i].vector_bits != 512;
        for (size_t j = 0; j < evidence.reading_count; j++)
            is_new &= blocker_ports(model, evidence.readings[j].blocker) != blocker_ports(model, i);
        if (is_new)
            evidence.readings[evidence.reading_count++] =
                block(machine, model, i, uops, count, slots);
    }
    return fit_usage(model, &evidence);
}

static void check_random_forms(const struct machine *machine)
{
    enum {
        FORMS = 300
    };
    struct port_model *model = discover(machine, "generic");
    unsigned settled = 0;
    for (int form = 0; form < FORMS; form++) {
        struct port_demand uops[MOST_UOPS];
        unsigned expected[MODEL_MAX_SETS] = {0};
        size_t count = 0;
        for (size_t wanted = 1 + test_random(MOST_UOPS); count < wanted;) {
            size_t blocker = 1 + test_random(model->blocker_count - 1);
            if (model->blockers[blocker].vector_bits == 512)
                continue;
            uops[count++] = demand_of(truth_of(machine, blocker), 1);
            expected[model->blockers[blocker].sets[0]]++;
        }
        struct port_usage usage = infer(machine, model, uops, count, (unsigned)count);
        settled += !usage.problem;
        for (size_t i = 0; !usage.problem && i < usage.set_count; i++)
            count -=
                CHECK_INTEGER(usage.sets[i].uops, expected[usage.sets[i].set]) * usage.sets[i].uops;
        CHECK(usage.problem || count == 0);
    }
    CHECK_THAT(settled >= 0.97 * FORMS, "only %u settled", settled);
    free(model);
}

static void infers_random_forms(void)
{
    check_random_forms(&intel_like);
    check_random_forms(&zen_like);
}

static void finds_a_port_that_no_blocker_fills_alone(void)
{
    struct port_model *model = discover(&zen_like, "znver3");
    struct port_usage usage =
        infer(&zen_like, model, (struct port_demand[]){{mask_of("1"), 2}}, 1, 1);
    REQUIRE(!usage.problem && usage.set_count == 1);
    CHECK_TEXT(model->sets[usage.sets[0].set].name, "FP1");
    CHECK_INTEGER(usage.sets[0].uops, 1);
    CHECK_INTEGER(usage.sets[0].cycles, 2);
    free(model);
}

static void a_set_as_wide_as_the_front_end_goes_to_forms_that_compute(void)
{
    struct machine narrow = intel_like;
    narrow.width = 4;
    struct port_model *model = discover(&narrow, "skylake");
    struct port_usage usage =
        infer(&narrow, model, (struct port_demand[]){{mask_of("0156"), 1}}, 1, 1);
    REQUIRE(!usage.problem && usage.set_count == 1);
    CHECK_TEXT(model->sets[usage.sets[0].set].name, "p0156");
    free(model);
}

static void one_odd_signature_loses_no_load(void)
{
    const size_t load = 12;
    struct port_model *model = discover(&zen_like, "znver3");
    model->signature[load][load] = 2.5;
    const struct port_demand uops[] = {{mask_of("4567"), 1}, {mask_of("89A"), 1}};
    struct port_usage usage = infer(&zen_like, model, uops, 2, 1);
    REQUIRE(!usage.problem && usage.set_count == 2);
    CHECK_TEXT(model->sets[usage.sets[1].set].name, "LD012");
    free(model);
}

static void gives_no_answer_to_readings_that_contradict_the_throughput(void)
{
    struct port_model *model = discover(&zen_like, "generic");
    struct form_evidence evidence = {.throughput = 0.25,
                                     .slots = 1,
                                     .reading_count = 2,
                                     .readings = {{6, 3, 0, 12}, {8, 3, 0, 12}}};
    CHECK_CONTAINS(fit_usage(model, &evidence).problem, "explain its readings");
    free(model);
}

static void bounds_by_the_busiest_ports(void)
{
    const struct port_demand demands[] = {
        {mask_of("01"), 2}, {mask_of("12"), 2}, {mask_of("0123"), 1}};
    uint64_t busiest = 0;
    CHECK_NEAR(bound_cycles(demands, COUNT_OF(demands), &busiest), 4.0 / 3, 1e-9);
    CHECK_INTEGER(busiest, mask_of("012"));
}

const struct test tests[] = {TEST(finds_the_sets_of_unknown_cpus),
                             TEST(uses_the_vendors_names),
                             TEST(refuses_a_name_that_is_too_small),
                             TEST(tells_overlapping_sets_apart_when_ports_are_chosen_blindly),
                             TEST(infers_random_forms),
                             TEST(finds_a_port_that_no_blocker_fills_alone),
                             TEST(a_set_as_wide_as_the_front_end_goes_to_forms_that_compute),
                             TEST(one_odd_signature_loses_no_load),
                             TEST(gives_no_answer_to_readings_that_contradict_the_throughput),
                             TEST(bounds_by_the_busiest_ports),
                             {0}};
