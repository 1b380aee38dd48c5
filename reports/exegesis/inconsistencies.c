#include "reports/exegesis/analysis.h"
#include "reports/exegesis/units.h"
#include "support/template.h"
#include "support/xml.h"

#include <math.h>
#include <string.h>

struct entry {
    const struct analysis_row *row;
    const char *group; /* its class or, if that is unknown, its opcode */
    const struct mca_snippet *table;
};

struct page {
    const struct analysis *analysis;
    struct mca mca;
    ARRAY(struct entry) entries; /* by group, and then by cluster */
    double *measured, *modelled; /* of the cluster in hand */
};

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    int order = strcmp(a->group, b->group);
    return order ? order : (a->row > b->row) - (a->row < b->row);
}

/* NAN for a key that the model has no figure for. */
static double modelled_value(const struct page *page, const struct mca_snippet *table,
                             const char *key)
{
    if (page->analysis->mode != BENCHMARK_UOPS)
        return page->analysis->mode == BENCHMARK_LATENCY ? table->latency : table->throughput;
    if (text_equal(key, BENCHMARK_UOPS_KEY))
        return table->uops;
    double sum = NAN;
    for (size_t unit = 0; unit < page->mca.units.count; unit++)
        if (units_belongs_to(page->mca.units.items[unit], key))
            sum = (isnan(sum) ? 0 : sum) + table->pressure[unit];
    return sum;
}

static const struct entry *cluster_end(const struct entry *first, const struct entry *end)
{
    const struct entry *entry = first;
    while (entry < end && entry->row->point->cluster == first->row->point->cluster)
        entry++;
    return entry;
}

/* Leaves the cluster's centre, and the model's figures, in the page. */
static bool cluster_differs(const struct page *page, const struct entry *first,
                            const struct entry *end)
{
    const text_list *keys = &page->analysis->keys;
    double squares = 0;
    for (size_t i = 0; i < keys->count; i++) {
        page->measured[i] = 0;
        for (const struct entry *entry = first; entry < end; entry++)
            page->measured[i] += entry->row->point->values[i] / (double)(end - first);
        page->modelled[i] = modelled_value(page, first->table, keys->items[i]);
        if (!isnan(page->modelled[i]))
            squares += pow(page->measured[i] - page->modelled[i], 2);
    }
    return sqrt(squares) > page->analysis->request->inconsistency_epsilon;
}

static void write_numbers(FILE *output, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (isnan(numbers[i]))
            fputs("<td>no figure</td>", output);
        else
            fprintf(output, "<td class=\"number\">%.2f</td>", numbers[i]);
    }
    fputs("</tr>\n", output);
}

static void write_element(FILE *output, const char *name, const char *text)
{
    fprintf(output, "<%s>", name);
    xml_write_text(output, text);
    fprintf(output, "</%s>", name);
}

static void write_cluster(const struct page *page, const struct entry *first,
                          const struct entry *end, FILE *output)
{
    const char *verdict = cluster_differs(page, first, end) ? "differs" : "agrees";
    fprintf(output, "<tr class=\"%s\"><td>%ld</td><td>%s</td><td><ul>\n", verdict,
            first->row->point->cluster, verdict);
    for (const struct entry *entry = first; entry < end; entry++) {
        fputs("<li>", output);
        write_element(output, "b", entry->row->instruction->opcode);
        fputc(' ', output);
        write_element(output, "code", buffer_text(&entry->row->assembly));
        fputc(' ', output);
        write_element(output, "i", buffer_text(&entry->row->benchmark->config));
        fputs("</li>\n", output);
    }
    fputs("</ul></td>", output);
    write_numbers(output, page->measured, page->analysis->keys.count);
}

