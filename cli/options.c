#include "cli/options.h"

#include "collector/cores.h"
#include "collector/perf/event_list.h"

#include <errno.h>
#include <limits.h>
#include <strings.h>

enum key {
    KEY_DATABASE = 0x100,
    KEY_FORMAT,
    KEY_RUN,
    KEY_FILTER,
    KEY_ISA,
    KEY_MODES,
    KEY_CPUS,
    KEY_METER,
    KEY_EVENTS,
    KEY_HOST,
    KEY_JOBS = 'j',
};

long options_number(const struct argp_state *state, const char *option, const char *text,
                    long least, long most)
{
    char *end = NULL;
    errno = 0;
    long number = strtol(text, &end, 10);
    if (errno || end == text || *end || number < least || number > most)
        argp_error(state, "%s takes a whole number from %ld to %ld, not `%s`", option, least, most,
                   text);
    return number;
}

size_t options_choose(const struct argp_state *state, const char *option, const char *text,
                      const char *choices)
{
    text_list list = {0};
    text_list_split(&list, choices, ",");
    size_t position = 0;
    while (position < list.count && strcasecmp(list.items[position], text) != 0)
        position++;
    bool is_known = position < list.count;
    text_list_free(&list);
    if (!is_known)
        argp_error(state, "%s takes one of %s, not `%s`", option, choices, text);
    return position;
}

static error_t parse_shared(int key, char *text, struct argp_state *state)
{
    static const char *const meters[] = {"auto", "counters", "clock", "lbr"};
    struct options *options = state->input;
    struct error error;
    switch (key) {
    case KEY_DATABASE:
        if (!*text)
            argp_error(state, "--db needs a file name");
        options->database_path = text;
        options->names_database = true;
        return 0;
    case KEY_FORMAT:
        options->format = (enum format)options_choose(state, "--format", text, "table, csv, json");
        return 0;
    case KEY_RUN:
        options->run_id = options_number(state, "--run", text, 1, INT_MAX);
        return 0;
    case KEY_FILTER:
        selection_add_filter(&options->selection, text);
        return 0;
    case KEY_ISA:
        selection_add_isa(&options->selection, text);
        return 0;
    case KEY_MODES:
        if (!selection_add_modes(&options->selection, text, &error))
            argp_error(state, "--modes: %s", error.message);
        return 0;
    case KEY_JOBS:
        options->workers = (size_t)options_number(state, "--jobs", text, 1, CPU_SETSIZE);
        return 0;
    case KEY_CPUS:
        options->names_cpus = true;
        if (!cpu_list_parse(text, &options->cpus, &error))
            argp_error(state, "--cpus: %s", error.message);
        return 0;
    case KEY_METER:
        options->meter =
            meters[options_choose(state, "--meter", text, "auto, counters, clock, lbr")];
        return 0;
    case KEY_EVENTS:
        event_list_split(&options->selection.events, text);
        return 0;
    case KEY_HOST:
        options->shows_host = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

#define OPTION_GROUP(...)                                                                          \
    {                                                                                              \
        .options = (const struct argp_option[]){__VA_ARGS__, {0}}, .parser = parse_shared          \
    }

const struct argp database_options =
    OPTION_GROUP({"db", KEY_DATABASE, "FILE", .doc = "The database (default: opsweep.db)"});
const struct argp format_options =
    OPTION_GROUP({"format", KEY_FORMAT, "FORMAT", .doc = "table (default), csv or json"});
const struct argp run_options =
    OPTION_GROUP({"run", KEY_RUN, "ID", .doc = "This run only; `opsweep status` lists them"});
const struct argp selection_options = OPTION_GROUP(
    {"filter", KEY_FILTER, "GLOB",
     .doc = "Only forms whose mnemonic or whole name matches, such as 'imul' or 'vpadd? ymm*'. "
            "May be repeated"},
    {"isa", KEY_ISA, "LIST", .doc = "Only these ISA sets, such as avx2,bmi2 or avx512"},
    {"modes", KEY_MODES, "LIST",
     .doc = "Any of latency,throughput,ports,core (default: all, but core only without --filter "
            "and --isa)"});
const struct argp worker_options = OPTION_GROUP(
    {"jobs", KEY_JOBS, "N", .doc = "At most N workers (default: one on each physical core)"},
    {"cpus", KEY_CPUS, "LIST", .doc = "Measure only on these CPUs, such as 2-5,8"});
const struct argp meter_options =
    OPTION_GROUP({"meter", KEY_METER, "METER", .doc = "auto (default), counters, clock or lbr"},
                 {"events", KEY_EVENTS, "LIST", .doc = "Count these perf events too"});
const struct argp host_options = OPTION_GROUP(
    {"with-host", KEY_HOST, .doc = "Name the host that measured, which is otherwise left out"});

struct parse {
    struct options *options;
    const struct syntax *syntax;
};

static error_t parse_arguments(int key, char *text, struct argp_state *state)
{
    struct parse *parse = state->input;
    const struct syntax *syntax = parse->syntax;
    text_list *arguments = &parse->options->arguments;
    if (key == ARGP_KEY_INIT) {
        for (size_t i = 0; syntax->groups[i]; i++)
            state->child_inputs[i] = parse->options;
    } else if (key == ARGP_KEY_ARG) {
        if (arguments->count == syntax->most_arguments)
            argp_error(state, "unexpected argument `%s`%s", text,
                       arguments->count > 0 ? "; put quotes around text that has spaces" : "");
        text_list_add(arguments, text);
    } else if (key == ARGP_KEY_END && arguments->count < syntax->fewest_arguments) {
        argp_error(state, "expected %s", syntax->usage);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

void options_parse(struct options *options, const struct syntax *syntax, void *own, int count,
                   char **arguments)
{
    *options = (struct options){.database_path = "opsweep.db", .meter = "auto", .own = own};
    struct argp_child children[COUNT_OF(syntax->groups) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(syntax->groups); i++)
        children[i].argp = syntax->groups[i];
    struct argp argp = {.parser = parse_arguments,
                        .args_doc = syntax->usage,
                        .doc = syntax->description,
                        .children = children};
    argp_parse(&argp, count, arguments, 0, NULL, &(struct parse){options, syntax});
}

void options_free(struct options *options)
{
    selection_free(&options->selection);
    text_list_free(&options->arguments);
}

const cpu_set_t *options_cpus(const struct options *options)
{
    return options->names_cpus ? &options->cpus : NULL;
}
