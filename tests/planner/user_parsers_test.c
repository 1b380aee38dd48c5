#include "planner/user/block_file.h"
#include "planner/user/hex.h"
#include "planner/user/limits.h"
#include "planner/user/snippet.h"
#include "planner/user/x86/text/assembly.h"
#include "tests/harness/parsers.h"
#include "tests/harness/test.h"

#include <string.h>

static struct bytes bytes_of(const char *text)
{
    return (struct bytes){(const uint8_t *)text, strlen(text)};
}

/* Changes, drops and repeats a few bytes. Returns how many of the results were accepted. */
static size_t mutate(bool (*parse)(struct bytes input), struct bytes seed, size_t count)
{
    CHECK(parse(seed));
    size_t accepted = 0;
    for (size_t i = 0; i < count; i++) {
        struct buffer input = {0};
        for (size_t at = 0; at < seed.size; at++) {
            uint64_t fate = test_random(seed.size + 3);
            if (fate == 0)
                buffer_append_byte(&input, (uint8_t)test_random(256));
            else if (fate == 1)
                buffer_append(&input, seed.data + at, test_random(seed.size - at));
            else if (fate != 2)
                buffer_append_byte(&input, seed.data[at]);
        }
        accepted += parse(buffer_bytes(&input));
        buffer_free(&input);
    }
    return accepted;
}

static void check_mutations(bool (*parse)(struct bytes input), struct bytes seed)
{
    const size_t count = 2000;
    size_t accepted = mutate(parse, seed, count);
    CHECK_THAT(accepted > 0 && accepted < count, "%zu of %zu accepted", accepted, count);
}

static void damaged_text_is_read_or_refused(void)
{
    check_mutations(parse_source,
                    bytes_of("# LLVM-EXEGESIS-DEFREG YMM1 8f\n# LLVM-EXEGESIS-MEM-DEF m 64 ff\n"
                             "# LLVM-EXEGESIS-MEM-MAP m 65536\n# LLVM-MCA-BEGIN a\n"
                             "add qword [rdi], 0ah /* x */\n.ascii \"#\"\n# LLVM-MCA-END a\n"));
    check_mutations(parse_source, bytes_of("0000 <f>:\n 1a:\t48 01 d8 \tadd rax,rbx\n"
                                           " 1d:\tjne 1a <f+0x1a>\n# OSACA-BEGIN\n# OSACA-END\n"));
    check_mutations(parse_source,
                    bytes_of("; OSACA-BEGIN\nint f(int) PROC\nx DD 2 DUP (?), 'a', 1r\n"
                             "$LN3@f:\nlea rax, OFFSET FLAT:?x@@\n; OSACA-END\n"));
    check_mutations(parse_source, bytes_of("# OSACA-BEGIN\nf(a<b>):\nmov eax, DWORD PTR a::b[rip]\n"
                                           "call \"g()\"\na::b:\n.long 1\n# OSACA-END\n"));
    check_mutations(parse_values, bytes_of("zmm31=-1.5f"));
    check_mutations(parse_values, bytes_of("0x48, 0x1,\\xd8 90"));
    check_mutations(parse_blocks, bytes_of("count;hex\r\n\"0,5\";4801d8\r\n"));
}

static void damaged_code_is_read_or_refused(void)
{
    struct bytes code = bytes_of("\x48\x8b\x05\x11\x22\x33\x04\x75\xf7\xe8\x01\x01\x01\x01");
    CHECK(mutate(parse_code, code, 100) > 0);
    struct assembly assembly = {0};
    struct assembly_request request = {
        bytes_of("f: call g; 1: mov x(%rip), %eax; jz 1b; ret; .data; x: .quad f"), ""};
    struct error error;
    REQUIRE(assembly_read(&assembly, &request, &error));
    CHECK(mutate(parse_object, buffer_bytes(&assembly.object), 200) > 0);
    assembly_free(&assembly);
}

static void every_spelling_of_bytes_reads_the_same(void)
{
    static const char *const formats[] = {"%02x", "%02X ", "0x%x, ", "\\x%02x", "%02x\r\n"};
    for (int trial = 0; trial < 500; trial++) {
        struct buffer bytes = {0};
        struct buffer text = {0};
        struct buffer read = {0};
        struct error error;
        const char *format = formats[test_random(COUNT_OF(formats))];
        for (size_t size = 1 + test_random(20); bytes.size < size;) {
            buffer_append_byte(&bytes, (uint8_t)test_random(256));
            buffer_printf(&text, format, bytes.data[bytes.size - 1]);
        }
        CHECK_THAT(hex_read_bytes(buffer_text(&text), &read, &error) && read.size == bytes.size &&
                       memcmp(buffer_text(&read), buffer_text(&bytes), bytes.size) == 0,
                   "%s", buffer_text(&text));
        buffer_free(&bytes);
        buffer_free(&text);
        buffer_free(&read);
    }
}

