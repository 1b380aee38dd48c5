/* Turns assembly as people and tools write it into what GNU as takes, line for line. */
#pragma once

#include "planner/user/snippet.h"
#include "planner/user/source.h"

/* Each takes the region's position, and gives the label that marks it. */
#define REGION_BEGIN_LABEL "__opsweep_begin_%zu"
#define REGION_END_LABEL "__opsweep_end_%zu"

/* AT&T if there is a %register or a $number, unless `asked` says which. */
enum assembly_syntax dialect_detect(const struct source *source, enum assembly_syntax asked);
/* Whether a compiler's directives say that there is a function. */
bool dialect_declares_function(const struct source *source);
/* Appends as many lines as the source has. Fails on a directive that reads a file. */
bool dialect_translate(const struct source *source, enum assembly_syntax asked,
                       struct buffer *assembly, struct error *error);
