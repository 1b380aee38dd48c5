/* Port names, the bound on ports, the predictor, and what the self-check makes of its mixes. */
#include "solver/check/frictions.h"
#include "solver/check/suspects.h"
#include "tests/harness/test.h"

static void names_survive_a_round_trip(void)
{
    static const char *const units[] = {"p", "FP", "ALU", "LD", "BR"};
    struct port_table table = {0};
    for (int trial = 0; trial < 300; trial++) {
        struct port port = {0};
        text_copy(port.unit, sizeof port.unit, units[test_random(COUNT_OF(units))]);
        uint64_t ports = 0;
        /* On an upper-case unit a set starts with a decimal digit. */
        for (port.number = (unsigned)test_random(10); port.number < 12;
             port.number += 1 + (unsigned)test_random(5))
            ports |= port_table_add(&table, port);
        char name[PORT_SET_NAME_SIZE];
        port_table_spell(&table, ports, name);
        CHECK_THAT(port_table_find_set(&table, name) == ports, "%s", name);
    }
}

static void malformed_names_have_no_ports(void)
{
    static const char *const names[] = {"",     "p",   "012",          "FP",
                                        "FP0x", "p0G", "TOOLONGUNIT0", "1*p0"};
    struct port_table table = {0};
    struct port port;
    TABLE_EACH(name, names)
        CHECK_THAT(!port_table_add_set(&table, *name) && !port_parse(*name, &port), "%s", *name);
    CHECK_INTEGER(ports_count(port_table_add_set(&table, "p23A")), 3);
    CHECK_INTEGER(port_table_find_set(&table, "p24"), 0);
    CHECK(port_parse("pB", &port) && port.number == 11 && !port_parse("p01", &port));
}

static void bounds_by_the_busiest_ports(void)
{
    struct port_demand demands[] = {{0x3, 2}, {0x6, 2}, {0xf, 1}};
    uint64_t busiest = 0;
    CHECK_NEAR(bound_cycles(demands, COUNT_OF(demands), &busiest), 4.0 / 3, 1e-9);
    CHECK_INTEGER(busiest, 0x7);
    demands[2].blindness = 1;
    CHECK_NEAR(bound_cycles(demands, COUNT_OF(demands), NULL), 4.75 / 3, 1e-9);
}

enum {
    MULTIPLY,
    ADD,
    SHUFFLE,
    LOGIC,
    LOAD,
    STORE,
    DIVIDE,
    KINDS,
    FORMS_OF_A_KIND = 8,
};

static struct machine_form forms[KINDS * FORMS_OF_A_KIND];

/* Each kind rests on the blocker with its number, plus one. */
static struct machine make_machine(void)
{
    static const uint64_t ports[KINDS] = {0x3, 0xc, 0x6, 0xf, 0x70, 0x180, 0x2};
    TABLE_EACH(form, forms) {
        int kind = (int)(form - forms) % KINDS;
        double cycles = 1.0 / ports_count(ports[kind]);
        *form = (struct machine_form){.slots = 1,
                                      .has_ports = true,
                                      .throughput = kind == DIVIDE ? 4 : cycles,
                                      .loads = kind == LOAD,
                                      .stores = kind == STORE,
                                      .demands = {{ports[kind], 1}},
                                      .demand_blockers = {kind + 1},
                                      .demand_count = 1,
                                      .port_cycles = cycles};
    }
    return (struct machine){
        .load_ports = ports[LOAD],
        .slot_cycles = 1.0 / 6,
        .facts = {[FACT_ACCESSES_PER_CYCLE] = 3, [FACT_SCATTERED_STORES_PER_CYCLE] = NAN}};
}

#define PREDICT(machine, ...) predict(machine, (int[]){__VA_ARGS__, KINDS})
static double predict(const struct machine *machine, const int *kinds)
{
    struct loop_instruction instructions[16] = {{0}};
    size_t count = 0;
    for (; kinds[count] != KINDS; count++)
        instructions[count].form = &forms[kinds[count]];
    struct prediction prediction = {0};
    machine_predict(machine, &(struct loop_body){instructions, count, .is_unordered = true},
                    DETAIL_CYCLES, &prediction);
    double cycles = prediction.cycles;
    prediction_free(&prediction);
    return cycles;
}

