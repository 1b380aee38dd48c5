#include "planner/user/snippet.h"
#include "support/file.h"
#include "tests/harness/results.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define INPUT(name) (SOURCE_DIRECTORY "/tests/cli/inputs/" name)
#define RUN(...) test_run((const char *[]){__VA_ARGS__, NULL}, "")
#define BUILD(...) REQUIRE(RUN("cc", "-O2", "-xc", __VA_ARGS__)->exit_status == 0)
/* "name=bytes" or only the name of each snippet, a line for each; or the error. */
#define CODE(text, ...) read_rows(text, true, &(struct wish){__VA_ARGS__})
#define NAMES(text, ...) read_rows(text, false, &(struct wish){__VA_ARGS__})

#define IMUL "480fafc0"
#define START "mov ebx, 111\n.byte 0x64, 0x67, 0x90\n"
#define END "mov ebx, 222\n.byte 0x64, 0x67, 0x90\n"

struct wish {
    const char *function, *setup;
    bool loops, is_argument;
    const char *path; /* in place of the text */
};

static const char *read_rows(const char *text, bool shows_code, const struct wish *wish)
{
    static struct buffer result;
    buffer_clear(&result);
    struct user_options options = {.finds_loops = wish->loops};
    struct buffer content = {0};
    user_snippets snippets = {0};
    struct error error;
    if (wish->function)
        text_list_add(&options.functions, wish->function);
    buffer_append_text(&options.setup, wish->setup ? wish->setup : "");
    buffer_append_text(&content, text);
    REQUIRE(!wish->path || file_read(wish->path, SIZE_MAX, &content, &error));
    bool ok = user_snippets_add_assembly(&snippets, buffer_bytes(&content), "a", !wish->is_argument,
                                         &options, &error);
    buffer_append_text(&result, ok ? "" : error.message);
    for (size_t i = 0; ok && i < snippets.count; i++) {
        buffer_printf(&result, "%s%s%s", i > 0 ? "\n" : "", snippets.items[i].name,
                      shows_code ? "=" : "");
        if (shows_code)
            buffer_append_hex(&result, buffer_bytes(&snippets.items[i].original));
    }
    user_snippets_free(&snippets);
    user_options_free(&options);
    buffer_free(&content);
    return buffer_text(&result);
}

/* Every function of the list must run without a crash. */
static void check_runs(const char *path, const char *functions)
{
    text_list names = {0};
    text_list_split(&names, functions, " ");
    const char *command[32] = {OPSWEEP_PROGRAM, "measure", "--rounds", "1", "--file", path};
    for (size_t i = 0; i < names.count; i++) {
        command[6 + 2 * i] = "--function";
        command[7 + 2 * i] = names.items[i];
    }
    const struct program *program = test_run(command, "");
    CHECK_THAT(program->exit_status == 0, "%s: %s", path, ERRORS(program));
    text_list_free(&names);
}

static bool has_nasm(void)
{
    bool is_there = RUN("sh", "-c", "command -v nasm")->exit_status == 0;
    if (!is_there)
        test_skip("nasm is not installed");
    return is_there;
}

static void every_kind_of_elf_file_keeps_its_meaning(void)
{
    static const char *const kinds[][5] = {
        {"object", "-c", "-fcommon", "-fno-pic"},
        {"pic-object", "-c", "-fPIC", "-fno-plt", "-ffunction-sections"},
        {"large-object", "-c", "-fPIC", "-mcmodel=large"},
        {"program", "-fPIE", "-pie"},
        {"fixed-program", "-fno-pic", "-no-pie"},
        {"static-program", "-static"},
        {"stripped-library", "-shared", "-fPIC", "-s", "-Wl,-z,pack-relative-relocs"},
        {"library", "-shared", "-fPIC", "-fcf-protection", "-Wl,-z,now"},
    };
    TABLE_EACH(kind, kinds) {
        BUILD(INPUT("checks.c.in"), "-lm", "-o", (*kind)[0], (*kind)[1], (*kind)[2], (*kind)[3],
              (*kind)[4]);
        check_runs((*kind)[0], "constants calls cases threads libraries");
    }
}

