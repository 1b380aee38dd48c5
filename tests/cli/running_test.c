/* Users' code runs as it would in a real program. Most of these snippets check that themselves. */
#include "tests/harness/measuring.h"

#include <string.h>

static void different_addresses_are_different_bytes(void)
{
    MEASURE("mov byte ptr [rdi], 1; mov byte ptr [rdi+16384], 2; mov byte ptr [rdi+0x100000], 3\n"
            "mov byte ptr [rsi], 4; cmp byte ptr [rdi], 1" EQUAL,
            "mov rax, [rdi]; mov rbx, [rdi+8]; mov byte ptr [rax], 1; mov byte ptr [rbx], 2\n"
            "cmp byte ptr [rax], 1" EQUAL);
}

static void walkers_are_wound_back(void)
{
    MEASURE("--setup", "lea rbx, [rsi+32768]", "mov al, [rsi]; add rsi, 192; cmp rsi, rbx" BELOW,
            "mov al, [rsi]; movzx ecx, byte ptr [rdi]; inc rdi; add rsi, rcx; cmp rsi, rbx" BELOW);
    MEASURE("shl rax, 4; add rax, [rdi]; mov rcx, [rax]", "movaps [rdi], xmm0; add rdi, 8",
            "mov rax, [rdi]; mov cl, [rax]; add rax, rax; mov [rdi], rax");
}

static void memory_holds_what_it_is_read_as(void)
{
    MEASURE("mov r9, [rsp+8]; mov r9, [r9]; movupd xmm0, [rsi]; movq rax, xmm0; divpd xmm1, xmm0\n"
            "shr rax, 52; cmp eax, 0x3ff" EQUAL,
            "mov rax, [rdi]; movsxd rcx, dword ptr [rdi+8]; mulss xmm0, [rax+rcx*4]; mov edx, "
            "[rax+rcx*4]\n"
            "cmp edx, 0x3f800000" EQUAL,
            "movups xmm0, [rdi]; cvttps2dq xmm1, xmm0; pcmpeqd xmm2, xmm2; psubd xmm1, xmm2; movq "
            "rax, xmm1\n"
            "mov eax, eax; mov cl, [rsi+rax*8]; cmp dword ptr [rdi], 0x3f800000" EQUAL,
            "f: mov rax, [rdi]; mov rcx, [rdi+8]; sub rcx, rax; xor edx, edx\n"
            "1: cmp rdx, rcx; je 2f; add bl, [rax+rdx]; inc rdx; cmp rdx, rsi; jne 1b; ret; 2: ud2",
            "f: mov rax, [rdi]; 1: test byte ptr [rax+32], 1; jz 2f; mov rax, [rax+16]; jmp 3f\n"
            "2: mov rax, [rax+24]; 3: test rax, rax; jnz 1b; ret",
            "movaps xmm0, [rdi+8]", "mov eax, [rdi]; cdq; idiv dword ptr [rsi]",
            "f: push rax; call [rdi+8]; pop rcx; ret",
            "f: comisd xmm0, xmm1; je 1f; ret; 1: mov eax, [rsi]; ret",
            "f: 1: inc rdi; cmp byte ptr [rdi], 0; jne 1b; ret",
            "f: stmxcsr [rsp-4]; and byte ptr [rsp-3], 0x80; cmp byte ptr [rsp-3], 0; je 1f; ret; "
            "1: ud2",
            "f: mov rax, [rip+p]; mov eax, [rax]; ret; .bss; p: .zero 8");
}

static void buffers_hold_what_was_asked_for(void)
{
    MEASURE("--buffer", "rdi=20000:zeros,rsi=64:float,rdx=64:double,rcx=4K:random",
            "f: cmp qword ptr [rdi+19992], 0" EQUAL
            "mov eax, [rsi+60]; shr eax, 24; cmp eax, 0x3f" EQUAL
            "mov rax, [rdx+56]; shr rax, 53; cmp eax, 0x1ff" EQUAL "cmp byte ptr [rdx+64], 0" EQUAL
            "mov rax, [rcx]; cmp rax, [rcx+8]; jne 1f; ud2; 1: ret");
}

