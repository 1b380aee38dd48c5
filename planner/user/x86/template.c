#include "planner/user/x86/template.h"

#include "planner/user/x86/addresses.h"

#include <string.h>
#include <sys/param.h>

enum {
    WIDEST_ACCESS = 64,
};

static bool is_operand(const struct reference_site *site)
{
    return site->kind == REFERENCE_MEMORY || site->kind == REFERENCE_ADDRESS;
}

/* `offset` is the target's, from the piece's start. Returns the address that the operand must
 * keep, or 0 if it lies in the piece. */
static uint64_t place_operand(const struct loop_request *request, const struct piece *piece,
                              const struct reference_site *site, uint64_t offset)
{
    uint64_t address = piece->address + offset;
    bool is_pinned = request->start->code_address != 0;
    bool is_stray = piece->kind == CODE_BYTES && site->kind == REFERENCE_MEMORY && !is_pinned;
    if (offset <= piece->size && !is_stray)
        return 0;
    bool has_symbols = piece->kind == CODE_REGION ||
                       (piece->kind == CODE_ASSEMBLY && request->image->has_references);
    if (has_symbols && image_holds(request->image, address))
        return address;
    if (is_pinned)
        return request->start->code_address + offset;
    /* In its own program the operand was aligned, and some instructions depend on that. */
    size_t alignment = site->kind == REFERENCE_MEMORY && powerof2(site->access_size)
                           ? MAX(MIN(site->access_size, WIDEST_ACCESS), 1)
                           : WIDEST_ACCESS;
    return STRAYS_ADDRESS + offset % AREA_SIZE / alignment * alignment;
}

/* `code` is the piece's, in the template. */
static uint64_t place_branch(struct template *template, const struct piece *piece, uint8_t *code,
                             const struct reference_site *site, bool is_body)
{
    bool is_inside = (uint64_t)site->target <= piece->size;
    /* A loop that has no way out is a hang, and must be seen to be one. */
    bool may_change = site->kind == REFERENCE_CONDITIONAL ||
                      (site->kind == REFERENCE_JUMP && piece->kind == CODE_REGION &&
                       (!is_inside || template->leaves));
    bool closes_loop = is_body && site->target == 0 && site->end == piece->size;
    if (may_change && (closes_loop || !is_inside)) {
        memset(code + site->field, 0, site->field_size);
        template->closes_loop |= closes_loop;
        template->leaves |= !is_inside;
        return 0;
    }
    return is_inside || site->field_size != sizeof(int32_t)
               ? 0
               : piece->address + (uint64_t)site->target;
}

static void fix(struct template *template, size_t start, const struct reference_site *site,
                uint64_t target)
{
    if (target != 0)
        *ARRAY_PUSH(&template->fixed) = (struct reference_site){
            .field = start + site->field, .end = start + site->end, .target = (int64_t)target};
}

/* Appends the bytes, and returns their relative operands. */
static reference_sites append(struct template *template, struct bytes code)
{
    reference_sites sites = {0};
    survey_find_sites(code, &sites);
    buffer_append(&template->code, code.data, code.size);
    return sites;
}

void template_add_piece(struct template *template, const struct loop_request *request,
                        const struct piece *piece)
{
    size_t start = template->code.size;
    reference_sites sites =
        append(template, image_bytes(request->image, piece->address, piece->size));
    ARRAY_EACH(site, &sites)
        fix(template, start, site,
            is_operand(site) ? place_operand(request, piece, site, (uint64_t)site->target)
                             : place_branch(template, piece, template->code.data + start, site,
                                            piece == &request->body));
    free(sites.items);
}

void template_add_instruction(struct template *template, const struct loop_request *request,
                              uint64_t address, size_t size)
{
    size_t start = template->code.size;
    reference_sites sites = append(template, image_bytes(request->image, address, size));
    ARRAY_EACH(site, &sites)
        fix(template, start, site, address + (uint64_t)site->target);
    free(sites.items);
}

void template_add_transfer(struct template *template, bool is_call, uint64_t target)
{
    const uint8_t code[] = {is_call ? 0xe8 : 0xe9, 0, 0, 0, 0};
    fix(template, template->code.size, &(struct reference_site){.field = 1, .end = sizeof code},
        target);
    buffer_append(&template->code, code, sizeof code);
}

bool template_place(const struct template *template, uint64_t address, struct buffer *code)
{
    size_t start = code->size;
    buffer_append(code, template->code.data, template->code.size);
    ARRAY_EACH(site, &template->fixed) {
        int64_t distance = (int64_t)((uint64_t)site->target - (address + start + site->end));
        if (distance < INT32_MIN || distance > INT32_MAX)
            return false;
        memcpy(code->data + start + site->field, &distance, sizeof(int32_t));
    }
    return true;
}

void template_free(struct template *template)
{
    buffer_free(&template->code);
    free(template->fixed.items);
    *template = (struct template){0};
}

void template_mend_in_place(const struct loop_request *request)
{
    const struct piece *piece = &request->body;
    struct template template = {0};
    reference_sites sites =
        append(&template, image_bytes(request->image, piece->address, piece->size));
    ARRAY_EACH(site, &sites)
        if (is_operand(site))
            fix(&template, 0, site, place_operand(request, piece, site, (uint64_t)site->target));
    struct buffer mended = {0};
    if (template_place(&template, piece->address, &mended))
        image_write(request->image, piece->address, buffer_bytes(&mended));
    buffer_free(&mended);
    free(sites.items);
    template_free(&template);
}