static void all_that_is_reached_is_loaded(void)
{
    REQUIRE(RUN("cc", "-shared", INPUT("reaches.s"), "-o", "a.so")->exit_status == 0);
    check_runs("a.so", "by_table by_end by_descriptor by_loader");
    check_runs(INPUT("reaches.s"), "by_table by_end by_descriptor by_loader");
    EXPECT(0, "measure", "--rounds", "1", "--file", "a.so", "--function", "by_recursion",
           "--loops");
}

static void a_stripped_function_ends_where_its_unwinding_says(void)
{
    BUILD(INPUT("two-functions.c.in"), "-shared", "-fvisibility=hidden", "-o", "a.so");
    const char *line = strstr(OUTPUT(RUN("nm", "a.so")), " t fast");
    REQUIRE(line != NULL);
    char address[32];
    snprintf(address, sizeof address, "0x%.16s", line - 16);
    char *expected = text_duplicate(CODE("", .path = "a.so", .function = address));
    REQUIRE(RUN("strip", "a.so")->exit_status == 0);
    CHECK_TEXT(CODE("", .path = "a.so", .function = address), expected);
    free(expected);
}

static void only_what_is_reached_is_loaded(void)
{
    BUILD(INPUT("checks.c.in"), "-lm", "-o", "a.out");
    EXPECT(0, "measure", "--rounds", "1", "--db", "a.db", "--file", "a.out", "--function",
           "constants");
    CHECK(SQL_NUMBER("a.db", "SELECT max(length(state)) FROM snippets") < 64 << 10);
    CHECK_TEXT(NAMES("", .path = "a.out", .function = "constnats"),
               "a: it has no function `constnats`; did you mean `constants`?");
    CHECK_CONTAINS(NAMES("", .path = "a.out", .function = "memset"), "does not define it");
    CHECK(!strstr(NAMES("", .path = "a.out"), "_start") &&
          !strstr(NAMES("", .path = "a.out"), "cold"));
}

static void the_c_librarys_functions_are_those_that_it_chooses(void)
{
    Dl_info library;
    void *chosen = dlsym(dlopen("libc.so.6", RTLD_LAZY), "strlen");
    REQUIRE(dladdr(chosen, &library));
    struct buffer start = {0};
    buffer_append_text(&start, "strlen=");
    buffer_append_hex(&start, (struct bytes){chosen, 32});
    CHECK_CONTAINS(CODE("", .path = library.dli_fname, .function = "strlen"), buffer_text(&start));
    CHECK_CONTAINS(NAMES("", .path = library.dli_fname, .function = "strlen", .loops = true),
                   "strlen+0x");
    CHECK_TEXT(NAMES("", .path = library.dli_fname, .function = "memcpy@GLIBC_2.2.5"),
               "memcpy@GLIBC_2.2.5");
    CHECK_CONTAINS(NAMES("", .path = library.dli_fname), "choose with --function");
    buffer_free(&start);
}

static void names_may_be_written_in_any_way(void)
{
    static const char text[] =
        "_ZN2ns4cubeEl: nop; ret\n_Z6squarel: clc; ret\n_Z6squared: stc; ret\n"
        "_ZN2ns3sumIiEET_PKS1_i: cld; ret\n.type f.part.0, @function\nf.part.0: cmc; ret\n"
        ".type g, @gnu_indirect_function\ng: lea rax, [rip+one]; lea rdx, [rip+other]; ret\n"
        ".type one, @function\none: ret\n.type other, @function\nother: ret";
    static const char *const cases[][2] = {{"_ZN2ns4cubeEl", "=90c3"},
                                           {"ns::cube(long)", "=90c3"},
                                           {"ns::cube", "=90c3"},
                                           {"cube", "=90c3"},
                                           {"square( double )", "=f9c3"},
                                           {"ns::sum<int>", "=fcc3"},
                                           {"sum", "=fcc3"},
                                           {"f", "=f5c3"},
                                           {"0x2", "=f8c3"},
                                           {"square", "may mean 2 functions"},
                                           {"ube", "no function `ube`"},
                                           {"g", "one=c3\nother=c3"}};
    TABLE_EACH(one, cases)
        CHECK_CONTAINS(CODE(text, .function = (*one)[0]), (*one)[1]);
}

