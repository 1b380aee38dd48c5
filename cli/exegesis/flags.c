#include "cli/exegesis/flags.h"

#include "cli/command.h"
#include "collector/cpu_list.h"
#include "planner/user/rounds.h"

#include <string.h>
#include <sys/param.h>

enum {
    FIRST_KEY = 0x200,
    DEFAULT_MIN_INSTRUCTIONS = 10000,
    MOST_IN_A_LOOP = 100000,
};

/* In the order of the groups that --help shows. */
enum flag_name {
    MODE,
    BENCHMARKS_FILE,
    MCPU,
    MTRIPLE,
    LLVM_BIN,
    VERSION,
    HELP,
    MATTR,
    OPCODE_NAME,
    OPCODE_INDEX,
    SNIPPETS_FILE,
    MAX_CONFIGS,
    MIN_INSTRUCTIONS,
    LOOP_BODY_SIZE,
    REPETITION_MODE,
    REPEAT_COUNT,
    AGGREGATION_MODE,
    VALIDATION_COUNTER,
    PROCESS_CPU,
    PHASE,
    EXECUTION_MODE,
    LBR_PERIOD,
    PRINT_PROGRESS,
    DUMP_OBJECT,
    DUMMY_COUNTERS,
    LOWER_SSE_REGISTERS,
    IGNORE_INVALID_CLASS,
    CLUSTERS_FILE,
    INCONSISTENCIES_FILE,
    FILTER,
    CLUSTERING,
    NUMPOINTS,
    CLUSTERING_EPSILON,
    INCONSISTENCY_EPSILON,
    DISPLAY_UNSTABLE,
    OVERRIDE_CPU,
    FLAG_COUNT,
    FIRST_FOR_MEASURING = OPCODE_NAME,
    FIRST_FOR_ANALYSIS = CLUSTERS_FILE,
};

enum repetition {
    REPEAT_LOOP,
    REPEAT_HALF_LOOP,
    REPEAT_MIN,
    REPEAT_DUPLICATE,
    REPEAT_HALF_DUPLICATE,
};

#define FLAG(key, name, argument, text)                                                            \
    {                                                                                              \
        name, FIRST_KEY + (key), argument, .doc = (text)                                           \
    }
#define SWITCH(key, name, text)                                                                    \
    {                                                                                              \
        name, FIRST_KEY + (key), "BOOL", OPTION_ARG_OPTIONAL, text                                 \
    }

