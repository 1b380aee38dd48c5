#include "reports/model/layers.h"
#include "reports/model/port_match.h"
#include "tests/harness/test.h"

#include <string.h>

enum {
    PORTS = 8,
};

static void add_layer(double *loads, struct layer layer)
{
    for (size_t i = 0; i < PORTS; i++)
        loads[i] += layer.members >> i & 1 ? layer.total / __builtin_popcountll(layer.members) : 0;
}

static void layers_add_up_to_their_loads(void)
{
    text_list names = {0};
    text_list_split(&names, "p0 p1 p2 p3 p4 p5 p6 p7", " ");
    uint64_t sets[] = {0xff, 0x63, 0x23, 0x8c, 0x0c, 0x41, 0x03};
    for (int round = 0; round < 2000; round++) {
        double loads[PORTS] = {0};
        double sums[PORTS] = {0};
        for (uint64_t i = test_random(5); i > 0; i--)
            add_layer(loads, (struct layer){1 + test_random(255), (double)(1 + test_random(4))});
        struct layers layers = {.count = 0};
        layers_split(&layers, &names, &(set_list){sets, COUNT_OF(sets)}, loads);
        for (size_t i = 0; i < layers.count; i++)
            add_layer(sums, layers.items[i]);
        for (size_t i = 0; i < PORTS; i++)
            CHECK_NEAR(sums[i], loads[i], 0.06);
    }

    /* A read-modify-write on Skylake, whose sets overlap. */
    struct layers layers = {.count = 0};
    layers_split(&layers, &names, &(set_list){sets, COUNT_OF(sets)},
                 (double[]){0.25, 0.25, 0.833, 0.833, 1, 0.25, 0.25, 0.333});
    uint64_t product = 1;
    for (size_t i = 0; i < layers.count; i++)
        product *= layers.items[i].members;
    CHECK_INTEGER(product, 0x63 * 0x8c * 0x0c * 0x10);
    text_list_free(&names);
}

/* Port i does what unit (i + 3) % PORTS does. Returns how many ports are matched that way. */
static size_t match_rotated(const char *ports, int forms)
{
    text_list units = {0};
    text_list names = {0};
    text_list_split(&units, "XPort00 XPort01 XPort02 XPort03 XPort04 XPort05 XPort06 XPort07", " ");
    text_list_split(&names, ports, " ");
    struct port_match match;
    port_match_open(&match, &units);
    ARRAY_EACH(name, &names)
        port_match_index(&match, *name);
    for (int form = 0; form < forms; form++) {
        double measured[MOST_PORTS] = {0};
        double modelled[PORTS] = {0};
        for (int use = 0; use < 2; use++) {
            size_t port = test_random(PORTS);
            measured[port] = modelled[(port + 3) % PORTS] = 1;
        }
        port_match_add(&match, measured, modelled);
    }
    port_match_solve(&match);
    size_t rotated = 0;
    for (int port = 0; port < PORTS; port++)
        rotated += match.unit_of[port] == (port + 3) % PORTS;
    port_match_close(&match);
    text_list_free(&units);
    text_list_free(&names);
    return rotated;
}

static void many_forms_outweigh_names_and_few_do_not(void)
{
    CHECK_INTEGER(match_rotated("U0 U1 U2 U3 V0 V1 V2 V3", 500), PORTS);
    CHECK_INTEGER(match_rotated("p0 p1 p2 p3 p4 p5 p6 p7", 500), PORTS);
    CHECK_INTEGER(match_rotated("p0 p1 p2 p3 p4 p5 p6 p7", 2), 0);
}

static void a_port_that_the_model_lacks_stays_unmatched(void)
{
    text_list units = {0};
    text_list_split(&units, "XALU0 XAGU0", " ");
    struct port_match match;
    port_match_open(&match, &units);
    port_match_index(&match, "ALU0");
    port_match_index(&match, "ALU1");
    for (int form = 0; form < 100; form++)
        port_match_add(&match, (double[MOST_PORTS]){0.5, 0.5}, (double[]){1, 1});
    port_match_solve(&match);
    CHECK_INTEGER(match.unit_of[0], 0);
    CHECK_INTEGER(match.unit_of[1], NO_UNIT);
    port_match_close(&match);
    text_list_free(&units);
}

const struct test tests[] = {TEST(layers_add_up_to_their_loads),
                             TEST(a_port_that_the_model_lacks_stays_unmatched),
                             TEST(many_forms_outweigh_names_and_few_do_not),
                             {0}};
