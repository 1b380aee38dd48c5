/* An object file's code and data, laid out from IMAGE_ADDRESS on and relocated. */
#pragma once

#include "support/buffer.h"
#include "support/error.h"
#include "support/memory.h"

struct image_section {
    const char *name;
    uint64_t address, size; /* the address is 0 if the section is not loaded */
    bool is_code;
};

struct image_symbol {
    const char *name;
    uint64_t address;
    size_t section; /* its position, or 0 if it is in none */
    bool is_undefined;
};

enum use_kind {
    USE_ABSOLUTE,
    USE_RELATIVE,
    USE_JUMP,
    USE_CALL,
};

/* A place that names a symbol that nothing defines. It has been given scratch memory. */
struct undefined_use {
    const char *name;
    uint64_t address;
    enum use_kind kind;
};

/* Starts zeroed. Names point into the object file. */
struct image {
    struct buffer content;
    ARRAY(struct image_section) sections;
    ARRAY(struct image_symbol) symbols;
    ARRAY(struct undefined_use) undefined_uses;
    bool has_relocations;
};

/* Free the image in any case. */
bool image_load(struct image *image, struct bytes object, struct error *error);
/* Adds a section of code that came as bytes. */
void image_add_code(struct image *image, struct bytes code);
/* NULL if there is none. */
const struct image_symbol *image_find_symbol(const struct image *image, const char *name);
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
