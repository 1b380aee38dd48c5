/* Private to this folder: reads a binary's symbols, relocations and unwinding table. */
#pragma once

#include "planner/user/x86/elf/binary.h"

#include <gelf.h>

/* A section, at its position in the file. */
struct placed_section {
    GElf_Shdr header;
    uint64_t address;    /* 0 if a program would not load it */
    size_t first_symbol; /* of a symbol table, in the binary's list */
    size_t symbol_count;
};

typedef ARRAY(struct placed_section) placed_sections;

/* Common symbols get room from the binary's end on, which grows by it. */
void tables_read_symbols(struct binary *binary, placed_sections *sections);
/* It needs the symbols, and the binary's own list of sections. */
void tables_read_relocations(struct binary *binary, const placed_sections *sections);
