#include "reports/llvm/code.h"

#include "reports/llvm/batch.h"

#include <string.h>

enum {
    CODES_IN_A_CALL = 10000,
    EVEX_PREFIX = 0x62,
};

/* Follows each item, so that one that gives no instruction, or several, shifts no other. */
static const char marker_bytes[] = "[0x49 0xbf 0x21 0x70 0x65 0x65 0x77 0x73 0x70 0x6f]";
static const char marker_text[] = "movabsq $8030045092241043489, %r15";

void llvm_append_tidy(struct buffer *text, const char *line)
{
    const char *gap = "";
    for (line += strspn(line, " \t"); *line && !strchr("#\n", *line); line += strspn(line, " \t")) {
        size_t length = strcspn(line, " \t#\n");
        buffer_append_text(text, gap);
        buffer_append(text, line, length);
        line += length;
        gap = " ";
    }
}

void llvm_code_from_hex(struct llvm_code *code, const char *encoding)
{
    *code = (struct llvm_code){0};
    if (!buffer_append_unhex(&code->bytes, encoding) || code->bytes.size == 0)
        code->problem = text_duplicate("the database has no encoding of it");
}

static void free_instructions(struct llvm_code *code)
{
    ARRAY_EACH(instruction, &code->instructions) {
        free(instruction->opcode);
        text_list_free(&instruction->operands);
        free(instruction->text);
        free(instruction->assembles_to);
        free(instruction->class_name);
    }
    free(code->instructions.items);
    memset(&code->instructions, 0, sizeof code->instructions);
}

void llvm_code_free(struct llvm_code *code)
{
    free_instructions(code);
    buffer_free(&code->bytes);
    free(code->problem);
}

/* Reads `<MCInst #601 ADD32mi8` or `<MCOperand Imm:1>` from a line's comment. */
static void read_comment(struct llvm_instruction *instruction, const char *line, size_t length)
{
    static const char opcode_tag[] = "<MCInst #";
    static const char operand_tag[] = "<MCOperand ";
    const char *at = memmem(line, length, opcode_tag, strlen(opcode_tag));
    if (at && !instruction->opcode) {
        at += strlen(opcode_tag);
        instruction->index = strtol(at, NULL, 10);
        at += strspn(at, "0123456789 ");
        instruction->opcode = strndup(at, strcspn(at, " >\n"));
    } else if ((at = memmem(line, length, operand_tag, strlen(operand_tag)))) {
        at += strlen(operand_tag);
        *ARRAY_PUSH(&instruction->operands) = strndup(at, strcspn(at, ">\n"));
    }
}

/* Reads the instructions before the next marker. Returns what follows it, or NULL without one. */
static const char *read_to_marker(struct llvm_code *code, const char *line)
{
    struct llvm_instruction *last = NULL;
    struct buffer text = {0};
    bool has_marker = false;
    while (*line && !has_marker) {
        size_t length = strcspn(line, "\n");
        buffer_clear(&text);
        llvm_append_tidy(&text, line);
        has_marker = text_equal(buffer_text(&text), marker_text);
        if (!has_marker && text.size > 0 && text.data[0] != '.') {
            last = ARRAY_PUSH(&code->instructions);
            *last = (struct llvm_instruction){.text = text_duplicate(buffer_text(&text))};
        }
        if (last && !has_marker)
            read_comment(last, line, length);
        line += length + (line[length] != 0);
    }
    buffer_free(&text);
    ARRAY_EACH(instruction, &code->instructions)
        if (!instruction->opcode)
            instruction->opcode = text_duplicate("");
    return has_marker ? line : NULL;
}

static size_t count_markers(const struct program *program)
{
    size_t count = 0;
    const char *operands = strchr(marker_text, '$');
    for (const char *at = buffer_text(&program->output); (at = strchr(at, '$')); at++)
        count += text_starts_with(at, operands);
    return count;
}

static char **code_problem(void *codes, size_t index)
{
    return &((struct llvm_code *)codes)[index].problem;
}

static void write_bytes(void *codes, size_t index, struct buffer *input)
{
    const struct buffer *bytes = &((struct llvm_code *)codes)[index].bytes;
    buffer_append_byte(input, '[');
    for (size_t i = 0; i < bytes->size; i++) {
        buffer_append_text(input, " 0x");
        buffer_append_hex(input, (struct bytes){bytes->data + i, 1});
    }
    buffer_printf(input, "] %s\n", marker_bytes);
}

