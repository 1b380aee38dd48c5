/* Every form that Zydis knows, in order of name. The build finds them with tools/probe_forms.c. */
#pragma once

#include "isa/x86/form.h"

struct catalogue_entry {
    char name[FORM_NAME_SIZE];
    char mnemonic[24];
    uint8_t size;
    uint8_t encoding[INSTRUCTION_MAX_SIZE];
};

extern const struct catalogue_entry catalogue_entries[];
extern const size_t catalogue_size;

/* NULL if there is no such form. */
const struct catalogue_entry *catalogue_find(const char *name);
struct bytes catalogue_encoding(const struct catalogue_entry *entry);
void catalogue_decode(const struct catalogue_entry *entry, struct form *form);
/* A form that must exist, decoded once and kept. For one thread only. */
const struct form *catalogue_form(const char *name) __attribute__((returns_nonnull));
