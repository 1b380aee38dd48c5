/* The changes to LLVM's model that mend some or all findings of a stored comparison. */
#pragma once

#include "reports/llvm/tools.h"
#include "schema/database.h"

#include <stdio.h>

struct patch_request {
    struct database *database; /* with the table `chosen`, of the findings' ranks */
    int64_t model_id;
    const struct llvm *llvm; /* these two are for all but patch_write_records */
    const char *root;
    bool omits_stub; /* patch_write_records gives only the records */
};

/* A commit message and a diff for `patch -p1` in the root. Fails if there is nothing to change. */
bool patch_write_diff(FILE *output, const struct patch_request *request, struct error *error);
/* The model's whole file, as that diff leaves it. */
bool patch_write_file(FILE *output, const struct patch_request *request, struct error *error);
/* Without LLVM's sources: a record for each opcode that changes, and a stub target around them. */
bool patch_write_records(FILE *output, const struct patch_request *request, struct error *error);
