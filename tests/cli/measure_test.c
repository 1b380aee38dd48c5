#include "cli/measurement_rows.h"
#include "tests/harness/measuring.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static double cycles_of(const char *name)
{
    return SQL_NUMBER("a.db", "SELECT throughput FROM summary WHERE form = '%s'", name);
}

static void every_input_is_measured_and_nothing_is_written(void)
{
    test_write_file("a.s", "imulq %rax, %rax\n");
    const struct program *program =
        test_run((const char *[]){OPSWEEP_PROGRAM, "measure", "--format", "csv", "imul rax, rax",
                                  "-", "--file", "a.s", "--hex", "48 0F AF C0", NULL},
                 "imul rax, rax");
    CHECK_INTEGER(program->exit_status, 0);
    static const char *const parts[] = {"name,status,cycles,spread,ratio,verdict,error,note",
                                        "\n\"imul rax, rax\",", "\nstdin,", "\na.s,",
                                        "\n480fafc0,"};
    TABLE_EACH(part, parts)
        CHECK_CONTAINS(buffer_text(&program->output), *part);
    CHECK_INTEGER(OPSWEEP("measure")->exit_status, 2);
    CHECK(access("opsweep.db", F_OK) != 0);
}

static void rounds_are_interleaved_and_stored(void)
{
    const char *slow = "imul rax, rax; imul rax, rax; imul rax, rax; imul rax, rax";
    const struct program *program = OPSWEEP("measure", "--db", "a.db", "--rounds", "5", "--format",
                                            "csv", "add rax, rbx", slow);
    CHECK_CONTAINS(buffer_text(&program->output), ",slower,");
    CHECK_NEAR(cycles_of("add rax, rbx"), 1, 0.5);
    CHECK(cycles_of(slow) > 6);
    CHECK_TEXT(
        test_sql("a.db", "SELECT group_concat(form_id, '') FROM (SELECT * FROM jobs ORDER BY id)"),
        "1212121212");
    CHECK_TEXT(test_sql("a.db", "SELECT count(*) FROM jobs WHERE kind = 'throughput'"), "2");
    CHECK_TEXT(test_sql("a.db", "SELECT kind, finished_at NOTNULL FROM runs"), "measure|1");
    CHECK_CONTAINS(buffer_text(&OPSWEEP("show", "--db", "a.db", "add rax, rbx")->output), "4801d8");
}

static void a_difference_must_be_beyond_the_noise(void)
{
    const struct measurement baseline = {.cycles = 10, .low = 9.9, .high = 10.05};
    static const struct {
        struct measurement one;
        const char *verdict;
    } cases[] = {
        {{.cycles = 11, .low = 10.9, .high = 11.1}, "slower"},
        {{.cycles = 9, .low = 8.9, .high = 9.1}, "faster"},
        {{.cycles = 11, .low = 10, .high = 12}, "within noise"},
        {{.cycles = 10.07, .low = 10.06, .high = 10.08}, "within noise"},
    };
    TABLE_EACH(one, cases)
        CHECK_TEXT(measurement_compare(&one->one, &baseline), one->verdict);
    CHECK(!measurement_compare(&(struct measurement){.cycles = 20, .low = NAN}, &baseline));
}

static void registers_and_set_up_take_effect(void)
{
    MEASURE("--reg", "rax=-2,ecx=0xFF", "--reg", "xmm3=1.5f", "--setup", "lea rbx, [rcx+1]",
            "cmp rax, -2" EQUAL "cmp rbx, 256" EQUAL "movd edx, xmm3; cmp edx, 0x3fc00000" EQUAL);
    MEASURE("--setup", "lea table(%rip), %rsi",
            "cmp dword ptr [rsi], 5" EQUAL ".data; table: .long 5");
    CHECK_INTEGER(OPSWEEP("measure", "--reg", "rax=3", "cmp rax, 4; je 1f; ud2; 1:")->exit_status,
                  1);
    CHECK_INTEGER(OPSWEEP("measure", "--reg", "rax=1.5", "nop")->exit_status, 2);
    CHECK_CONTAINS(buffer_text(&OPSWEEP("measure", "--setup", "nop\nfrob", "nop\nnop")->errors),
                   "--setup:2: no such instruction");
    MEASURE("--db", "a.db", "--setup", "mov ecx, 300000; 1: dec ecx; jnz 1b", "add rax, rbx");
    CHECK_NEAR(cycles_of("add rax, rbx"), 1, 0.5);
}

