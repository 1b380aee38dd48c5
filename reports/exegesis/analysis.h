/* llvm-exegesis's analysis mode: benchmarks in clusters, held against a scheduling model. */
#pragma once

#include "reports/exegesis/clusters.h"
#include "reports/exegesis/identify.h"

enum analysis_filter {
    ANALYSE_ALL,
    ANALYSE_REGISTERS,
    ANALYSE_MEMORY,
};

struct analysis_request {
    const struct llvm *llvm;
    const char *mcpu; /* NULL for the benchmarks' own CPU */
    enum analysis_filter filter;
    struct cluster_rules rules;
    double inconsistency_epsilon;
    bool shows_unstable; /* and only those */
};

/* A benchmark that has a result. Its first instruction speaks for it. */
struct analysis_row {
    const struct benchmark *benchmark;
    const struct llvm_instruction *instruction; /* NULL if this LLVM does not know it */
    struct buffer assembly;
    const char *class_name; /* empty if unknown */
    const struct cluster_point *point;
};

struct analysis {
    const struct analysis_request *request;
    const char *mcpu;
    enum benchmark_mode mode;
    text_list keys;                  /* the dimensions of each point */
    ARRAY(struct analysis_row) rows; /* by cluster, without the noise */
    size_t points, clusters, unknown;
    struct identities identities;
    struct cluster_point *cluster_points;
    double *values;
};

/* Fails unless the benchmarks with results share their mode, CPU and keys. The request and the list
 * must outlast it. Close it even after a failure. */
bool analysis_open(struct analysis *analysis, const struct analysis_request *request,
                   const benchmarks *list, struct error *error);
void analysis_write_clusters(const struct analysis *analysis, FILE *output);
/* A page of the classes in which some cluster is not where the model puts it. */
bool analysis_write_inconsistencies(const struct analysis *analysis, FILE *output,
                                    struct error *error);
void analysis_close(struct analysis *analysis);
