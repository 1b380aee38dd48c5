/* How users' code is laid out to run. Nothing is run. */
#include "collector/x86/tape.h"
#include "isa/x86/state.h"
#include "planner/user/snippet.h"
#include "planner/user/x86/flow.h"
#include "tests/harness/test.h"

#include <string.h>

static user_snippets snippets;
static struct error error;

/* `option` is an assignment for --reg, or with a colon for --buffer. NULL if it is refused. */
static const struct user_snippet *stage_with(const char *text, const char *option)
{
    struct user_options options = {0};
    text_list parts = {0};
    text_list_split(&parts, option, ",");
    ARRAY_EACH(part, &parts)
        REQUIRE(strchr(*part, ':') ? user_options_add_buffer(&options, *part, &error)
                                   : user_options_add_register(&options, *part, &error));
    user_snippets_free(&snippets);
    bool ok =
        user_snippets_add_assembly(&snippets, (struct bytes){(const uint8_t *)text, strlen(text)},
                                   "test", false, &options, &error);
    text_list_free(&parts);
    user_options_free(&options);
    return ok ? snippets.items : NULL;
}

static const struct user_snippet *stage(const char *text)
{
    const struct user_snippet *snippet = stage_with(text, "");
    REQUIRE(CHECK_THAT(snippet != NULL, "%s", error.message));
    return snippet;
}

static const struct machine_state *state_of(const struct user_snippet *snippet)
{
    return (const struct machine_state *)snippet->code.state.data;
}

static size_t count_regions(const struct user_snippet *snippet, enum region_kind kind)
{
    struct bytes rest = state_regions(snippet->code.state);
    struct state_region region;
    struct bytes pattern;
    size_t count = 0;
    while (state_next_region(&rest, &region, &pattern))
        count += region.kind == kind;
    return count;
}

static void loops_of_every_shape_run_in_place(void)
{
    static const char *const loops[] = {
        "1: imul r10, r10; dec r9; jnz 1b",
        "xor r11d, r11d; 1: imul r10, r10; sub r9, 1; jnz 1b; mov [rdi], r10",
        "1: cmp r8, r9; jae 2f; imul r10, r10; inc r8; jmp 1b; 2:",
        "jmp 2f; 1: add rax, [rdi+rcx*8]; inc rcx; 2: cmp rcx, rsi; jl 1b",
        "1: addps xmm0, [rdi+rax]; add rax, 16; jnz 1b",
        "1: add eax, [rdi]; add rdi, 4; cmp rdi, [rsp+8]; jne 1b",
        "1: add dword ptr [rbp-4], 1; mov eax, [rbp-4]; cmp eax, [rbp-8]; jl 1b",
        "1: inc rdi; cmp byte ptr [rdi], 0; jne 1b",
        "1: add rax, [rdi+8]; mov rdi, [rdi]; test rdi, rdi; jnz 1b",
        "1: mov eax, [rdi]; mov [rsi], eax; add rdi, 4; sub rsi, 4; cmp rdi, rsi; jb 1b",
        ("1: comisd xmm0, [rdi+rbx*8]; ja 2f; inc rbx; cmp rbx, rsi; jne 1b; jmp 3f; .nops 8\n"
         "2: call rdx; inc rbx; cmp rbx, rsi; jne 1b; 3:"),
        "1: imul rax, rax; loop 1b"};
    TABLE_EACH(loop, loops) {
        const struct user_snippet *snippet = stage(*loop);
        CHECK_THAT(snippet->shape == SNIPPET_LOOP && snippet->code.traits & JOB_COMPARES_TRIPS &&
                       snippet->copies >= 64,
                   "%s", *loop);
    }
}