static bool read_disassembly(void *context, struct llvm_items items, const struct program *program)
{
    struct llvm_code *codes = context;
    if (count_markers(program) != items.count)
        return false;
    const char *rest = buffer_text(&program->output);
    for (size_t i = 0; i < items.count && rest; i++)
        rest = read_to_marker(&codes[items.indexes[i]], rest);
    /* Each item is one line, and a warning names the line. */
    static const char source[] = "<stdin>:";
    for (const char *at = buffer_text(&program->errors); (at = strstr(at, source)); at++) {
        size_t line = strtoul(at + strlen(source), NULL, 10);
        if (line >= 1 && line <= items.count && !codes[items.indexes[line - 1]].problem)
            codes[items.indexes[line - 1]].problem = text_duplicate("LLVM does not decode it");
    }
    return true;
}

static void write_text(void *codes, size_t index, struct buffer *input)
{
    ARRAY_EACH(instruction, &((struct llvm_code *)codes)[index].instructions)
        buffer_printf(input, "%s\n", instruction->text);
    buffer_printf(input, "%s\n", marker_text);
}

/* llvm-mca takes text, so it models whatever the assembler makes of ours. */
static void take_assembled(struct llvm_code *code, struct llvm_code *assembled)
{
    if (assembled->instructions.count < code->instructions.count) {
        code->problem = text_duplicate("LLVM's assembler refuses its disassembler's text");
        return;
    }
    code->is_split = assembled->instructions.count > code->instructions.count;
    if (code->is_split)
        return;
    ARRAY_EACH(theirs, &assembled->instructions) {
        struct llvm_instruction *ours =
            &code->instructions.items[theirs - assembled->instructions.items];
        free(ours->text);
        ours->text = text_duplicate(theirs->text);
        if (!text_equal(ours->opcode, theirs->opcode))
            ours->assembles_to = text_duplicate(theirs->opcode);
    }
}

static bool read_assembly(void *codes, struct llvm_items items, const struct program *program)
{
    if (count_markers(program) != items.count)
        return false;
    const char *rest = buffer_text(&program->output);
    for (size_t i = 0; i < items.count && rest; i++) {
        struct llvm_code assembled = {0};
        rest = read_to_marker(&assembled, rest);
        take_assembled((struct llvm_code *)codes + items.indexes[i], &assembled);
        llvm_code_free(&assembled);
    }
    return true;
}

/* LLVM 14 prints an EVEX instruction that has a VEX twin as the twin. Its opcode has a Z and the
 * vector length, and its text has nothing that only EVEX can encode. */
static void mark_evex(struct llvm_code *code)
{
    if (code->instructions.count != 1 || code->bytes.data[0] != EVEX_PREFIX)
        return;
    struct llvm_instruction *instruction = code->instructions.items;
    if (strchr(instruction->text, '{') || strstr(instruction->text, "%zmm"))
        return;
    struct buffer text = {0};
    buffer_printf(&text, "{evex} %s", instruction->text);
    free(instruction->text);
    instruction->text = (char *)text.data;
}

bool llvm_disassemble(const struct llvm *llvm, struct llvm_code *codes, size_t count,
                      struct error *error)
{
    static const char triple[] = "-triple=" LLVM_TRIPLE;
    struct llvm_batch batch = {
        .arguments = (const char *[]){"llvm-mc", triple, "--show-inst", "--disassemble", NULL},
        .count = count,
        .most_in_a_call = CODES_IN_A_CALL,
        .context = codes,
        .problem = code_problem,
        .write = write_bytes,
        .read = read_disassembly};
    if (!llvm_batch_run(llvm, &batch, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (codes[i].instructions.count == 0 && !codes[i].problem)
            codes[i].problem = text_duplicate("LLVM does not decode it");
        mark_evex(&codes[i]);
    }
    batch.arguments = (const char *[]){"llvm-mc", triple, "--show-inst", NULL};
    batch.write = write_text;
    batch.read = read_assembly;
    return llvm_batch_run(llvm, &batch, error);
}
