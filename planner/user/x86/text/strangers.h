/* Tells what an input is that is no x86-64 assembly, so that its error can name the remedy. */
#pragma once

#include "planner/user/source.h"

/* Each returns the rest of a sentence that starts with the input's name, or NULL. */
const char *strangers_name_file(struct bytes file);
/* Only a guess, for text that did not assemble. */
const char *strangers_name_text(const struct source *source);
/* A function that takes its arguments from a 32-bit stack may well assemble in 64-bit mode. */
bool strangers_is_32_bit(const struct source *source);
