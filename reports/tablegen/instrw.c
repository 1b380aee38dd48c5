#include "reports/tablegen/instrw.h"

#include "reports/tablegen/patterns.h"

#include <sys/param.h>

enum {
    INDENT = sizeof "def : InstRW<" - 1,
};

static size_t count_defs(const struct sched_opcode *opcode)
{
    return MIN(opcode->def_count + opcode->implicit_defs.count, TIMING_MOST_DEFS);
}

bool instrw_shares_writes(const struct sched_opcode *opcode, const struct timing *left,
                          const struct timing *right)
{
    bool same = cost_equal(&left->cost, &right->cost);
    for (size_t def = 1; def < count_defs(opcode); def++)
        same &= left->later[def] == right->later[def];
    return same;
}

size_t instrw_count_writes(const struct sched_opcode *opcode, const struct timing *timing)
{
    size_t needed = MIN(opcode->def_count, TIMING_MOST_DEFS);
    int longest = timing->cost.latency;
    for (size_t def = 1; def < count_defs(opcode); def++) {
        needed = timing->later[def] != longest ? MAX(needed, def + 1) : needed;
        longest = MAX(longest, timing->later[def]);
    }
    return needed;
}

void instrw_append(struct buffer *text, const text_list *names, const text_list *opcodes)
{
    struct buffer selection = {0};
    buffer_append_text(text, "def : InstRW<[");
    tablegen_append_wrapped(text, names, INDENT + 1);
    buffer_append_text(text, "],");
    buffer_printf(&selection, "%*s", INDENT, "");
    tablegen_append_opcodes(&selection, opcodes, INDENT);
    buffer_append_text(&selection, ">;");
    tablegen_append_or_break(text, buffer_text(&selection) + INDENT, INDENT);
    buffer_append_byte(text, '\n');
    buffer_free(&selection);
}
