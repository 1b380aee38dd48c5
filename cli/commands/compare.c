#include "cli/command.h"
#include "cli/compare_blocks.h"
#include "cli/compare_output.h"
#include "cli/compare_usage.h"
#include "cli/database_command.h"
#include "cli/output_file.h"
#include "reports/llvm/build.h"
#include "reports/model/accepted.h"
#include "reports/model/comparison.h"
#include "reports/model/stored.h"
#include "reports/scope.h"

#include <stdio.h>
#include <string.h>

enum key {
    KEY_MCPU = 0x200,
    KEY_LLVM_BIN,
    KEY_LLVM_SRC,
    KEY_TD,
    KEY_PATCH,
    KEY_RANK_BY,
    KEY_LABEL,
    KEY_MODEL,
    KEY_HTML,
    KEY_TOP,
    KEY_FINDING,
    KEY_REPRODUCERS,
    KEY_DIFFERENCES,
    KEY_BLOCKS,
    KEY_BASELINE,
    KEY_ACCEPTED,
};

struct request {
    text_list mcpus, usage_paths;
    struct llvm_change change; /* without a source for the model that LLVM has */
    const char *llvm_bin, *label, *stored_label;
    bool wants_blocks;
    struct compare_output output;
};

static bool names_llvm(const struct request *request)
{
    return request->mcpus.count > 0 || request->llvm_bin || request->label ||
           request->change.source || request->usage_paths.count > 0;
}

static bool uses_stored(const struct request *request)
{
    return request->stored_label || (request->output.finding && !names_llvm(request));
}

static void check_request(const struct request *request, const struct argp_state *state)
{
    const struct compare_output *output = &request->output;
    if (request->stored_label && names_llvm(request))
        argp_error(state, "--model shows a stored comparison, so it takes no --mcpu, --llvm-bin, "
                          "--llvm-src, --rank-by or --label");
    if (request->change.td && request->change.patch)
        argp_error(state, "give --td or --patch, not both");
    if ((request->change.td || request->change.patch) && !request->change.source)
        argp_error(state, "--td and --patch need --llvm-src DIR, the root of LLVM's sources; "
                          "`scripts/llvm-sources DIR` gets them");
    if (request->label && output->baseline && text_equal(request->label, output->baseline))
        argp_error(state, "--label `%s` would replace the baseline; give another label, or none",
                   request->label);
    if (request->label && request->mcpus.count > 1)
        argp_error(state, "--label names one model, so give one --mcpu with it");
    if (!!output->finding + output->lists_differences + !!output->baseline +
            !!output->accepted_path >
        1)
        argp_error(state, "give only one of --finding, --differences, --baseline and --accepted");
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct request *request = ((struct options *)state->input)->own;
    struct compare_output *output = &request->output;
    const char **texts[] = {[KEY_LLVM_BIN - KEY_MCPU] = &request->llvm_bin,
                            [KEY_LLVM_SRC - KEY_MCPU] = &request->change.source,
                            [KEY_TD - KEY_MCPU] = &request->change.td,
                            [KEY_PATCH - KEY_MCPU] = &request->change.patch,
                            [KEY_LABEL - KEY_MCPU] = &request->label,
                            [KEY_MODEL - KEY_MCPU] = &request->stored_label,
                            [KEY_HTML - KEY_MCPU] = &output->html_path,
                            [KEY_REPRODUCERS - KEY_MCPU] = &output->reproducer_folder,
                            [KEY_BASELINE - KEY_MCPU] = &output->baseline,
                            [KEY_ACCEPTED - KEY_MCPU] = &output->accepted_path};
    if (key == ARGP_KEY_END)
        check_request(request, state);
    if (key < KEY_MCPU || key > KEY_ACCEPTED)
        return ARGP_ERR_UNKNOWN;
    if (key == KEY_DIFFERENCES)
        output->lists_differences = true;
    else if (key == KEY_BLOCKS)
        request->wants_blocks = true;
    else if (!*text)
        argp_error(state, "an option was given an empty value");
    else if (key == KEY_MCPU)
        text_list_split(&request->mcpus, text, ",");
    else if (key == KEY_RANK_BY)
        text_list_add(&request->usage_paths, text);
    else if (key == KEY_TOP)
        output->top = options_number(state, "--top", text, 1, INT_MAX);
    else if (key == KEY_FINDING)
        output->finding = options_number(state, "--finding", text, 1, INT_MAX);
    else
        *texts[key - KEY_MCPU] = text;
    return 0;
}

