/* Where a user's snippet finds things. All are below 2 GiB, so that any operand can reach them. */
#pragma once

#define END_OF_USER_SPACE 0x7ffffffff000U

enum {
    IMAGE_ADDRESS = 0x71000000, /* the sections of the assembled file */
    LIVE_IN_ADDRESS = 0x71c00000,
    LIVE_IN_SIZE = 1 << 20,
    /* Memory of its own for each pointer. Some cores tell cache lines apart by a hash of these
     * addresses' upper bits, so their size is no power of two. */
    ARENAS_ADDRESS = 0x24000000,
    ARENA_COUNT = 64,
    ARENA_SIZE = (16 << 20) + (128 << 10),
    ARENA_LEAD_IN = (2 << 20) + (32 << 10), /* before its pointer */
    SCRATCH_START = ARENAS_ADDRESS - (64 << 20),
    SCRATCH_END = 0x6f000000,
    CALLBACK_ADDRESS = 0x6fd00f00, /* a function that returns 0 */
    SLOTS_ADDRESS = 0x6ff00d00,    /* the constants and variables of the code that we add */
    LOWEST_ADDRESS = 0x10000,      /* so that a null pointer faults whoever runs it */
    /* Two windows that are mapped on demand, and places in them. */
    STACK_WINDOW = 0x72000000,
    STACK_POINTER = 0x73000980,
    FRAME_SIZE = 1024, /* from there up to rbp */
    DATA_WINDOW = 0x74000000,
    EXTERNALS_ADDRESS = 0x74000000, /* symbols that the file uses and does not define */
    STRAYS_ADDRESS = 0x75000000,    /* what relative operands pointed at in another program */
    AREA_SIZE = 0x1000000,          /* of each of those two */
    SEGMENTS_ADDRESS = 0x77000680,  /* where fs and gs point */
    RESULTS_ADDRESS = 0x77800000,   /* what calls on the way to a loop are taken to return */
    SPARE_ADDRESS = 0x78000e80,     /* where memory points that nothing is known of */
    DATA_WINDOW_END = 0x7c000000,
};
