/* One document of llvm-exegesis's YAML. */
#pragma once

#include "support/buffer.h"
#include "support/error.h"
#include "support/text.h"

#include <stdio.h>

#define BENCHMARK_UOPS_KEY "NumMicroOps"

enum {
    BENCHMARKS_MAX_FILE = 512 << 20,
};

enum benchmark_mode {
    BENCHMARK_LATENCY,
    BENCHMARK_THROUGHPUT,
    BENCHMARK_UOPS,
    BENCHMARK_MODES,
};

struct benchmark_measurement {
    char *key;
    double value, per_snippet; /* the first is per instruction */
};

struct benchmark_counter {
    const char *name;
    double count;
};

/* Starts zeroed, and owns what it holds. */
struct benchmark {
    enum benchmark_mode mode;
    size_t line;            /* of the file that it was read from */
    text_list instructions; /* such as "ADD64rr RAX RAX RBX" */
    struct buffer config, cpu, triple, error, info;
    struct buffer code; /* holds the instructions, perhaps among others; may be empty */
    int64_t min_instructions;
    ARRAY(struct benchmark_measurement) measurements;
    ARRAY(struct benchmark_counter) counters; /* validation counters, which are only written */
};

typedef ARRAY(struct benchmark) benchmarks;

const char *benchmark_mode_name(enum benchmark_mode mode);
/* In any letter case. BENCHMARK_MODES if there is none of that name. */
enum benchmark_mode benchmark_mode_find(const char *name);
/* Adds to the measurement with that key, which starts at zero. */
void benchmark_add(struct benchmark *benchmark, const char *key, double value, double per_snippet);
/* NULL if it has none with that key. */
const struct benchmark_measurement *benchmark_find(const struct benchmark *benchmark,
                                                   const char *key);
/* Whether it has measurements and no error. */
bool benchmark_has_result(const struct benchmark *benchmark);
/* Appends the instructions, or only their opcodes, with "; " between them. */
void benchmark_append_instructions(struct buffer *text, const struct benchmark *benchmark,
                                   bool only_opcodes);
void benchmark_free(struct benchmark *benchmark);
void benchmarks_free(benchmarks *list);

/* Adds each document, with the field names of any LLVM, and fails if there is none. `origin` names
 * the text in errors. Free the list in any case. */
bool benchmarks_parse(benchmarks *list, struct bytes text, const char *origin, struct error *error);
/* The same for a file, or standard input for "-". */
bool benchmarks_read(benchmarks *list, const char *path, struct error *error);
/* Every LLVM reads the old field names, and only newer ones the new. */
bool benchmarks_write(const benchmarks *list, bool has_new_names, FILE *output,
                      struct error *error);
