/* The part of a user's file that one piece of code needs, relocated, as a job's memory. */
#pragma once

#include "planner/user/x86/elf/linker.h"

struct image_section {
    uint64_t address, size;
    bool is_code, is_writable;
    uint8_t *data;
    uint64_t filled; /* only zeros follow this many bytes */
};

enum use_kind {
    USE_ABSOLUTE,
    USE_RELATIVE,
    USE_JUMP,
    USE_CALL,
};

/* A place that names a symbol which the user's files do not simply define. */
struct symbol_use {
    const char *name;
    uint64_t address;
    enum use_kind kind;
    enum symbol_fate fate;
};

/* Starts zeroed, and lasts no longer than its linker. */
struct image {
    const struct linker *linker;
    ARRAY(struct image_section) sections; /* by address; no two share a page */
    ARRAY(struct symbol_use) uses;
    uint64_t thread_pointer; /* 0 if it has no thread-local data */
    bool has_references;     /* the code refers to something in the file, or to a symbol */
    bool is_cut_short;       /* it refers to more than the limits allow */
};

struct image_request {
    struct stretch code, setup;
    /* The part of the code that runs. Calls from elsewhere in it are not followed. */
    struct stretch running;
    bool keeps_jumps; /* out of the code; a region's are redirected */
    bool is_one_pass; /* so that it comes nowhere near the end of a large array */
};

/* Loads the code, and all that it calls and refers to, the nearest first. */
void image_gather(struct image *image, struct linker *linker, const struct image_request *request);

/* NULL if nothing is loaded there. */
const struct image_section *image_section_at(const struct image *image, uint64_t address);
/* Empty unless all are loaded. */
struct bytes image_bytes(const struct image *image, uint64_t address, uint64_t size);
/* Whether the address is the file's, loaded or not, or that of a symbol that it lacks. */
bool image_holds(const struct image *image, uint64_t address);
/* Replaces bytes that image_bytes gives. */
void image_write(struct image *image, uint64_t address, struct bytes bytes);
/* The address as a disassembler shows it for the file. */
uint64_t image_file_address(const struct image *image, uint64_t address);
/* Appends every section as a region of a machine state. */
void image_append_regions(const struct image *image, struct buffer *regions);
void image_free(struct image *image);
