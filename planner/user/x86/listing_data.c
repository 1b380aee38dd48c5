#include "planner/user/x86/listing_data.h"

#include "planner/user/x86/addresses.h"
#include "planner/user/x86/template.h"

/* An object's listing has 0 for each distance to data. Each such operand gets memory of its own. */
static void part_unlinked_operands(struct image *image, struct stretch code, size_t *count)
{
    reference_sites sites = {0};
    survey_find_sites(image_bytes(image, code.address, code.size), &sites);
    ARRAY_EACH(site, &sites) {
        if (site->kind < REFERENCE_ADDRESS || site->target != (int64_t)site->end)
            continue;
        uint64_t address = STRAYS_ADDRESS + ++*count * LINKER_SCRATCH_SPACING % AREA_SIZE;
        uint32_t distance = (uint32_t)(address - code.address - site->end);
        image_write(image, code.address + site->field,
                    (struct bytes){(uint8_t *)&distance, sizeof distance});
    }
    free(sites.items);
}

void listing_data_supply(const struct binary *binary, struct loop_request request, text_list *notes)
{
    struct stretch body = {request.body.address, request.body.size};
    size_t count = 0;
    part_unlinked_operands(request.image, body, &count);
    if (count > 1)
        text_list_add(
            notes,
            "an object's listing does not say which data it means, so each operand has its own");
    ARRAY_EACH(start, &binary->extents) {
        struct stretch code;
        if (!image_section_at(request.image, start->address) ||
            !binary_section_at(binary, start->address))
            continue;
        binary_extent_at(binary, start->address, &code);
        if (stretch_holds(code, body.address))
            continue;
        part_unlinked_operands(request.image, code, &count);
        request.body = (struct piece){CODE_BYTES, code.address, code.size};
        template_mend_in_place(&request);
    }
}