static void a_loop_without_a_usable_count_is_copied(void)
{
    const struct user_snippet *snippet = stage("1: mulsd xmm0, xmm1; comisd xmm0, xmm2; ja 1b");
    CHECK(snippet->shape == SNIPPET_LOOP && !(snippet->code.traits & JOB_COMPARES_TRIPS));
    CHECK_CONTAINS(snippet->note, "copies of it");
    snippet =
        stage("1: comisd xmm0, [rdi+rax*8]; ja 2f; inc rax; cmp rax, rsi; jne 1b; jmp 3f; .nops 8\n"
              "2: nop; inc rax; cmp rax, rsi; jne 1b; 3:");
    CHECK(!(snippet->code.traits & JOB_COMPARES_TRIPS));
    /* Six of its lines fill a set of the cache, and so short a trip would be timed wrongly. */
    CHECK(!(stage("1: add eax, [rdi]; add rdi, 4096; dec rcx; jnz 1b")->code.traits &
            JOB_COMPARES_TRIPS));
}

static void code_that_counts_its_own_loops_is_timed_whole(void)
{
    const struct user_snippet *snippet = stage("mov ecx, 100; 1: imul rax, rax; dec ecx; jnz 1b");
    CHECK(snippet->shape == SNIPPET_STRAIGHT);
    CHECK_INTEGER(snippet->trace.pass_ends.items[0], 301);
    CHECK_CONTAINS(snippet->note, "--loops times one pass");
    CHECK(!stage_with("1: dec rcx; jnz 1b; 2: dec rdx; jnz 2b", ""));
    CHECK_CONTAINS(error.message, "it has 2 loops");
}

static void walkers_stay_within_the_cache(void)
{
    CHECK_INTEGER(stage("mov eax, [rsi]; add r9, 256")->copies, 1);
    CHECK_INTEGER(stage("mov eax, [rsi]; add rsi, 256")->copies, 96);
    CHECK_INTEGER(stage("mov eax, [rsi]; add rsi, 4096")->copies, 6);
    CHECK_CONTAINS(snippets.items[0].note, "includes 1 instruction in every 6 passes");
    CHECK_INTEGER(stage("mov rax, [rdi]; mov ebx, [rax]; add qword ptr [rdi], 256")->copies > 80,
                  1);
    /* A heap's index doubles, and random data would take it to ever new pages. */
    CHECK(stage("1: lea rax, [rax+rax+1]; test byte ptr [rdi+rax*4], 1; jz 2f; inc rax; 2: cmp "
                "rax, rsi; jne 1b")
              ->copies < 9);
    /* A hash is no walker. */
    CHECK_INTEGER(stage("imul rax, rcx; inc rax; movzx edx, ah; mov ebx, [rdi+rdx]")->copies, 1);
}

static void a_chase_through_the_users_links_is_left_alone(void)
{
    const char *chase = "mov rax, [rax]";
    struct user_options options = {0};
    buffer_append_text(&options.setup,
                       "lea rax, [rip+ring]; .data; ring: .set n, 0\n"
                       ".rept 1000; .set n, n+1; .quad ring + n % 1000 * 64; .zero 56; .endr");
    user_snippets_free(&snippets);
    REQUIRE(user_snippets_add_assembly(&snippets,
                                       (struct bytes){(const uint8_t *)chase, strlen(chase)},
                                       "test", false, &options, &error));
    CHECK_INTEGER(snippets.items[0].body.size, 3);
    user_options_free(&options);
}

static void no_two_pointers_meet_at_one_offset_in_their_pages(void)
{
    for (int offset = 0; offset < STATE_PAGE; offset += 256) {
        struct buffer text = {0};
        buffer_printf(&text, "mov [rdi+%d], rax; mov rbx, [rsi]", offset);
        const struct trace_step *steps = stage(buffer_text(&text))->trace.steps.items;
        CHECK_THAT((steps[0].store - steps[1].load) % STATE_PAGE != 0, "at %d", offset);
        buffer_free(&text);
    }
}