/* The code of each snippet in hexadecimal, or the error. Lasts until the next call. */
static const char *assembled(const char *text)
{
    static struct buffer result;
    buffer_clear(&result);
    user_snippets snippets = {0};
    struct error error;
    if (!user_snippets_add_assembly(&snippets, bytes_of(text), "a.s", true,
                                    &(struct user_options){0}, &error))
        buffer_append_text(&result, error.message);
    else
        ARRAY_EACH(snippet, &snippets) {
            buffer_append_text(&result, result.size > 0 ? " " : "");
            buffer_append_hex(&result, buffer_bytes(&snippet->original));
        }
    user_snippets_free(&snippets);
    return buffer_text(&result);
}

static void every_dialect_gives_the_same_bytes(void)
{
    static const char *const texts[] = {
        "1: add rax, qword ptr [rdi+16]\njnz 1b\n",
        "top: add rax, qword [rdi+10h] ; NASM's comment\njnz top",
        "; a comment\ntop: add rax, [rdi+16] ;inc is slower\njnz top",
        "\xef\xbb\xbf.L2:\r\n\r\n\taddq\t16(%rdi), %rax # sum\r\n\tjne\t.L2",
        "1: ADD RAX, QWORD PTR [RDI+0X10]\rJNZ 1B\r",
        "/* two\nlines */ l: add 16(%rdi), %rax; jne l // done",
        (".file \"a.c\"\n.intel_syntax\n.L2: add rax, QWORD PTR 16[rdi]\n.loc 1 2 3 view .LVU1\n"
         ".cfi_def_cfa_offset 8\njne .L2\n.addrsig\n.section .debug_loc\n.uleb128 .LVU1\n"),
        ("a.o:     file format elf64-x86-64\n\nDisassembly of section .text:\n\n0000 <f>:\n"
         "  10:\t48 03 47 \tadd    0x10(%rdi),%rax\n  13:\t10 \n  14:\t75 fa \tjne    10 "
         "<f+0x10>\n"),
        "  40101a:\tadd    rax,QWORD PTR [rdi+0x10]\n  40101e:\tjne    40101a <f+0x1a>\n",
        "=> 0x401000 <+4>:\tadd    0x10(%rdi),%rax\n   0x401004 <+8>:\tjne    0x401000 <f+4>\n",
    };
    TABLE_EACH(text, texts)
        CHECK_TEXT(assembled(*text), "4803471075fa");
}

static void regions_may_nest_and_overlap(void)
{
    CHECK_TEXT(assembled("cld\n# LLVM-MCA-BEGIN a\nnop\n# LLVM-MCA-BEGIN b\nclc\n# LLVM-MCA-END a\n"
                         "stc\n# LLVM-MCA-END\ncmc\n# llvm-mca-begin\ncdq"),
               "90f8 f8f9 99");
}

static void errors_name_the_line(void)
{
    static const char *const cases[][2] = {
        {"nop\r\n\r\nfrob rax\r\n", "a.s:3: no such instruction"},
        {"# 70 \"other.c\"\nmov eax, rbx", "a.s:2: "},
        {"nop\nadd rax, rbz", "a.s:2: `rbz` is neither a register nor a label"},
        {"nop\ncall printf", "a.s:2: `printf` is not defined"},
        {"nop\n.INCBIN \"x\"", "a.s:2: .incbin is refused"},
        {"nop\n# LLVM-MCA-END", "a.s:2: this LLVM-MCA-END has no"},
        {"nop\n# LLVM-MCA-BEGIN\n# LLVM-MCA-END", "a.s:2: there are no instructions"},
        {"# LLVM-EXEGESIS-DEFREG RZX 1\nnop", "a.s:1: LLVM-EXEGESIS-DEFREG RZX 1: `RZX` is not"},
        {"# LLVM-EXEGESIS-DEFREG AL 100\nnop", "does not fit in 8 bits"},
        {"# LLVM-EXEGESIS-DEFRAG\nnop", "the annotations are"},
        {"# LLVM-EXEGESIS-MEM-MAP m 65536\nnop", "no MEM-DEF before it"},
        {"# LLVM-EXEGESIS-MEM-DEF m 8 1\n# LLVM-EXEGESIS-MEM-MAP m 65544\nnop", "page size"},
        {"# LLVM-EXEGESIS-MEM-DEF m 8192 1\n# LLVM-EXEGESIS-MEM-MAP m 65536\n"
         "# LLVM-EXEGESIS-MEM-MAP m 69632\nnop",
         "a.s:3: LLVM-EXEGESIS-MEM-MAP m 69632: it overlaps"},
        {"# only a comment", "no instructions"},
    };
    TABLE_EACH(one, cases)
        CHECK_CONTAINS(assembled((*one)[0]), (*one)[1]);
}

