/* --dump-object-to-disk */
#pragma once

#include "reports/exegesis/benchmark.h"

/* Writes an ELF object with each benchmark's code as a function: foo, foo_2 and so on. An empty
 * path asks for a new file in the folder for temporary ones. Says where it is. */
bool object_dump_write(const benchmarks *list, const char *path, struct error *error);