static const struct argp own_options = {
    .options =
        (const struct argp_option[]){
            {"mcpu", KEY_MCPU, "NAME",
             .doc = "LLVM's model (default: the run's CPU). May be repeated"},
            {"llvm-bin", KEY_LLVM_BIN, "DIR",
             .doc = "LLVM's tools (default: the newest installed)"},
            {"llvm-src", KEY_LLVM_SRC, "DIR",
             .doc = "Build the model from this llvm-project tree, with any --td or --patch"},
            {"td", KEY_TD, "FILE", .doc = "A model in place of the CPU's own .td file"},
            {"patch", KEY_PATCH, "FILE", .doc = "A diff to build the model with, as for patch -p1"},
            {"rank-by", KEY_RANK_BY, "FILE",
             .doc = "Rank by the instructions of this ELF file or file of blocks (default: the "
                    "installed programs). May be repeated"},
            {"label", KEY_LABEL, "TEXT",
             .doc = "Store the model under this name (default: CPU/VERSION)"},
            {"model", KEY_MODEL, "LABEL", .doc = "Show a stored comparison, without running LLVM"},
            {"html", KEY_HTML, "FILE", .doc = "Also write a self-contained page"},
            {"top", KEY_TOP, "N",
             .doc = "Only the first N findings (default: 30 in a table, else all)"},
            {"finding", KEY_FINDING, "RANK",
             .doc = "Print one finding as Markdown for an LLVM issue"},
            {"reproducers", KEY_REPRODUCERS, "DIR",
             .doc = "Also write a C program for each finding"},
            {"differences", KEY_DIFFERENCES, .doc = "List each form and metric that differs"},
            {"blocks", KEY_BLOCKS,
             .doc = "List llvm-mca's error on the newest `measure --blocks` run, worst first. The "
                    "default for such a --run, or if there is no other"},
            {"baseline", KEY_BASELINE, "LABEL",
             .doc = "List what was fixed or broken since this stored model"},
            {"accepted", KEY_ACCEPTED, "FILE",
             .doc = "Fail on any difference that this CSV file, as --differences writes it, does "
                    "not list"},
            {0}},
    .parser = parse};

static const struct syntax syntax = {
    .description = "Compares the newest results of each CPU with LLVM's scheduling model, stores "
                   "the verdicts in the view model_comparison, and ranks the causes of the "
                   "differences by what they cost real code.",
    .groups = {&own_options, &database_options, &run_options, &format_options, &host_options}};

/* The columns of model/cpus. */
enum cpu_column {
    CPU_ID,
    CPU_UARCH,
};

struct cpu {
    int64_t id;
    char uarch[64];
};

/* The LLVM that was found, or that one with the model that the options build. */
static bool choose_llvm(struct llvm *chosen, const struct llvm *found,
                        const struct request *request, const char *mcpu, struct error *error)
{
    struct llvm_change change = request->change;
    change.cpu = mcpu;
    *chosen = *found;
    return !change.source || llvm_build(chosen, found, &change, error);
}

/* `work` has the LLVM that was found, and what does not depend on the model. */
static bool compare_one(struct database *database, const struct request *request,
                        struct comparison_request work, struct error *error)
{
    const struct llvm_change *change = &request->change;
    const char *changed = change->td ? change->td : change->patch;
    struct llvm llvm;
    if (!choose_llvm(&llvm, work.llvm, request, work.mcpu, error))
        return false;
    struct buffer label = {0};
    buffer_printf(&label, "%s/%s", work.mcpu, llvm.version);
    if (change->source)
        buffer_printf(&label, "+%s", changed ? basename(changed) : "sources");
    work.llvm = &llvm;
    work.label = request->label ? request->label : buffer_text(&label);
    work.is_label_chosen = request->label != NULL;
    work.changed_by = changed ? basename(changed) : NULL;
    work.td = change->td;
    int64_t id = comparison_run(database, &work, error);
    if (id) {
        database_execute(database, "compare/show", VALUES(id));
        compare_output_mention_label(database, id, work.label);
    }
    buffer_free(&label);
    return id != 0;
}

/* Among several CPUs or models, one that LLVM does not know leaves the others their results. */
static bool compare_all(struct database *database, const struct request *request,
                        struct comparison_request work, struct error *error)
{
    ARRAY(struct cpu) cpus = {0};
    struct query *rows = database_query(database, "model/cpus", NO_VALUES);
    while (query_next(rows)) {
        struct cpu *cpu = ARRAY_PUSH(&cpus);
        cpu->id = query_integer(rows, CPU_ID);
        text_copy(cpu->uarch, sizeof cpu->uarch, query_text(rows, CPU_UARCH));
    }
    bool ok = database_check(database, error);
    ARRAY_EACH(cpu, &cpus) {
        for (size_t i = 0; i == 0 || i < request->mcpus.count; i++) {
            struct error failure;
            work.mcpu = request->mcpus.count > 0 ? request->mcpus.items[i] : cpu->uarch;
            work.cpu = cpu->id;
            if (!compare_one(database, request, work, &failure) && ok)
                ok = error_set(error, "%s", failure.message);
        }
    }
    free(cpus.items);
    return ok;
}

