#include "reports/llvm/classes.h"

#include "reports/llvm/batch.h"
#include "support/csv_table.h"
#include "support/lookup.h"

#include <ctype.h>
#include <string.h>

enum {
    INSTRUCTIONS_IN_A_CALL = 4500,
    CONFIG_COLUMN = 2,
    CLASS_COLUMN = 3,
};

struct item {
    struct llvm_instruction *instruction;
    char *problem;
};

struct classification {
    const char *cpu;
    ARRAY(struct item) items;
    size_t answers;
};

/* Older tools give registers as numbers. A variant asks only whether a register is there, and
 * whether two are the same, so any names that keep those facts will do. */
static void append_register(struct buffer *input, const text_list *operands, const char *operand)
{
    const char *name = operand + strlen("Reg:");
    size_t first = 0;
    while (!text_equal(operands->items[first], operand))
        first++;
    if (!*name || text_equal(name, "0"))
        buffer_append_text(input, " %noreg");
    else if (isdigit((unsigned char)*name))
        buffer_printf(input, " XMM%zu", first);
    else
        buffer_printf(input, " %s", name);
}

static void append_instruction(struct buffer *input, const struct llvm_instruction *instruction)
{
    buffer_append_text(input, instruction->opcode);
    ARRAY_EACH(operand, &instruction->operands) {
        if (text_starts_with(*operand, "Reg:"))
            append_register(input, &instruction->operands, *operand);
        else
            buffer_printf(input, " i_0x%x", (uint8_t)strtoll(*operand + strlen("Imm:"), NULL, 10));
    }
}

static void write_benchmark(void *context, size_t index, struct buffer *input)
{
    const struct classification *work = context;
    buffer_append_text(input, "---\nmode: latency\nkey:\n  instructions: ['");
    append_instruction(input, work->items.items[index].instruction);
    buffer_printf(input,
                  "']\n  config: '%zu'\n  register_initial_values: []\ncpu_name: %s\n"
                  "llvm_triple: " LLVM_TRIPLE "\nnum_repetitions: 1\n"
                  "measurements: [{key: latency, value: 1}]\nerror: ''\n...\n",
                  index, work->cpu);
}

static void read_row(void *context, const text_list *cells)
{
    struct classification *work = context;
    if (cells->count <= CLASS_COLUMN || !isdigit((unsigned char)*cells->items[CONFIG_COLUMN]))
        return;
    size_t index = strtoul(cells->items[CONFIG_COLUMN], NULL, 10);
    if (index >= work->items.count)
        return;
    struct llvm_instruction *instruction = work->items.items[index].instruction;
    free(instruction->class_name);
    instruction->class_name = text_duplicate(cells->items[CLASS_COLUMN]);
    work->answers++;
}

static bool read_clusters(void *context, struct llvm_items items, const struct program *program)
{
    (void)items;
    return program->exit_status == 0 &&
           csv_table_read(buffer_bytes(&program->output), ',', read_row, context);
}

static char **item_problem(void *context, size_t index)
{
    return &((struct classification *)context)->items.items[index].problem;
}

static bool ask_exegesis(const struct llvm *llvm, struct classification *work, struct error *error)
{
    struct llvm_batch batch = {.arguments = (const char *[]){"llvm-exegesis", "--mode=analysis",
                                                             "--benchmarks-file=/dev/stdin",
                                                             "--analysis-clusters-output-file=-",
                                                             "--analysis-clustering=naive",
                                                             "--analysis-numpoints=1", NULL},
                               .count = work->items.count,
                               .most_in_a_call = INSTRUCTIONS_IN_A_CALL,
                               .context = work,
                               .problem = item_problem,
                               .write = write_benchmark,
                               .read = read_clusters};
    bool ok = llvm_batch_run(llvm, &batch, error);
    ARRAY_EACH(item, &work->items)
        free(item->problem);
    return ok;
}

/* A tool that answers nothing would otherwise be asked about each instruction in turn. */
static bool answers_at_all(const struct llvm *llvm, const char *cpu)
{
    struct llvm_instruction nop = {.opcode = "NOOP"};
    struct classification work = {cpu, {&(struct item){&nop}, 1}};
    bool answers = ask_exegesis(llvm, &work, &(struct error){0}) && work.answers > 0;
    free(nop.class_name);
    return answers;
}

/* llvm-exegesis is linked statically, and so knows only the stock model. */
static bool ask_built_model(const struct llvm *llvm, struct classification *work,
                            struct error *error)
{
    struct buffer input = {0};
    struct program program;
    text_list names = {0};
    ARRAY_EACH(item, &work->items) {
        append_instruction(&input, item->instruction);
        buffer_append_byte(&input, '\n');
    }
    bool ok = llvm_start_classifier(llvm, work->cpu, buffer_bytes(&input), &program, error) &&
              program_wait(&program, error);
    text_list_split(&names, buffer_text(&program.output), "\n");
    for (size_t i = 0; names.count == work->items.count && i < names.count; i++)
        work->items.items[i].instruction->class_name = text_duplicate(names.items[i]);
    text_list_free(&names);
    program_free(&program);
    buffer_free(&input);
    return ok;
}

static bool is_numbered(const struct llvm_instruction *instruction)
{
    return instruction->class_name && isdigit((unsigned char)*instruction->class_name);
}

/* Some builds of LLVM keep no names, and give a number that means nothing to a reader. Such a class
 * is called after its opcode with the shortest name, which tends to be the plainest. */
static void name_numbered_classes(const struct classification *work)
{
    enum {
        MOST_CLASSES = 1 << 16
    };
    const char **opcodes = memory_allocate(MOST_CLASSES, sizeof *opcodes);
    struct lookup owners = {0};
    ARRAY_EACH(item, &work->items) {
        if (!is_numbered(item->instruction))
            continue;
        const char **best =
            &opcodes[strtoul(item->instruction->class_name, NULL, 10) % MOST_CLASSES];
        if (!*best || strlen(item->instruction->opcode) < strlen(*best))
            *best = item->instruction->opcode;
    }
    ARRAY_EACH(item, &work->items) {
        if (!is_numbered(item->instruction))
            continue;
        uint32_t number =
            (uint32_t)(strtoul(item->instruction->class_name, NULL, 10) % MOST_CLASSES);
        struct buffer name = {0};
        buffer_printf(&name, "class of %s", opcodes[number]);
        const uint32_t *owner = lookup_find(&owners, buffer_bytes(&name));
        if (!owner)
            lookup_add(&owners, buffer_bytes(&name), number);
        else if (*owner != number)
            buffer_printf(&name, " (variant %u)", number);
        free(item->instruction->class_name);
        item->instruction->class_name = (char *)name.data;
    }
    lookup_free(&owners);
    free(opcodes);
}

bool llvm_classify(const struct llvm *llvm, const char *cpu, struct llvm_code *codes, size_t count,
                   struct error *error)
{
    bool is_built = llvm_is_built(llvm);
    if (!is_built && (!llvm_has_tool(llvm, "llvm-exegesis") || !answers_at_all(llvm, cpu)))
        return true;
    struct classification work = {.cpu = cpu};
    for (size_t i = 0; i < count; i++)
        ARRAY_EACH(instruction, &codes[i].instructions)
            if (!codes[i].problem)
                *ARRAY_PUSH(&work.items) = (struct item){instruction};
    bool ok = is_built ? ask_built_model(llvm, &work, error) : ask_exegesis(llvm, &work, error);
    name_numbered_classes(&work);
    free(work.items.items);
    return ok;
}
