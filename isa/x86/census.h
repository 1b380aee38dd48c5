/* How often some machine code uses each form. */
#pragma once

#include "support/lookup.h"
#include "support/memory.h"

extern const int census_elf_machine;

struct census_entry {
    const char *form; /* empty for all that the catalogue lacks */
    double weight;
    double same_register_weight; /* the part of that with one register as all its sources */
};

/* Starts zeroed. */
struct census {
    double total;
    ARRAY(struct census_entry) entries;
    struct lookup encodings, forms;
};

/* Straight code that runs `weight` times. */
void census_add_block(struct census *census, struct bytes code, double weight);
/* A stretch of a program. An instruction counts once, several times if it is in a loop, and not at
 * all if it is padding. The stretch may begin within an instruction if `is_cut`. */
void census_add_text(struct census *census, struct bytes code, bool is_cut);
/* Adds another, scaled to a total of 1. */
void census_add_shares(struct census *census, const struct census *other);
void census_free(struct census *census);