static bool compare_user_code(struct database *database, const struct options *options,
                              struct block_comparison *blocks, struct error *error)
{
    const struct request *request = options->own;
    const struct compare_output *output = &request->output;
    if (request->mcpus.count > 1 || request->label || request->stored_label || output->html_path ||
        output->finding || output->reproducer_folder || output->lists_differences ||
        output->baseline || output->accepted_path || request->usage_paths.count > 0)
        return error_set(error,
                         "run %lld is of blocks or snippets, for which compare takes only one "
                         "--mcpu, --llvm-bin, --llvm-src, --td, --patch, --top and --format",
                         (long long)blocks->run_id);
    if (request->mcpus.count > 0)
        text_copy(blocks->mcpu, sizeof blocks->mcpu, request->mcpus.items[0]);
    struct llvm found;
    return llvm_find(&found, request->llvm_bin, error) &&
           choose_llvm(&blocks->llvm, &found, request, blocks->mcpu, error) &&
           compare_blocks(blocks, database, error);
}

static bool compare_forms(struct database *database, const struct options *options,
                          struct error *error)
{
    const struct request *request = options->own;
    struct llvm llvm;
    struct compare_usage usage = {0};
    struct error failure;
    if (!llvm_find(&llvm, request->llvm_bin, error))
        return false;
    if (!llvm_has_tool(&llvm, "llvm-exegesis") && !request->change.source)
        fprintf(stderr,
                "opsweep: %s has no llvm-exegesis, so findings name opcodes and not scheduling "
                "classes\n",
                llvm.directory);
    database_execute(database, "compare/create_shown", NO_VALUES);
    bool has_all = compare_usage_read(&usage, &request->usage_paths, &failure) &&
                   compare_all(database, request,
                               (struct comparison_request){&llvm, .census = &usage.census,
                                                           .usage = buffer_text(&usage.name)},
                               &failure);
    compare_usage_free(&usage);
    bool has_any = database_integer(database, "compare/first_shown", NO_VALUES) != 0;
    if (has_any && !compare_output_write(database, &request->output, options, error))
        return false;
    return has_all || error_set(error, "%s", failure.message);
}

static bool check_page_path(const struct request *request, struct error *error)
{
    const char *page = request->output.html_path;
    const char *inputs[] = {request->change.td, request->change.patch,
                            request->output.accepted_path};
    TABLE_EACH(input, inputs)
        if (!output_file_check_apart(page, *input, error))
            return false;
    ARRAY_EACH(input, &request->usage_paths)
        if (!output_file_check_apart(page, *input, error))
            return false;
    return true;
}

static bool compare(struct database *database, const struct options *options, struct error *error)
{
    const struct request *request = options->own;
    const struct compare_output *output = &request->output;
    struct block_comparison blocks = {.top = output->top, .format = options->format};
    if (compare_blocks_choose(&blocks, database, options->run_id, request->wants_blocks))
        return compare_user_code(database, options, &blocks, error);
    if (request->wants_blocks)
        return error_set(
            error,
            "%s has no such run of blocks; make one with `opsweep measure --blocks FILE --db %s`",
            options->database_path, options->database_path);
    bool needs_results = !uses_stored(request) || output->html_path || output->accepted_path;
    if (!check_page_path(request, error) ||
        (needs_results && !scope_choose(database, options->run_id, 0, error)) ||
        (output->baseline && !stored_check_label(database, output->baseline, error)) ||
        (output->accepted_path && !accepted_load(database, output->accepted_path, error)))
        return false;
    if (uses_stored(request))
        return stored_choose(database, request->stored_label, options->run_id, STORED_NEWEST,
                             error) &&
               compare_output_write(database, output, options, error);
    return compare_forms(database, options, error);
}

static int run(int count, char **arguments)
{
    struct request request = {0};
    struct options options;
    options_parse(&options, &syntax, &request, count, arguments);
    int status = database_command_work(
        &options, uses_stored(&request) || request.wants_blocks ? DATABASE_READ : DATABASE_WRITE,
        compare);
    text_list_free(&request.mcpus);
    text_list_free(&request.usage_paths);
    return status;
}

const struct command compare_command = {"compare", "find where LLVM's scheduling model is wrong",
                                        30, run};
