#include "collector/x86/regions.h"

#include "collector/protocol.h"
#include "collector/x86/system_call.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>

enum {
    PAGE = STATE_PAGE,
    MOST_MAPPINGS = 16,
    WRITABLE = PROT_READ | PROT_WRITE,
};

static struct bytes all_regions;
static uint64_t run_number;

/* The pages of windows, in the order in which they were first touched. */
static struct demanded_page {
    uint64_t address;
    struct texture texture;
} demanded[JOB_MAX_ON_DEMAND / PAGE];
static size_t demanded_count;

/* Private ranges. Those that one job releases stay mapped until the next has taken what it can
 * use, since mapping a page costs far more than clearing it. */
static struct mapping {
    uint64_t start, end;
    int protection;
    bool is_released;
} mappings[MOST_MAPPINGS];
static size_t mapping_count;
static bool has_other_mappings;

static void unmap_released(uint64_t start, uint64_t end)
{
    for (size_t i = mapping_count; i-- > 0;) {
        struct mapping *mapping = &mappings[i];
        if (mapping->is_released && mapping->start < end && start < mapping->end) {
            munmap(pointer_to(mapping->start), mapping->end - mapping->start);
            *mapping = mappings[--mapping_count];
        }
    }
}

static bool map_fixed(uint64_t start, uint64_t end, int protection, int sharing)
{
    start -= start % PAGE;
    unmap_released(start, end);
    return end > start && mmap(pointer_to(start), roundup(end, (uint64_t)PAGE) - start, protection,
                               sharing | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE | MAP_POPULATE, -1,
                               0) == pointer_to(start);
}

bool regions_map_range(uint64_t start, uint64_t end, int protection)
{
    struct mapping wanted = {start - start % PAGE, roundup(end, (uint64_t)PAGE), protection, false};
    for (struct mapping *old = mappings; old < mappings + mapping_count; old++) {
        if (old->is_released && old->start == wanted.start && old->end == wanted.end &&
            old->protection == protection && protection & PROT_WRITE) {
            memset(pointer_to(old->start), 0, old->end - old->start);
            old->is_released = false;
            return true;
        }
    }
    if (!map_fixed(start, end, protection, MAP_PRIVATE))
        return false;
    if (mapping_count < MOST_MAPPINGS)
        mappings[mapping_count++] = wanted;
    else
        has_other_mappings = true;
    return true;
}

bool regions_release(void)
{
    for (size_t i = 0; i < mapping_count; i++)
        mappings[i].is_released = true;
    return !has_other_mappings;
}

/* Remapping no bytes of a shared mapping makes another view of it, and needs no descriptor. */
static bool map_view(uint64_t original, uint64_t address, uint64_t size)
{
    const uint64_t unused = 0;
    const long arguments[] = {(long)original, 0, (long)size, MREMAP_MAYMOVE | MREMAP_FIXED,
                              (long)address};
    return system_call(SYS_mremap, arguments, &unused) == (long)address;
}

static void fill(uint8_t *memory, size_t size, struct bytes pattern)
{
    size_t filled = MIN(pattern.size, size);
    memcpy(memory, pattern.data, filled);
    for (; filled < size; filled *= 2)
        memcpy(memory + filled, memory, MIN(filled, size - filled));
}

static void fill_page(const struct demanded_page *page)
{
    const struct texture texture = page->texture;
    uint64_t *words = (uint64_t *)pointer_to(page->address);
    uint64_t run = texture.varies ? run_number : 0;
    if (texture.mask == 0) {
        fill((uint8_t *)words, PAGE, (struct bytes){(const uint8_t *)&texture.bits, sizeof *words});
        return;
    }
    for (size_t i = 0; i < PAGE / sizeof *words; i++)
        words[i] = texture_word(&texture, page->address + i * sizeof *words, run);
}

