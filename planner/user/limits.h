/* How much of a user's code is accepted. Sizes are in bytes. */
#pragma once

enum {
    USER_MAX_SOURCE = 16 << 20,
    USER_MAX_CODE = 1 << 20,   /* one snippet, or its set-up code */
    USER_MAX_IMAGE = 4 << 20,  /* the data that one snippet refers to */
    USER_MAX_ZEROS = 32 << 20, /* besides, of data that starts as zeros */
    USER_MAX_LOOP = 8 << 20,   /* the copies of a snippet */
    USER_MAX_LINES = 500000,
    USER_MAX_SNIPPETS = 256,
    USER_MAX_ANNOTATIONS = 4096,
    USER_MAX_ROUNDS = 1000,
};
