/* The functions of a binary: where they are, and which of them a name means. */
#pragma once

#include "planner/user/x86/elf/linker.h"
#include "support/text.h"

struct function {
    struct stretch code;
    const struct binary_symbol *symbol; /* NULL for code that no label names */
};

typedef ARRAY(struct function) functions;

/* Appends all in address order, without their cold parts and without a program's start-up code.
 * Code before a section's first function is one without a symbol. */
void functions_list(const struct binary *binary, functions *list);
/* Makes each label that starts a function the start of an extent, so that it is loaded alone. */
void functions_mark(struct binary *binary);
/* Appends the one that is meant: by its symbol, with or without a version, by its demangled name,
 * or by its address. An IFUNC that this machine has not chosen for gives all that it may choose. */
bool functions_find(const struct module *module, const char *name, functions *list,
                    struct error *error);
/* Adds a name for each, as a person would write it; it is empty for one without a symbol. */
void functions_name(const functions *list, text_list *names);
/* Whether the code's last instruction, padding aside, is one that a function can end with. */
bool functions_is_closed(struct bytes code);
/* Whether only the assembler or the function that holds it would know the label. */
bool functions_is_local_label(const char *name);
/* Whether nothing in an object's other sections refers to this one. */
bool functions_is_orphan(const struct binary *binary, const struct binary_section *section);
