/* The part of a generated model for the opcodes that their classes do not fit. */
#pragma once

#include "reports/tablegen/defaults.h"
#include "reports/tablegen/units.h"

/* Texts of TableGen, in the order of the file. Starts zeroed, and the caller frees them. */
struct exceptions {
    struct buffer reads; /* that the rest use */
    struct buffer cases; /* the writes that variants choose among */
    struct buffer variants;
    struct buffer own_writes; /* InstRWs, each after its write */
    struct buffer late_reads; /* those that keep their class's writes */
    struct buffer renaming;   /* eliminated moves and idioms */
    size_t opcode_count;      /* that have an InstRW */
    size_t late_count;        /* those of them that keep their class's writes */
};

void exceptions_write(struct exceptions *exceptions, const struct profiles *profiles,
                      const struct defaults *defaults, struct units *units);
