#include "collector/perf/event_list.h"
#include "tests/harness/fake_pmu.h"
#include "tests/harness/test.h"

static struct event_target target;

static void aim(bool is_hybrid, int cpu)
{
    fake_pmu_install(4, is_hybrid);
    event_target_init(&target, cpu, "model");
}

static struct event parse_from(const char *name, enum event_origin origin)
{
    struct event event;
    struct error error = {0};
    bool ok = event_parse(&event, name, origin, &target, &error);
    CHECK_THAT(ok, "%s: %s", name, error.message);
    return event;
}

static struct event parse(const char *name)
{
    return parse_from(name, EVENT_FROM_USER);
}

#define CHECK_IDENTITY(name, expected) check_identity(parse(name), expected)
static void check_identity(struct event event, const char *expected)
{
    CHECK_THAT(text_equal(event.identity, expected), "%s is %s, not %s", event.name, event.identity,
               expected);
}

static const char *refusal(const char *name)
{
    static struct error error;
    struct event event;
    return event_parse(&event, name, EVENT_FROM_USER, &target, &error) ? "accepted" : error.message;
}

static void check_spellings_of_cycles(void)
{
    static const char *const spellings[] = {"cycles",
                                            "cpu-cycles",
                                            "CYCLES:u",
                                            "cpu_core/cycles/",
                                            "cpu_atom/cycles/u",
                                            "cpu/cpu-cycles/",
                                            "cpu/event=0x3c/",
                                            "cpu/event=60,umask=0/",
                                            "r3c",
                                            "r003c",
                                            "perf::PERF_COUNT_HW_CPU_CYCLES"};
    TABLE_EACH(name, spellings)
        CHECK_IDENTITY(*name, "cycles");
    check_identity(parse_from("skl::UNHALTED_CORE_CYCLES", EVENT_FROM_TABLE), "cycles");
}

static void spellings_share_an_identity_and_keep_their_encodings(void)
{
    aim(false, 0);
    check_spellings_of_cycles();
    struct event generic = parse("cycles");
    struct event coded = parse("cpu/cpu-cycles/");
    CHECK(generic.counter.type == PERF_TYPE_HARDWARE && generic.counter.config == 0);
    CHECK(coded.counter.type == PERF_TYPE_RAW && coded.counter.config == 0x3c);
    CHECK(coded.is_generic && coded.generic.type == PERF_TYPE_HARDWARE);
    CHECK_IDENTITY("rc5", "branch-misses");
    CHECK_IDENTITY("faults", "page-faults");
    CHECK_IDENTITY("l1-DCACHE-load-misses", "L1-dcache-load-misses");
    CHECK_INTEGER(parse("dTLB-store-misses").counter.config, 0x10103);
}

static void a_modified_code_or_another_pmu_is_not_the_generic_event(void)
{
    aim(false, 0);
    CHECK_IDENTITY("cpu/event=0x3c,inv/", "model/0x80003c");
    CHECK_IDENTITY("cpu/cpu-cycles,offcore_rsp=5/", "model/0x3c,0x5,0x0");
    CHECK_IDENTITY("uncore_imc/cpu-cycles/", "uncore_imc/0x3c");
    CHECK_CONTAINS(refusal("uncore_imc/cycles/"), "no event or field `cycles`");
}

static void hybrid_events_open_on_the_pmu_of_the_core(void)
{
    aim(true, 5);
    check_spellings_of_cycles();
    CHECK_TEXT(target.pmu.name, "cpu_atom");
    CHECK(parse("cpu_core/instructions/").counter.config == ((uint64_t)FAKE_ATOM_TYPE << 32 | 1));
    CHECK(parse("L1-dcache-loads").counter.config == (uint64_t)FAKE_ATOM_TYPE << 32);
    CHECK_INTEGER(parse("r1b2").counter.type, FAKE_ATOM_TYPE);
    CHECK_INTEGER(parse("cpu/slots/").counter.type, FAKE_ATOM_TYPE);
    CHECK_INTEGER(parse("page-faults").counter.config, PERF_COUNT_SW_PAGE_FAULTS);
    CHECK_CONTAINS(refusal("cpu_core/event=0xb2/"), "--cpus");

    aim(true, 3);
    check_spellings_of_cycles();
    CHECK(parse("cycles").counter.config == (uint64_t)4 << 32);
    CHECK_IDENTITY("cpu_core/event=0xb2,umask=1/", "model/0x1b2");
}

