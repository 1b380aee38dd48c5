/* The structure of the code that the core's facts are measured with. */
#include "planner/core/fact.h"
#include "planner/planner.h"
#include "schema/run.h"
#include "tests/harness/results.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define DB "opsweep.db"

static const struct core_fact *const families[] = {
    width_facts,     access_facts,     buffer_facts,   cache_facts,     branch_facts,
    front_end_facts, forwarding_facts, crossing_facts, stack_facts,     fusion_facts,
    splitting_facts, bypass_facts,     loop_facts,     scheduling_facts};

#define EACH_FACT(fact)                                                                            \
    TABLE_EACH(family, families)                                                                   \
        for (const struct core_fact *(fact) = *family; (fact)->name; (fact)++)

static struct target target;
static struct snippet snippet;

static const struct core_fact *fact_named(const char *name)
{
    EACH_FACT(fact)
    if (text_equal(fact->name, name))
        return fact;
    abort();
}

/* The result lasts until the next call. */
static struct job_code build(struct core_point *point)
{
    if (target.features.all.count == 0)
        target_open(&target, "*");
    snippet_begin(&snippet, &target);
    point->snippet = &snippet;
    point->scale = 1;
    point->fact->build(point);
    return snippet_finish(&snippet, 512);
}

static struct core_point point_of(const char *name, unsigned x)
{
    return (struct core_point){fact_named(name), x, .filler = {FILLER_ZEROING, .is_fit = true}};
}

/* Of the instructions whose form matches. All must decode. */
static unsigned count_in(struct bytes code, const char *pattern)
{
    unsigned count = 0;
    while (code.size > 0) {
        struct form form;
        size_t length = form_decode(&form, code);
        REQUIRE(length > 0);
        count += text_matches(form.name, pattern);
        code = (struct bytes){code.data + length, code.size - length};
    }
    return count;
}

static unsigned count_in_loop(const struct job_code *code, const char *pattern)
{
    return code->unroll * count_in(code->body, pattern) + count_in(code->rewind, pattern);
}

static void every_point_decodes_and_counts_its_instructions(void)
{
    EACH_FACT(fact)
    {
        for (size_t i = 0; i < fact->axis.count; i++) {
            struct core_point point = point_of(fact->name, fact->axis.points[i]);
            struct job_code code = build(&point);
            CHECK_THAT(!snippet.problem && code.body.size > 0, "%s", fact->name);
            unsigned executed = count_in(code.body, "*") - count_in(code.body, "int3");
            CHECK_THAT(code.body_instructions == 0 || code.body_instructions == executed, "%s",
                       fact->name);
            CHECK_INTEGER(code.rewind_instructions, count_in(code.rewind, "*"));
            CHECK_THAT(code.body.size + code.rewind.size < 2500, "%s is large", fact->name);
            CHECK(!fact->axis.step || point.x % fact->axis.step == 0);
        }
    }
}

static void a_buffer_is_filled_with_exactly_x_entries(void)
{
    static const struct {
        const char *fact, *pattern;
        unsigned others; /* entries that the loop and the chain hold */
    } buffers[] = {{"integer_registers", "lea *", 1}, {"vector_registers", "vpaddd *", 6},
                   {"store_queue", "mov m64*", 0},    {"load_queue", "*, m*", 0},
                   {"integer_scheduler", "cmp *", 0}, {"vector_scheduler", "vpaddd *", 0}};
    for (int i = 0; i < 50; i++) {
        unsigned x = 16 + (unsigned)test_random(600);
        TABLE_EACH(buffer, buffers) {
            struct core_point point = point_of(buffer->fact, x);
            struct job_code code = build(&point);
            CHECK_INTEGER(count_in_loop(&code, buffer->pattern), x - buffer->others);
            CHECK_INTEGER(count_in_loop(&code, "vsqrtsd *"), 20);
            CHECK(code.traits & JOB_KEEPS_UNROLL && point.scale == code.unroll);
        }
        /* No no-ops, which may share an entry. The ramp's middle leaves 15 of the roots out. */
        struct core_point point = point_of("reorder_buffer", x);
        struct job_code code = build(&point);
        CHECK_INTEGER(count_in_loop(&code, "*") + 1 - 15, x);
        CHECK_INTEGER(count_in_loop(&code, "nop*"), 0);
    }
}

