/* The records that TableGen makes of LLVM's x86 sources, as bridge.cpp prints them. */
#pragma once

#include "reports/llvm/sources.h"

enum {
    RECORD_MOST_FIELDS = 32,
};

/* The statement that made a record: for one of a multiclass, the outermost `defm`. */
struct location {
    const char *file; /* without its folder; NULL if there is none */
    int line;
};

/* A list's items, a dag's operator and arguments, or a single value. */
struct words {
    const char **items;
    size_t count;
};

struct record {
    const char *kind, *name;
    struct location location;
    struct words *fields; /* in the order in which they were asked for */
};

/* Starts zeroed. */
struct records {
    ARRAY(struct record) all; /* kind by kind */
    struct buffer text;
    const char **words;
    struct words *fields;
};

/* Each kind is "CLASS:FIELD:...", and the list ends with NULL. The answer is cached. */
bool records_load(struct records *records, const struct llvm_sources *sources,
                  const char *const *kinds, struct error *error);
/* Takes apart what `text` holds. */
void records_parse(struct records *records);
void records_free(struct records *records);

/* A field that is unset or missing reads as "" and 0. */
const char *record_text(const struct record *record, int field);
int record_number(const struct record *record, int field);