static void generic_names_resolve_without_a_pmu(void)
{
    fake_pmu_install(4, false);
    test_run((const char *[]){"rm", "-r", "sys", NULL}, "");
    event_target_init(&target, 0, "model");
    CHECK_IDENTITY("cpu/cpu-cycles/", "cycles");
    CHECK_IDENTITY("cpu_core/cycles/", "cycles");
    CHECK_CONTAINS(refusal("cpu/event=1/"), "no PMU");
}

static void fields_land_in_their_bits(void)
{
    aim(false, 0);
    for (int i = 0; i < 200; i++) {
        uint64_t code = test_random(1 << 12);
        uint64_t mask = test_random(256);
        char name[64];
        snprintf(name, sizeof name, "cpu/umask=%d, event=%#x/", (int)mask, (unsigned)code);
        CHECK(parse(name).counter.config == ((code & 0xff) | mask << 8 | code >> 8 << 32));
    }
}

static void breakpoints_have_an_address_a_length_and_an_access(void)
{
    aim(false, 0);
    CHECK_IDENTITY("mem:4096", "mem:0x1000/4:rw");
    CHECK_IDENTITY("mem:0x1000/2:w", "mem:0x1000/2:w");
    CHECK_IDENTITY("mem:0x1000:x", "mem:0x1000/8:x");
}

static void bad_names_say_what_is_wrong(void)
{
    static const char *const cases[][2] = {
        {"no_such_event", "libpfm says"},
        {"cycles:k", "user mode only"},
        {"cpu/cycles/k", "user mode only"},
        {"cpu/event=1", "PMU/TERMS/"},
        {"cpu//", "nothing between"},
        {"cpu/umask=256/", "does not fit"},
        {"cpu/umask=-1/", "needs a number"},
        {"cpu/mask=1/", "no event or field"},
        {"gpu/event=1/", "no PMU `gpu`"},
        {"mem:here", "mem:ADDRESS"},
        {"mem:8/9", "mem:ADDRESS"},
        {"mem:8:q", "mem:ADDRESS"},
        {"knl::unhalted_core_cycles", "another CPU"},
        {"", "characters"},
    };
    aim(false, 0);
    TABLE_EACH(row, cases)
        CHECK_CONTAINS(refusal((*row)[0]), (*row)[1]);
}

static void random_names_resolve_or_are_explained(void)
{
    static const char *const pieces[] = {
        "cpu", "cpu_core", "/",    "/", ",", "=",      ":",  "::", "event",
        "0x",  "3c",       "mem:", "r", "u", "cycles", "..", " ",  "9999999999999"};
    aim(true, 0);
    for (int i = 0; i < 3000; i++) {
        struct buffer name = {0};
        for (uint64_t count = test_random(9); count > 0; count--)
            buffer_append_text(&name, pieces[test_random(COUNT_OF(pieces))]);
        struct event event;
        struct error error = {0};
        bool ok = event_parse(&event, buffer_text(&name), EVENT_FROM_USER, &target, &error);
        CHECK_THAT(ok ? *event.identity : *error.message, "%s", buffer_text(&name));
        buffer_free(&name);
    }
}

static void lists_split_outside_slashes(void)
{
    static const char *const expected[] = {"a", "cpu/event=1,umask=2/u", "mem:8/4:w", "b:c",
                                           "x/y/"};
    text_list names = {0};
    event_list_split(&names, "a,, cpu/event=1,umask=2/u,mem:8/4:w , b:c,x/y/,");
    REQUIRE(names.count == COUNT_OF(expected));
    for (size_t i = 0; i < names.count; i++)
        CHECK_TEXT(names.items[i], expected[i]);
    text_list_free(&names);
}

const struct test tests[] = {TEST(spellings_share_an_identity_and_keep_their_encodings),
                             TEST(a_modified_code_or_another_pmu_is_not_the_generic_event),
                             TEST(hybrid_events_open_on_the_pmu_of_the_core),
                             TEST(generic_names_resolve_without_a_pmu),
                             TEST(fields_land_in_their_bits),
                             TEST(breakpoints_have_an_address_a_length_and_an_access),
                             TEST(bad_names_say_what_is_wrong),
                             TEST(random_names_resolve_or_are_explained),
                             TEST(lists_split_outside_slashes),
                             {0}};