static bool map_region(const struct state_region *region, struct bytes pattern)
{
    uint64_t end = region->address + region->size;
    uint64_t original = 0;
    has_other_mappings |= region->kind == REGION_SHARED || region->kind == REGION_VIEW ||
                          region->kind == REGION_WINDOW;
    switch (region->kind) {
    case REGION_PRIVATE:
        return regions_map_range(region->address, end, WRITABLE);
    case REGION_CODE:
    case REGION_CONSTANT:
        if (!regions_map_range(region->address, end,
                               WRITABLE | (region->kind == REGION_CODE ? PROT_EXEC : 0)))
            return false;
        fill(pointer_to(region->address), region->size, pattern);
        return true;
    case REGION_SHARED:
        return map_fixed(region->address, end, WRITABLE, MAP_SHARED);
    case REGION_VIEW:
        memcpy(&original, pattern.data, MIN(pattern.size, sizeof original));
        /* The first mapping only proves the place to be free: a view replaces what is there. */
        return regions_map_range(region->address, end, PROT_NONE) &&
               map_view(original, region->address, region->size);
    case REGION_WINDOW:
    case REGION_PATCH:
    case REGION_OVERLAY:
    case REGION_KEPT:
        return true;
    default:
        return false;
    }
}

static void fill_all(enum region_kind kind)
{
    struct bytes rest = all_regions;
    struct state_region region;
    struct bytes pattern;
    while (state_next_region(&rest, &region, &pattern))
        if (region.kind == kind)
            fill(pointer_to(region.address), region.size, pattern);
}

const char *regions_map(struct bytes regions)
{
    all_regions = regions;
    run_number = 0;
    struct state_region region;
    struct bytes pattern;
    uint64_t total = 0;
    while (state_next_region(&regions, &region, &pattern)) {
        total += region.kind == REGION_WINDOW ? 0 : MIN(region.size, JOB_MAX_MEMORY + 1);
        if (total > JOB_MAX_MEMORY)
            return "it asks for more memory than the limit";
        if (!map_region(&region, pattern))
            return "its memory cannot be mapped at the address that it asks for";
    }
    unmap_released(0, UINT64_MAX);
    fill_all(REGION_OVERLAY);
    return regions.size == 0 ? NULL : "its initial memory is malformed";
}

static void move_kept_bytes(bool saves)
{
    static uint8_t kept[STATE_MOST_KEPT_BYTES];
    struct bytes rest = all_regions;
    struct state_region region;
    struct bytes pattern;
    for (size_t used = 0; run_number > 1 && state_next_region(&rest, &region, &pattern);) {
        if (region.kind != REGION_KEPT || region.size > sizeof kept - used)
            continue;
        uint8_t *place = pointer_to(region.address);
        memcpy(saves ? kept + used : place, saves ? place : kept + used, region.size);
        used += region.size;
    }
}

/* Windows come last but for patches, so that the cache is left holding them. */
void regions_restore(void)
{
    run_number++;
    move_kept_bytes(true);
    fill_all(REGION_PRIVATE);
    fill_all(REGION_SHARED);
    for (size_t i = 0; i < demanded_count; i++)
        if (!demanded[i].texture.is_constant)
            fill_page(&demanded[i]);
    fill_all(REGION_PATCH);
    move_kept_bytes(false);
}

bool regions_map_on_demand(uint64_t address)
{
    uint64_t start = address - address % PAGE;
    struct bytes rest = all_regions;
    struct state_region region;
    struct bytes pattern;
    while (!regions_are_exhausted() && state_next_region(&rest, &region, &pattern)) {
        if (region.kind != REGION_WINDOW || start - region.address >= region.size)
            continue;
        const uint64_t no_offset = 0;
        const long arguments[] = {(long)start, PAGE, WRITABLE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE | MAP_POPULATE,
                                  -1};
        if (system_call(SYS_mmap, arguments, &no_offset) != (long)start)
            return false;
        struct demanded_page *page = &demanded[demanded_count++];
        page->address = start;
        memcpy(&page->texture, pattern.data, MIN(pattern.size, sizeof page->texture));
        fill_page(page);
        return true;
    }
    return false;
}

bool regions_are_exhausted(void)
{
    return demanded_count == JOB_MAX_ON_DEMAND / PAGE;
}
