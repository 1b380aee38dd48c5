/* The predictor on x86 code, for an invented core. Each rule is tried with and without its fact. */
#include "machine/predict.h"
#include "planner/user/snippet.h"
#include "reports/analysis/x86/translate.h"
#include "tests/harness/results.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define DB "opsweep.db"
#define NOPS(count) ".rept " #count "; nop; .endr; "
#define LOOP(body) "1: " body "dec rcx; jnz 1b"

static struct database *database;
static struct machine machine;
static struct translator *translator;
static struct prediction prediction;

static void create(void)
{
    struct error error;
    struct buffer sql = {0};
    remove(DB);
    database_close(database_open(DB, DATABASE_CREATE, &error));
    results_read_source(&sql, "tests/harness/small_core.sql");
    CHECK_TEXT(test_sql(DB, "%s", buffer_text(&sql)), "");
    buffer_free(&sql);
}

/* `facts` is the inside of a JSON object. A curve is an object from x to cycles. */
static void open_core(const char *facts)
{
    struct error error;
    translator_close(translator);
    machine_free(&machine);
    database_close(database);
    CHECK_TEXT(test_sql(DB,
                        "PRAGMA synchronous = OFF; DELETE FROM core_facts; DELETE FROM core_points;"
                        "CREATE TEMP TABLE facts AS SELECT key AS name, value AS given FROM "
                        "json_each(replace('{`l1_latency`:4%s%s}', '`', '\"'));"
                        "INSERT INTO core_facts SELECT 1, name, iif(typeof(given) = 'text', 1, "
                        "given), '', 'ok', NULL FROM facts;"
                        "INSERT INTO core_points SELECT 1, name, 0, key, value, NULL, NULL, 3, 0 "
                        "FROM facts, json_each(given) WHERE typeof(given) = 'text'",
                        *facts ? "," : "", facts),
               "");
    database = database_open(DB, DATABASE_READ, &error);
    machine_open(&machine, database, 1);
    translator = translator_open(&machine);
}

static bool predict_bytes(struct bytes code, enum detail detail)
{
    struct error error;
    user_snippets snippets = {0};
    struct loop_body body;
    bool ok = user_snippets_add_bytes(&snippets, code, &(struct user_options){0}, &error) &&
              translator_read(translator, &(struct pass_code){code, &snippets.items[0].trace},
                              &body, &error);
    if (ok)
        machine_predict(&machine, &body, detail, &prediction);
    user_snippets_free(&snippets);
    return ok;
}

static double predict(const char *facts, const char *assembly)
{
    struct error error;
    struct buffer code = {0};
    open_core(facts);
    REQUIRE(user_code_assemble(assembly, "test", &code, &error));
    REQUIRE(predict_bytes(buffer_bytes(&code), DETAIL_TIMELINE));
    buffer_free(&code);
    CHECK(database_check(database, &error));
    return prediction.cycles;
}

struct example {
    const char *code, *facts;
    double with, without; /* those facts */
    const char *cause;    /* of the bottleneck with them */
};

static void check_examples(const struct example *examples)
{
    create();
    for (const struct example *example = examples; example->code; example++) {
        double without = predict("", example->code);
        double with = predict(example->facts, example->code);
        const char *cause = prediction.limits.items[0].cause;
        CHECK_THAT(fabs(with / example->with - 1) < 0.03 &&
                       fabs(without / example->without - 1) < 0.03 && strstr(cause, example->cause),
                   "%s: %.3f (%s), and %.3f without %s", example->code, with, cause, without,
                   example->facts);
    }
}

#define EXAMPLES(...) check_examples((const struct example[]){__VA_ARGS__, {0}})
#define ALWAYS(code, cycles, cause)                                                                \
    {                                                                                              \
        code, "", cycles, cycles, cause                                                            \
    }