static void the_dispatch_loop_is_whole_cycles_of_long_instructions(void)
{
    for (unsigned variant = 0; variant < 2; variant++) {
        struct core_point point = point_of("dispatch_width", variant);
        struct job_code code = build(&point);
        unsigned slots = count_in_loop(&code, "*") + 1;
        CHECK_INTEGER(slots % 120, 0);
        CHECK_NEAR(point.scale * slots, code.unroll, 1e-9);
        CHECK_INTEGER(code.body.size, 5 * code.body_instructions);
    }
}

static void groups_keep_their_pair_off_32_byte_boundaries(void)
{
    for (const struct core_fact *fact = fusion_facts; fact->name; fact++) {
        for (unsigned variant = 0; variant < 2 * FILLER_COUNT; variant++) {
            struct core_point point = {fact, 0, variant % 2, {variant / 2, .is_fit = true}};
            struct job_code code = build(&point);
            CHECK(code.body.size == 80 && count_in(code.body, "*") == 16);
            struct form form;
            size_t pair = form_decode(&form, code.body);
            CHECK_TEXT(form.name, fact->forms[0]);
            pair += form_decode(&form, (struct bytes){code.body.data + pair, 15});
            CHECK(point.is_baseline || (pair < 8 && text_starts_with(form.name, fact->forms[1])));
        }
        build(&(struct core_point){fact});
        CHECK_CONTAINS(snippet.problem, "filler");
    }
}

static void a_lap_loads_each_of_its_lines_once(void)
{
    const unsigned lines = 104;
    struct core_point point = point_of("l1_size", lines * 512);
    struct job_code code = build(&point);
    CHECK(count_in(code.body, "mov r64, m64*") == lines && snippet.copies == lines);
    for (uint32_t offset = 512; offset < point.x; offset += 512) {
        uint8_t load[7] = {0x48, 0x8b, 0x80};
        memcpy(load + 3, &offset, sizeof offset);
        CHECK(memmem(code.body.data, code.body.size, load, sizeof load));
    }
}

