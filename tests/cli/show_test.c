#include "isa/x86/recognise.h"
#include "tests/harness/results.h"

#include <string.h>
#include <unistd.h>

#define DB "opsweep.db"

static void create(void)
{
    unlink(DB);
    results_create(DB);
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; (text = strchr(text, '\n')); text++)
        count++;
    return count;
}

static void several_matches_get_a_line_each(void)
{
    create();
    CHECK_TEXT(OUTPUT(EXPECT(0, "show", "add")),
               "form          latency       throughput  uops  ports              status\n"
               "add r64, m64  1.00 to 5.02  0.33        1     1*ALU0123+1*LD012  ok\n"
               "add r64, r64  0.99          0.25        1     1*ALU0123          ok\n");
    CHECK_INTEGER(count_lines(OUTPUT(EXPECT(0, "show", "*"))),
                  1 + SQL_NUMBER(DB, "SELECT count(*) FROM forms"));
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "show", "vpm*")), "unstable\n");
    test_sql(DB, "UPDATE forms SET form = 'cpuid r64', mnemonic = 'cpuid' WHERE form = 'div r64'");
    CHECK_INTEGER(count_lines(OUTPUT(EXPECT(0, "show", "cpuid"))), 3);
    const char *whole = OUTPUT(EXPECT(0, "show", "add", "--evidence"));
    CHECK_CONTAINS(whole, "add r64, m64\n  run");
    CHECK_CONTAINS(whole, "\n\nadd r64, r64\n  run");
    CHECK_CONTAINS(whole, "op2.base");
}

static void a_line_takes_each_figure_from_its_own_run(void)
{
    create();
    CHECK_TEXT(test_sql(DB, "INSERT INTO runs (kind, uarch, cpu_model, cpu_signature, meter, "
                            "version, finished_at) SELECT kind, uarch, cpu_model, cpu_signature, "
                            "meter, version, finished_at FROM runs;"
                            "INSERT INTO forms (id, run_id, form, mnemonic) "
                            "VALUES (900, 2, 'imul r32, r32', 'imul');"
                            "INSERT INTO form_results (form_id, status, throughput, "
                            "throughput_status) VALUES (900, 'ok', 7, 'ok')"),
               "");
    const char *lines = OUTPUT(EXPECT(0, "show", "imul"));
    CHECK_CONTAINS(lines, "imul r32, r32  3.00     7.00        1     1*ALU2  ok\n");
    CHECK_INTEGER(count_lines(lines), 3);
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "show", "imul", "--run", "1")), "r32  3.00     1.00");

    test_sql(DB, "UPDATE runs SET uarch = 'other', cpu_signature = 'other' WHERE id = 2");
    lines = OUTPUT(EXPECT(0, "show", "imul"));
    CHECK_CONTAINS(lines, "imul r32, r32  znver3 (run 1)  3.00     1.00");
    CHECK_CONTAINS(lines, "imul r32, r32  other (run 2)            7.00");
    test_sql(DB, "UPDATE runs SET ssbd = 1 WHERE id = 2");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "show", "imul")), "other (run 2, SSBD on)");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "show", "imul r32, r32")), "Injected Zen 3, SSBD on (other)");
}

static void takes_instructions_and_bytes(void)
{
    static const struct {
        const char *typed, *form;
    } cases[] = {
        {"imul rax, rbx", "imul r64, r64"},
        {"IMUL R8D, ECX", "imul r32, r32"},
        {"imulq %rbx, %rax", "imul r64, r64"},
        {"480fafc3", "imul r64, r64"},
        {"0x48, 0x0F, 0xAF, 0xC3", "imul r64, r64"},
        {"add r8, r9", "add r64, r64"},
        {"add rax, [rbx+rcx*4+8]", "add r64, m64"},
        {"addq table(%rip), %rax", "add r64, m64"},
        {"vaddps (%rdi,%rax,4), %ymm1, %ymm0", "vaddps ymm, ymm, m256"},
        {"lock addl $1, (%rdi)", "lock add m32, imm8"},
    };
    create();
    TABLE_EACH(one, cases) {
        const char *text = OUTPUT(EXPECT(0, "show", one->typed));
        CHECK_THAT(text_starts_with(text, one->form) && text[strlen(one->form)] == '\n',
                   "%s gave %.60s", one->typed, text);
    }
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "show", "48", "0f", "af", "c3", "--format", "csv")),
                   "1,\"imul r64, r64\",imul");
    CHECK_INTEGER(count_lines(OUTPUT(EXPECT(0, "show", "div rcx; add rax, rbx; div rsi"))), 3);
}

