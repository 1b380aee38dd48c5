/* Compares one CPU's results with one scheduling model, and stores the outcome. */
#pragma once

#include "isa/x86/census.h"
#include "reports/llvm/tools.h"
#include "schema/database.h"

struct comparison_request {
    const struct llvm *llvm;
    const char *mcpu;
    int64_t cpu; /* as in `scope`, which is already chosen */
    /* A label that the user chose replaces any model of the same runs that has it. Any other does
     * so only if that model gave the same answers, and otherwise gets a number. */
    const char *label;
    bool is_label_chosen;
    const char *changed_by; /* the name of the user's file that changed the model, or NULL */
    const char *td;         /* that file's path, if it is the whole model */
    struct census *census;  /* of the user's code; if empty, it gets the installed programs */
    const char *usage;      /* says what it counts */
};

/* Returns the new model's id, or 0 on failure. The database is locked only after all of llvm-mca's
 * answers are in. */
int64_t comparison_run(struct database *database, const struct comparison_request *request,
                       struct error *error);
