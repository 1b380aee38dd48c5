#include "cli/analysis_text.h"

#include "cli/rows.h"
#include "reports/analysis/lines.h"
#include "reports/analysis/row.h"
#include "reports/analysis/wording.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum {
    CPUS_SIDE_BY_SIDE = 3,
    MOST_LIMITS = 8,
    BAR_WIDTH = 24,
};

/* The CPUs that share tables. */
struct panel {
    const struct analysis *analyses[CPUS_SIDE_BY_SIDE];
    size_t count;
};

/* A table whose cells are written one after another, as text. */
struct grid {
    struct rows rows;
    text_list cells;
    struct buffer cell;
};

static void grid_begin(struct grid *grid)
{
    *grid = (struct grid){0};
    rows_begin(&grid->rows, FORMAT_TABLE);
    grid->rows.indent = "  ";
}

/* Ends the cell. The first row's cells name their columns. */
static void grid_put(struct grid *grid, const char *column)
{
    if (grid->rows.count == 0)
        rows_add_column(&grid->rows, column);
    text_list_add(&grid->cells, buffer_text(&grid->cell));
    buffer_clear(&grid->cell);
}

/* Aligned with the end of the column's name. */
static void grid_put_number(struct grid *grid, const char *column, int decimals, double number)
{
    if (!isnan(number))
        buffer_printf(&grid->cell, "%*.*f", (int)strlen(column), decimals, number);
    grid_put(grid, column);
}

static void grid_end_row(struct grid *grid)
{
    struct value *values = memory_allocate(grid->cells.count, sizeof *values);
    for (size_t i = 0; i < grid->cells.count; i++)
        values[i] = value_text(grid->cells.items[i]);
    rows_add(&grid->rows, (struct values){values, grid->cells.count});
    free(values);
    text_list_free(&grid->cells);
}

static void grid_end(struct grid *grid)
{
    rows_end(&grid->rows);
    buffer_free(&grid->cell);
}

/* Where several CPUs share a table, the first column of each bears its name. */
static const char *name_column(const struct panel *panel, size_t cpu, const char *column,
                               char name[LIMIT_NAME_SIZE])
{
    snprintf(name, LIMIT_NAME_SIZE, "%.40s %s", panel->analyses[cpu]->label, column);
    return panel->count > 1 ? name : column;
}

/* Names come from users and from databases, and could hold a terminal's control codes. */
static void print_line(const char *indent, struct buffer *text)
{
    struct buffer safe = {0};
    buffer_append_printable(&safe, buffer_text(text));
    printf("%s%s\n", indent, buffer_text(&safe));
    buffer_free(&safe);
    buffer_clear(text);
}

static void print_verdict(const struct analysis *analysis)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s (%s): %s%.2f cycles a %s", analysis->cpu, analysis->label,
                  text_equal(analysis->status, "uncertain") ? "perhaps " : "", analysis->predicted,
                  wording_per(analysis));
    if (!isnan(analysis_error_percent(analysis)))
        buffer_printf(&text, " (measured %.2f, error %+.1f%%)", analysis_measured(analysis),
                      analysis_error_percent(analysis));
    buffer_append_text(&text, ". Bottleneck: ");
    wording_limit(&text, analysis, analysis->prediction.limits.items);
    buffer_append_byte(&text, '.');
    print_line("  ", &text);
    wording_advice(&text, analysis);
    print_line("  ", &text);
    buffer_free(&text);
}

/* The greatest few, and of the others the greatest of each kind. */
static const struct limit *find_shown_limit(const struct prediction *prediction, size_t row)
{
    unsigned kinds = 0;
    size_t shown = 0;
    ARRAY_EACH(limit, &prediction->limits) {
        if ((shown < MOST_LIMITS || !(kinds & 1U << limit->kind)) && shown++ == row)
            return limit;
        kinds |= 1U << limit->kind;
    }
    return NULL;
}

static void print_limits(const struct panel *panel)
{
    struct grid grid;
    grid_begin(&grid);
    for (size_t row = 0;; row++) {
        bool has_any = false;
        for (size_t cpu = 0; cpu < panel->count; cpu++)
            has_any |= find_shown_limit(&panel->analyses[cpu]->prediction, row) != NULL;
        if (!has_any)
            break;
        for (size_t cpu = 0; cpu < panel->count; cpu++) {
            const struct analysis *analysis = panel->analyses[cpu];
            const struct limit *limit = find_shown_limit(&analysis->prediction, row);
            char name[LIMIT_NAME_SIZE];
            if (limit)
                wording_limit(&grid.cell, analysis, limit);
            grid_put(&grid, name_column(panel, cpu, "limit", name));
            grid_put_number(&grid, "cycles", 2, limit ? limit->cycles : NAN);
            double share = limit ? MIN(limit->cycles / analysis->predicted, 1) : 0;
            for (long bar = lround(share * BAR_WIDTH / (double)panel->count); bar > 0; bar--)
                buffer_append_byte(&grid.cell, '#');
            grid_put(&grid, "");
        }
        grid_end_row(&grid);
    }
    grid_end(&grid);
}