static void the_head_has_what_may_surprise(void)
{
    create();
    CHECK_INTEGER(count_lines(OUTPUT(EXPECT(0, "show", "addq"))), 3);
    CHECK(!strstr(OUTPUT(EXPECT(0, "show", "add rax, rax")), "idiom"));
    test_sql(DB, "UPDATE pairs SET special_data = iif(source = 'op1', 'cl=0', 'same-register'), "
                 "stored_cycles = iif(source = 'op1', 40.0, 0.0), source = iif(source = 'op1', "
                 "source, 'op1=op2')" OF("add r64, r64"));
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "show", "add rax, rax")),
                   "  idiom       with one register as op1=op2, it waits for no input\n"
                   "  but         a latency of 40 with cl=0\n");
}

static void says_what_it_lacks(void)
{
    create();
    CHECK_CONTAINS(ERRORS(EXPECT(1, "show", "sub rax, rbx")), "sweep --filter 'sub r64, r64'");
    const struct program *partly = EXPECT(0, "show", "sub rax, rbx; add rax, rbx");
    CHECK_CONTAINS(ERRORS(partly), "sweep --filter 'sub r64, r64'");
    CHECK_CONTAINS(OUTPUT(partly), "add r64, r64\n");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "show", "jne .")), "'jnz rel8 [taken]'");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "show", "add rax, rbz")), "Nor is it an instruction");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "show", "imlu")), "did you mean `imul`");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "show", "4801d80f")), "starts at byte 3");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "show", "--hex", "xyz")), "not a hexadecimal digit");
    EXPECT(1, "show", "");
}

static void a_name_comes_before_other_readings(void)
{
    create();
    CHECK_CONTAINS(ERRORS(EXPECT(1, "show", "fadd")), "--filter 'fadd'");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "show", "--hex", "fadd")), "starts at byte 1");
    test_sql(DB, "UPDATE forms SET form = 'add r8, r8' WHERE form = 'add r64, m64'");
    const struct program *both = EXPECT(0, "show", "add r8, r8");
    CHECK(text_starts_with(OUTPUT(both), "add r8, r8\n"));
    CHECK_CONTAINS(ERRORS(both), "`add r64, r64`");
}

static void one_named_form_comes_with_its_evidence(void)
{
    EXPECT(0, "sweep", "--db", "real.db", "--filter", "mov r64, m64*", "--modes", "throughput");
    const char *named = OUTPUT(EXPECT(0, "show", "--db", "real.db", "mov r64, m64"));
    CHECK(text_starts_with(named, "mov r64, m64\n"));
    CHECK_CONTAINS(named, "Measured code");
    CHECK_CONTAINS(named, "\nmov r64, m64 [rip+disp32]  ");
    const char *real = OUTPUT(EXPECT(0, "show", "--db", "real.db", "mov rax, [rbx+rcx]"));
    CHECK(text_starts_with(real, "mov r64, m64 [base+index]\n") && !strstr(real, "Measured code"));
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "show", "--db", "real.db", "-e", "mov rax, [rbx+rcx]")),
                   "Measured code");
}

static void every_address_has_a_nearest_form(void)
{
    static const struct {
        const char *hex, *form;
    } cases[] = {
        {"48030408", "add r64, m64"},
        {"488b0408", "mov r64, m64 [base+index]"},
        {"488d042508000000", "lea r64, m [base+disp32]"},
        {"488d040d08000000", "lea r64, m [index*scale+disp32]"},
        {"62f17408580408", "{evex} vaddps xmm, xmm, m128"},
        {"62f1fd385a0408", "vcvtpd2ps xmm, m64bcst [1to4]"},
    };
    TABLE_EACH(one, cases) {
        struct buffer code = {0};
        struct form form;
        buffer_append_unhex(&code, one->hex);
        REQUIRE(form_decode(&form, buffer_bytes(&code)) == code.size);
        const struct catalogue_entry *entry = recognise_nearest_form(&form);
        CHECK_TEXT(entry ? entry->name : "none", one->form);
        buffer_free(&code);
    }
}

const struct test tests[] = {TEST(several_matches_get_a_line_each),
                             TEST(a_line_takes_each_figure_from_its_own_run),
                             TEST(takes_instructions_and_bytes),
                             TEST(the_head_has_what_may_surprise),
                             TEST(says_what_it_lacks),
                             TEST(a_name_comes_before_other_readings),
                             TEST(one_named_form_comes_with_its_evidence),
                             TEST(every_address_has_a_nearest_form),
                             {0}};
