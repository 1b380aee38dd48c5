/* The lists of a model's idioms and eliminated moves. */
#include "reports/patch/draft.h"
#include "reports/tablegen/patterns.h"
#include "reports/tablegen/x86/conditions.h"
#include "reports/tablegen/x86/samples.h"

enum {
    CLASS_INDENT = 4,
};

enum function {
    ZERO_IDIOMS,
    OTHER_IDIOMS,
    MOVES,
    FUNCTION_COUNT,
};

static const char *const function_names[FUNCTION_COUNT] = {
    "IsZeroIdiomFunction", "IsDepBreakingFunction", "IsOptimizableRegisterMove"};

typedef ARRAY(struct span) span_list;

static struct span find_listed(const struct td *source, const span_list *statements,
                               const struct sched_opcode *opcode)
{
    struct span found = {0};
    ARRAY_EACH(statement, statements)
        found = found.end ? found : td_find_word(source, *statement, opcode->name);
    return found;
}

static void remove_listed(struct td *source, const span_list *statements,
                          const struct sched_opcode *opcode)
{
    struct span item = find_listed(source, statements, opcode);
    if (item.end)
        td_remove_item(source, item);
}

/* The new idioms of one function: by the first of the two operands that must be one register. */
struct additions {
    text_list opcodes[2];
    struct condition conditions[2];
};

static void add_idiom(struct additions *additions, const struct sched_opcode *opcode)
{
    struct condition same_sources;
    if (!condition_same_sources(&same_sources, opcode) ||
        same_sources.operand >= COUNT_OF(additions->opcodes))
        return;
    additions += opcode_can_zero(opcode) ? ZERO_IDIOMS : OTHER_IDIOMS;
    text_list_add(&additions->opcodes[same_sources.operand], opcode->name);
    additions->conditions[same_sources.operand] = same_sources;
}

static void append_function(struct draft *draft, struct additions *additions, const char *function)
{
    struct buffer *text = &draft->additions;
    for (size_t i = 0; i < COUNT_OF(additions->opcodes); i++) {
        if (additions->opcodes[i].count == 0)
            continue;
        buffer_printf(text, "\ndef : %s<[\n  DepBreakingClass<[\n%*s", function, CLASS_INDENT, "");
        tablegen_append_wrapped(text, &additions->opcodes[i], CLASS_INDENT);
        buffer_append_text(text, "\n  ], ");
        condition_append(text, &additions->conditions[i], draft->prefix);
        buffer_append_text(text, ">\n]>;\n");
        text_list_free(&additions->opcodes[i]);
    }
}

/* A move that is to be eliminated needs no entry: its write now takes no time and no port. */
void draft_edit_renaming(struct draft *draft)
{
    struct td *source = &draft->source;
    span_list idioms = {0};
    span_list moves = {0};
    struct additions additions[MOVES] = {0};
    for (struct span at = {0}; (at = td_next_statement(source, at.end)).end;)
        for (enum function function = 0; function < FUNCTION_COUNT; function++)
            if (td_find_word(source, at, function_names[function]).end)
                *ARRAY_PUSH(function == MOVES ? &moves : &idioms) = at;
    ARRAY_EACH(opcode, &draft->schedule->opcodes) {
        const struct wish *usual =
            draft->requests[opcode - draft->schedule->opcodes.items].wishes.items;
        if (usual && usual->elimination < 0)
            remove_listed(source, &moves, opcode);
        if (usual && usual->idiom < 0)
            remove_listed(source, &idioms, opcode);
        if (usual && usual->idiom > 0 && !find_listed(source, &idioms, opcode).end)
            add_idiom(additions, opcode);
    }
    for (enum function function = 0; function < MOVES; function++)
        append_function(draft, &additions[function], function_names[function]);
    free(idioms.items);
    free(moves.items);
}
