#include "cli/command.h"
#include "cli/pipeline.h"
#include "support/timer.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    KEY_REPEAT = 0x200,
    MOST_REPEATS = 100000,
    MOST_FORMS_LISTED = 60,
};

static error_t parse_repeat(int key, char *text, struct argp_state *state)
{
    if (key != KEY_REPEAT)
        return ARGP_ERR_UNKNOWN;
    long *repeats = ((struct options *)state->input)->own;
    *repeats = options_number(state, "--repeat", text, 1, MOST_REPEATS);
    return 0;
}

static const struct argp repeat_options = {
    .options = (const struct argp_option[]){{"repeat", KEY_REPEAT, "N",
                                             .doc = "Make N runs in all, to study their stability"},
                                            {0}},
    .parser = parse_repeat};

static const struct syntax syntax = {
    .description = "Measures every selected instruction form into the database. Resumes this "
                   "machine's unfinished run with the same selection, and otherwise adds a run.",
    .groups = {&database_options, &selection_options, &worker_options, &meter_options,
               &format_options, &repeat_options}};

static void append_shell_word(struct buffer *line, const char *word)
{
    buffer_append_byte(line, '\'');
    for (; *word; word++)
        buffer_append_text(line, *word == '\'' ? "'\\''" : (char[]){*word, 0});
    buffer_append_byte(line, '\'');
}

static void suggest(const struct pipeline *pipeline, const char *example, bool has_doubts)
{
    struct buffer database = {0};
    if (pipeline->options->names_database) {
        buffer_append_text(&database, " --db ");
        append_shell_word(&database, pipeline->options->database_path);
    }
    const char *option = buffer_text(&database);
    const char *program = program_invocation_name; /* it may not be on PATH */
    fputs("Next:\n", stderr);
    if (example)
        fprintf(stderr, "  %s show%s '%s'\n  %s report%s --html results.html\n  %s compare%s\n",
                program, option, example, program, option, program, option);
    if (selection_has_mode(&pipeline->options->selection, MODE_CORE))
        fprintf(stderr, "  %s core%s\n", program, option);
    else if (!example && !has_doubts)
        fprintf(stderr, "  %s query%s 'SELECT form, reason FROM failures'\n", program, option);
    if (has_doubts)
        fprintf(stderr,
                "  %s query%s \"SELECT form, status, latency_reason, throughput_reason, "
                "ports_reason FROM latest "
                "WHERE status IN ('unstable', 'failed')\"\n  %s doctor\n",
                program, option, program);
    buffer_free(&database);
}

/* What the runs of one command add up to. */
struct outcome {
    struct buffer run_ids; /* separated by commas */
    int64_t forms, doubtful;
    long repeats_made; /* by this process */
    char example[FORM_NAME_SIZE];
};

static void add_run(struct outcome *outcome, int64_t run_id)
{
    buffer_printf(&outcome->run_ids, "%s%lld", outcome->run_ids.size > 0 ? "," : "",
                  (long long)run_id);
}

/* The runs that the command made before it was interrupted are part of its result. */
static void take_up_series(const struct pipeline *pipeline, struct outcome *outcome)
{
    struct database *database = pipeline->database;
    long long number = database_integer(database, "run/repeat_number", VALUES(pipeline->run_id));
    fprintf(stderr, "It is repeat %lld of %ld.\n", number, pipeline->repeats);
    if (outcome->repeats_made > 0)
        return;
    struct query *earlier =
        database_query(database, "run/earlier_repeats", VALUES(pipeline->run_id));
    while (query_next(earlier)) {
        add_run(outcome, query_integer(earlier, 0));
        outcome->forms +=
            database_integer(database, "sweep/forms", VALUES(query_integer(earlier, 0)));
    }
}