static void every_register_may_be_overwritten(void)
{
    MEASURE(
        "--db", "a.db",
        (".irp r, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15\n"
         "mov \\r, 5\n.endr"),
        "# LLVM-EXEGESIS-LOOP-REGISTER R9\nnop", "# LLVM-EXEGESIS-LOOP-REGISTER R9\nmov r9d, 5");
    CHECK_TEXT(test_sql("a.db", "SELECT loop_register FROM snippets ORDER BY job_id"), "\n9\n15");
}

static void ordinary_code_needs_no_set_up(void)
{
    MEASURE("mov rax, [rax]", "push rax", "pop rbx", "addps xmm0, [rdi+rax*4]; add rax, 4",
            "div rcx", "rep movsb", "mov rax, fs:0x28", "fmul st0, st1",
            "movaps xmm0, [rip+0x1233]", "inc dword ptr counter[rip]");
    CHECK_INTEGER(OPSWEEP("measure", "mov rax, [0x12340000]")->exit_status, 1);
    MEASURE("--map-pages", "mov rax, [0x12340000]");
}

static void a_compilers_output_keeps_its_meaning(void)
{
    test_write_file("a.s", "\t.text\n\t.globl f\n\t.type f, @function\nf:\n.L2:\n"
                           "# LLVM-MCA-BEGIN body\n\tcmpl $42, .LC0(%rip)" EQUAL
                           "\tmovq .LC0@GOTPCREL(%rip), %rdx\n\tcmpl $42, (%rdx)" EQUAL
                           "\tcall helper\n\tje .L9\n\tdecq %rsi\n\tjne .L2\n# LLVM-MCA-END\n"
                           "\tud2\n.L9:\tud2\nhelper:\txorl %eax, %eax\n\tret\n"
                           "\t.section .rodata\n.LC0:\t.long 42\n");
    MEASURE("--file", "a.s");
    MEASURE("--db", "a.db", "--reg", "rsi=200",
            "f: mov rcx, rsi; 1: imul rax, rax; dec rcx; jnz 1b; ret",
            "l: imul rax, rax; dec rsi; jnz l");
    CHECK_TEXT(test_sql("a.db", "SELECT throughput > 300, throughput < 20, substr(note, 1, 8) "
                                "FROM summary ORDER BY form"),
               "1|0|measured\n0|1|one pass");
}

static void annotations_set_registers(void)
{
    MEASURE("# LLVM-EXEGESIS-DEFREG RAX ff\n# LLVM-EXEGESIS-DEFREG RSP 1230\n"
            "# LLVM-EXEGESIS-DEFREG XMM1 f0\n# LLVM-EXEGESIS-DEFREG R8D\n"
            "cmp rax, 255" EQUAL "cmp rsp, 0x1230" EQUAL "movq rbx, xmm1; cmp rbx, -16" EQUAL);
    MEASURE("# LLVM-EXEGESIS-DEFREG EFLAGS 1\njc 1f; ud2; 1:",
            "# LLVM-EXEGESIS-DEFREG EFLAGS 0\njnc 1f; ud2; 1:");
    MEASURE("# LLVM-MCA-BEGIN\n# LLVM-EXEGESIS-DEFREG RAX 1\ncmp rax, 1" EQUAL "# LLVM-MCA-END\n"
            "# LLVM-MCA-BEGIN\n# LLVM-EXEGESIS-DEFREG RAX 2\ncmp rax, 2" EQUAL);
}

static void annotations_place_memory_and_code(void)
{
    MEASURE("# LLVM-EXEGESIS-LIVEIN RDI\nmov byte ptr [rdi+16383], 1\n"
            "cmp byte ptr [rdi+1048575], 0" EQUAL);
    MEASURE("# LLVM-EXEGESIS-MEM-DEF m 4096 aabb\n# LLVM-EXEGESIS-MEM-MAP m 1048576\n"
            "# LLVM-EXEGESIS-MEM-MAP m 2097152\n# LLVM-EXEGESIS-DEFREG FS 100000\n"
            "# LLVM-EXEGESIS-DEFREG GS 200000\n"
            "cmp dword ptr fs:4092, 0xaabbaabb" EQUAL "inc dword ptr fs:0; mov eax, fs:0\n"
            "cmp gs:0, eax" EQUAL);
    MEASURE("# LLVM-EXEGESIS-SNIPPET-ADDRESS 300000\n# LLVM-EXEGESIS-MEM-DEF m 4096 07\n"
            "# LLVM-EXEGESIS-MEM-MAP m 4194304\n"
            "cmp byte ptr [rip+0x100000], 7" EQUAL
            "lea rax, [rip]; shr rax, 16; cmp eax, 0x30" EQUAL);
}