static void each_function_gets_a_row(void)
{
    BUILD(INPUT("two-functions.c.in"), "-S", "-g", "-o", "a.s");
    BUILD(INPUT("two-functions.c.in"), "-c", "-g", "-ffunction-sections", "-o", "a.o");
    CHECK_TEXT(NAMES("", .path = "a.s"), "fast\nslow");
    CHECK_TEXT(NAMES("", .path = "a.o"), "fast\nslow");
    CHECK_TEXT(CODE("f: nop\nret\n.p2align 4\ng: jmp f\nh: ret"), "f=90c3\ng=ebee\nh=c3");
    CHECK_TEXT(NAMES(".section .text\nf: lea rax, [rip+t]\nlea rax, "
                     "[rip+g]\nret\nt: .long 1, 2\ng: ret"),
               "f\ng");
    CHECK_TEXT(CODE("f: nop\ng: lea rax, [rip+f]"), "a=90488d05f8ffffff");
    EXPECT(0, "measure", "--rounds", "1", "f: mov eax, [rip+t]; ret; t: .long 1, 2");
    CHECK_TEXT(CODE("f: jz done\nmore: ret\ndone: ret"), "a=7401c3c3");
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "measure", "--rounds", "1", "--function", "fast", "--file",
                                 "a.s", "--file", "a.o")),
                   "\nfast (a.o) ");
}

static void each_innermost_loop_gets_a_row(void)
{
    static const char text[] =
        "f: nop\n.Louter: nop\n.Linner: dec ecx\njnz .Linner\ndec edx\njnz .Louter\n"
        "1: dec esi\njnz 1b\nret\ng: ret\nh: nop\n.Lh: dec eax\njnz .Lh\nret";
    CHECK_TEXT(NAMES(text, .loops = true), "f+0x2 (.Linner)\nf+0xa\nh+0x1 (.Lh)");
    CHECK_TEXT(NAMES(text, .loops = true, .function = "h"), "h+0x1 (.Lh)");
    CHECK_CONTAINS(NAMES(text, .loops = true, .function = "g"), "`g` has no loop");
}

static void markers_choose_the_region(void)
{
    CHECK_TEXT(CODE("", .path = INPUT("osaca-markers.s")), "region 1=4d0fafd2");
    CHECK_TEXT(CODE("", .path = INPUT("iaca-markers.s")),
               "region 1=c5ec581c8f4d0fafd24883c1084c39c172ee");
    REQUIRE(RUN("as", INPUT("iaca-markers.s"), "-o", "a.o")->exit_status == 0);
    CHECK_TEXT(CODE("", .path = "a.o"), "region 1=c5ec581c8f4d0fafd24883c1084c39c172ee");
    CHECK_TEXT(CODE("", .path = INPUT("thread-local-elsewhere.s")), "kernel=480fafff");
    CHECK_TEXT(CODE("1: " START "dec ecx\njnz 1b\n" END), "region 1=ffc975fc");
    CHECK_TEXT(
        CODE("# OSACA-BEGIN\n# LLVM-MCA-BEGIN k\n" START "nop\n" END "# LLVM-MCA-END\n# OSACA-END"),
        "k=90");
    CHECK_TEXT(CODE("mov BYTE PTR gs:111, 111\nnop\nmov BYTE PTR gs:222, 222"), "region 1=90");
    CHECK_TEXT(CODE("f: " START "ret", .function = "f"), "f=0f1f840000000000c3");
    EXPECT(0, "measure", "--rounds", "1", "# OSACA-BEGIN\npush rbx\npop rbx\nret\n# OSACA-END");
    CHECK_CONTAINS(CODE(START "nop"), "has no end marker");
    CHECK_CONTAINS(CODE("nop\n" END), "has no start marker");
}

