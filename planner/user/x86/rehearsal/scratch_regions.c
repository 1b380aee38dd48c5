/* Describes a rehearsal's memory, as it was at first, to the collector. */
#include "planner/user/x86/addresses.h"
#include "planner/user/x86/rehearsal/given.h"

#include <sys/param.h>

struct emission {
    const struct scratch *scratch;
    struct buffer *regions;
    struct scratch_use use;
};

static void append_window(const struct emission *emission, uint64_t first, uint64_t end,
                          struct texture texture)
{
    texture.varies = emission->use.varies && texture.mask != 0;
    texture.is_constant = !emission->use.may_store && !texture.varies;
    first -= first % STATE_PAGE;
    state_append_region_of_kind(emission->regions, REGION_WINDOW, first,
                                roundup(end, (uint64_t)STATE_PAGE) - first,
                                (struct bytes){(const uint8_t *)&texture, sizeof texture});
}

static void append_patch(const struct emission *emission, uint64_t address, struct bytes content)
{
    state_append_region_of_kind(emission->regions, REGION_PATCH, address, content.size, content);
}

static void append_buffers(const struct emission *emission)
{
    static const uint8_t zeros[LINE];
    for (int gpr = 0; gpr < GPR_COUNT; gpr++) {
        const struct buffer_request *buffer = &emission->scratch->start->buffers[gpr];
        if (buffer->size == 0)
            continue;
        struct state_region extent = given_buffer_extent(emission->scratch, gpr);
        uint64_t end = extent.address + extent.size;
        if (buffer->content != BUFFER_AS_READ)
            append_window(emission, extent.address, end, given_buffer_texture(buffer->content));
        if (!emission->scratch->has_endless_buffers)
            append_patch(emission, end, (struct bytes){zeros, sizeof zeros});
    }
}

/* The pages of an arena that the rehearsal did not reach hold what its last one did, but text ends
 * there if the rehearsal did. Pages that hold something else come first, with a window of their
 * own. */
static void append_pages(const struct emission *emission)
{
    struct texture grounds[ARENA_COUNT];
    uint64_t is_used = 0;
    const struct scratch *scratch = emission->scratch;
    for (size_t i = scratch->pages.count; i-- > 0;) {
        const struct page *page = &scratch->pages.items[i];
        uint64_t arena = (page->address - ARENAS_ADDRESS) / ARENA_SIZE;
        if (page->majority == 0)
            continue;
        if (arena < ARENA_COUNT && !(is_used >> arena & 1)) {
            grounds[arena] =
                page->is_text && emission->use.is_all_seen ? (struct texture){0} : page->texture;
            is_used |= (uint64_t)1 << arena;
        }
        if (arena >= ARENA_COUNT || grounds[arena].bits != page->texture.bits ||
            grounds[arena].mask != page->texture.mask)
            append_window(emission, page->address, page->address + STATE_PAGE, page->texture);
    }
    for (uint64_t arena = 0; arena < ARENA_COUNT; arena++)
        if (is_used >> arena & 1)
            append_window(emission, ARENAS_ADDRESS + arena * ARENA_SIZE,
                          ARENAS_ADDRESS + (arena + 1) * ARENA_SIZE, grounds[arena]);
}

/* Only arrays vary. A variable that did would send the code where it was not
 * rehearsed. */
static bool needs_patch(const struct emission *emission, const struct word *word, uint64_t *bits)
{
    const struct scratch *scratch = emission->scratch;
    const struct page *page = scratch_find_page(scratch, word->address);
    uint64_t chosen = bits_of_bytes(word->chosen);
    bool has_texture =
        page && page->majority > 0 && !image_section_at(scratch->image, word->address);
    uint64_t ground = has_texture ? texture_word(&page->texture, word->address, 0) : 0;
    *bits = (word->first_bits & chosen) | (ground & ~chosen);
    return !has_texture || *bits != ground ||
           (emission->use.varies && scratch->nodes[word->chooser] == 1);
}

static void append_words(const struct emission *emission)
{
    struct buffer run = {0};
    uint64_t end = 0;
    ARRAY_EACH(word, &emission->scratch->words) {
        uint64_t bits = 0;
        if (!word->chosen || !needs_patch(emission, word, &bits))
            continue;
        if (word->address != end && run.size > 0) {
            append_patch(emission, end - run.size, buffer_bytes(&run));
            buffer_clear(&run);
        }
        buffer_append(&run, &bits, sizeof bits);
        end = word->address + WORD;
    }
    if (run.size > 0)
        append_patch(emission, end - run.size, buffer_bytes(&run));
    buffer_free(&run);
}

void scratch_append_regions(const struct scratch *scratch, struct scratch_use use,
                            struct buffer *regions)
{
    use.may_store |= scratch->has_stores;
    const struct emission emission = {scratch, regions, use};
    append_words(&emission);
    append_buffers(&emission);
    append_pages(&emission);
    const struct texture pointers = {SPARE_ADDRESS};
    if (scratch->start->maps_any_address) {
        append_window(&emission, LOWEST_ADDRESS, END_OF_USER_SPACE, pointers);
    } else {
        append_window(&emission, SCRATCH_START, SCRATCH_END, pointers);
        append_window(&emission, STACK_WINDOW, DATA_WINDOW_END, pointers);
    }
}
