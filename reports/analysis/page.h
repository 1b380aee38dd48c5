/* Analyses as one self-contained HTML page. */
#pragma once

#include "reports/analysis/analysis.h"

#include <stdio.h>

/* Starts zeroed. */
struct analysis_page {
    struct buffer loops;
    size_t count, left_out;
};

/* Whether another subject fits. A browser would choke on a whole file of blocks. */
bool analysis_page_has_room(const struct analysis_page *page);
/* Adds one subject's analyses, one for each CPU and made with DETAIL_TIMELINE, if there is room. */
void analysis_page_add(struct analysis_page *page, const struct analysis *analyses, size_t count,
                       unsigned view);
void analysis_page_write(const struct analysis_page *page, FILE *output);
void analysis_page_free(struct analysis_page *page);
