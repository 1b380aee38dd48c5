/* Gives any bytes to each parser of users' input, and aborts if the result breaks a promise. Both
 * libFuzzer and the seeded tests call these. Each returns whether the input was accepted. */
#pragma once

#include "support/buffer.h"

#include <stdbool.h>

bool parse_source(struct bytes input); /* comments, regions, dialects, listings and annotations */
bool parse_values(struct bytes input); /* --hex and --reg */
bool parse_blocks(struct bytes input);
bool parse_benchmarks(struct bytes input); /* llvm-exegesis's YAML, and writing it again */
bool parse_object(struct bytes input);
bool parse_code(struct bytes input); /* machine code, as far as its job */