static void limits_are_kept(void)
{
    struct buffer lines = {0};
    while (lines.size <= USER_MAX_LINES)
        buffer_append_byte(&lines, '\n');
    CHECK_CONTAINS(assembled(buffer_text(&lines)), "more lines than the limit");
    buffer_free(&lines);
    CHECK_CONTAINS(assembled(".fill 2000000, 1, 0x90"), "limit of 1 MiB");
    CHECK_CONTAINS(assembled("nop\n.bss\n.zero 1000000000000"), "span more than the limit");
    CHECK_CONTAINS(assembled(".fill 2000000000"), "assembler's limits");
    CHECK_CONTAINS(assembled(".rept 2000000000\nnop\n.endr"), "assembler's limits");
    CHECK_CONTAINS(assembled("# LLVM-EXEGESIS-MEM-DEF m 99999999999 1\nnop"), "limit of 64 MiB");
}

static void macros_cannot_read_files(void)
{
    test_write_file("own.s", "nop\n");
    CHECK_TEXT(assembled(".irp end, te\n.by\\end 0x90\n.endr"), "90");
    CHECK_CONTAINS(assembled(".irp end, lude\n.inc\\end \"own.s\"\n.endr"), "own.s");
    CHECK_CONTAINS(assembled(".irp end, bin\n.inc\\end \"own.s\"\n.endr"), "own.s");
}

/* Each row as "hex frequency", "title" or "bad LINE". Lasts until the next call. */
static const char *rows_of(const char *text)
{
    static struct buffer result;
    buffer_clear(&result);
    struct block_file file = {.stream = fmemopen((void *)text, strlen(text), "r")};
    struct block_row row = {0};
    while (block_file_next(&file, &row)) {
        if (row.is_bad) {
            buffer_printf(&result, row.is_title ? "title;" : "bad %zu;", row.line);
            continue;
        }
        buffer_append_hex(&result, buffer_bytes(&row.code));
        buffer_printf(&result, " %g;", row.frequency);
    }
    fclose(file.stream);
    block_file_free(&file, &row);
    return buffer_text(&result);
}

static void block_files_read_the_same_however_saved(void)
{
    static const char *const texts[] = {
        "4801d8,0.5\n90,2\n",
        "\xef\xbb\xbfHEX,Frequency\r\n4801D8,0.5\r\n\r\n,\r\n90,2",
        "\"4801d8\";\"0,5\"\r90;2\r",
        "# exported\nfrequency\thex\n5e-1\t48 01 d8\n2\t0x90\n",
    };
    TABLE_EACH(text, texts)
        CHECK_TEXT(rows_of(*text), "4801d8 0.5;90 2;");
    CHECK_TEXT(rows_of("My blocks\n90\nzz,1\n901,1\n90,often\n90;1,234\nf8,3"),
               "title;90 nan;bad 3;bad 4;bad 5;bad 6;f8 3;");
    CHECK_TEXT(rows_of("hex,count,text\n90,1,\"nop\n; two, lines\"\n\"f8,2\nf9,3\nzz"),
               "90 1;bad 4;f9 3;bad 6;");
}

static void a_row_that_reads_two_ways_is_bad(void)
{
    CHECK_TEXT(rows_of("4801d8,0,25\n4801d8 90\n4801d8 90,2\n48 01 d8 90\n90,1,a note"),
               "bad 1;bad 2;4801d890 2;4801d890 nan;90 1;");
    CHECK_TEXT(rows_of("hex,count,size\n4801d8,7,3"), "4801d8 7;");
}

static void one_decimal_mark_holds_for_all_rows(void)
{
    CHECK_TEXT(rows_of("90;0,25\n90;1.200\n90;0,000015\n90;3,5\n90;0.5"),
               "90 0.25;90 1200;90 1.5e-05;90 3.5;bad 5;");
    CHECK_TEXT(rows_of("90;1.200\n90;7\n90;1,200\n90;3,5"), "90 1200;90 7;90 1.2;90 3.5;");
    CHECK_TEXT(rows_of("90;1,200\n90;1.200\n90;1,200.5"), "90 1200;90 1.2;90 1200.5;");
    CHECK_TEXT(rows_of("90,1.200\n90,2.500"), "90 1.2;90 2.5;");
}

static void a_damaged_first_block_is_no_title(void)
{
    struct buffer text = {0};
    while (text.size < 6 * USER_MAX_CODE)
        buffer_append_text(&text, "90909090");
    buffer_append_text(&text, ",1\nf8,2");
    CHECK_TEXT(rows_of(buffer_text(&text)), "bad 1;f8 2;");
    CHECK_TEXT(rows_of("4801d\nf8,2"), "bad 1;f8 2;");
    buffer_free(&text);
}

const struct test tests[] = {
    TEST(damaged_text_is_read_or_refused),
    TEST(damaged_code_is_read_or_refused),
    TEST(every_spelling_of_bytes_reads_the_same),
    TEST(every_dialect_gives_the_same_bytes),
    TEST(regions_may_nest_and_overlap),
    TEST(errors_name_the_line),
    TEST(limits_are_kept),
    TEST(macros_cannot_read_files),
    TEST(block_files_read_the_same_however_saved),
    TEST(a_row_that_reads_two_ways_is_bad),
    TEST(one_decimal_mark_holds_for_all_rows),
    TEST(a_damaged_first_block_is_no_title),
    {0},
};