/* Runs the passes with each load turned into a store of its number in the order. */
static void trace_passes(struct bytes body, uint8_t *memory)
{
    static const uint8_t load[] = {0x48, 0x8b, 0x04, 0x10};      /* mov rax, [rax + rdx] */
    static const uint8_t add_count[] = {0x48, 0x01, 0x0c, 0x10}; /* add [rax + rdx], rcx */
    static const uint8_t opening[] = {0x53, 0x48, 0x89, 0xf8};   /* push rbx; mov rax, rdi */
    static const uint8_t closing[] = {0x5b, 0xc3};               /* pop rbx; ret */
    uint8_t *code = mmap(NULL, STATE_PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(code != MAP_FAILED);
    uint8_t *entry = code + 64;
    memcpy(mempcpy(mempcpy(entry, opening, sizeof opening), body.data, body.size), closing,
           sizeof closing);
    for (uint8_t *at; (at = memmem(code, STATE_PAGE, load, sizeof load));)
        memcpy(at, add_count, sizeof add_count);
    ((void (*)(uint8_t *))entry)(memory);
    munmap(code, STATE_PAGE);
}

static void the_way_back_is_the_way_there_reversed(void)
{
    const unsigned lines = 7 * 64;
    for (int is_baseline = 0; is_baseline < 2; is_baseline++) {
        struct core_point point = point_of("l2_size", lines * 512);
        point.is_baseline = is_baseline;
        uint64_t *memory = memory_allocate(lines, 512);
        trace_passes(build(&point).body, (uint8_t *)memory);
        /* Each pass counts down from `lines`, so places that mirror each other add up alike. */
        unsigned next_in_memory = 0;
        for (unsigned i = 0; i < lines; i++) {
            uint64_t sum = memory[i * 64];
            CHECK(is_baseline ? sum > 0 && sum % 2 == 0 : sum == lines + 1);
            next_in_memory += i > 0 && sum + 2 == memory[(i - 1) * 64];
        }
        CHECK(next_in_memory < lines / 8);
        free(memory);
    }
}

/* Plans a whole run whose jobs all fail. */
static void plan_run(struct selection selection, const char *features)
{
    struct error error;
    remove(DB);
    struct database *database = database_open(DB, DATABASE_CREATE, &error);
    struct planning planning = {
        run_add(database, &(struct run_record){"sweep", "any", "any", "any", .meter = "clock"}),
        &selection, features};
    while (!planning.is_finished) {
        REQUIRE(planner_advance(database, &planning, &error));
        test_sql(DB, "UPDATE jobs SET state = 'failed', error = 'injected'");
    }
    database_close(database);
    selection_free(&selection);
}

static struct selection filtered(unsigned modes)
{
    struct selection selection = {.modes = modes};
    selection_add_filter(&selection, "bswap");
    return selection;
}

static void a_filtered_sweep_plans_only_what_its_self_check_needs(void)
{
    const char *count = "SELECT count(*), sum(name = 'reorder_buffer') FROM core_recipes";
    plan_run(filtered(0), "*");
    CHECK_TEXT(test_sql(DB, "%s", count), "17|0");
    plan_run(filtered(MODE_LATENCY | MODE_THROUGHPUT), "*");
    CHECK_TEXT(test_sql(DB, "%s", count), "0|");
    plan_run(filtered(MODE_CORE), "*");
    CHECK_CONTAINS(test_sql(DB, "%s", count), "|1");
    CHECK_TEXT(test_sql(DB, "SELECT count(*) FROM forms"), "0");
    CHECK(selection_has_mode(&(struct selection){0}, MODE_CORE));
    CHECK(!selection_has_mode(&(struct selection){.modes = MODES_ALL}, MODE_CORE));
}

static void what_a_cpu_lacks_is_not_planned(void)
{
    plan_run((struct selection){.modes = MODE_CORE}, "sse* ssse3 avx avx2");
    CHECK_TEXT(test_sql(DB, "SELECT name FROM core_recipes WHERE problem LIKE '%%lacks%%' AND "
                            "name NOT IN (SELECT fact FROM core_jobs) ORDER BY position"),
               "takes_port_twice_512\nvector_loads_per_cycle_512\nvector_stores_per_cycle_512\n"
               "store_forwarding_64_to_64");
}

static void the_manual_defines_every_fact(void)
{
    struct buffer manual = {0};
    results_read_source(&manual, "docs/core.md");
    EACH_FACT(fact)
    {
        char quoted[80];
        snprintf(quoted, sizeof quoted, "`%s`", fact->name);
        CHECK_THAT(strstr(buffer_text(&manual), quoted), "docs/core.md lacks %s", quoted);
    }
    buffer_free(&manual);
}

const struct test tests[] = {TEST(every_point_decodes_and_counts_its_instructions),
                             TEST(a_buffer_is_filled_with_exactly_x_entries),
                             TEST(the_dispatch_loop_is_whole_cycles_of_long_instructions),
                             TEST(groups_keep_their_pair_off_32_byte_boundaries),
                             TEST(a_lap_loads_each_of_its_lines_once),
                             TEST(the_way_back_is_the_way_there_reversed),
                             TEST(a_filtered_sweep_plans_only_what_its_self_check_needs),
                             TEST(what_a_cpu_lacks_is_not_planned),
                             TEST(the_manual_defines_every_fact),
                             {0}};
