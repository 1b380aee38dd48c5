/* The formats of `export`. A new one is a file in this folder and a row in formats.c. */
#pragma once

#include "schema/database.h"
#include "support/memory.h"

#include <stdio.h>

struct rank_range {
    long first, last;
};

struct export_request {
    struct database *database; /* with `scope` chosen, if the format needs it */
    FILE *output;
    int64_t run_id;                     /* 0 for the newest results */
    const char *model_label;            /* NULL for the newest model */
    const char *mode, *mcpu, *llvm_bin; /* NULL for the defaults */
    const char *llvm_src;
    ARRAY(struct rank_range) ranks; /* of findings; empty for all */
    bool shows_host;
};

typedef bool export_writer(const struct export_request *request, struct error *error);

enum export_trait {
    EXPORT_TAKES_MODE = 1 << 0,
    EXPORT_TAKES_MCPU = 1 << 1,
    EXPORT_TAKES_LLVM_BIN = 1 << 2,
    EXPORT_TAKES_LLVM_SRC = 1 << 3,
    EXPORT_NEEDS_LLVM_SRC = 1 << 4,
    EXPORT_HAS_NO_SCOPE = 1 << 5, /* it reads a stored comparison, or a machine */
    EXPORT_TAKES_FINDINGS = 1 << 6,
};

struct export_format {
    const char *name, *summary;
    export_writer *write;
    unsigned traits;
};

/* Ends with a NULL name. */
extern const struct export_format export_formats[];

export_writer export_csv, export_json, export_uops_xml, export_tablegen, export_exegesis;
export_writer export_llvm_model, export_llvm_patch;