static void chains_follow_each_pair_of_operands(void)
{
    EXAMPLES(ALWAYS("imul rax, rbx", 3, "latency"),
             ALWAYS("mov rbx, rax; xor eax, eax; imul rax, rbx", 2, "latency"),
             ALWAYS("xor eax, eax; imul rax, rbx", 1, "uops"),
             ALWAYS("xor eax, ebx; imul rax, rbx", 4, "latency"),
             ALWAYS("popcnt rax, rbx", 3, "latency"), ALWAYS("imul eax, ebx, 5", 1, "uops"),
             ALWAYS("adc rax, rbx; dec rcx", 2, "latency"),
             ALWAYS("adc rax, rbx; cmp rcx, rdx", 1, "latency"),
             ALWAYS("mov ecx, 0; shl rax, cl; adc rbx, rdx", 30, "latency"),
             ALWAYS("mov ecx, 0; shl rax, cl", 1, "latency"),
             ALWAYS("mov ecx, 3; shl rax, cl; adc rbx, rdx", 3, "latency"),
             ALWAYS("mov ecx, 1; xor edx, edx; or rax, -1; div rcx", 43, "latency"),
             ALWAYS("mov ecx, 0x40000000; xor edx, edx; or rax, -1; div rcx", 28, "latency"),
             ALWAYS("mov rax, rax", 1, "latency"), ALWAYS("mov eax, eax", 0.25, "dispatch"),
             ALWAYS("sqrtps xmm0, xmm0", 12, "latency"), ALWAYS("mov rax, [rax]", 4, "latency"),
             ALWAYS("mov eax, [rsi + rax * 4]", 5, "latency"), ALWAYS("fchs", 2, "latency"),
             ALWAYS("paddd xmm0, xmm1", 2, "latency"),
             ALWAYS("paddd xmm0, xmm1; " NOPS(5), 1.5, "dispatch"),
             {"addps xmm0, xmm1; movaps xmm2, xmm0; paddd xmm2, xmm1; movaps xmm0, xmm2",
              "`bypass_integer_fadd`:2", 7, 5, "latency"},
             {"sub rdx, 2000", "`constant_chain_cycles`:{`1`:0.25,`512`:0.5,`1024`:1}", 1, 0.25,
              "latency"},
             {"sub rdx, 200", "`constant_chain_cycles`:{`1`:0.25,`512`:0.5,`1024`:1}", 0.25, 0.25,
              "dispatch"});
}

#define FORWARDS "`store_forwarding`:7,`store_forwarding_failure`:15,"
#define RENAMES FORWARDS "`memory_renaming`:1"
#define SLOW "imul rax, rbx; "

static void loads_wait_for_the_stores_that_they_meet(void)
{
    EXAMPLES(
        {SLOW "mov [rsi], rax; mov rax, [rsi]", FORWARDS "`memory_renaming`:0", 10, 3, "lat"},
        {SLOW "mov [rsi], rax; mov rax, [rsi]", RENAMES, 3, 3, "latency"},
        {SLOW "mov [rsi], rax; mov rax, [rsi + 8]", RENAMES, 1, 1, "uops"},
        {SLOW "mov [rsi], rax; mov rdi, rsi; mov rax, [rdi]", RENAMES, 10, 7, "latency"},
        {SLOW "mov [rsi], eax; mov eax, [rsi]", RENAMES, 10, 7, "latency"},
        {SLOW "mov [rsi], eax; mov rax, [rsi]", RENAMES, 18, 7, "latency"},
        {"mov rax, [rsi]; " SLOW "mov [rsi + 8], rax; add rsi, 8",
         RENAMES ",`memory_renaming_moving`:1", 3, 7, "latency"},
        {"mov rax, [rsi]; " SLOW "mov [rsi + 16], rax; add rsi, 8",
         RENAMES ",`memory_renaming_moving`:1", 5, 3.5, "latency"},
        {"add [rsi], rax", RENAMES ",`store_forwarding_update`:6", 6, 5, "latency"},
        {SLOW "mov [rsi], rax; mov rdi, rsi; mov rax, [rdi]",
         RENAMES ",`store_forwarding_8_to_8`:1", 3, 7, "latency"},
        {"movaps [rsi], xmm0; movaps xmm0, [rsi]", RENAMES, 9, 9, "latency"},
        {SLOW "mov [rsi + 4096], rax; mov rax, [rsi]", "`page_aliasing_penalty`:5", 12, 1, "lat"},
        {"mov [rsi], eax; mov rdx, [rsi]", "`store_forwarding_failure_interval`:11", 11, 0.5,
         "failed"});
}

#define LINES "`stores_per_cycle`:2,`store_commit_block`:64,`store_line_cycles`:"

