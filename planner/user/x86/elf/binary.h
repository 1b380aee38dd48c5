/* An ELF object, program or library, with an address for all that is in it. Nothing is copied. */
#pragma once

#include "support/buffer.h"
#include "support/error.h"
#include "support/memory.h"

struct binary_section {
    const char *name;
    uint64_t address, size;
    uint64_t file_address;
    const uint8_t *data; /* NULL for zeros */
    bool is_code, is_writable, is_thread_local;
    bool is_set_by_loader; /* writable in the file, even if not once the program runs */
};

enum symbol_kind {
    SYMBOL_LABEL,
    SYMBOL_FUNCTION,
    SYMBOL_INDIRECT, /* an IFUNC: its address is that of the code that chooses a function */
    SYMBOL_OBJECT,
    SYMBOL_SECTION,
    SYMBOL_NUMBER,
    SYMBOL_UNDEFINED,
};

struct binary_symbol {
    const char *name;
    const char *version; /* or NULL */
    uint64_t address, size;
    enum symbol_kind kind;
    bool is_global, is_weak, is_old_version;
    bool starts_extent; /* though it is only a label */
};

struct binary_relocation {
    uint64_t address;
    int64_t addend;
    uint32_t type;
    uint32_t symbol; /* its position */
};

struct stretch {
    uint64_t address, size;
};

/* A binary goes at the start of the first of two rooms that holds it. Its thread-local data goes at
 * the end of a third. */
struct binary_place {
    struct stretch small, large, thread_local;
};

/* Starts zeroed. It points into the file's bytes, which must outlast it. */
struct binary {
    struct Elf *elf;
    ARRAY(struct binary_section) sections;       /* those that are loaded, by address */
    ARRAY(struct binary_symbol) symbols;         /* of all its tables */
    ARRAY(struct binary_relocation) relocations; /* by address */
    ARRAY(struct stretch) extents; /* functions and variables, by address; a size may be 0 */
    uint64_t bias;                 /* added to a linked file's addresses */
    uint64_t end, thread_start;
    bool is_linked;
    bool is_fixed; /* linked for one address, so that its pointers have no relocations */
};

bool binary_is_elf(struct bytes file);
/* Close it in any case. */
bool binary_open(struct binary *binary, struct bytes file, const struct binary_place *place,
                 struct error *error);
/* Makes one of nothing but this code. */
void binary_open_code(struct binary *binary, struct bytes code, uint64_t address);
/* Call it after setting `starts_extent`. */
void binary_update_extents(struct binary *binary);
void binary_close(struct binary *binary);

/* Each returns NULL if there is none. */
const struct binary_section *binary_section_at(const struct binary *binary, uint64_t address);
const struct binary_section *binary_find_section(const struct binary *binary, const char *name);
const struct binary_symbol *binary_find_symbol(const struct binary *binary, const char *name);
/* As the file has them, without relocations. Empty unless one section holds them all. */
struct bytes binary_bytes(const struct binary *binary, struct stretch stretch);
/* The function or variable at an address in a section, or else the gap between two of them, and
 * then it returns false. */
bool binary_extent_at(const struct binary *binary, uint64_t address, struct stretch *extent);
/* The position of the first relocation at or after the address. */
size_t binary_first_relocation(const struct binary *binary, uint64_t address);

static inline bool stretch_holds(struct stretch stretch, uint64_t address)
{
    return address - stretch.address < stretch.size;
}

static inline uint64_t stretch_end(struct stretch stretch)
{
    return stretch.address + stretch.size;
}