static void blocks_go_on_after_bad_rows(void)
{
    test_write_file("a.csv", "hex,frequency\n4801d8,0.5\nzz,1\n0f0b,1\n4801d8,2\n,3\n4801,4\n"
                             "48a100000000ad0d0000,5\n0f280533120000,6\n");
    const struct program *program = OPSWEEP("measure", "--blocks", "a.csv", "--db", "a.db");
    CHECK_INTEGER(program->exit_status, 0);
    CHECK_CONTAINS(buffer_text(&program->errors), "a.csv:3: character 1 is not a hexadecimal");
    CHECK_CONTAINS(buffer_text(&program->errors), "a.csv:7: the bytes end in the middle");
    CHECK_TEXT(
        test_sql("a.db",
                 "SELECT line, encoding, frequency, replace(status, 'unstable', 'ok') "
                 "FROM blocks JOIN forms ON id = form_id JOIN form_results USING (form_id)"),
        "2|4801d8|0.5|ok\n3||1.0|skipped\n4|0f0b|1.0|failed\n5|4801d8|2.0|ok\n6||3.0|skipped\n"
        "7||4.0|skipped\n8|48a100000000ad0d0000|5.0|ok\n9|0f280533120000|6.0|ok");
    test_write_file("b.csv", "nothing\nof use\n");
    CHECK_INTEGER(OPSWEEP("measure", "--blocks", "b.csv")->exit_status, 1);
}

static void blocks_resume(void)
{
    test_write_file("a.csv", "90,1\nf8,2\nf9,3\n");
    OPSWEEP("measure", "--blocks", "a.csv", "--db", "a.db");
    /* As if it had stopped with one row measured, one waiting and one unread. */
    CHECK_TEXT(test_sql("a.db",
                        "DELETE FROM jobs WHERE id > 3; UPDATE jobs SET kind = 'throughput';"
                        "UPDATE runs SET finished_at = NULL; UPDATE jobs SET cycles = 777;"
                        "UPDATE jobs SET state = 'pending' WHERE id = 2;"
                        "DELETE FROM jobs WHERE id = 3; DELETE FROM forms WHERE id = 3;"
                        "DELETE FROM blocks WHERE form_id = 3; DELETE FROM solver_progress"),
               "");
    CHECK_CONTAINS(buffer_text(&OPSWEEP("measure", "--blocks", "a.csv", "--db", "a.db")->errors),
                   "Resuming run 1");
    /* The first is kept, and outvoted by further rounds. */
    CHECK_TEXT(test_sql("a.db", "SELECT run_id, form, throughput < 777 FROM summary"),
               "1|90|1\n1|f8|1\n1|f9|1");
    CHECK_TEXT(test_sql("a.db",
                        "SELECT sum(cycles = 777), count(*) >= 2 + 2 * (form_id = 1) FROM jobs "
                        "GROUP BY form_id"),
               "1|1\n0|1\n0|1");
}

static void a_long_file_of_blocks_is_one_table(void)
{
    struct buffer text = {0};
    for (int row = 1; row <= 2100; row++)
        buffer_append_text(&text, row % 700 == 0 ? "90\n" : "0f0b\n");
    test_write_file("a.csv", buffer_text(&text));
    buffer_free(&text);
    const char *json =
        buffer_text(&OPSWEEP("measure", "--blocks", "a.csv", "--format", "json")->output);
    CHECK_TEXT(test_sql(":memory:",
                        "SELECT count(*), count(value ->> 'cycles'), max(value ->> 'line') "
                        "FROM json_each('%s')",
                        json),
               "2100|3|2100");
}