static void memory_has_limits_besides_its_ports(void)
{
    EXAMPLES({"mov [rsi], rax; mov rdx, [rsi + 8]", "`accesses_per_cycle`:2", 1, 0.5, "address"},
             {"movaps [rsi], xmm0; movaps xmm1, [rsi + 16]", "`vector_accesses_per_cycle`:2", 1,
              0.5, "vector loads"},
             {"mov [rsi], rax; mov [rsi + 64], rax", LINES "{`2`:1}", 2, 1, "stores"},
             {"mov [rsi], rax; mov [rsi + 8], rax; mov [rsi + 64], rax; mov [rsi + 72], rax",
              LINES "{`2`:1}", 2, 2, ""},
             {"mov [rsi], rax; add rsi, 64", LINES "{`2`:0.5,`32`:3}", 3, 1, "stores"},
             {"movaps xmm0, [rsi]; movaps [rdi], xmm0; movaps [rdi + 16], xmm0; add rdi, 32",
              "`streaming_store_cycles`:{`0`:1,`1`:2}", 2.5, 1, "vector loads"},
             {"movaps xmm0, [rsi]; movaps [rdi], xmm0; add rdi, 16",
              "`streaming_store_cycles`:{`0`:1,`1`:2}", 1, 1, ""},
             {"mov [rsi + rcx * 8], rax; mov rdx, [rdi]", "`indexed_accesses_per_cycle`:1", 2, 0.5,
              "address"},
             {"mov [rsi], rax; mov rdx, [rdi]", "`indexed_accesses_per_cycle`:1", 0.5, 0.5, ""},
             {"mov [rsi + 60], rax", LINES "{`2`:0.5},`store_across_line`:2", 2, 0.5, "stores"},
             {"mov rax, [rsi + 60]", "`load_across_line`:1", 1, 0.5, "uops"});
}

static void the_front_end_fuses_splits_and_fetches(void)
{
    EXAMPLES(
        {LOOP(NOPS(10)), "`fuses_dec_jcc`:1", 2.75, 3, "dispatch"},
        {LOOP(NOPS(7)), "`loop_cycles`:{`2`:1,`4`:1,`5`:2}", 3, 2.25, "dispatch"},
        {LOOP(NOPS(8)), "`loop_cycles`:{`2`:1,`5`:1.25,`9`:5}", 5, 2.5, "fetching"},
        {LOOP(".nops 8; .nops 8; .nops 8; .nops 8; .nops 8; .nops 8; .nops 8; .nops 8; "),
         "`loop_cycles`:{`2`:1},`split_loop_cycles`:{`8`:6}", 6, 2.5, "fetching"},
        {"jmp 1f; 1: jmp 2f; 2: nop", "`taken_branches_per_cycle`:0.5", 4, 0.75, "taken"},
        {NOPS(4), "`line_cycles`:{`12`:3,`32`:16}", 2, 1, "fetching"},
        {"cmp dword ptr [rsi + 8], 1",
         "`line_cycles`:{`16`:4,`32`:16},`two_constants_take_entry`:1", 1, 0.5, "fetching"},
        {"mov rax, rbx; add rax, rdx; " NOPS(2), "`fuses_mov_add`:1", 0.75, 1, "dispatch"},
        {"mov rax, rbx; add rax, rax; " NOPS(2), "`fuses_mov_add`:1", 1, 1, "dispatch"},
        {"cmp rax, rbx; " NOPS(3), "`fuses_add_nop`:1", 0.5, 1, "dispatch"},
        {"vpaddd xmm0, xmm1, [rsi + rax]; " NOPS(3), "`splits_indexed_operand`:1", 1.25, 1, "disp"},
        {"vpaddd xmm0, xmm1, [rsi]; " NOPS(3), "`splits_indexed_operand`:1", 1, 1, "dispatch"},
        {"movaps xmm0, xmm1; movaps xmm2, xmm1", "`vector_dispatch_width`:2", 1, 0.5, "vector"});
}

static void the_stack_engine_hides_rsp(void)
{
    EXAMPLES({"pop rax; pop rdx", "`stack_engine`:0", 2, 1, "latency"},
             ALWAYS("pop rax; add rsp, 8", 2, "latency"),
             ALWAYS("push rax; pop rdx; add rsp, 8", 1, "latency"),
             {"pop rax; cmp rsp, rdx; " NOPS(2), "`stack_sync_takes_slot`:1", 1.25, 1, "dispatch"},
             {SLOW "push rax; pop rax", RENAMES ",`store_forwarding_push_pop`:0", 3, 7, "latency"});
}

#define PAIRS "`dependent_pair_cycles`:{`0`:0.667,`1`:1}"

