/* The CPUs of a database that `analyze` predicts for. */
#pragma once

#include "cli/options.h"
#include "isa/x86/cpu.h"
#include "reports/analysis/analysis.h"

struct analysis_cpus {
    struct analysis *items; /* this host's first, then the newest */
    size_t count;
    struct database *database;
};

/* Opens the options' database to read, and each CPU's best sweep or the one that --run names.
 * `patterns` may be empty; they choose CPUs by LLVM's name or the model's. Fails if there is no
 * sweep. Close it in any case. */
bool analysis_cpus_open(struct analysis_cpus *cpus, const struct options *options,
                        const text_list *patterns, const struct cpu *host, struct error *error);
void analysis_cpus_close(struct analysis_cpus *cpus);

/* As a user would type it to fill that database. */
void analysis_append_sweep_command(struct buffer *command, const char *database_path);
