/* What a patch says for itself. */
#pragma once

#include "reports/patch/draft.h"

#include <stdio.h>

/* A commit message, with the evidence and the command that regenerates LLVM's tests. */
void message_write(FILE *output, const struct draft *draft);
/* For a draft that changes nothing. Returns false. */
bool message_explain_nothing(const struct draft *draft, struct error *error);