static void a_function_gets_its_arguments_anew(void)
{
    MEASURE("--reg", "rsi=5,xmm1=2.0", "--setup", "mov edx, 9",
            "f: cmp rsi, 5" EQUAL "cmp edx, 9" EQUAL "cvttsd2si eax, xmm1; cmp eax, 2" EQUAL
            "inc rsi; inc edx; addsd xmm1, xmm1; ret");
    MEASURE("--reg", "xmm1=2.0", "f: comisd xmm1, xmm0; jbe 1f; subsd xmm1, xmm0; ret; 1: ud2");
    MEASURE("--buffer", "rdi=64:zeros",
            "f: mov rax, [rdi]; cmp rax, 0" EQUAL "mov cl, [rdi+rax+8]; inc qword ptr [rdi]; ret");
    double cycles = MEASURE("--reg", "rsi=1000", "f: 1: imul rax, rax; dec rsi; jnz 1b; ret");
    CHECK_THAT(cycles > 1500 && cycles < 9000, "%g", cycles);
}

static void a_loop_of_any_shape_takes_what_its_chain_does(void)
{
#define CHAIN "imul r10, r10; imul r10, r10; imul r10, r10; imul r10, r10"
    static const char *const loops[] = {
        "xor r11d, r11d; 1: " CHAIN "; sub r9, 1; jnz 1b; mov [rdi], r10",
        "1: " CHAIN "; loop 1b",
        "1: cmp r8, r9; jae 2f; " CHAIN "; inc r8; jmp 1b; 2:",
        "1: inc r8; test r8b, 1; jz 2f; nop; 2: " CHAIN "; cmp r8, r9; jne 1b",
        "1: mov al, [rdi]; " CHAIN "; inc rdi; cmp al, 10; je 2f; test al, al; jne 1b; 2:",
        "1: " CHAIN "; addsd xmm0, xmm1; comisd xmm0, xmm2; ja 2f; dec ecx; jnz 1b; 2:",
        "movzx eax, byte ptr [rdi]; 1: cmp al, 92; je 2f; " CHAIN
        "; movzx eax, byte ptr [rdi+1]; inc rdi; test al, al; jne 1b; 2:",
        "1: " CHAIN "; ucomisd xmm0, xmm0; je 2f; add rax, 3; 2: inc rax; cmp rax, rsi; jb 1b",
        "1: " CHAIN "; addsd xmm0, xmm1; comisd xmm2, xmm0; ja 1b"};
    double chain = MEASURE(CHAIN);
    TABLE_EACH(loop, loops) {
        double cycles = MEASURE(*loop);
        CHECK_THAT(cycles > 0.6 * chain && cycles < 1.9 * chain, "%s: %g for %g", *loop, cycles,
                   chain);
    }
}

/* The terminator is still in a register when the next trip begins. */
static void what_ended_one_trip_does_not_end_the_next(void)
{
    MEASURE("mov eax, 49; 1: cmp al, 123; je 2f; imul r10, r10; movzx eax, byte ptr [rdi]\n"
            "inc rdi; jmp 1b; 2:");
}

static void a_long_counted_loop_is_run_once_at_a_time(void)
{
    double cycles = MEASURE("mov ecx, 3000000; 1: imul rbx, rbx; dec ecx; jnz 1b");
    CHECK_THAT(cycles > 5e6 && cycles < 1e8, "%g", cycles);
}

