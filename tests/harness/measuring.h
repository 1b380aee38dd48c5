/* Runs `opsweep measure` on snippets that check their own values. */
#pragma once

#include "tests/harness/test.h"

/* Each crashes unless the comparison before it came out so. */
#define EQUAL "; je 7f; ud2; 7:\n"
#define BELOW "; jb 7f; ud2; 7:\n"

/* Checks that the command succeeds with these arguments, and returns the first row's cycles. */
#define MEASURE(...) measure_and_check(__FILE__, __LINE__, (const char *[]){__VA_ARGS__, NULL})
double measure_and_check(const char *file, int line, const char *const *arguments);
