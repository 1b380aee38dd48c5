#include "planner/user/x86/markers.h"

#include "isa/x86/operation.h"

#include <string.h>

static const struct marker {
    uint8_t size;
    bool begins;
    uint8_t bytes[9];
} markers[] = {
    /* mov ebx, 111 or 222, and a nop with two prefixes */
    {8, true, {0xbb, 111, 0, 0, 0, 0x64, 0x67, 0x90}},
    {8, false, {0xbb, 222, 0, 0, 0, 0x64, 0x67, 0x90}},
    /* MSVC has no inline assembly: mov byte ptr gs:111, 111 */
    {9, true, {0x65, 0xc6, 0x04, 0x25, 111, 0, 0, 0, 111}},
    {9, false, {0x65, 0xc6, 0x04, 0x25, 222, 0, 0, 0, 222}},
};

struct sighting {
    uint64_t address;
    const struct marker *marker;
};

typedef ARRAY(struct sighting) sightings;

static int compare_sightings(const void *left, const void *right)
{
    const struct sighting *one = left;
    const struct sighting *other = right;
    return (one->address > other->address) - (one->address < other->address);
}

static void find_all(struct bytes code, uint64_t address, sightings *found)
{
    const uint8_t *end = code.data + code.size;
    TABLE_EACH(marker, markers)
        for (const uint8_t *at = code.data;
             (at = memmem(at, (size_t)(end - at), marker->bytes, marker->size)); at += marker->size)
            *ARRAY_PUSH(found) = (struct sighting){address + (uint64_t)(at - code.data), marker};
    if (found->count > 0)
        qsort(found->items, found->count, sizeof *found->items, compare_sightings);
}

/* A compiler copies the end to each way out of a loop, so an end too many means nothing. */
bool markers_find(const struct binary *binary, marked_regions *regions, struct error *error)
{
    bool ok = true;
    bool has_any = false;
    ARRAY_EACH(section, &binary->sections) {
        sightings found = {0};
        if (section->is_code)
            find_all((struct bytes){section->data, section->size}, section->address, &found);
        ARRAY_EACH(begin, &found) {
            const struct sighting *end = begin + 1;
            uint64_t start = begin->address + begin->marker->size;
            if (begin->marker->begins && end < found.items + found.count && !end->marker->begins)
                *ARRAY_PUSH(regions) =
                    (struct marked_region){{start, end->address - start}, begin->marker->size};
            else if (begin->marker->begins)
                ok = error_set(error,
                               "an IACA start marker has no end marker after it. If the compiler "
                               "has copied or moved it, use --function with --loops");
        }
        has_any |= found.count > 0;
        free(found.items);
    }
    return ok && (!has_any || regions->count > 0 ||
                  error_set(error, "an IACA end marker has no start marker before it"));
}

static void redirect(struct image *image, struct stretch code, const struct marker *before)
{
    struct bytes bytes = image_bytes(image, code.address, code.size);
    struct operation operation;
    for (size_t at = 0; at < bytes.size; at += operation.size) {
        operation_decode(&operation, (struct bytes){bytes.data + at, bytes.size - at},
                         code.address + at);
        if (operation.target != code.address - before->size)
            continue;
        size_t field = operation.size > sizeof(int32_t) ? sizeof(int32_t) : 1;
        int32_t distance = -(int32_t)(at + operation.size);
        image_write(image, code.address + at + operation.size - field,
                    (struct bytes){(const uint8_t *)&distance, field});
    }
}

void markers_remove(struct image *image, struct stretch code)
{
    static const uint8_t nop[] = {0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0};
    const struct binary *binary = &image->linker->modules[MODULE_BODY].binary;
    TABLE_EACH(marker, markers) {
        struct bytes before =
            binary_bytes(binary, (struct stretch){code.address - marker->size, marker->size});
        if (before.size > 0 && memcmp(before.data, marker->bytes, before.size) == 0)
            redirect(image, code, marker);
    }
    sightings found = {0};
    find_all(image_bytes(image, code.address, code.size), code.address, &found);
    ARRAY_EACH(one, &found)
        image_write(image, one->address,
                    (struct bytes){nop + sizeof nop - one->marker->size, one->marker->size});
    free(found.items);
}
