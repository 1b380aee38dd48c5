/* The code whose use of each form ranks the findings of `compare`. */
#pragma once

#include "isa/x86/census.h"
#include "support/error.h"
#include "support/text.h"

/* Starts zeroed. */
struct compare_usage {
    struct census census; /* left empty without files */
    struct buffer name;
};

/* Each file is ELF, or of blocks, and they count alike whatever their sizes. */
bool compare_usage_read(struct compare_usage *usage, const text_list *paths, struct error *error);
void compare_usage_free(struct compare_usage *usage);