static void each_limit_can_be_the_greatest(void)
{
    struct machine machine = make_machine();
    CHECK_NEAR(PREDICT(&machine, MULTIPLY, MULTIPLY, SHUFFLE, SHUFFLE), 4.0 / 3, 1e-9);
    CHECK_NEAR(PREDICT(&machine, LOAD, LOAD, LOAD, STORE, STORE), 5.0 / 3, 1e-9);
    CHECK_NEAR(PREDICT(&machine, LOGIC, LOGIC, LOGIC, LOGIC, LOAD, LOAD, STORE), 7.0 / 6, 1e-9);
    CHECK_NEAR(PREDICT(&machine, DIVIDE, ADD, DIVIDE), 8, 1e-9);
    machine.facts[FACT_ACCESSES_PER_CYCLE] = NAN;
    CHECK_NEAR(PREDICT(&machine, LOAD, LOAD, LOAD, STORE, STORE), 1, 1e-9);
}

static checked_mixes measure_mixes(const struct machine *truth)
{
    checked_mixes mixes = {0};
    struct prediction prediction = {0};
    for (int i = 0; i < 1500; i++) {
        struct checked_mix *mix = ARRAY_PUSH(&mixes);
        *mix = (struct checked_mix){.is_for_fitting = i % 3 == 0};
        TABLE_EACH(form, mix->forms)
            *form = &forms[test_random(DIVIDE) + KINDS * test_random(FORMS_OF_A_KIND)];
        mix->measured =
            checked_mix_predict(truth, mix, &prediction) * (1 + (double)test_random(11) * 1e-3);
    }
    prediction_free(&prediction);
    return mixes;
}

/* Returns how many were convicted, and gives the last. */
static int convict(const struct machine *machine, const checked_mixes *mixes,
                   struct suspect *convict)
{
    suspect_list suspects = {0};
    int count = 0;
    suspects_find(machine, mixes, &suspects);
    ARRAY_EACH(suspect, &suspects) {
        count += suspect->is_convicted;
        *convict = suspect->is_convicted ? *suspect : *convict;
    }
    free(suspects.items);
    return count;
}

static void the_fault_is_pinned_on_the_form_or_the_blocker_that_has_it(void)
{
    struct machine machine = make_machine();
    checked_mixes mixes = measure_mixes(&machine);
    struct suspect found = {0};
    mixes.items[0].measured /= 2;
    CHECK_INTEGER(convict(&machine, &mixes, &found), 0);
    forms[ADD].demands[0].cycles = 3;
    CHECK_INTEGER(convict(&machine, &mixes, &found), 1);
    CHECK(found.form == &forms[ADD]);
    make_machine();
    for (size_t i = ADD; i < COUNT_OF(forms); i += KINDS)
        forms[i].demands[0].ports = forms[MULTIPLY].demands[0].ports;
    CHECK_INTEGER(convict(&machine, &mixes, &found), 1);
    /* Either of the two explains every contradiction. */
    CHECK(!found.form && (found.blocker_id == ADD + 1 || found.blocker_id == MULTIPLY + 1));
    free(mixes.items);
}

static void frictions_come_from_the_mixes_for_fitting_alone(void)
{
    struct machine machine = make_machine();
    machine.frictions[FRICTION_DISPATCH] = 0.3;
    machine.frictions[FRICTION_STORE] = 0.2;
    checked_mixes mixes = measure_mixes(&machine);
    ARRAY_EACH(mix, &mixes)
        mix->measured *= mix->is_for_fitting ? 1 : 3;
    frictions_fit(&machine, &mixes);
    CHECK_NEAR(machine.frictions[FRICTION_DISPATCH], 0.3, 0.04);
    CHECK_NEAR(machine.frictions[FRICTION_STORE], 0.2, 0.04);
    CHECK_NEAR(machine.frictions[FRICTION_BLIND_UOPS], 0, 0.1);
    free(mixes.items);
}

const struct test tests[] = {TEST(names_survive_a_round_trip),
                             TEST(malformed_names_have_no_ports),
                             TEST(bounds_by_the_busiest_ports),
                             TEST(each_limit_can_be_the_greatest),
                             TEST(the_fault_is_pinned_on_the_form_or_the_blocker_that_has_it),
                             TEST(frictions_come_from_the_mixes_for_fitting_alone),
                             {0}};