static void only_the_chosen_code_has_to_assemble(void)
{
    CHECK_TEXT(CODE("frob rax\ncall printf\n" START "nop\n" END), "region 1=90");
    CHECK_TEXT(CODE("f: nop\nret\ng:\nfrob rax\nret", .function = "f"), "f=90c3");
    CHECK_TEXT(NAMES("f: call g\nret\ng: ret\nh:\nfrob rax\nret", .function = "f"), "f");
    CHECK_CONTAINS(CODE("f: call g\nret\ng:\nfrob rax\nret", .function = "f"),
                   "a:4: no such instruction");
    CHECK_CONTAINS(CODE("f: nop\nret\ng:\nfrob rax\nret"), "a:4: no such instruction");
}

static void compiler_explorers_text_is_taken(void)
{
    CHECK_TEXT(CODE("", .path = INPUT("demangled.s")), "cube(long)=4889f8480fafc7480fafc7c3");
    CHECK_TEXT(NAMES("", .path = INPUT("explorer.s")),
               "ns::check(std::pair<int, long> const&)\n"
               "main::{lambda(int)#1}::operator()(int) const [clone .isra.0]\ncube(long)\nmain");
    CHECK_TEXT(CODE("A::~A():\nret\nA::~A():\nnop\nret"), "A::~A()=c3\nA::~A() (a)=90c3");
    check_runs(INPUT("explorer.s"), "check main");
    CHECK_CONTAINS(
        ERRORS(EXPECT(0, "measure", "--rounds", "1", "--file", INPUT("absolute-table.s"))),
        "scratch memory: crctab");
    CHECK_TEXT(NAMES("xor eax, dword ptr [4*rdx + table]"), "a");
    CHECK_TEXT(NAMES("xorl table(,%rdx,4), %eax"), "a");
    CHECK_CONTAINS(NAMES("xor eax, [rdx + rbz]"), "`rbz` is neither a register");
    CHECK_CONTAINS(NAMES("xorl %eax, ebx"), "`ebx` is neither a register");
    CHECK_TEXT(CODE("nop\nbytes: .byte 0xf8\nnop"), "a=90f890");
}

static void every_listing_gives_the_same_bytes(void)
{
    static const char *const options[][3] = {
        {"-S", "-l"},
        {"-d", "--prefix-addresses"},
        {"-d", "--visualize-jumps"},
        {"-S", "--no-show-raw-insn", "-Mintel"},
        {"-dr", "--no-show-raw-insn", "--visualize-jumps=extended-color"}};
    BUILD(INPUT("two-functions.c.in"), "-c", "-g", "-fno-align-loops", "-o", "a.o");
    char *expected = text_duplicate(CODE("", .path = "a.o"));
    TABLE_EACH(one, options)
        CHECK_TEXT(CODE(OUTPUT(RUN("objdump", "a.o", (*one)[0], (*one)[1], (*one)[2]))), expected);
    free(expected);
    expected = text_duplicate(CODE("", .path = INPUT("objdump-jumps.txt")));
    CHECK_CONTAINS(expected, "fnv=48b825232284e49cf2cb4885f67423");
    CHECK_TEXT(CODE("", .path = INPUT("perf-annotate.txt")), expected);
    free(expected);
    static const char *const loops[] = {
        "Percent\n    0000000000001170 <f>:\n    f():\n    int j; /* a\n  20:   imul   %rax,%rax\n "
        "   while (n--)\n 73.45     cltq\n    ↑ jne    20\n",
        "0000 <f@@Base>:\n; int j;\n<L0>:\n  1170:\timulq\t%rax, %rax\n  1174:\tcltq\n  "
        "1176:\tjne\t<L0>\n",
        " 10:\t48 0f af c0 \timul %rax,%rax\ncltq\n 20:\t75 ee \tjne 10 <f+0x10>\n"};
    TABLE_EACH(text, loops)
        CHECK_CONTAINS(CODE(*text), "=" IMUL "489875f8");
    CHECK_TEXT(NAMES(loops[1]), "f");
}

