/* Makes a job's loop out of code that was written to stand somewhere else. */
#pragma once

#include "planner/user/snippet.h"
#include "planner/user/x86/image.h"
#include "planner/user/x86/start.h"

enum code_kind {
    CODE_BYTES,    /* its relative operands pointed into a program that is not here */
    CODE_ASSEMBLY, /* a whole section */
    CODE_REGION,   /* part of a section */
};

/* A stretch of an image. */
struct piece {
    enum code_kind kind;
    uint64_t address, size;
};

struct loop_request {
    struct image *image; /* a function of CODE_BYTES is relocated in it */
    struct piece body, setup;
    const struct start *start;
    bool is_function;   /* the body is called where it is, not copied */
    uint64_t loop_head; /* measure one pass of the body's loop that begins here; or 0 */
    uint32_t loop_instructions;
};

/* Whether the piece ends as a function does. `is_declared` says that its source names one. */
bool loop_is_function(const struct image *image, const struct piece *piece, bool is_declared);
/* Fills in all of the snippet but its name. */
bool loop_build(const struct loop_request *request, struct user_snippet *snippet,
                struct error *error);
