/* The memory that is not ours to choose: the file's, the annotations' and the buffers'. */
#pragma once

#include "planner/user/x86/rehearsal/scratch.h"

/* What a word holds there. */
struct given {
    bool exists, is_random;
    bool is_blank; /* a variable that its program would have set by now */
    uint64_t bits;
};

/* Both take a word's address. */
struct given given_find(const struct scratch *scratch, uint64_t address);
struct given given_in_regions(const struct scratch *scratch, uint64_t address);
/* The memory that a register's buffer takes. A line of zeros follows one that has an end. */
struct state_region given_buffer_extent(const struct scratch *scratch, int gpr);
struct texture given_buffer_texture(enum buffer_content content);
