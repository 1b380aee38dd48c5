/* The extensions that a CPU and its kernel allow, as config/x86/features.ini names them. */
#pragma once

#include "isa/x86/form.h"
#include "support/text.h"

struct feature {
    char *name;
    bool is_present;
    text_list isa_sets, mnemonics; /* those that need it */
    text_list families; /* patterns of sets that need it, and perhaps more than the table knows */
};

/* What is known of one ISA set, kept because thousands of forms share it. */
struct isa_verdict {
    const char *isa;
    const char *missing;
};

struct features {
    ARRAY(struct feature) all;
    text_list baseline;
    ARRAY(struct isa_verdict) verdicts;
};

/* Those of the calling thread's core. */
void features_detect(struct features *features);
/* Exactly the named ones (with wildcards), to plan for a CPU that is not at hand. */
void features_assume(struct features *features, const char *names);
bool features_have(const struct features *features, const char *name);
/* The first feature that the form needs and the CPU lacks, or NULL if it has them all.
 * For an ISA set that the table does not know, it is `form->isa` itself. */
const char *features_missing(struct features *features, const struct form *form);
void features_free(struct features *features);
