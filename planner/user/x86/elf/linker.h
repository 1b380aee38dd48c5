/* The binaries of one input in one address space, and what their symbols and relocations mean. */
#pragma once

#include "planner/user/x86/elf/host.h"
#include "support/file_map.h"

enum {
    LINKER_THREAD_POINTER = 0x1e000000,
    LINKER_STUBS = 0x71b00000, /* what a loader would supply for thread-local data */
    LINKER_TABLE = 0x71b10000, /* an object's global offset table */
    LINKER_TABLE_SIZE = 0xf0000,
    /* Of undefined symbols: far enough for a table each, and at different places in a page. */
    LINKER_SCRATCH_SPACING = (256 << 10) + 5 * 64,
};

enum module_role {
    MODULE_BODY,
    MODULE_SETUP,
    MODULE_LIBRARIES, /* one for each enum host_library, opened when a function of it is called */
    MODULE_COUNT = MODULE_LIBRARIES + HOST_LIBRARY_COUNT,
};

struct module {
    struct binary binary;
    struct host_twin twin;
    struct file_map file; /* of a library */
};

/* Starts zeroed. */
struct linker {
    struct module modules[MODULE_COUNT];
    ARRAY(const char *) undefined; /* each has scratch memory of its own */
};

enum symbol_fate {
    FATE_DEFINED,
    FATE_BORROWED,  /* from a library of this machine */
    FATE_UNDEFINED, /* and given scratch memory */
    FATE_UNCHOSEN,  /* an IFUNC, likewise */
    FATE_UNFIT,     /* its relocation is of an unknown kind, or too narrow for it */
};

/* A relocation's outcome. */
struct patch {
    uint64_t address;
    uint64_t words[2]; /* `size` bytes of these go there */
    uint8_t size;
    bool is_relative, is_thread_local;
    uint64_t target; /* an address that it makes known, or 0 */
    const char *name;
    enum symbol_fate fate;
};

/* The body comes first. The bytes must outlast the linker, which is to be freed in any case. */
bool linker_add_file(struct linker *linker, enum module_role role, struct bytes file,
                     struct error *error);
void linker_add_code(struct linker *linker, struct bytes code);
void linker_free(struct linker *linker);

/* The one that has a section there, or NULL. */
const struct module *linker_module_at(const struct linker *linker, uint64_t address);
/* Appends to `table`, which stands at LINKER_TABLE, any entry that the relocation needs. */
struct patch linker_relocate(struct linker *linker, const struct module *module,
                             const struct binary_relocation *relocation, struct buffer *table);
/* The code that stands at LINKER_STUBS. */
struct bytes linker_stubs(void);
