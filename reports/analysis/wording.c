#include "reports/analysis/wording.h"

#include "isa/x86/listing.h"
#include "reports/analysis/x86/translate.h"

#include <stdio.h>
#include <string.h>

/* Limits that are nearer than this share cannot be told apart by the figures behind them. */
static const double tie = 0.03;

const char *wording_per(const struct analysis *analysis)
{
    return analysis->subject->is_call ? "call" : "pass";
}

void wording_cause(struct buffer *text, const struct analysis *analysis, const struct limit *limit)
{
    if (limit->kind == LIMIT_UNIT)
        buffer_append_text(text,
                           translator_form_name(analysis->translator, (size_t)limit->instruction));
    else if (limit->kind != LIMIT_PORTS && limit->kind != LIMIT_CHAIN && limit->cause)
        buffer_append_text(text, limit->cause);
}

void wording_limit(struct buffer *text, const struct analysis *analysis, const struct limit *limit)
{
    char name[LIMIT_NAME_SIZE];
    struct buffer cause = {0};
    limit_write_name(&analysis->machine, limit, name);
    wording_cause(&cause, analysis, limit);
    buffer_printf(text, cause.size > 0 ? "%s (%s)" : "%s%s", name, buffer_text(&cause));
    buffer_free(&cause);
}

void wording_advice(struct buffer *text, const struct analysis *analysis)
{
    const struct limit *first = analysis->prediction.limits.items;
    const struct limit *end = first + analysis->prediction.limits.count;
    const struct limit *next = first + 1;
    for (; next < end && next->cycles >= (1 - tie) * first->cycles; next++) {
        buffer_append_text(text, next == first + 1 ? "As tight as the bottleneck: " : ", ");
        wording_limit(text, analysis, next);
    }
    buffer_append_text(text, next > first + 1 ? ". " : "");
    if (next == end) {
        buffer_append_text(text, "Nothing else limits it.");
        return;
    }
    buffer_printf(text, "Easing %s can gain up to %.2f cycles (%.0f%%); then comes ",
                  next == first + 1   ? "the bottleneck"
                  : next == first + 2 ? "both"
                                      : "them all",
                  first->cycles - next->cycles, 100 * (1 - next->cycles / first->cycles));
    wording_limit(text, analysis, next);
    buffer_printf(text, " at %.2f.", next->cycles);
}

void wording_instruction(struct buffer *text, const struct analysis *analysis, size_t instruction)
{
    const struct trace_step *step = analysis_step(analysis, instruction);
    listing_append_instruction(text, (struct bytes){step->code, step->size}, step->listed_at);
}

void wording_place(struct buffer *text, const struct analysis *analysis, size_t instruction)
{
    if (!analysis_is_callers(analysis, instruction))
        buffer_printf(text, "%llx",
                      (unsigned long long)analysis_step(analysis, instruction)->listed_at);
}

void wording_ports(struct buffer *text, const struct machine *machine, const struct port_use *uses,
                   size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char set[PORT_SET_NAME_SIZE];
        port_table_spell(&machine->ports, uses[i].ports, set);
        buffer_printf(text, "%s%u*%s", i > 0 ? "+" : "", uses[i].uops, set);
    }
    buffer_append_text(text, count == 0 ? "none" : "");
}

void wording_port_list(struct buffer *text, const struct machine *machine, uint64_t ports)
{
    for (uint64_t rest = ports; rest; rest &= rest - 1) {
        char name[PORT_SET_NAME_SIZE];
        port_table_spell(&machine->ports, rest & -rest, name);
        buffer_append_text(text, rest == ports ? "" : ", ");
        buffer_append_text(text, name);
    }
}

size_t wording_traits(const struct analysis *analysis, const struct analysis_line *line,
                      const char *traits[MOST_TRAITS])
{
    const struct loop_instruction *instruction = &analysis->body.instructions[line->instruction];
    const struct instruction_cost *cost = &analysis->prediction.costs.items[line->instruction];
    const char *const all[MOST_TRAITS] = {
        line->is_critical ? "chain" : NULL,
        cost->is_fused ? "fused" : NULL,
        cost->is_eliminated ? "eliminated" : NULL,
        cost->is_idiom ? "idiom" : NULL,
        cost->is_renamed     ? "renamed"
        : cost->is_forwarded ? "forwarded"
                             : NULL,
        instruction->is_taken ? "taken" : NULL,
        !instruction->form                 ? "unmeasured"
        : instruction->form->is_microcoded ? "microcode"
                                           : NULL,
    };
    size_t count = 0;
    TABLE_EACH(trait, all)
        if (*trait)
            traits[count++] = *trait;
    return count;
}
