#include "planner/user/x86/rehearsal/given.h"

#include "planner/user/x86/addresses.h"

#include <string.h>
#include <sys/param.h>

struct texture given_buffer_texture(enum buffer_content content)
{
    return content == BUFFER_FLOAT ? texture_of_floats(ELEMENT_SINGLE, true)
           : content == BUFFER_DOUBLE
               ? texture_of_floats(ELEMENT_DOUBLE, true)
               : (struct texture){0, content == BUFFER_ZEROS ? 0 : UINT64_MAX};
}

struct state_region given_buffer_extent(const struct scratch *scratch, int gpr)
{
    uint64_t pointer = casting_pointer(scratch->casting, gpr);
    return scratch->has_endless_buffers
               ? (struct state_region){pointer - ARENA_LEAD_IN + STATE_PAGE,
                                       ARENA_SIZE - 2 * STATE_PAGE}
               : (struct state_region){pointer, scratch->start->buffers[gpr].size};
}

static struct given find_in_buffers(const struct scratch *scratch, uint64_t address)
{
    for (int gpr = 0; gpr < GPR_COUNT; gpr++) {
        const struct buffer_request *buffer = &scratch->start->buffers[gpr];
        if (buffer->size == 0)
            continue;
        struct state_region extent = given_buffer_extent(scratch, gpr);
        uint64_t offset = address - extent.address;
        if (offset >= extent.size && offset < extent.size + LINE)
            return (struct given){.exists = true};
        if (offset >= extent.size || buffer->content == BUFFER_AS_READ)
            continue;
        struct texture texture = given_buffer_texture(buffer->content);
        return (struct given){true, texture.mask != 0, false,
                              low_bytes(texture_word(&texture, address, 0),
                                        (unsigned)MIN(extent.size - offset, WORD))};
    }
    return (struct given){0};
}

struct given given_in_regions(const struct scratch *scratch, uint64_t address)
{
    struct bytes rest = buffer_bytes(&scratch->start->regions);
    struct state_region region;
    struct bytes pattern;
    while (state_next_region(&rest, &region, &pattern)) {
        uint64_t offset = address - region.address;
        if (offset >= roundup(region.size, (uint64_t)STATE_PAGE))
            continue;
        uint64_t bits = 0;
        if (region.kind == REGION_VIEW) {
            memcpy(&bits, pattern.data, MIN(pattern.size, sizeof bits));
            return given_in_regions(scratch, bits + offset);
        }
        for (unsigned i = 0; i < WORD && offset + i < region.size; i++)
            bits |= (uint64_t)pattern.data[(offset + i) % pattern.size] << 8 * i;
        return (struct given){.exists = true, .bits = bits};
    }
    return (struct given){0};
}

struct given given_find(const struct scratch *scratch, uint64_t address)
{
    struct given given = {0};
    const struct image_section *section = image_section_at(scratch->image, address);
    if (!section)
        section = image_section_at(scratch->image, address + WORD - 1);
    if (!section) {
        given = given_in_regions(scratch, address);
        return given.exists ? given : find_in_buffers(scratch, address);
    }
    for (unsigned i = 0; i < WORD; i++) {
        struct bytes byte = image_bytes(scratch->image, address + i, 1);
        given.bits |= byte.size > 0 ? (uint64_t)byte.data[0] << 8 * i : 0;
    }
    given.exists = true;
    given.is_blank = given.bits == 0 && section->is_writable;
    return given;
}
