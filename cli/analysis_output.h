/* Analyses subjects on each CPU, and prints the results of `analyze` as they come. */
#pragma once

#include "cli/rows.h"
#include "reports/analysis/page.h"

/* Starts zeroed but for the first group. */
struct analysis_output {
    struct analysis *analyses; /* one for each CPU */
    size_t cpu_count;
    enum format format;
    unsigned view; /* ROW_MEASURED and ROW_BLOCKS */
    bool prints, explains;
    struct analysis_page *page; /* or NULL */

    size_t predicted, uncertain, failed;   /* subjects; the uncertain ones are also predicted */
    text_list missing_forms, lacking_cpus; /* what another sweep could add, and for which CPUs */
    struct rows rows;
    bool has_begun;
    struct buffer json;
};

void analysis_output_add(struct analysis_output *output, const struct subject *subjects,
                         size_t count);
/* Ends the rows, and says how to measure what `database_path` lacked. */
void analysis_output_end(struct analysis_output *output, const char *database_path);
