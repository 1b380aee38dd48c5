/* llvm-exegesis's command line. */
#pragma once

#include "cli/options.h"
#include "reports/exegesis/analysis.h"
#include "reports/exegesis/results.h"

enum exegesis_phase {
    PHASE_PREPARE,
    PHASE_ASSEMBLE_SNIPPET,
    PHASE_ASSEMBLE_ALL,
    PHASE_MEASURE,
};

struct exegesis_flags {
    bool is_analysis;
    enum benchmark_mode mode;
    const char *benchmarks_path, *mcpu, *llvm_bin;

    /* Measuring: */
    struct options options; /* the same request in our own terms */
    text_list opcodes;
    long opcode_index; /* 0 for none */
    bool takes_all_opcodes;
    const char *snippets_path;
    size_t most_forms; /* of an opcode */
    enum exegesis_phase phase;
    uint32_t loop_sizes[2]; /* each is measured, and the least result kept; 0 is the planner's */
    size_t loop_size_count;
    uint32_t repeats;
    const char *aggregation;
    ARRAY(struct results_counter) counters;
    bool shows_progress;
    const char *object_path; /* NULL for none, and empty for a temporary file */

    /* Analysis: */
    struct analysis_request analysis;
    const char *clusters_path, *inconsistencies_path; /* NULL for none */
};

/* Ends the program on --help, on wrong usage, and on a flag that cannot be honoured. */
void exegesis_flags_parse(struct exegesis_flags *flags, int count, char **arguments);
void exegesis_flags_free(struct exegesis_flags *flags);