static void summarise(struct pipeline *pipeline, double seconds, struct outcome *outcome)
{
    enum {
        OK,
        UNSTABLE,
        FAILED,
        SKIPPED,
        EXAMPLE
    };
    struct query *totals =
        database_query(pipeline->database, "sweep/totals", VALUES(pipeline->run_id));
    while (query_next(totals)) {
        long long ok = query_integer(totals, OK);
        long long unstable = query_integer(totals, UNSTABLE);
        long long failed = query_integer(totals, FAILED);
        long long skipped = query_integer(totals, SKIPPED);
        fprintf(stderr,
                "Run %lld finished in %.1f s: %lld forms ok, %lld unstable, %lld failed, "
                "%lld skipped.\n",
                (long long)pipeline->run_id, seconds, ok, unstable, failed, skipped);
        add_run(outcome, pipeline->run_id);
        outcome->forms += ok + unstable + failed + skipped;
        outcome->doubtful += unstable + failed;
        text_copy(outcome->example, sizeof outcome->example, query_text_or(totals, EXAMPLE, ""));
    }
}

static void report_check(const struct pipeline *pipeline)
{
    enum {
        MEAN_ERROR,
        MIXES,
        CONTRADICTED
    };
    struct query *check =
        database_query(pipeline->database, "check/result", VALUES(pipeline->run_id));
    while (query_next(check)) {
        fprintf(stderr, "Self-check: it predicts %lld fresh mixes with a mean error of %.1f%%",
                (long long)query_integer(check, MIXES), query_real(check, MEAN_ERROR));
        if (query_integer(check, CONTRADICTED) > 0)
            fprintf(stderr, ", and withholds the ports of %lld forms that they contradict",
                    (long long)query_integer(check, CONTRADICTED));
        fputs(".\n", stderr);
    }
}

static bool sweep_once(struct pipeline *pipeline, struct outcome *outcome, struct error *error)
{
    uint32_t due = 0;
    if (!pipeline_find_due_groups(pipeline, &due, error))
        return false;
    for (size_t i = 0; i < pipeline->groups.count; i++) {
        double start = timer_now();
        if (!(due >> i & 1))
            continue;
        if (!pipeline_begin_sweep(pipeline, &pipeline->groups.items[i], error))
            return false;
        if (pipeline->repeats > 1)
            take_up_series(pipeline, outcome);
        if (!pipeline_complete(pipeline, error))
            return false;
        summarise(pipeline, timer_now() - start, outcome);
        report_check(pipeline);
    }
    return true;
}

static bool sweep(struct pipeline *pipeline, long repeats, struct error *error)
{
    struct outcome outcome = {0};
    enum format format = pipeline->options->format;
    pipeline->repeats = repeats;
    bool ok = true;
    do
        ok = sweep_once(pipeline, &outcome, error);
    while (ok && ++outcome.repeats_made < repeats &&
           !database_integer(pipeline->database, "run/is_series_over", VALUES(pipeline->run_id)));
    if (ok && (format != FORMAT_TABLE || outcome.forms <= MOST_FORMS_LISTED))
        rows_print_query(database_query(pipeline->database, "sweep/results",
                                        VALUES(buffer_text(&outcome.run_ids))),
                         format, "");
    fflush(stdout);
    if (ok)
        suggest(pipeline, *outcome.example ? outcome.example : NULL, outcome.doubtful > 0);
    buffer_free(&outcome.run_ids);
    return ok && database_check(pipeline->database, error);
}

/* SQLite folds its log in only if no other program has the file open, and there is room. */
static void warn_if_still_open(const char *path)
{
    struct buffer log = {0};
    buffer_printf(&log, "%s-wal", path);
    if (access(buffer_text(&log), F_OK) == 0)
        fprintf(
            stderr,
            "opsweep: another program has %s open, or the disk is full, so %s is still part of it. "
            "After that, `opsweep collect` makes it one file that opens from a read-only folder.\n",
            path, buffer_text(&log));
    buffer_free(&log);
}

static int run(int count, char **arguments)
{
    long repeats = 1;
    struct options options;
    struct error error;
    options_parse(&options, &syntax, &repeats, count, arguments);
    if (!selection_check(&options.selection, &error)) {
        options_free(&options);
        return command_refuse(&error);
    }
    struct pipeline pipeline;
    bool ok = pipeline_open(&pipeline, &options, options.database_path, DATABASE_CREATE, &error) &&
              sweep(&pipeline, repeats, &error);
    int status = command_finish(ok, &error);
    pipeline.is_complete = status == EXIT_SUCCESS;
    pipeline_close(&pipeline);
    if (ok)
        warn_if_still_open(options.database_path);
    options_free(&options);
    return status;
}

const struct command sweep_command = {"sweep", "measure this CPU's instructions", 10, run};
