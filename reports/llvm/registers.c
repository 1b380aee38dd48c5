#include "reports/llvm/registers.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_REGISTERS = 1024,
    NAME_SIZE = 8,
};

/* Each text, around a register's name, is an instruction whose first operand is that register. */
static const struct family {
    const char *before, *after;
    const char *names; /* in each, # stands for every number below `count` */
    int first, count;
} families[] = {
    {"inc %", "",
     "al cl dl bl ah ch dh bh spl bpl sil dil ax cx dx bx sp bp si di eax ecx edx ebx esp ebp esi "
     "edi rax rcx rdx rbx rsp rbp rsi rdi",
     0, 1},
    {"inc %", "", "r# r#d r#w r#b", 8, 16},
    {"vmovd %eax, %", "", "xmm#", 0, 32},
    {"vbroadcastss (%rax), %", "", "ymm# zmm#", 0, 32},
    {"kmovw %eax, %", "", "k#", 0, 8},
    {"movd %eax, %", "", "mm#", 0, 8},
    {"tilezero %", "", "tmm#", 0, 8},
    {"fld %", "", "st(#)", 0, 8},
    {"mov %rax, %", "", "cr# dr#", 0, 8},
    {"mov %rax, %", "", "cr8", 0, 1},
    {"mov %eax, %", "", "es cs ss ds fs gs", 0, 1},
    {"incb (%", ")", "rip eip", 0, 1},
};

static void add_question(struct buffer *input, text_list *asked, const struct family *family,
                         const char *pattern, int number)
{
    char name[2 * NAME_SIZE];
    const char *hole = strchr(pattern, '#');
    if (hole)
        snprintf(name, sizeof name, "%.*s%d%s", (int)(hole - pattern), pattern, number, hole + 1);
    else
        text_copy(name, sizeof name, pattern);
    buffer_printf(input, "%s%s%s\n", family->before, name, family->after);
    size_t length = 0;
    for (const char *letter = name; *letter; letter++)
        if (isalnum((unsigned char)*letter))
            name[length++] = (char)toupper((unsigned char)*letter);
    name[length] = 0;
    text_list_add(asked, name);
}

static bool learn(const struct llvm *llvm, char (*names)[NAME_SIZE], struct error *error)
{
    struct buffer input = {0};
    text_list asked = {0};
    TABLE_EACH(family, families) {
        text_list patterns = {0};
        text_list_split(&patterns, family->names, " ");
        ARRAY_EACH(pattern, &patterns)
            for (int number = family->first; number < family->count; number++)
                add_question(&input, &asked, family, *pattern, number);
        text_list_free(&patterns);
    }
    static const char triple[] = "-triple=" LLVM_TRIPLE;
    struct program program;
    bool ok = llvm_run(llvm, (const char *[]){"llvm-mc", triple, "--show-inst", NULL},
                       buffer_bytes(&input), &program, error);
    if (ok && program.exit_status != 0)
        ok = error_set(error, "cannot learn the registers' names from %s/llvm-mc: %.200s",
                       llvm->directory, buffer_text(&program.errors));
    const char *at = buffer_text(&program.output);
    for (size_t i = 0; ok && i < asked.count; i++) {
        if (!(at = strstr(at, "<MCInst")) || !(at = strstr(at, "Reg:")))
            break;
        size_t number = strtoul(at + strlen("Reg:"), NULL, 10);
        if (number > 0 && number < MOST_REGISTERS)
            text_copy(names[number], NAME_SIZE, asked.items[i]);
    }
    program_free(&program);
    text_list_free(&asked);
    buffer_free(&input);
    return ok;
}

static void rename_operand(char **operand, char (*names)[NAME_SIZE], struct llvm_code *code)
{
    size_t number = strtoul(*operand + strlen("Reg:"), NULL, 10);
    const char *name = names[number < MOST_REGISTERS ? number : 0];
    if (number > 0 && !*name && !code->problem)
        code->problem = text_duplicate("only a newer LLVM names one of its registers");
    struct buffer text = {0};
    buffer_printf(&text, "Reg:%s", name);
    free(*operand);
    *operand = (char *)text.data;
}

bool llvm_name_registers(const struct llvm *llvm, struct llvm_code *codes, size_t count,
                         struct error *error)
{
    char names[MOST_REGISTERS][NAME_SIZE] = {0};
    bool has_learnt = false;
    for (struct llvm_code *code = codes; code < codes + count; code++) {
        ARRAY_EACH(instruction, &code->instructions) {
            ARRAY_EACH(operand, &instruction->operands) {
                if (!text_starts_with(*operand, "Reg:") ||
                    !isdigit((unsigned char)(*operand)[strlen("Reg:")]))
                    continue;
                if (!has_learnt && !learn(llvm, names, error))
                    return false;
                has_learnt = true;
                rename_operand(operand, names, code);
            }
        }
    }
    return true;
}