static const struct argp_option flag_table[] = {
    FLAG(MODE, "mode", "MODE", "latency, inverse_throughput, uops or analysis"),
    FLAG(BENCHMARKS_FILE, "benchmarks-file", "FILE", "The YAML to write or analyse (default: -)"),
    FLAG(MCPU, "mcpu", "NAME", "LLVM's name for the CPU and its model"),
    FLAG(MTRIPLE, "mtriple", "TRIPLE", "Only x86_64 is supported"),
    FLAG(LLVM_BIN, "llvm-bin", "DIR", "LLVM's tools (default: the newest installed)"),
    FLAG(VERSION, "version", NULL, "Print opsweep's version"),
    {"help-hidden", FIRST_KEY + HELP, .flags = OPTION_HIDDEN},
    {"help-list", FIRST_KEY + HELP, .flags = OPTION_HIDDEN},
    {"help-list-hidden", FIRST_KEY + HELP, .flags = OPTION_HIDDEN},
    FLAG(MATTR, "mattr", "LIST", "No effect: the features are those of the CPU at hand"),
    {.doc = "Measuring:"},
    FLAG(OPCODE_NAME, "opcode-name", "LIST", "LLVM's opcodes, such as ADD64rr,IMUL64rr"),
    FLAG(OPCODE_INDEX, "opcode-index", "N", "The opcode with that index, or -1 for every one"),
    FLAG(SNIPPETS_FILE, "snippets-file", "FILE", "Assembly with annotations, or - to read it in"),
    FLAG(MAX_CONFIGS, "max-configs-per-opcode", "N", "At most N forms of an opcode (default: 1)"),
    FLAG(MIN_INSTRUCTIONS, "min-instructions", "N",
         "The size of duplicated code; in a loop, each 10000 are a repeat"),
    {"num-repetitions", FIRST_KEY + MIN_INSTRUCTIONS, .flags = OPTION_ALIAS},
    FLAG(LOOP_BODY_SIZE, "loop-body-size", "N", "At least N instructions in the loop"),
    FLAG(REPETITION_MODE, "repetition-mode", "MODE",
         "loop (default), duplicate, min, middle-half-loop or middle-half-duplicate"),
    FLAG(REPEAT_COUNT, "benchmark-repeat-count", "N",
         "Measure N times (default: 9 for snippets, 1 for opcodes)"),
    FLAG(AGGREGATION_MODE, "result-aggregation-mode", "MODE",
         "Of the repeats: median (default), min, max, mean or min-variance"),
    FLAG(VALIDATION_COUNTER, "validation-counter", "NAME",
         "Also count this, such as instructions-retired. May be repeated"),
    FLAG(PROCESS_CPU, "benchmark-process-cpu", "N", "Measure on this CPU"),
    FLAG(PHASE, "benchmark-phase", "PHASE",
         "Stop after prepare-snippet, prepare-and-assemble-snippet, assemble-measured-code or "
         "measure (default)"),
    FLAG(EXECUTION_MODE, "execution-mode", "MODE",
         "subprocess or inprocess; code always runs in the sandbox"),
    FLAG(LBR_PERIOD, "x86-lbr-sample-period", "N", "If above 0, measure with the LBR meter"),
    SWITCH(PRINT_PROGRESS, "measurements-print-progress", "Show progress"),
    {"dump-object-to-disk", FIRST_KEY + DUMP_OBJECT, "FILE", OPTION_ARG_OPTIONAL,
     "Also write the code as an ELF object"},
    SWITCH(DUMMY_COUNTERS, "use-dummy-perf-counters", "Read no counter, and measure by the clock"),
    SWITCH(LOWER_SSE_REGISTERS, "x86-disable-upper-sse-registers",
           "No effect: the planner chooses the registers"),
    SWITCH(IGNORE_INVALID_CLASS, "ignore-invalid-sched-class",
           "No effect: only real instructions are measured"),
    {.doc = "Analysis:"},
    FLAG(CLUSTERS_FILE, "analysis-clusters-output-file", "FILE",
         "The clusters as CSV (default: -, unless another file is named)"),
    FLAG(INCONSISTENCIES_FILE, "analysis-inconsistencies-output-file", "FILE",
         "Where the model disagrees, as HTML"),
    FLAG(FILTER, "analysis-filter", "FILTER", "all (default), reg-only or mem-only"),
    FLAG(CLUSTERING, "analysis-clustering", "METHOD", "dbscan (default) or naive"),
    FLAG(NUMPOINTS, "analysis-numpoints", "N", "DBSCAN's fewest points (default: 3)"),
    FLAG(CLUSTERING_EPSILON, "analysis-clustering-epsilon", "X",
         "The distance between neighbours (default: 0.1)"),
    FLAG(INCONSISTENCY_EPSILON, "analysis-inconsistency-epsilon", "X",
         "The distance from the model that is reported (default: 0.1)"),
    SWITCH(DISPLAY_UNSTABLE, "analysis-display-unstable-clusters",
           "Report only the opcodes whose benchmarks disagree"),
    SWITCH(OVERRIDE_CPU, "analysis-override-benchmark-triple-and-cpu",
           "Analyse for --mcpu, as giving that alone does"),
    {0}};

static const struct results_counter validation_counters[] = {
    {"instructions-retired", "instructions"},
    {"l1d-cache-load-misses", "L1-dcache-load-misses"},
    {"l1d-cache-store-misses", "L1-dcache-store-misses"},
    {"l1i-cache-load-misses", "L1-icache-load-misses"},
    {"data-tlb-load-misses", "dTLB-load-misses"},
    {"data-tlb-store-misses", "dTLB-store-misses"},
    {"instruction-tlb-load-misses", "iTLB-load-misses"},
    {"branch-prediction-misses", "branch-misses"},
};

struct parse {
    struct exegesis_flags *flags;
    const struct argp_state *state;
    const char *texts[FLAG_COUNT]; /* NULL for a flag that was not given */
};