static void data_that_steers_branches_is_never_the_same(void)
{
    const char *filter =
        "1: test byte ptr [rdi], 8; je 2f; inc rax; 2: inc rdi; cmp rdi, rsi; jne 1b";
    CHECK(stage(filter)->code.traits & JOB_ENTERS_ANEW);
    CHECK(snippets.items[0].trace.steps.items[1].is_erratic);
    CHECK(!(stage_with(filter, "rdi=4096:zeros")->code.traits & JOB_ENTERS_ANEW));
    CHECK(
        !(stage("1: add al, [rdi]; inc rdi; cmp rdi, rsi; jne 1b")->code.traits & JOB_ENTERS_ANEW));
    const struct user_snippet *generator =
        stage_with("imul rax, rcx; inc rax; bt rax, 62; jc 1f; nop; 1:", "rcx=6364136223846793005");
    CHECK_INTEGER(state_of(generator)->kept_gprs, 1 << RAX);
    generator =
        stage("f: imul eax, [rip+seed], 69069; inc eax; mov [rip+seed], eax; test eax, eax\n"
              "js 1f; nop; 1: ret; .data; seed: .long 12345");
    CHECK_INTEGER(count_regions(generator, REGION_KEPT), 1);
}

static void a_function_says_what_was_assumed(void)
{
    const char *sum = "f: xor eax, eax; 1: add al, [rdi]; inc rdi; dec rsi; jnz 1b; ret";
    CHECK_CONTAINS(stage(sum)->note, "assumes rsi=144");
    CHECK(!strstr(stage_with(sum, "rsi=10")->note, "assumes"));
    CHECK_INTEGER(snippets.items[0].trace.pass_ends.items[0], 43);
    const char *guarded = "f: cmp byte ptr [rdi], 49; jne 2f; 1: dec rsi; jnz 1b; 2: ret";
    CHECK_INTEGER(stage_with(guarded, "rsi=10")->trace.pass_ends.items[0], 24);
    CHECK_CONTAINS(snippets.items[0].note, "it branches on constant data that is made up");
    CHECK(stage_with(sum, "rsi=4096,rdi=4096:zeros"));
    CHECK(!stage_with(sum, "rsi=8192,rdi=4096:zeros"));
    CHECK_CONTAINS(error.message, "outside the 4096 bytes of the buffer in rdi");
    CHECK_CONTAINS(stage("f: 1: inc rdi; cmp rdi, rsi; mov al, [rdi]; jne 1b; ret")->note,
                   "rsi 1536 bytes after");
}

static void made_up_structures_have_an_end(void)
{
    static const struct {
        const char *function;
        size_t most_steps;
    } cases[] = {
        {"f: 1: inc rdi; cmp byte ptr [rdi], 0; jne 1b; ret", 800},
        {"f: mov rax, [rdi]; mov rcx, [rdi+8]; sub rcx, rax; 1: add dl, [rax+rcx]; dec rcx; jnz "
         "1b; ret",
         5000},
        {"f: 2: mov rax, [rdi]; mov rcx, [rdi+8]; 1: add rdx, [rax]; add rax, 64; cmp rax, rcx; "
         "jne 1b\n"
         "add rdi, 24; dec rsi; jnz 2b; ret",
         15000},
        {"f: 2: mov ecx, [rdi]; 1: dec ecx; jnz 1b; add rdi, 4; dec rsi; jnz 2b; ret", 45000},
        {"f: 1: mov al, [rdi]; xchg al, [rsi-1]; mov [rdi], al; inc rdi; dec rsi; cmp rdi, rsi; jb "
         "1b; ret",
         6000},
        {"f: test rdi, rdi; jz 1f; push rdi; mov rdi, [rdi]; call f; pop rdi; mov rdi, [rdi+8]; "
         "call f\n"
         "1: ret",
         10000}};
    TABLE_EACH(one, cases) {
        const struct trace *trace = &stage(one->function)->trace;
        CHECK_THAT(!trace->is_cut_short && trace->pass_ends.items[0] < one->most_steps &&
                       trace->pass_ends.items[0] > one->most_steps / 4,
                   "%s: %zu", one->function, trace->pass_ends.items[0]);
    }
    /* Data that ends only an inner loop stays random. */
    CHECK(stage("f: 2: 1: inc rdi; test byte ptr [rdi], 1; jz 1b; dec rsi; jnz 2b; ret")
              ->code.traits &
          JOB_ENTERS_ANEW);
}