static void units_and_schedulers_set_limits(void)
{
    EXAMPLES(ALWAYS("sqrtps xmm0, xmm1; sqrtpd xmm2, xmm1", 12, "own throughput"),
             ALWAYS("bswap rax; bswap rdx", 4, "own throughput"),
             ALWAYS("movd xmm0, eax; movq xmm1, rax", 2, "into the vector"),
             {"mov eax, 5; cmp rax, rdx", PAIRS, 1, 0.667, "uops"},
             {"mov eax, 5; cmp rbx, rdx", PAIRS, 0.667, 0.667, "uops"},
             {"mov eax, 5; dec rax; cmp rax, rdx", PAIRS ",`later_link_cycles`:{`0`:1,`1`:1.1}",
              1.433, 1, "uops"},
             {"imul eax, ebx, 5; cmp rbx, rdx; cmp rbx, rdx",
              PAIRS ",`mixed_latency_cycles`:{`0`:1,`1`:1.5}", 1.5, 1, "uops"});
    const char *slow = "movaps xmm0, [rsi]; sqrtps xmm0, xmm0; .rept 9; addps xmm0, xmm1; .endr";
    double roomy = predict("", slow);
    CHECK(predict("`reorder_buffer`:32", slow) > 2 * roomy);
    CHECK_CONTAINS(prediction.limits.items[0].cause, "reorder buffer");
    CHECK(predict("`vector_scheduler`:8", slow) > 2 * roomy);
    CHECK_CONTAINS(prediction.limits.items[0].cause, "vector scheduler");
}

static void the_end_of_a_long_inner_loop_is_mispredicted(void)
{
    const char *facts =
        "`mispredict_penalty`:20,`inner_loop_cycles`:{`16`:16,`32`:32,`48`:68,`64`:84}";
    create();
    CHECK_NEAR(predict(facts, "mov ecx, 24; 1: dec rcx; jnz 1b; ret"),
               predict("", "mov ecx, 24; 1: dec rcx; jnz 1b; ret"), 0);
    CHECK(predict(facts, "mov ecx, 60; 1: dec rcx; jnz 1b; ret") >= 80);
    CHECK_CONTAINS(prediction.limits.items[0].cause, "mispredicted");
}

static bool doubts(const char *text)
{
    ARRAY_EACH(assumption, &prediction.assumptions)
        if (assumption->kind != ASSUMED_DATA && strstr(assumption->text, text))
            return true;
    return false;
}

static void what_is_missing_is_said_where_it_matters(void)
{
    create();
    predict("", "add rax, rbx");
    CHECK(!doubts(""));
    CHECK(predict("", "not rax") == 1 && doubts("`not r64` was not measured"));
    CHECK(predict("", "bswap rax") == 2 && doubts("ports of `bswap r64`"));
    CHECK(predict("", "bswap rax; " SLOW SLOW) == 7 && !doubts("bswap"));
    CHECK(predict("", "add [rsi], rax") == 5 && doubts("store forwarding"));
    CHECK(predict("", LOOP("")) == 1 && doubts("fusion"));
    CHECK(predict("`fuses_cmp_jcc`:1", LOOP("")) == 1 && !doubts(""));
    CHECK(predict("", "fchs; fld1") == 2 && doubts("x87 stack") && prediction.chain.count == 0);
    test_sql(DB, "UPDATE form_results SET uops = NULL" OF(
                     "nop") "UPDATE form_ports SET slots = 0.5" OF("nop"));
    CHECK_NEAR(predict("", "nop; mov eax, ebx"), 0.375, 0);
    CHECK(!doubts(""));
    create();
    test_sql(DB, "UPDATE port_blockers SET is_chosen = 0");
    CHECK(predict("", NOPS(8)) == 2 && doubts("width"));
}

static void other_sweeps_of_the_cpu_fill_the_gaps(void)
{
    create();
    CHECK_TEXT(test_sql(DB,
                        "INSERT INTO runs (kind, uarch, cpu_model, cpu_signature, meter, version) "
                        "VALUES ('sweep', 'small', 'Small', 'small', 'clock', 'test'), "
                        "('sweep', 'big', 'Big', 'big', 'clock', 'test');"
                        "INSERT INTO forms (id, run_id, form) VALUES (900, 2, 'not r64'), "
                        "(901, 3, 'neg r64'), (902, 2, 'bswap r64');"
                        "INSERT INTO form_throughputs SELECT id, 'ordinary', 9, 0, 'good', NULL, "
                        "NULL FROM forms WHERE id >= 900;"
                        "INSERT INTO form_results (form_id, throughput, throughput_status) "
                        "SELECT id, 9, 'ok' FROM forms WHERE id >= 900"),
               "");
    CHECK_NEAR(predict("", "not rax"), 9, 0);
    CHECK_NEAR(predict("", "bswap rax"), 2, 0);
    CHECK(!machine_find(&machine, "neg r64"));
    machine_runs runs = {0};
    machine_list_runs(database, &runs);
    CHECK(runs.count == 2 && runs.items[0] == 3 && runs.items[1] == 1);
    free(runs.items);
}

