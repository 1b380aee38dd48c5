/* The instructions with which IACA and OSACA mark where a region begins and ends. */
#pragma once

#include "planner/user/x86/image.h"

struct marked_region {
    struct stretch code; /* between the markers */
    uint8_t marker_size;
};

typedef ARRAY(struct marked_region) marked_regions;

/* Appends them in address order. Fails if they do not pair up. */
bool markers_find(const struct binary *binary, marked_regions *regions, struct error *error);
/* A marker overwrites a register or memory, so each in the code becomes a no-op. A branch to one
 * just before the code, as when it was put inside a loop, goes to the code's start. */
void markers_remove(struct image *image, struct stretch code);
