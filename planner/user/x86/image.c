#include "planner/user/x86/image.h"

#include "isa/x86/state.h"
#include "planner/user/x86/addresses.h"

#include <string.h>
#include <sys/param.h>

const struct image_section *image_section_at(const struct image *image, uint64_t address)
{
    ARRAY_EACH(section, &image->sections)
        if (address - section->address < section->size)
            return section;
    return NULL;
}

struct bytes image_bytes(const struct image *image, uint64_t address, uint64_t size)
{
    const struct image_section *section = image_section_at(image, address);
    return section && size <= section->address + section->size - address
               ? (struct bytes){section->data + (address - section->address), size}
               : (struct bytes){(const uint8_t *)"", 0};
}

bool image_holds(const struct image *image, uint64_t address)
{
    return image_section_at(image, address) || address - EXTERNALS_ADDRESS < AREA_SIZE ||
           linker_module_at(image->linker, address) || linker_module_at(image->linker, address - 1);
}

void image_write(struct image *image, uint64_t address, struct bytes bytes)
{
    struct image_section *section = (struct image_section *)image_section_at(image, address);
    if (!section || bytes.size == 0)
        return;
    uint64_t offset = address - section->address;
    size_t size = MIN(bytes.size, section->size - offset);
    memcpy(section->data + offset, bytes.data, size);
    section->filled = MAX(section->filled, offset + size);
}

uint64_t image_file_address(const struct image *image, uint64_t address)
{
    const struct module *module = linker_module_at(image->linker, address);
    const struct binary_section *section =
        module ? binary_section_at(&module->binary, address) : NULL;
    return section ? address - section->address + section->file_address : address;
}

/* Whole pages of zeros are stored as one byte. */
void image_append_regions(const struct image *image, struct buffer *regions)
{
    ARRAY_EACH(section, &image->sections) {
        enum region_kind kind = section->is_code       ? REGION_CODE
                                : section->is_writable ? REGION_PRIVATE
                                                       : REGION_CONSTANT;
        uint64_t zeros = roundup(section->address + section->filled, (uint64_t)STATE_PAGE);
        uint64_t size = section->filled > 0 ? MIN(zeros - section->address, section->size) : 0;
        if (size > 0)
            state_append_region_of_kind(regions, kind, section->address, size,
                                        (struct bytes){section->data, size});
        if (size < section->size)
            state_append_region_of_kind(regions, kind, section->address + size,
                                        section->size - size,
                                        (struct bytes){section->data + size, 1});
    }
}

void image_free(struct image *image)
{
    ARRAY_EACH(section, &image->sections)
        free(section->data);
    free(image->sections.items);
    free(image->uses.items);
    *image = (struct image){0};
}
