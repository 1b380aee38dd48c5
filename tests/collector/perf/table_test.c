#include "tests/harness/fake_pmu.h"
#include "tests/harness/test.h"

static void check_events(const struct counter_table *table, const struct event_target *target)
{
    text_list identities = {0};
    ARRAY_EACH(entry, &table->events) {
        struct event event;
        struct error error = {0};
        bool ok = event_parse(&event, entry->name, EVENT_FROM_TABLE, target, &error);
        CHECK_THAT(ok, "[%s] %s: %s", table->name, entry->name, error.message);
        CHECK_THAT(event.is_core && !text_list_contains(&identities, event.identity),
                   "[%s] %s is not a core event of its own", table->name, entry->name);
        text_list_add(&identities, event.identity);
    }
    text_list_free(&identities);
}

static void every_name_in_every_table_encodes(void)
{
    struct config tables = {0};
    struct error error;
    struct event_target target;
    fake_pmu_install(4, false);
    event_target_init(&target, 0, "model");
    REQUIRE(counter_tables_load(&tables, NULL, &error));
    CHECK(tables.sections.count > 12);
    ARRAY_EACH(section, &tables.sections) {
        struct counter_table table;
        REQUIRE(counter_table_read(&table, &tables, section, &error));
        check_events(&table, &target);
        counter_table_free(&table);
    }
    config_free(&tables);
}

/* The table's name, and the codes of its uops and ports; or else the error. */
static const char *resources(const char *uarch, const char *signature, const char *path)
{
    static struct buffer text;
    static struct error error;
    struct counter_setup setup;
    fake_pmu_install(4, false);
    bool ok = counter_setup_open(&setup, 0, uarch, signature, path, &error);
    buffer_clear(&text);
    buffer_append_text(&text, setup.table.name);
    ARRAY_EACH(entry, &setup.table.events) {
        struct event event;
        if (entry->use.role != ROLE_UOPS && entry->use.role != ROLE_PORT)
            continue;
        REQUIRE(event_parse(&event, entry->name, EVENT_FROM_TABLE, &setup.target, &error));
        if (!entry->use.adds_to_last)
            buffer_printf(&text, " %s", *entry->use.port ? entry->use.port : "uops");
        buffer_printf(&text, "%c%llx", entry->use.adds_to_last ? '+' : '=',
                      (unsigned long long)event.counter.config);
    }
    counter_setup_close(&setup);
    return ok ? buffer_text(&text) : error.message;
}

static void each_cpu_gets_its_codes(void)
{
#define GOLDEN_COVE " uops=1ae p0=1b2 p1=2b2 p23A=4b2 p49=10b2 p5B=20b2 p6=40b2 p78=80b2"
#define EIGHT_PORTS " uops=10e p0=1a1 p1=2a1 p2=4a1 p3=8a1 p4=10a1 p5=20a1 p6=40a1 p7=80a1"
#define SIX_PORTS " uops=10e p0=1a1 p1=2a1 p23=ca1+30a1 p4=40a1 p5=80a1"
#define FP_PIPES " uops=c1 FP0=100 FP1=200 FP2=400 FP3=800"
    static const char *const cases[][2] = {
        {"sandybridge", "sandybridge" SIX_PORTS},
        {"ivybridge", "ivybridge" SIX_PORTS},
        {"broadwell", "haswell" EIGHT_PORTS},
        {"cascadelake", "skylake" EIGHT_PORTS},
        {"tigerlake", "icelake uops=10e p0=1a1 p1=2a1 p23=4a1 p49=10a1 p5=20a1 p6=40a1 p78=80a1"},
        {"sapphirerapids", "sapphirerapids" GOLDEN_COVE},
        {"raptorlake", "alderlake" GOLDEN_COVE},
        {"meteorlake", "alderlake" GOLDEN_COVE},
        {"skymont", "gracemont uops=c2"},
        {"gracemont", "gracemont uops=c2"},
        {"znver1", "znver1" FP_PIPES " AGU01=129+229+429"},
        {"znver2", "znver2" FP_PIPES " AGU012=129+229+429"},
        {"znver3", "znver3" FP_PIPES " FP4=1000 FP5=2000 AGU012=129+229+429"},
        {"znver4", "znver4" FP_PIPES " FP4=1000 FP5=2000 AGU012=129+229+429"},
        {"znver5", "znver5" FP_PIPES " FP4=1000 FP5=2000 AGU0123=129+229+429"},
        {"generic", "generic"},
    };
    TABLE_EACH(row, cases)
        CHECK_TEXT(resources((*row)[0], "Vendor:00:00:0", NULL), (*row)[1]);
}

static const char *with_file(const char *uarch, const char *text)
{
    test_write_file("own.ini", text);
    return resources(uarch, "Vendor:1b:02:0", "own.ini");
}

static void a_file_adds_a_cpu_or_changes_one(void)
{
    CHECK_TEXT(with_file("generic",
                         "\xef\xbb\xbf[new]\r\ncpus = vendor:1b:*\r\n\r\nlike = znver5\r\n"
                         "port.V01 = r1 + cpu/event=2,umask=3/ ; both\r\n"),
               "new uops=c1 V01=1+302");
    CHECK_TEXT(with_file("znver4", "[znver4]\ncpus = znver4\nlike = znver4\nuops =\n"),
               "znver4 FP0=100 FP1=200 FP2=400 FP3=800 FP4=1000 FP5=2000 AGU012=129+229+429");
    CHECK_TEXT(with_file("gracemont", "[other]\ncpus = znver4\nuops = r1\n"), "gracemont uops=c2");
}

static void a_faulty_file_is_refused(void)
{
    static const char *const cases[][2] = {
        {"[a]\ncpus = *\nuop = r1\n", "own.ini, [a]: there is no key `uop`"},
        {"[a]\ncpus = *\nlike = nothing\n", "names no other table"},
        {"[a]\ncpus = *\nlike = b\n[b]\nlike = a\n", "circle"},
        {"[a]\ncpus = *\nport.0 = r1\n", "does not name a port"},
        {"[a]\ncpus = *\ncycles = r1 + r2\n", "one event"},
        {"[a]\ncpus = *\ncycles =\n", "needs an event"},
        {"[a]\ncpus = *\nuops = r1\nuops = r2\n", "given twice"},
        {"[a]\n  cpus = *\n  uops = r1\n", "indented"},
        {"[a]\ncpus =\u00a0*\n", "not ASCII"},
        {"[a]\nuops = r1\n", "no section with a `cpus` key"},
        {"My counters\n[a]\ncpus = *\n", "own.ini:1"},
    };
    TABLE_EACH(row, cases)
        CHECK_CONTAINS(with_file("generic", (*row)[0]), (*row)[1]);
    CHECK_CONTAINS(resources("generic", "", "absent.ini"), "cannot open absent.ini");
}

const struct test tests[] = {TEST(every_name_in_every_table_encodes),
                             TEST(each_cpu_gets_its_codes),
                             TEST(a_file_adds_a_cpu_or_changes_one),
                             TEST(a_faulty_file_is_refused),
                             {0}};
