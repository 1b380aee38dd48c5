/* The registers and memory that a snippet starts from. Databases store these structs as they are,
 * so changing one changes the database format. */
#pragma once

#include "isa/x86/form.h"

enum {
    STATE_VECTOR_COUNT = 32,
    STATE_VECTOR_BYTES = 64,
    /* Low, so that 32-bit immediates and far pointers reach it. */
    STATE_CODE_ADDRESS = 0x70100400,
    /* The bytes between untimed set-up code and the loop. Other set-up code ends at the loop. */
    STATE_UNTIMED_SETUP_GAP = 14,
    STATE_PAGE = 4096,
    /* For a job that compares trips: the address of the byte before its next choice. A choice is
     * below STATE_TRIP_JITTERS for a short trip, and that much more for the same trip made long. */
    STATE_TAPE_ADDRESS = 0x6fe00a00,
    STATE_TRIP_JITTERS = 32,
    STATE_MOST_KEPT_BYTES = 4096,
};

struct machine_state {
    uint64_t gprs[GPR_COUNT];
    uint64_t flags;
    uint64_t masks[8];
    uint64_t fs_base, gs_base; /* 0 leaves them alone */
    uint64_t code_address;     /* of the first copy of the body */
    uint8_t vectors[STATE_VECTOR_COUNT][STATE_VECTOR_BYTES];
    uint8_t x87[8][16]; /* st0 to st7, or mm0 to mm7 */
    uint32_t mxcsr;
    uint16_t x87_control;
    uint16_t vector_bits; /* how much is loaded; the rest stays clean, which SSE code needs */
    uint8_t x87_depth;    /* values on the stack; 8 for MMX */
    uint8_t uses_evex;    /* loads the masks and the upper sixteen vectors */
    uint8_t uses_tiles;
    uint8_t unused[3];
    uint16_t kept_gprs; /* these go on from one run to the next, as a random generator's must */
};

enum region_kind {
    REGION_PRIVATE,
    REGION_CODE,   /* executable, and filled only once */
    REGION_SHARED, /* may have views */
    REGION_VIEW,   /* the same bytes as the earlier, shared region whose address is the pattern */
    /* Addresses whose pages are mapped when they are first touched, unless an earlier window or
     * any other region has them. The pattern is a texture, or the start of one. */
    REGION_WINDOW,
    REGION_CONSTANT, /* the snippet never writes to it, so it is filled only once */
    /* These three map nothing. They are written over other regions: */
    REGION_PATCH,   /* before each run */
    REGION_OVERLAY, /* once, over code */
    REGION_KEPT,    /* with what the last run left there */
};

/* Any number of these follow the registers, each followed by its pattern. */
struct state_region {
    uint64_t address, size;
    uint32_t pattern_size; /* the pattern repeats to fill the region */
    uint32_t kind;         /* enum region_kind */
};

/* Each aligned word of a window is `bits` plus the `mask` bits of a random number. */
struct texture {
    uint64_t bits, mask;
    uint32_t varies;      /* the random numbers differ from run to run */
    uint32_t is_constant; /* filled only once */
};

/* Runs are numbered from 0. */
static inline uint64_t texture_word(const struct texture *texture, uint64_t address, uint64_t run)
{
    uint64_t mixed = (address + (run << 48)) * 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93U;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93U;
    return texture->bits + ((mixed ^ mixed >> 32) & texture->mask);
}

/* All zero, with the control registers that a Linux process starts with. */
void state_init(struct machine_state *state);
void state_append_region(struct buffer *stored, uint64_t address, uint64_t size,
                         struct bytes pattern);
void state_append_region_of_kind(struct buffer *stored, enum region_kind kind, uint64_t address,
                                 uint64_t size, struct bytes pattern);
/* What follows the registers in a stored state. */
struct bytes state_regions(struct bytes stored);
/* Takes the next region off the front of `rest`. False at the end, or if it is cut short. */
bool state_next_region(struct bytes *rest, struct state_region *region, struct bytes *pattern);