/* The result lasts until the next call. */
static const char *spell(enum flag_name flag)
{
    static char text[64];
    TABLE_EACH(option, flag_table) {
        if (option->key == FIRST_KEY + (int)flag) {
            snprintf(text, sizeof text, "--%s", option->name);
            break;
        }
    }
    return text;
}

static void refuse(const struct parse *parse, enum flag_name flag, const char *reason)
{
    argp_error(parse->state, "%s=%s cannot be honoured: %s", spell(flag), parse->texts[flag],
               reason);
}

/* llvm-exegesis takes these too, so a script goes on. */
static void pass_over(const struct parse *parse, enum flag_name flag, const char *reason)
{
    if (parse->texts[flag] && *parse->texts[flag])
        fprintf(stderr, "opsweep: %s has no effect: %s\n", spell(flag), reason);
}

static long number(const struct parse *parse, enum flag_name flag, long least, long most,
                   long otherwise)
{
    const char *text = parse->texts[flag];
    return text ? options_number(parse->state, spell(flag), text, least, most) : otherwise;
}

static double distance(const struct parse *parse, enum flag_name flag)
{
    const char *text = parse->texts[flag] ? parse->texts[flag] : "0.1";
    char *end = NULL;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= 0) || isinf(value))
        argp_error(parse->state, "%s takes a number from 0 up, not `%s`", spell(flag), text);
    return value;
}

/* The position of the flag's value among the choices, or `otherwise` if it was not given. */
static size_t choice(const struct parse *parse, enum flag_name flag, const char *choices,
                     size_t otherwise)
{
    const char *text = parse->texts[flag];
    return text ? options_choose(parse->state, spell(flag), text, choices) : otherwise;
}

static bool is_on(const struct parse *parse, enum flag_name flag)
{
    return choice(parse, flag, "false, true, 0, 1", 0) % 2;
}

static const char *path(const struct parse *parse, enum flag_name flag)
{
    return parse->texts[flag] && *parse->texts[flag] ? parse->texts[flag] : NULL;
}

static void add_counter(const struct parse *parse)
{
    struct exegesis_flags *flags = parse->flags;
    struct buffer choices = {0};
    TABLE_EACH(counter, validation_counters)
        buffer_printf(&choices, "%s%s", choices.size > 0 ? ", " : "", counter->name);
    const struct results_counter *counter =
        &validation_counters[choice(parse, VALIDATION_COUNTER, buffer_text(&choices), 0)];
    buffer_free(&choices);
    if (text_list_contains(&flags->options.selection.events, counter->event))
        return;
    *ARRAY_PUSH(&flags->counters) = *counter;
    text_list_add(&flags->options.selection.events, counter->event);
}

static void read_subjects(const struct parse *parse)
{
    struct exegesis_flags *flags = parse->flags;
    long index = number(parse, OPCODE_INDEX, -1, INT_MAX, 0);
    flags->opcode_index = MAX(index, 0);
    flags->takes_all_opcodes = index == -1;
    flags->snippets_path = path(parse, SNIPPETS_FILE);
    if ((index != 0) + (flags->opcodes.count > 0) + !!flags->snippets_path != 1)
        argp_error(parse->state, "give one of --opcode-name, --opcode-index and --snippets-file");
    flags->most_forms = (size_t)number(parse, MAX_CONFIGS, 1, INT_MAX, 1);
}