static void no_line_of_a_listing_is_lost(void)
{
    CHECK_TEXT(
        CODE("Dump of assembler code for function f:\n 0x1120 <+0>:\tclc\n 0x1121 <+1>:\tret\n"
             "Dump of assembler code for function g:\n 0x1130 <+0>:\tc3\tret\n"),
        "f=f8c3\ng=c3");
    CHECK_CONTAINS(CODE("0000 <f>:\n  1a:\t(bad)\n  1b:\tret"), "a:2: ");
    CHECK_CONTAINS(CODE("a.o: file format elf64-x86-64\n<f>:\n\tjne <f+0x2>\n\tret"),
                   "a:3: this line does not say");
    EXPECT(0, "measure", "--rounds", "1", "40101a:\tmovzbl 0x402020,%edx");
    EXPECT(0, "measure", "--rounds", "1",
           ("0 <f>:\n 0:\tlea 0x0(%rip),%rax\n 7:\tlea 0x0(%rip),%rcx\n e:\tsub %rax,%rcx\n"
            " 11:\tcmp $0x10000,%rcx\n 18:\tjg 1c <f+0x1c>\n 1a:\tud2\n 1c:\tret"));
}

static void a_listings_functions_call_each_other(void)
{
    test_write_file("a.s", "f: call g; ret; .org 64; g: mov 0x5000(%rip), %eax; ret\n");
    REQUIRE(RUN("as", "a.s", "-o", "a.o")->exit_status == 0);
    test_write_file("a.txt", OUTPUT(RUN("objdump", "-d", "a.o")));
    check_runs("a.txt", "f");
}

static void other_object_formats_text_is_taken(void)
{
    CHECK_TEXT(CODE("", .path = INPUT("macho.s")), "a=4d0fafd2");
    CHECK_TEXT(CODE("", .path = INPUT("msvc.asm")), "a=4d0fafd24983e90175f6");
    CHECK_CONTAINS(CODE("", .path = INPUT("macho-function.s")), "c3\nsquare(int)=0fafffc3");
    CHECK_CONTAINS(CODE("", .path = INPUT("msvc-function.asm")), "c3\nint square(int)=0fafc9c3");
    check_runs(INPUT("macho-function.s"), "check square");
    check_runs(INPUT("coff-function.s"), "check");
    check_runs(INPUT("msvc-function.asm"), "check square");
    CHECK_TEXT(CODE("clc\n## LLVM-MCA-BEGIN k\nnop\n## LLVM-MCA-END\n.subsections_via_symbols"),
               "k=90");
    CHECK_CONTAINS(CODE("nop\nfrobq %rax\n.subsections_via_symbols"), "a:2: invalid instruction");
    test_write_file("own.s", "nop\n");
    CHECK_CONTAINS(CODE(".macro m a\n.inc\\a \"own.s\"\n.endm\nm lude\n.subsections_via_symbols"),
                   "own.s");
}

