/* Where a user's snippet finds things. All are below 2 GiB, so that any operand can reach them. */
#pragma once

enum {
    IMAGE_ADDRESS = 0x71000000, /* the sections of the assembled file */
    LIVE_IN_ADDRESS = 0x71c00000,
    LIVE_IN_SIZE = 1 << 20,
    /* Two windows that are mapped on demand, and places in them. */
    STACK_WINDOW = 0x72000000,
    STACK_POINTER = 0x73000800,
    DATA_WINDOW = 0x74000000,
    EXTERNALS_ADDRESS = 0x74000000, /* symbols that the file uses and does not define */
    STRAYS_ADDRESS = 0x75000000,    /* what relative operands pointed at in another program */
    AREA_SIZE = 0x1000000,          /* of each of those two */
    SCRATCH_ADDRESS = 0x78000000,
    DATA_WINDOW_END = 0x7c000000,
};