/* The meters always subtract a short run from a longer one, as the middle-half modes ask. */
static void read_repetition(const struct parse *parse)
{
    struct exegesis_flags *flags = parse->flags;
    enum repetition mode = (enum repetition)choice(
        parse, REPETITION_MODE, "loop, middle-half-loop, min, duplicate, middle-half-duplicate", 0);
    long body = number(parse, LOOP_BODY_SIZE, 0, UINT_MAX, 0);
    long least = MAX(number(parse, MIN_INSTRUCTIONS, 0, UINT_MAX, DEFAULT_MIN_INSTRUCTIONS), 1);
    if (flags->mode == BENCHMARK_UOPS) {
        pass_over(parse, REPETITION_MODE, "the experiments of --mode=uops have loops of their own");
        pass_over(parse, LOOP_BODY_SIZE, "the experiments of --mode=uops have loops of their own");
        mode = REPEAT_LOOP;
        body = 0;
    }
    bool loops = mode <= REPEAT_MIN;
    bool duplicates = mode >= REPEAT_MIN;
    if (!loops)
        pass_over(parse, LOOP_BODY_SIZE, "duplicated code has --min-instructions instructions");
    if ((loops && body > MOST_IN_A_LOOP) || (duplicates && least > MOST_IN_A_LOOP))
        fprintf(stderr, "opsweep: the loop is cut to the limit of %d instructions\n",
                MOST_IN_A_LOOP);
    if (loops)
        flags->loop_sizes[flags->loop_size_count++] = (uint32_t)MIN(body, MOST_IN_A_LOOP);
    if (duplicates)
        flags->loop_sizes[flags->loop_size_count++] = (uint32_t)MIN(least, MOST_IN_A_LOOP);
    long usual = flags->snippets_path && flags->mode != BENCHMARK_UOPS ? DEFAULT_ROUNDS : 1;
    long repeats = number(parse, REPEAT_COUNT, 1, UINT_MAX, usual);
    flags->repeats = (uint32_t)MAX(repeats, loops ? howmany(least, DEFAULT_MIN_INSTRUCTIONS) : 1);
    static const char *const aggregations[] = {"median", "min", "max", "mean", "min-variance"};
    flags->aggregation =
        aggregations[choice(parse, AGGREGATION_MODE, "median, min, max, mean, min-variance", 0)];
}

static void read_execution(const struct parse *parse)
{
    struct exegesis_flags *flags = parse->flags;
    long cpu = number(parse, PROCESS_CPU, -1, CPU_SETSIZE - 1, -1);
    flags->options.names_cpus = cpu >= 0;
    if (cpu >= 0)
        CPU_SET((size_t)cpu, &flags->options.cpus);
    flags->phase = (enum exegesis_phase)choice(
        parse, PHASE,
        "prepare-snippet, prepare-and-assemble-snippet, assemble-measured-code, measure",
        PHASE_MEASURE);
    flags->shows_progress = is_on(parse, PRINT_PROGRESS);
    if (choice(parse, EXECUTION_MODE, "subprocess, inprocess", 0))
        fputs("opsweep: --execution-mode=inprocess: the code still runs in a sandboxed process\n",
              stderr);
    if (is_on(parse, LOWER_SSE_REGISTERS))
        pass_over(parse, LOWER_SSE_REGISTERS, "the planner chooses an opcode's registers");
    if (is_on(parse, DUMMY_COUNTERS)) {
        flags->options.meter = "clock";
        fputs("opsweep: --use-dummy-perf-counters: the figures are real, from the clock\n", stderr);
    }
    /* Up to LLVM 15 this was a switch. */
    const char *object = parse->texts[DUMP_OBJECT];
    bool is_off = !object || text_matches(object, "false") || text_equal(object, "0");
    flags->object_path = is_off                                                    ? NULL
                         : text_matches(object, "true") || text_equal(object, "1") ? ""
                                                                                   : object;
    if (number(parse, LBR_PERIOD, 0, UINT_MAX, 0) == 0)
        return;
    if (flags->mode == BENCHMARK_UOPS) {
        pass_over(parse, LBR_PERIOD, "branch records give times, and --mode=uops wants none");
        return;
    }
    flags->options.meter = "lbr";
    fputs("opsweep: --x86-lbr-sample-period selects the LBR meter, which keeps its own period\n",
          stderr);
}

static void read_analysis(const struct parse *parse)
{
    struct exegesis_flags *flags = parse->flags;
    flags->clusters_path = path(parse, CLUSTERS_FILE);
    flags->inconsistencies_path = path(parse, INCONSISTENCIES_FILE);
    if (!parse->texts[CLUSTERS_FILE] && !flags->inconsistencies_path)
        flags->clusters_path = "-";
    if (!flags->clusters_path && !flags->inconsistencies_path)
        argp_error(parse->state, "name a file, or -, for --analysis-clusters-output-file or "
                                 "--analysis-inconsistencies-output-file");
    if (is_on(parse, OVERRIDE_CPU) && !flags->mcpu)
        refuse(parse, OVERRIDE_CPU, "it needs --mcpu with the name of a CPU");
    flags->analysis = (struct analysis_request){
        .mcpu = flags->mcpu,
        .filter = (enum analysis_filter)choice(parse, FILTER, "all, reg-only, mem-only", 0),
        .rules = {.is_naive = choice(parse, CLUSTERING, "dbscan, naive", 0),
                  .epsilon = distance(parse, CLUSTERING_EPSILON),
                  .fewest_points = (size_t)number(parse, NUMPOINTS, 0, INT_MAX, 3)},
        .inconsistency_epsilon = distance(parse, INCONSISTENCY_EPSILON),
        .shows_unstable = is_on(parse, DISPLAY_UNSTABLE)};
}