static void nasms_text_is_taken(void)
{
    if (!has_nasm())
        return;
    CHECK_TEXT(CODE("", .path = INPUT("nasm.asm")), "a=4d0fafd24d0fafd249ffc975f3");
    CHECK_TEXT(NAMES("", .path = INPUT("nasm-function.asm")), "check\nsquare");
    check_runs(INPUT("nasm-function.asm"), "check");
    CHECK_TEXT(CODE("f:\n.a: clc ; LLVM-MCA-BEGIN k\ntimes 2 nop\n; LLVM-MCA-END\njmp .a"),
               "k=9090");
    CHECK_TEXT(CODE("nop\nsection .data\na: dd 10\nb: db 20"), "a=90");
    CHECK_TEXT(CODE("mov al, 1010b ; ten"), "a=b00a");
    CHECK_CONTAINS(CODE("bits 64\nnop\nfrob"), "a:3: label alone");
    CHECK_CONTAINS(CODE("times 2 nop; inc rax", .is_argument = true), "ambiguous");
    test_write_file("own.s", "nop\n");
    CHECK_CONTAINS(CODE("%include \"own.s\""), "%include is refused");
    CHECK_CONTAINS(CODE("%define read inc %+ bin\nread \"own.s\""), "own.s");
}

static void a_missing_assembler_is_named(void)
{
    static const char *const cases[][2] = {{INPUT("nasm.asm"), "`nasm`"},
                                           {INPUT("macho.s"), "`llvm-mc`"},
                                           {INPUT("demangled.s"), "`as`"}};
    TABLE_EACH(one, cases)
        CHECK_CONTAINS(ERRORS(RUN("env", "PATH=/nonexistent", OPSWEEP_PROGRAM, "measure", "--file",
                                  (*one)[0])),
                       (*one)[1]);
}

static void what_reads_two_ways_is_refused(void)
{
    static const char *const cases[][2] = {
        {"; note\nimul rax, rax ; imul rax, rax", "a:2: the semicolon is ambiguous"},
        {"; note\nrep ; movsb", "a:2: the semicolon is ambiguous"},
        {"nop ; the first\nimul rax, rax ; imul rax, rax", "a:2: the semicolon is ambiguous"},
        {"; note\nnop ; addq $1, %rax", "a:2: the semicolon is ambiguous"},
        {"f: nop\nret\nimul rax, rax", "returns after 2 of its 6 bytes"},
        {"f: movl 4(%esp), %eax\nret", "a is 32-bit code"},
        {".rept 2\n# LLVM-MCA-BEGIN\nnop\n# LLVM-MCA-END\n.endr", "marker is repeated"},
        {"nop\nret\nimul rax, rax\nret", "returns after 2 of its 7 bytes"},
        {"bits 32\ninc eax", "a:1: only 64-bit"},
        {"a.o: file format elf32-i386\n 0:\t40 \tinc %eax", "not a listing of x86-64"},
        {"nop\n.section .other, \"ax\"\nimul rax, rax", "several sections"},
        {"nop\n.data\nx: .long 1\nimul rax, rax", "a:4: `imul rax, rax` is in a section of data"},
        {"nop\n.end\nimul rax, rax", "a:3: this comes after `.end`"},
        {"#if 0\nnop\n#endif\nimul rax, rax", "a:3: this is a comment to the assembler"},
        {"Dump of assembler code for function f:\n1\tx;\n 0x14 <+4>:\tnop\n2\ty;\n 0x10 <+0>:\tclc",
         "order of the source"},
    };
    TABLE_EACH(one, cases)
        CHECK_CONTAINS(CODE((*one)[0]), (*one)[1]);
    CHECK_CONTAINS(CODE("", .path = INPUT("code32.s")), "a:1: only 64-bit");
    CHECK_TEXT(CODE("; note\nnop ; add rax to the sum\nnop ; loop\nnop ; save rbx"), "a=909090");
    CHECK_TEXT(CODE(".ident \"x\"\n.cfi_startproc; imul rax, rax; .cfi_endproc"), "a=" IMUL);
    CHECK_TEXT(CODE("ret\nx: .ascii \"a: file format .code32 .section\""), "a=c3");
    CHECK_CONTAINS(CODE("jz 1f\n2:\n.section .other, \"ax\"\n1: jmp 2b"), "a=0f84");
}

