/* The role of each input that the user left open, and the value that suits it. Roles are learnt
 * from how the code uses its inputs, and only ever rise, so learning ends. */
#pragma once

#include "isa/x86/state.h"
#include "planner/user/x86/rehearsal/datum.h"

enum role {
    ROLE_DATA,
    ROLE_STEADY, /* decides whether a loop goes on */
    ROLE_DOUBLE,
    ROLE_SINGLE, /* two of them make a normal double too */
    ROLE_HALF,
    ROLE_EXTENDED,
    ROLE_BASE,  /* the likeliest pointer in a sum of several */
    ROLE_SMALL, /* an index from memory */
    ROLE_STRIDE,
    ROLE_DIVISOR,
    ROLE_ZERO,
    ROLE_END, /* compared with a pointer */
    ROLE_POINTER,
    ROLE_FAR_END, /* read from too, as the end of a range that is worked from both sides */
    ROLE_CALLBACK,
};

enum {
    /* Rows of so many elements start on cache lines, and not all in the same sets. */
    ASSUMED_COUNT = 144,
    ASSUMED_OFFSET = 128, /* for a register of a loop that is given without its function */
    LONGEST_SEARCH = 256, /* through data of ours, before it finds a terminator or a null link */
    WORD = 8,
    LINE = 64,
    ASSUMED_STRIDE = 64,
    ASSUMED_SPAN = 1536, /* from a pointer to its end: a multiple of all the usual steps */
};

struct part {
    enum role role;
    uint8_t arena;  /* of a pointer, counted from 1; 0 until it needs one */
    uint8_t lane;   /* the bytes in each of its elements, where its use says so; or 0 */
    uint8_t skew;   /* of a pointer from a cache line's start, for the code's aligned accesses */
    bool is_link;   /* its pointers are tested for null, and the code loads more than one */
    bool runs_out;  /* those are null after a while */
    uint16_t start; /* one more than the origin whose end it may be, or 0 */
    uint64_t end;
};

/* Starts zeroed. */
struct casting {
    struct part parts[ORIGIN_COUNT];
    struct origins open; /* those whose values we choose */
    unsigned arena_count;
    unsigned layout;        /* each number puts the pointers at other offsets in their pages */
    uint64_t count;         /* what a register without a role holds; 0 makes it a pointer */
    bool has_random_floats; /* and not ones */
    bool has_changed;       /* a role has risen, so the values in use are out of date */
    bool needs_restart;     /* and going on with them would teach wrong lessons */
};

/* Raises the origin's role, if it is open. */
void casting_assign(struct casting *casting, int origin, enum role role);
/* The same for every load among the origins. */
void casting_assign_loads(struct casting *casting, const struct origins *from, enum role role);
/* Learns from a value that is used as an address: its leading term is a pointer. */
void casting_note_address(struct casting *casting, const struct datum *address);
/* Makes the address's other terms small. `index` is the register that was its index as it stood,
 * or NO_ORIGIN. With `insists`, those that are small already become smaller. */
void casting_tame(struct casting *casting, const struct datum *address, int index, bool insists);
void casting_align(struct casting *casting, const struct datum *address, unsigned alignment);
/* Learns from a comparison or a difference that an input is the pointer's end, if that is one. */
void casting_note_end(struct casting *casting, const struct datum *end,
                      const struct datum *pointer);

uint8_t casting_register_arena(int gpr);
/* Where an origin points when it is a pointer. */
uint64_t casting_pointer(struct casting *casting, int origin);
uint64_t casting_register_value(struct casting *casting, int gpr);
/* What memory should hold for the origin, which loads `lane` bytes, or 0 for a vector. */
struct texture casting_texture(struct casting *casting, int origin, unsigned lane);
enum pull casting_pull(const struct casting *casting, int origin);
/* Ones, or random numbers from 0.5 up to 2. */
struct texture texture_of_floats(enum element element, bool is_random);