static void put_costs(struct grid *grid, const struct panel *panel, size_t cpu, size_t position)
{
    const struct analysis *analysis = panel->analyses[cpu];
    const struct analysis_line *line = &analysis->lines.items[position];
    const struct instruction_cost *cost = &analysis->prediction.costs.items[line->instruction];
    char name[LIMIT_NAME_SIZE];
    const char *column = name_column(panel, cpu, "uops", name);
    double uops = lines_uops(analysis, line->instruction);
    if (isnan(uops))
        buffer_printf(&grid->cell, "%*s", (int)strlen(column), "?");
    grid_put_number(grid, column, uops == round(uops) ? 0 : 1, uops);
    if (cost->has_ports)
        wording_ports(&grid->cell, &analysis->machine, cost->uses, cost->use_count);
    else
        buffer_append_byte(&grid->cell, '?');
    grid_put(grid, "ports");
    grid_put_number(grid, "latency", 1, lines_latency(analysis, line->instruction));
    const char *traits[MOST_TRAITS];
    size_t count = wording_traits(analysis, line, traits);
    buffer_append_text(&grid->cell, line->is_limiting ? "* " : "  ");
    for (size_t i = 0; i < count; i++)
        buffer_printf(&grid->cell, "%s%s", i > 0 ? ", " : "", traits[i]);
    grid_put(grid, "* at the bottleneck");
}

static void put_instruction(struct grid *grid, const struct analysis *analysis, size_t line)
{
    size_t instruction = analysis->lines.items[line].instruction;
    wording_place(&grid->cell, analysis, instruction);
    grid_put(grid, "at");
    wording_instruction(&grid->cell, analysis, instruction);
    grid_put(grid, "instruction");
}

static void print_instructions(const struct panel *panel)
{
    const struct analysis *first = panel->analyses[0];
    struct grid grid;
    grid_begin(&grid);
    for (size_t line = 0; line < first->lines.count; line++) {
        put_instruction(&grid, first, line);
        if (first->lines.count < first->body.count)
            grid_put_number(&grid, "times", 0, (double)first->lines.items[line].times);
        for (size_t cpu = 0; cpu < panel->count; cpu++)
            put_costs(&grid, panel, cpu, line);
        grid_end_row(&grid);
    }
    grid_end(&grid);
}

static void print_heading(const struct panel *panel, const struct analysis *analysis,
                          const char *title, const char *rest)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s%s%s%s", title, panel->count > 1 ? " on " : "",
                  panel->count > 1 ? analysis->label : "", rest);
    print_line("\n  ", &text);
    buffer_free(&text);
}

static void print_chain(const struct panel *panel, const struct analysis *analysis)
{
    double cycles = 0;
    ARRAY_EACH(link, &analysis->links)
        cycles += link->cycles;
    unsigned passes = analysis->prediction.chain_passes;
    char total[64] = ": none";
    if (analysis->links.count > 0 && passes > 1)
        snprintf(total, sizeof total, ": %.2f cycles in %u passes", cycles, passes);
    else if (analysis->links.count > 0)
        snprintf(total, sizeof total, ": %.2f cycles a %s", cycles, wording_per(analysis));
    print_heading(panel, analysis, "Critical chain", total);
    struct grid grid;
    grid_begin(&grid);
    for (size_t i = 0; i < analysis->links.count; i++) {
        const struct analysis_link *link = &analysis->links.items[i];
        put_instruction(&grid, analysis, link->line);
        grid_put_number(&grid, "cycles", 2, link->cycles);
        passes = analysis->links.items[(i + 1) % analysis->links.count].passes;
        buffer_append_text(&grid.cell, link->through);
        if (passes == 1)
            buffer_printf(&grid.cell, ", to the next %s", wording_per(analysis));
        else if (passes > 1)
            buffer_printf(&grid.cell, ", %u passes on", passes);
        grid_put(&grid, "hands on");
        grid_end_row(&grid);
    }
    grid_end(&grid);
}

static void print_assumptions(const struct panel *panel, const struct analysis *analysis,
                              bool are_doubts)
{
    struct buffer text = {0};
    size_t count = 0;
    ARRAY_EACH(assumption, &analysis->prediction.assumptions) {
        if (assumption_is_doubt(assumption) != are_doubts)
            continue;
        if (count++ == 0)
            print_heading(panel, analysis, are_doubts ? "Unknown" : "Assumed", ":");
        buffer_append_text(&text, assumption->text);
        print_line("  - ", &text);
    }
    buffer_free(&text);
}

static void print_panel(const struct panel *panel)
{
    struct buffer text = {0};
    buffer_append_text(&text, panel->analyses[0]->subject->name);
    print_line("\n", &text);
    buffer_free(&text);
    for (size_t cpu = 0; cpu < panel->count; cpu++)
        print_verdict(panel->analyses[cpu]);
    putchar('\n');
    print_limits(panel);
    putchar('\n');
    print_instructions(panel);
    for (size_t cpu = 0; cpu < panel->count; cpu++)
        print_chain(panel, panel->analyses[cpu]);
    for (size_t cpu = 0; cpu < panel->count; cpu++) {
        print_assumptions(panel, panel->analyses[cpu], true);
        print_assumptions(panel, panel->analyses[cpu], false);
    }
}

void analysis_text_print(const struct analysis *analyses, size_t count)
{
    struct panel panel = {0};
    for (size_t i = 0; i < count; i++) {
        if (!isnan(analyses[i].predicted))
            panel.analyses[panel.count++] = &analyses[i];
        if (panel.count == CPUS_SIDE_BY_SIDE || (panel.count > 0 && i + 1 == count)) {
            print_panel(&panel);
            panel.count = 0;
        }
    }
}
