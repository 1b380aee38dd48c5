#include "isa/x86/state.h"

#include <string.h>

void state_init(struct machine_state *state)
{
    *state = (struct machine_state){.flags = 0x202,
                                    .code_address = STATE_CODE_ADDRESS,
                                    .mxcsr = 0x1f80,
                                    .x87_control = 0x37f,
                                    .vector_bits = 128};
}

void state_append_region(struct buffer *stored, uint64_t address, uint64_t size,
                         struct bytes pattern)
{
    state_append_region_of_kind(stored, REGION_PRIVATE, address, size, pattern);
}

void state_append_region_of_kind(struct buffer *stored, enum region_kind kind, uint64_t address,
                                 uint64_t size, struct bytes pattern)
{
    struct state_region region = {address, size, (uint32_t)pattern.size, kind};
    buffer_append(stored, &region, sizeof region);
    buffer_append(stored, pattern.data, pattern.size);
}

struct bytes state_regions(struct bytes stored)
{
    const size_t registers = sizeof(struct machine_state);
    return stored.size < registers
               ? (struct bytes){0}
               : (struct bytes){stored.data + registers, stored.size - registers};
}

bool state_next_region(struct bytes *rest, struct state_region *region, struct bytes *pattern)
{
    if (rest->size < sizeof *region)
        return false;
    memcpy(region, rest->data, sizeof *region);
    if (region->pattern_size == 0 || region->pattern_size > rest->size - sizeof *region)
        return false;
    *pattern = (struct bytes){rest->data + sizeof *region, region->pattern_size};
    *rest =
        (struct bytes){pattern->data + pattern->size, rest->size - sizeof *region - pattern->size};
    return true;
}