static void no_directive_puts_the_set_up_into_the_body(void)
{
    static const char *const setups[] = {".text; imul rbx, rbx", ".section .text\nnop",
                                         ".data; .previous; nop",
                                         ".pushsection .text; nop; .popsection", ".text 1; nop"};
    TABLE_EACH(setup, setups)
        CHECK_TEXT(CODE("imul rax, rax", .setup = *setup), "a=" IMUL);
    CHECK_CONTAINS(CODE("nop", .setup = "nop; .section .other, \"ax\"; nop"),
                   "--setup: nothing leads");
    EXPECT(
        0, "measure", "--rounds", "1", "--setup",
        ".text; mov ebx, N; lea rsi, [rip+.Lx]; .data; y: .long 7",
        (".set N, 5; cmp ebx, [rsi]; jne 1f; cmp dword ptr [rip+y], 7; je 2f; 1: ud2; 2:\n.data; "
         ".Lx: .long 5"));
}

static void other_files_are_refused_by_their_kind(void)
{
    test_write_file("a.s", "nop\n");
    REQUIRE(RUN("as", "--32", "a.s", "-o", "a.o")->exit_status == 0);
    CHECK_CONTAINS(CODE("", .path = "a.o"), "32-bit x86");
    CHECK_CONTAINS(CODE("!<arch>\n"), "ar x");
    CHECK_CONTAINS(CODE("\x64\x86\x07"), "a is a COFF object");
    CHECK_CONTAINS(CODE("f:\nldr x0, [x1]\nret"), "another kind of CPU");
    CHECK_CONTAINS(CODE("", .path = INPUT("two-functions.c.in")), "compile it");
    EXPECT(2, "measure", "--reg", "edi=5", "--buffer", "rdi=64", "nop");
    REQUIRE(RUN("as", INPUT("iaca-markers.s"), "-o", "a.o")->exit_status == 0 &&
            truncate("a.o", 200) == 0);
    CHECK_CONTAINS(CODE("", .path = "a.o"), "damaged or incomplete");
}

static void yaml_keeps_numbers_and_names(void)
{
    CHECK_CONTAINS(ERRORS(EXPECT(1, "import", INPUT("decimal-comma.yaml"))),
                   ":12: a number has a comma");
    CHECK_CONTAINS(ERRORS(EXPECT(1, "import", INPUT("negative.yaml"))), "from 0 up, not `-3`");
    EXPECT(0, "measure", "--rounds", "1", "--db", "n.db", "--file", INPUT("names.s"));
    CHECK_CONTAINS(OUTPUT(EXPECT(0, "export", "--db", "n.db", "--run", "1", "--to", "exegesis",
                                 "--mode", "inverse_throughput")),
                   "café 日本");
}

static void help_shows_no_default_database(void)
{
    CHECK(!strstr(OUTPUT(EXPECT(0, "measure", "--help")), "opsweep.db"));
}

const struct test tests[] = {
    TEST(every_kind_of_elf_file_keeps_its_meaning),
    TEST(all_that_is_reached_is_loaded),
    TEST(a_stripped_function_ends_where_its_unwinding_says),
    TEST(only_what_is_reached_is_loaded),
    TEST(the_c_librarys_functions_are_those_that_it_chooses),
    TEST(names_may_be_written_in_any_way),
    TEST(each_function_gets_a_row),
    TEST(each_innermost_loop_gets_a_row),
    TEST(markers_choose_the_region),
    TEST(only_the_chosen_code_has_to_assemble),
    TEST(compiler_explorers_text_is_taken),
    TEST(every_listing_gives_the_same_bytes),
    TEST(no_line_of_a_listing_is_lost),
    TEST(a_listings_functions_call_each_other),
    TEST(other_object_formats_text_is_taken),
    TEST(nasms_text_is_taken),
    TEST(a_missing_assembler_is_named),
    TEST(what_reads_two_ways_is_refused),
    TEST(no_directive_puts_the_set_up_into_the_body),
    TEST(other_files_are_refused_by_their_kind),
    TEST(yaml_keeps_numbers_and_names),
    TEST(help_shows_no_default_database),
    {0},
};