static void events_get_a_column_each(void)
{
    const struct program *program =
        OPSWEEP("measure", "--db", "e.db", "--format", "csv", "--events", "page-faults,task-clock",
                "imul rax, rax", "imul rax, rax; imul rax, rax; imul rax, rax; imul rax, rax");
    if (program->exit_status != 0) { /* where perf_event_open is forbidden */
        CHECK_CONTAINS(buffer_text(&program->errors), "cannot count `page-faults`");
        return;
    }
    const char *line = buffer_text(&program->output);
    CHECK_CONTAINS(line, "name,status,cycles,spread,page-faults,task-clock,ratio,");
    double nanoseconds[2] = {0};
    TABLE_EACH(time, nanoseconds) {
        double faults = -1;
        REQUIRE((line = strstr(line + 1, "\n\"")) != NULL);
        CHECK(sscanf(line, "\n\"%*[^\"]\",%*[a-z],%*f,%*f,%lf,%lf", &faults, time) == 2);
        CHECK_NEAR(faults, 0, 0);
    }
    CHECK_THAT(nanoseconds[0] > 0.1 && nanoseconds[1] > nanoseconds[0] && nanoseconds[1] < 200,
               "%g and %g ns", nanoseconds[0], nanoseconds[1]);
    CHECK_TEXT(test_sql("e.db", "SELECT DISTINCT event FROM counts WHERE role = 'user' ORDER BY 1"),
               "page-faults\ntask-clock");
}

static void the_prediction_is_llvm_mcas(void)
{
    const struct program *program =
        OPSWEEP("measure", "--rounds", "1", "--format", "json", "--predict", "--mcpu", "znver3",
                "imul rax, rax", "imul rax, rax; imul rax, rax", "ud2");
    CHECK_TEXT(test_sql("e.db", "SELECT value ->> 'predicted' FROM json_each('%s')",
                        buffer_text(&program->output)),
               "3\n6\n");
    CHECK_CONTAINS(buffer_text(&OPSWEEP("measure", "--mcpu", "nonesuch", "nop")->errors),
                   "no scheduling model for `nonesuch`");
}

/* On a noisy machine the forms' ports may be unknown, and then so are the snippet's. */
static void ports_are_the_sum_over_the_forms(void)
{
    const struct program *program =
        OPSWEEP("measure", "--db", "p.db", "--rounds", "1", "--format", "csv", "--ports",
                "imul rax, rbx; imul rcx, rdx; add rsi, [rdi]", "cpuid");
    CHECK_INTEGER(program->exit_status, 0);
    CHECK_CONTAINS(buffer_text(&program->output), "spread,uops,ports,ratio");
    CHECK_CONTAINS(buffer_text(&program->output), "the ports of `cpuid` are not known");
    char sum[1024];
    text_copy(
        sum, sizeof sum,
        test_sql("p.db",
                 "WITH parts (form, n) AS (VALUES ('imul r64, r64', 2), ('add r64, m64', 1)) "
                 "SELECT port_usage.ports, sum(n * port_usage.uops) FROM parts JOIN port_usage "
                 "USING (form) "
                 "WHERE (SELECT count(DISTINCT form) FROM parts JOIN port_usage USING (form)) = 2 "
                 "GROUP BY 1 ORDER BY 1"));
    CHECK_TEXT(test_sql("p.db", "SELECT ports, uops FROM port_usage WHERE run_id = 1 ORDER BY 1"),
               sum);
    CHECK_CONTAINS(buffer_text(&program->output), *sum ? "2*" : "r64` are not known");
}

const struct test tests[] = {
    TEST(every_input_is_measured_and_nothing_is_written),
    TEST(rounds_are_interleaved_and_stored),
    TEST(a_difference_must_be_beyond_the_noise),
    TEST(registers_and_set_up_take_effect),
    TEST(every_register_may_be_overwritten),
    TEST(ordinary_code_needs_no_set_up),
    TEST(a_compilers_output_keeps_its_meaning),
    TEST(annotations_set_registers),
    TEST(annotations_place_memory_and_code),
    TEST(events_get_a_column_each),
    TEST(the_prediction_is_llvm_mcas),
    TEST(ports_are_the_sum_over_the_forms),
    TEST(blocks_go_on_after_bad_rows),
    TEST(blocks_resume),
    TEST(a_long_file_of_blocks_is_one_table),
    {0},
};