static void the_way_to_a_loop_sets_it_up(void)
{
    MEASURE("--loops",
            "f: mov rax, [rdi]; 1: test byte ptr [rax+32], 1; jz 2f; mov rax, [rax+16]; jmp 3f\n"
            "2: mov rax, [rax+24]; 3: test rax, rax; jnz 1b; ret");
    MEASURE("--loops", "f: test rsi, rsi; jz 3f; mov eax, 77; movd xmm3, eax\n"
                       "1: movd ecx, xmm3; cmp ecx, 77; jne 2f; 4: dec rsi; jnz 1b; 3: ret\n"
                       "2: mov al, [0]; jmp 4b");
}

/* A predictor that saw one sequence again and again would make these as fast as their twins. */
static void random_branches_are_mispredicted(void)
{
    const char *filter =
        "1: test byte ptr [rdi], 8; je 2f; inc rax; 2: inc rdi; cmp rdi, rsi; jne 1b";
    double steady = MEASURE("--buffer", "rdi=4096:zeros", filter);
    CHECK_THAT(MEASURE(filter) > steady + 2, "%g", steady);
    const char *generator = "imul rax, rcx; inc rax; bt rax, 62; jc 1f; nop; 1:";
    steady = MEASURE("--reg", "rcx=1", generator);
    CHECK_THAT(MEASURE("--reg", "rcx=6364136223846793005", generator) > steady + 2, "%g", steady);
}

static void a_generator_in_memory_goes_on_from_sample_to_sample(void)
{
    const struct program *program =
        OPSWEEP("measure", "--setup", "cmp dword ptr [rip+seed], 12345" EQUAL,
                "f: imul eax, [rip+seed], 69069; inc eax; mov [rip+seed], eax; test eax, eax\n"
                "js 1f; nop; 1: ret; .data; seed: .long 12345");
    CHECK_CONTAINS(buffer_text(&program->errors), "of the set-up code");
}

/* The rehearsal does not follow the direction flag. */
static void a_trip_that_goes_astray_gives_no_figure(void)
{
    MEASURE("1: lodsb; dec ecx; jnz 1b");
    CHECK_INTEGER(OPSWEEP("measure", "--setup", "std", "1: lodsb; dec ecx; jnz 1b")->exit_status,
                  1);
}

static void a_set_up_is_outside_every_count(void)
{
    const struct program *program = OPSWEEP(
        "measure", "--format", "csv", "--rounds", "1", "--events", "task-clock", "--db", "a.db",
        "--setup", "mov ecx, 3000000; 1: dec ecx; jnz 1b; stc; mov eax, 5; movd xmm9, eax",
        "jc 1f; ud2; 1: movd ebx, xmm9; lea ecx, [rbx-5]; jrcxz 2f; ud2; 2:");
    if (strstr(buffer_text(&program->errors), "cannot count")) {
        test_skip("perf_event_open is forbidden");
        return;
    }
    CHECK_INTEGER(program->exit_status, 0);
    /* The set-up takes a millisecond, and its scatter alone would be many times this. */
    const char *scatter =
        "SELECT value FROM counts WHERE event = 'task-clock' ORDER BY abs(value) "
        "LIMIT 1 OFFSET (SELECT count(*) / 2 FROM counts WHERE event = 'task-clock')";
    CHECK_NEAR(SQL_NUMBER("a.db", "%s", scatter), 0, 20);
}

const struct test tests[] = {
    TEST(different_addresses_are_different_bytes),
    TEST(walkers_are_wound_back),
    TEST(memory_holds_what_it_is_read_as),
    TEST(buffers_hold_what_was_asked_for),
    TEST(a_function_gets_its_arguments_anew),
    TEST(a_loop_of_any_shape_takes_what_its_chain_does),
    TEST(what_ended_one_trip_does_not_end_the_next),
    TEST(a_long_counted_loop_is_run_once_at_a_time),
    TEST(the_way_to_a_loop_sets_it_up),
    TEST(random_branches_are_mispredicted),
    TEST(a_generator_in_memory_goes_on_from_sample_to_sample),
    TEST(a_trip_that_goes_astray_gives_no_figure),
    TEST(a_set_up_is_outside_every_count),
    {0},
};
