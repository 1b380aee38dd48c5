/* From any machine code back to the catalogue. */
#pragma once

#include "isa/x86/catalogue.h"

/* The form of the instruction that `code` starts with, or NULL if the catalogue lacks it. `*size`
 * is the instruction's length, or 0 if there is none. */
const struct catalogue_entry *recognise_form(struct bytes code, size_t *size);
/* The same for an instruction that form_decode has described. Where the catalogue lacks the shape
 * of its address, this is the form that differs only in that. */
const struct catalogue_entry *recognise_nearest_form(const struct form *decoded);
