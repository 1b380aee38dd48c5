#include "cli/analysis_cpus.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

void analysis_append_sweep_command(struct buffer *command, const char *database_path)
{
    buffer_append_text(command, "opsweep sweep");
    if (text_equal(database_path, "opsweep.db"))
        return;
    buffer_append_text(command, " --db '");
    for (const char *at = database_path; *at; at++)
        buffer_printf(command, *at == '\'' ? "'\\%c'" : "%c", *at);
    buffer_append_byte(command, '\'');
}

static bool explain_absence(const char *path, bool exists, struct error *error)
{
    struct buffer command = {0};
    analysis_append_sweep_command(&command, path);
    error_set(error,
              "predictions need a sweep, and %s%s%s. `%s` makes one of this CPU in under a "
              "minute, and --db takes one from any machine",
              exists ? "" : "there is no ", path, exists ? " has none with results" : "",
              buffer_text(&command));
    buffer_free(&command);
    return false;
}

static bool is_chosen(const struct analysis *analysis, const text_list *patterns)
{
    return patterns->count == 0 || text_list_matches(patterns, analysis->uarch) ||
           text_list_matches(patterns, analysis->cpu);
}

/* Adds the chosen ones among the host's sweeps, or among the others, and names the rest. */
static void add_cpus(struct analysis_cpus *cpus, const machine_runs *runs,
                     const text_list *patterns, const struct cpu *host, bool are_hosts,
                     struct buffer *others)
{
    ARRAY_EACH(run_id, runs) {
        if (database_integer(cpus->database, "analysis/is_of_cpu",
                             VALUES(*run_id, host->signature, host->brand)) != are_hosts)
            continue;
        struct analysis *analysis = &cpus->items[cpus->count];
        if (!analysis_open_cpu(analysis, cpus->database, *run_id))
            continue;
        analysis->is_host = are_hosts;
        if (is_chosen(analysis, patterns)) {
            cpus->count++;
            continue;
        }
        buffer_printf(others, "%s%s (%s)", others->size > 0 ? ", " : "", analysis->uarch,
                      analysis->cpu);
        analysis_close_cpu(analysis);
    }
}

static void label_cpus(const struct analysis_cpus *cpus)
{
    for (struct analysis *one = cpus->items; one < cpus->items + cpus->count; one++) {
        size_t namesakes = 0;
        for (size_t i = 0; i < cpus->count; i++)
            namesakes += text_equal(cpus->items[i].uarch, one->uarch);
        snprintf(one->label, sizeof one->label, namesakes > 1 ? "%.20s run %lld" : "%.20s",
                 one->uarch, (long long)one->machine.run_id);
    }
}

bool analysis_cpus_open(struct analysis_cpus *cpus, const struct options *options,
                        const text_list *patterns, const struct cpu *host, struct error *error)
{
    const char *path = options->database_path;
    *cpus = (struct analysis_cpus){0};
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return explain_absence(path, false, error);
    cpus->database = database_open(path, DATABASE_READ, error);
    if (!cpus->database)
        return false;
    database_begin(cpus->database);
    machine_runs runs = {0};
    if (options->run_id)
        *ARRAY_PUSH(&runs) = options->run_id;
    else
        machine_list_runs(cpus->database, &runs);
    cpus->items = memory_allocate(runs.count + 1, sizeof *cpus->items);
    struct buffer others = {0};
    add_cpus(cpus, &runs, patterns, host, true, &others);
    add_cpus(cpus, &runs, patterns, host, false, &others);
    label_cpus(cpus);
    bool ok = database_check(cpus->database, error);
    if (ok && cpus->count == 0 && others.size > 0)
        ok = error_set(error, "--uarch matches no CPU of %s, which has %s", path,
                       buffer_text(&others));
    else if (ok && cpus->count == 0 && options->run_id)
        ok = error_set(error, "%s has no sweep %lld; `opsweep status` lists its runs", path,
                       (long long)options->run_id);
    else if (ok && cpus->count == 0)
        ok = explain_absence(path, true, error);
    buffer_free(&others);
    free(runs.items);
    return ok;
}

void analysis_cpus_close(struct analysis_cpus *cpus)
{
    for (size_t i = 0; i < cpus->count; i++)
        analysis_close_cpu(&cpus->items[i]);
    free(cpus->items);
    database_close(cpus->database);
}