static void read_all(const struct parse *parse)
{
    static const char modes[] = "latency, inverse_throughput, uops, analysis";
    struct exegesis_flags *flags = parse->flags;
    struct error error;
    if (!parse->texts[MODE])
        argp_error(parse->state, "expected --mode with one of %s", modes);
    flags->mode = (enum benchmark_mode)choice(parse, MODE, modes, 0);
    flags->is_analysis = flags->mode == BENCHMARK_MODES;
    for (enum flag_name flag = FIRST_FOR_MEASURING; flag < FLAG_COUNT; flag++)
        if ((flag >= FIRST_FOR_ANALYSIS) != flags->is_analysis)
            pass_over(parse, flag,
                      flags->is_analysis ? "--mode=analysis measures nothing"
                                         : "it is for --mode=analysis");
    pass_over(parse, MATTR, "the features are those of the CPU at hand");
    if (path(parse, MTRIPLE) && !text_matches(parse->texts[MTRIPLE], "x86_64*"))
        refuse(parse, MTRIPLE, "opsweep knows only x86_64");
    flags->benchmarks_path = path(parse, BENCHMARKS_FILE) ? parse->texts[BENCHMARKS_FILE] : "-";
    flags->llvm_bin = path(parse, LLVM_BIN);
    flags->mcpu = path(parse, MCPU);
    if (flags->mcpu && text_equal(flags->mcpu, "native"))
        flags->mcpu = NULL;
    if (flags->mcpu && !llvm_check_cpu_name(flags->mcpu, &error))
        refuse(parse, MCPU, error.message);
    if (flags->is_analysis) {
        read_analysis(parse);
        return;
    }
    read_subjects(parse);
    read_repetition(parse);
    read_execution(parse);
}

static error_t parse_flag(int key, char *text, struct argp_state *state)
{
    struct parse *parse = state->input;
    parse->state = state;
    if (key == ARGP_KEY_END)
        read_all(parse);
    if (key == ARGP_KEY_ARG)
        argp_error(state, "unexpected argument `%s`; files are named by flags", text);
    if (key < FIRST_KEY || key >= FIRST_KEY + FLAG_COUNT)
        return ARGP_ERR_UNKNOWN;
    enum flag_name flag = (enum flag_name)(key - FIRST_KEY);
    parse->texts[flag] = text ? text : "true";
    if (flag == OPCODE_NAME)
        text_list_split(&parse->flags->opcodes, parse->texts[flag], ",");
    if (flag == VALIDATION_COUNTER)
        add_counter(parse);
    if (flag == HELP)
        argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
    if (flag == VERSION) {
        puts("opsweep " OPSWEEP_VERSION);
        exit(EXIT_SUCCESS);
    }
    return 0;
}

void exegesis_flags_parse(struct exegesis_flags *flags, int count, char **arguments)
{
    static const struct argp argp = {
        .options = flag_table,
        .parser = parse_flag,
        .doc =
            "Takes llvm-exegesis's flags, with one dash or two, and reads and writes its YAML. A "
            "link named llvm-exegesis does the same.\v"
            "Examples:\n"
            "  opsweep exegesis -mode=latency -opcode-name=IMUL64rr\n"
            "  opsweep exegesis -mode=uops -opcode-index=-1 -benchmarks-file=uops.yaml\n"
            "  opsweep exegesis -mode=analysis -benchmarks-file=uops.yaml"};
    *flags = (struct exegesis_flags){.options.meter = "auto"};
    argp_parse(&argp, count, arguments, ARGP_LONG_ONLY, NULL, &(struct parse){flags});
}

void exegesis_flags_free(struct exegesis_flags *flags)
{
    options_free(&flags->options);
    text_list_free(&flags->opcodes);
    free(flags->counters.items);
}