static void write_group(const struct page *page, const struct entry *first, const struct entry *end,
                        FILE *output)
{
    const text_list *keys = &page->analysis->keys;
    fputs("<section>", output);
    write_element(output, "h2", first->group);
    fputs("\n<table><tr><th>cluster</th><th>verdict</th><th>benchmarks</th>", output);
    ARRAY_EACH(key, keys)
        write_element(output, "th", *key);
    fputs("</tr>\n", output);
    for (const struct entry *entry = first; entry < end; entry = cluster_end(entry, end))
        write_cluster(page, entry, cluster_end(entry, end), output);
    fputs("<tr class=\"model\"><td colspan=\"3\">LLVM's model</td>", output);
    write_numbers(output, page->modelled, keys->count);
    fputs("</table></section>\n", output);
}

/* Counts the groups that differ, and writes them unless `output` is NULL. */
static size_t write_groups(const struct page *page, FILE *output)
{
    size_t count = 0;
    for (size_t next = 0; next < page->entries.count;) {
        const struct entry *first = &page->entries.items[next];
        while (next < page->entries.count &&
               text_equal(page->entries.items[next].group, first->group))
            next++;
        const struct entry *end = page->entries.items + next;
        bool differs = false;
        for (const struct entry *entry = first; entry < end; entry = cluster_end(entry, end))
            differs = differs || cluster_differs(page, entry, cluster_end(entry, end));
        count += differs;
        if (differs && output)
            write_group(page, first, end, output);
    }
    return count;
}

static void fill(void *context, const char *name, FILE *output)
{
    const struct page *page = context;
    const struct analysis *analysis = page->analysis;
    if (text_equal(name, "classes")) {
        write_groups(page, output);
        return;
    }
    fprintf(output, "Mode %s, against the %s model of LLVM ", benchmark_mode_name(analysis->mode),
            analysis->mcpu);
    xml_write_text(output, analysis->request->llvm->version);
    fprintf(output,
            ". Of %zu benchmarks, %zu are in %s clusters and have figures in the model. Scheduling "
            "classes with a cluster further than %g from the model: %zu.",
            analysis->points, page->entries.count,
            analysis->request->shows_unstable ? "unstable" : "stable",
            analysis->request->inconsistency_epsilon, write_groups(page, NULL));
}

static void add_entries(struct page *page, const struct mca_snippet *tables)
{
    const struct analysis *analysis = page->analysis;
    for (size_t i = 0; i < analysis->rows.count; i++) {
        const struct analysis_row *row = &analysis->rows.items[i];
        if (!tables[i].problem)
            *ARRAY_PUSH(&page->entries) = (struct entry){
                row, *row->class_name ? row->class_name : row->instruction->opcode, &tables[i]};
    }
    if (page->entries.count > 0)
        qsort(page->entries.items, page->entries.count, sizeof(struct entry), compare_entries);
}

bool analysis_write_inconsistencies(const struct analysis *analysis, FILE *output,
                                    struct error *error)
{
    size_t count = analysis->rows.count;
    struct page page = {.analysis = analysis,
                        .measured = memory_allocate(analysis->keys.count, sizeof(double)),
                        .modelled = memory_allocate(analysis->keys.count, sizeof(double))};
    struct mca_snippet *tables = memory_allocate(count + 1, sizeof *tables);
    for (size_t i = 0; i < count; i++) {
        const struct analysis_row *row = &analysis->rows.items[i];
        if (row->instruction && row->point->is_unstable == analysis->request->shows_unstable)
            tables[i] = (struct mca_snippet){text_duplicate(row->instruction->text),
                                             row->instruction->class_name};
        else
            tables[i].problem = text_duplicate("not shown");
    }
    bool ok = mca_open(&page.mca, analysis->request->llvm, analysis->mcpu, error) &&
              mca_describe(&page.mca, tables, count, error);
    if (ok) {
        add_entries(&page, tables);
        template_write(output, "reports/exegesis/inconsistencies.html", fill, &page);
    }
    for (size_t i = 0; i < count; i++)
        mca_snippet_free(&tables[i]);
    free(tables);
    free(page.entries.items);
    free(page.measured);
    free(page.modelled);
    mca_close(&page.mca);
    return ok;
}
