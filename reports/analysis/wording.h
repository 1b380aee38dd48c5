/* The words for an analysis's parts, which the table, the JSON and the page share. Each function
 * that takes a buffer appends to it. */
#pragma once

#include "reports/analysis/analysis.h"

enum {
    MOST_TRAITS = 8,
};

/* "pass" or "call". */
const char *wording_per(const struct analysis *analysis);
/* What about a limit's kind sets it, such as "taken branches"; nothing if its name says all. */
void wording_cause(struct buffer *text, const struct analysis *analysis, const struct limit *limit);
/* The limit's name, and its cause in brackets. */
void wording_limit(struct buffer *text, const struct analysis *analysis, const struct limit *limit);
/* What a fix of the bottleneck can gain, in a sentence or two. */
void wording_advice(struct buffer *text, const struct analysis *analysis);
void wording_instruction(struct buffer *text, const struct analysis *analysis, size_t instruction);
/* Its address in hexadecimal, unless it is the caller's. */
void wording_place(struct buffer *text, const struct analysis *analysis, size_t instruction);
/* Such as 1*FP01+2*LD01, or "none". */
void wording_ports(struct buffer *text, const struct machine *machine, const struct port_use *uses,
                   size_t count);
/* The name of each port, with commas between them. */
void wording_port_list(struct buffer *text, const struct machine *machine, uint64_t ports);
/* Such as "fused" or "chain". Returns their number. */
size_t wording_traits(const struct analysis *analysis, const struct analysis_line *line,
                      const char *traits[MOST_TRAITS]);
