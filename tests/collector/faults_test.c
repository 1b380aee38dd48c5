#include "tests/harness/test.h"

static const char *error_of(const char *name)
{
    return test_sql("a.db", "SELECT reason FROM failures WHERE form = '%s'", name);
}

/* All in one run, with a sound snippet after each. */
static void each_fault_fails_only_its_own_job(void)
{
    static const char *const faults[][3] = {
        {"illegal", "nop; ud2", "SIGILL at `ud2` (byte 1 of the loop"},
        {"null", "mov rax, [8]", "SIGSEGV at `mov rax, qword ptr [8]`"},
        {"privileged", "hlt", "SIGSEGV at `hlt`"},
        {"alignment", "pushfq; or dword ptr [rsp], 0x40000; popfq; mov eax, [rdi+1]",
         "SIGBUS at `mov eax, dword ptr [rdi + 1]`"},
        {"division", "xor ecx, ecx; div rcx", "SIGFPE at `div rcx`"},
        {"breakpoint", "nop; int3; nop", "SIGTRAP at `int3`"},
        {"hang", "1: jmp 1b", "hang: stopped after 2 s at `jmp "},
        {"stack", "mov esp, 16; push rax", "SIGSEGV at `push rax`"},
        {"away", "mov eax, 0x1234; jmp rax", "SIGSEGV at 0x1234, outside the snippet"},
    };
    const size_t count = COUNT_OF(faults);
    struct buffer text = {0};
    TABLE_EACH(fault, faults)
        buffer_printf(&text,
                      "# LLVM-MCA-BEGIN %s\n%s\n# LLVM-MCA-END\n"
                      "# LLVM-MCA-BEGIN sound\nimul rax, rax\n# LLVM-MCA-END\n",
                      (*fault)[0], (*fault)[1]);
    test_write_file("a.s", buffer_text(&text));
    buffer_free(&text);
    CHECK_INTEGER(OPSWEEP("measure", "--db", "a.db", "--rounds", "2", "-f", "a.s")->exit_status, 1);
    TABLE_EACH(fault, faults)
        CHECK_CONTAINS(error_of((*fault)[0]), (*fault)[2]);
    CHECK_CONTAINS(error_of("null"), "address 0x8");
    CHECK_INTEGER(SQL_NUMBER("a.db", "SELECT count(*) FROM jobs WHERE state = 'failed'"), count);
    CHECK_INTEGER(
        SQL_NUMBER("a.db", "SELECT count(throughput) FROM summary WHERE form GLOB 'sound*'"),
        count);
}

static void a_fault_in_other_code_is_placed(void)
{
    CHECK_CONTAINS(buffer_text(&OPSWEEP("measure", "--setup", "nop; ud2", "nop")->errors),
                   "SIGILL at `ud2` (byte 1 of the set-up code");
    CHECK_CONTAINS(buffer_text(&OPSWEEP("measure", "f: nop; ud2; ret")->errors),
                   "SIGILL at `ud2` (called code");
}

static void a_wrecked_machine_state_is_no_fault(void)
{
    CHECK_INTEGER(OPSWEEP("measure", "xor esp, esp", "std", "mov rsp, -1", "fld1",
                          "xor eax, eax; mov fs, eax; mov gs, eax")
                      ->exit_status,
                  0);
}

static void pages_on_demand_are_limited(void)
{
    CHECK_CONTAINS(
        buffer_text(
            &OPSWEEP("measure", "--map-pages", "1: add rdi, 4096; mov al, [rdi]; jmp 1b")->errors),
        "more than the limit of 128 MiB");
}

const struct test tests[] = {
    TEST(each_fault_fails_only_its_own_job),
    TEST(a_fault_in_other_code_is_placed),
    TEST(a_wrecked_machine_state_is_no_fault),
    TEST(pages_on_demand_are_limited),
    {0},
};