static void check_explanation(void)
{
    double chain = 0;
    double links = 0;
    ARRAY_EACH(limit, &prediction.limits) {
        CHECK(limit->cycles <= prediction.cycles);
        chain = limit->kind == LIMIT_CHAIN ? limit->cycles : chain;
    }
    ARRAY_EACH(link, &prediction.chain)
        links += link->cycles;
    CHECK_NEAR(links, chain * prediction.chain_passes, 1e-6);
    double work = 0;
    ARRAY_EACH(cost, &prediction.costs)
        for (size_t i = 0; i < cost->use_count; i++)
            work += cost->uses[i].cycles;
    TABLE_EACH(cycles, prediction.pressure.cycles) {
        CHECK(*cycles <= 1.02 * prediction.cycles);
        work -= *cycles;
    }
    CHECK_NEAR(work, 0, 1e-6);
    ARRAY_EACH(entry, &prediction.timeline)
        CHECK(entry->dispatched <= entry->ready && entry->ready <= entry->issued &&
              entry->issued <= entry->finished && entry->finished <= entry->retired);
}

/* The oracle just runs the recurrence for long. */
static void the_chain_is_the_slowest_cycle(void)
{
    enum {
        REGISTERS = 4,
        MOST = 10,
        PASSES = 2400
    };
    static const struct {
        uint8_t opcode[2], size;
        double from_destination, from_source;
    } kinds[] = {{{0x8b}, 1, -INFINITY, 0}, {{0x03}, 1, 1, 1}, {{0x0f, 0xaf}, 2, 3, 2}};
    create();
    open_core("");
    for (int trial = 0; trial < 300; trial++) {
        struct {
            size_t kind, to, from;
        } steps[MOST];
        size_t count = 1 + test_random(MOST);
        struct buffer code = {0};
        for (size_t i = 0; i < count; i++) {
            steps[i].kind = test_random(2) ? 0 : test_random(COUNT_OF(kinds));
            steps[i].to = test_random(REGISTERS);
            steps[i].from = (steps[i].to + 1 + test_random(REGISTERS - 1)) % REGISTERS;
            buffer_append_byte(&code, 0x48);
            buffer_append(&code, kinds[steps[i].kind].opcode, kinds[steps[i].kind].size);
            buffer_append_byte(&code, (uint8_t)(0xc0 | steps[i].to << 3 | steps[i].from));
        }
        double ready[REGISTERS] = {0};
        for (size_t at = 0; at < PASSES * count; at++) {
            size_t i = at % count;
            ready[steps[i].to] = fmax(ready[steps[i].to] + kinds[steps[i].kind].from_destination,
                                      ready[steps[i].from] + kinds[steps[i].kind].from_source);
        }
        REQUIRE(predict_bytes(buffer_bytes(&code), DETAIL_TIMELINE));
        double chain = 0;
        ARRAY_EACH(link, &prediction.chain)
            chain += link->cycles / prediction.chain_passes;
        CHECK_NEAR(chain, fmax(fmax(ready[0], ready[1]), fmax(ready[2], ready[3])) / PASSES, 0.02);
        check_explanation();
        buffer_free(&code);
    }
}

static void any_bytes_get_a_whole_answer_or_an_error(void)
{
    create();
    open_core(RENAMES ",`integer_scheduler`:12,`page_aliasing_penalty`:3," PAIRS);
    int predicted = 0;
    for (int trial = 0; trial < 3000; trial++) {
        uint8_t code[24];
        TABLE_EACH(byte, code)
            *byte = (uint8_t)test_random(256);
        struct bytes bytes = {code, 1 + test_random(sizeof code)};
        if (!predict_bytes(bytes, DETAIL_CYCLES))
            continue;
        double cycles = prediction.cycles;
        REQUIRE(predict_bytes(bytes, DETAIL_TIMELINE));
        CHECK(isfinite(cycles) && cycles == prediction.cycles);
        check_explanation();
        predicted++;
    }
    CHECK(predicted > 300);
}

const struct test tests[] = {TEST(chains_follow_each_pair_of_operands),
                             TEST(loads_wait_for_the_stores_that_they_meet),
                             TEST(memory_has_limits_besides_its_ports),
                             TEST(the_front_end_fuses_splits_and_fetches),
                             TEST(the_stack_engine_hides_rsp),
                             TEST(units_and_schedulers_set_limits),
                             TEST(the_end_of_a_long_inner_loop_is_mispredicted),
                             TEST(what_is_missing_is_said_where_it_matters),
                             TEST(other_sweeps_of_the_cpu_fill_the_gaps),
                             TEST(the_chain_is_the_slowest_cycle),
                             TEST(any_bytes_get_a_whole_answer_or_an_error),
                             {0}};