static void buffers_are_asked_for_by_register_size_and_content(void)
{
    static const char *const bad[] = {"rdi",     "rdi=0",       "rdi=-1",
                                      "rdi=4x",  "xmm0=64",     "al=64",
                                      "rdi=13M", "rdi=64:ones", "rdi=99999999999999999999"};
    struct user_options options = {0};
    TABLE_EACH(request, bad)
        CHECK_THAT(!user_options_add_buffer(&options, *request, &error), "%s", *request);
    CHECK(user_options_add_buffer(&options, "%RSI=16k:Float", &error));
    user_options_free(&options);
}

static size_t count_loops(const char *text, size_t *innermost)
{
    struct buffer code = {0};
    struct flow flow = {0};
    REQUIRE(user_code_assemble(text, "test", &code, &error));
    flow_read(&flow, buffer_bytes(&code), STATE_PAGE);
    size_t count = flow.loops.count;
    *innermost = 0;
    ARRAY_EACH(loop, &flow.loops)
        *innermost += loop->is_innermost ? loop->members.count : 0;
    flow_free(&flow);
    buffer_free(&code);
    return count;
}

static void loops_are_found_by_their_flow(void)
{
    static const struct {
        const char *code;
        size_t loops, innermost_instructions;
    } cases[] = {
        {"jz 2f; 1: ret; 2: nop; jmp 1b", 0, 0},
        {"1: nop; 2: dec ecx; jnz 2b; dec edx; jnz 1b", 2, 2},
        {"1: dec ecx; js 1b; dec edx; jnz 1b", 1, 4},
        {"1: jz 3f; 2: dec ecx; jnz 1b; ret; 3: nop; jmp 2b", 1, 5},
        {"1: ja 2f; jmp rax; inc ebx; 2: ja 3f; jmp rbx; dec ebx; 3: dec ecx; jnz 1b", 1, 8},
        {"ja 2f; jmp rax; inc ebx; 2: ja 3f; jmp rbx; dec ebx; 3: ret", 0, 0},
        {"1: jmp rax; nop; inc ebx; jmp 2f; dec ebx; 2: dec ecx; jnz 1b", 1, 6},
    };
    TABLE_EACH(one, cases) {
        size_t innermost = 0;
        CHECK_INTEGER(count_loops(one->code, &innermost), one->loops);
        CHECK_INTEGER(innermost, one->innermost_instructions);
    }
}

static void runs_differ_only_in_how_many_trips_are_long(void)
{
    for (uint64_t trips = 1; trips < 70; trips++) {
        uint64_t long_trips = test_random(trips + 1);
        struct tape tapes[2] = {0};
        tape_write(&tapes[0], trips, 0);
        tape_write(&tapes[1], trips, long_trips);
        uint64_t more = 0;
        for (uint64_t i = 0; i < trips; i++)
            more += (uint64_t)(tapes[1].choices[i] - tapes[0].choices[i]);
        CHECK_INTEGER(more, long_trips * STATE_TRIP_JITTERS);
    }
    user_snippets_free(&snippets);
}

const struct test tests[] = {
    TEST(loops_of_every_shape_run_in_place),
    TEST(a_loop_without_a_usable_count_is_copied),
    TEST(code_that_counts_its_own_loops_is_timed_whole),
    TEST(walkers_stay_within_the_cache),
    TEST(a_chase_through_the_users_links_is_left_alone),
    TEST(no_two_pointers_meet_at_one_offset_in_their_pages),
    TEST(data_that_steers_branches_is_never_the_same),
    TEST(a_function_says_what_was_assumed),
    TEST(made_up_structures_have_an_end),
    TEST(buffers_are_asked_for_by_register_size_and_content),
    TEST(loops_are_found_by_their_flow),
    TEST(runs_differ_only_in_how_many_trips_are_long),
    {0},
};
