#include "planner/user/x86/rehearsal/scratch.h"

#include "planner/user/x86/addresses.h"

#include <string.h>
#include <sys/param.h>

enum {
    WORD = 8,
    LINE = 64,
    NODE_SIZE = 3 * LINE, /* between the pointers that one load finds; it visits every cache set */
    /* The low bits of a key in `places` say what it is the address of. */
    KEY_LINE = 1,
    KEY_PAGE = 2,
};

static const uint64_t end_of_user_space = 0x7ffffffff000;

/* What a word holds without our choosing. */
struct given {
    bool exists, is_random;
    bool is_blank; /* a variable that its program would have set by now */
    uint64_t bits;
};

static struct bytes key_of(const uint64_t *key)
{
    return (struct bytes){(const uint8_t *)key, sizeof *key};
}

static uint64_t bits_of_bytes(uint8_t mask)
{
    uint64_t spread = mask * 0x0101010101010101U & 0x8040201008040201U;
    return ((spread + 0x7f7f7f7f7f7f7f7fU) >> 7 & 0x0101010101010101U) * UINT8_MAX;
}

static struct texture texture_of_buffer(enum buffer_content content)
{
    return content == BUFFER_FLOAT ? texture_of_floats(ELEMENT_SINGLE, true)
           : content == BUFFER_DOUBLE
               ? texture_of_floats(ELEMENT_DOUBLE, true)
               : (struct texture){0, content == BUFFER_ZEROS ? 0 : UINT64_MAX};
}

/* The memory that a register's buffer takes. A line of zeros follows one that has an end. */
static struct state_region extent_of(const struct scratch *scratch, int gpr)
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
        struct state_region extent = extent_of(scratch, gpr);
        uint64_t offset = address - extent.address;
        if (offset >= extent.size && offset < extent.size + LINE)
            return (struct given){.exists = true};
        if (offset >= extent.size || buffer->content == BUFFER_AS_READ)
            continue;
        struct texture texture = texture_of_buffer(buffer->content);
        return (struct given){true, texture.mask != 0, false,
                              low_bytes(texture_word(&texture, address, 0),
                                        (unsigned)MIN(extent.size - offset, WORD))};
    }
    return (struct given){0};
}

static struct given find_in_regions(const struct scratch *scratch, uint64_t address)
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
            return find_in_regions(scratch, bits + offset);
        }
        for (unsigned i = 0; i < WORD && offset + i < region.size; i++)
            bits |= (uint64_t)pattern.data[(offset + i) % pattern.size] << 8 * i;
        return (struct given){.exists = true, .bits = bits};
    }
    return (struct given){0};
}

static struct given find_given(const struct scratch *scratch, uint64_t address)
{
    struct given given = {0};
    const struct image_section *section = image_section_at(scratch->image, address);
    if (!section)
        section = image_section_at(scratch->image, address + WORD - 1);
    if (!section) {
        given = find_in_regions(scratch, address);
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

static struct page *page_at(struct scratch *scratch, uint64_t address)
{
    uint64_t key = address - address % STATE_PAGE + KEY_PAGE;
    const uint32_t *position = lookup_find(&scratch->places, key_of(&key));
    if (position)
        return &scratch->pages.items[*position];
    lookup_add(&scratch->places, key_of(&key), (uint32_t)scratch->pages.count);
    struct page *page = ARRAY_PUSH(&scratch->pages);
    *page = (struct page){key - KEY_PAGE};
    return page;
}

struct word *scratch_find(const struct scratch *scratch, uint64_t address)
{
    uint64_t key = address - address % WORD;
    const uint32_t *position = lookup_find(&scratch->places, key_of(&key));
    return position ? &scratch->words.items[*position] : NULL;
}

static void count_line(struct scratch *scratch, struct word *word)
{
    uint64_t line = word->address - word->address % LINE + KEY_LINE;
    word->is_counted = true;
    if (lookup_find(&scratch->places, key_of(&line)))
        return;
    lookup_add(&scratch->places, key_of(&line), 0);
    uint32_t in_set = ++scratch->set_lines[word->address / LINE % CACHE_SETS];
    scratch->fullest_set = MAX(scratch->fullest_set, in_set);
    scratch->line_count++;
    struct page *page = page_at(scratch, word->address);
    scratch->page_count += !page->is_counted;
    page->is_counted = true;
}

static struct word *word_at(struct scratch *scratch, uint64_t address)
{
    struct word *word = scratch_find(scratch, address);
    if (!word) {
        lookup_add(&scratch->places, key_of(&address), (uint32_t)scratch->words.count);
        word = ARRAY_PUSH(&scratch->words);
        *word = (struct word){.address = address, .now = datum_of(0), .reader = NO_ORIGIN};
    }
    if (scratch->is_in_passes && !word->is_counted)
        count_line(scratch, word);
    return word;
}

static void vote(struct page *page, const struct texture *texture)
{
    if (page->majority == 0)
        page->texture = *texture;
    bool agrees = page->texture.bits == texture->bits && page->texture.mask == texture->mask;
    page->majority += agrees ? 1 : -1;
}

static uint64_t rotated(uint64_t bits, unsigned bytes)
{
    return bytes == 0 ? bits : bits << 8 * bytes | bits >> (64 - 8 * bytes);
}

static uint64_t with_pins(const struct scratch *scratch, uint64_t address, uint64_t bits)
{
    for (const struct pin *pin = scratch->pins; pin < scratch->pins + scratch->pin_count; pin++)
        for (unsigned i = 0; i < WORD; i++)
            if (address + i - pin->address < pin->bytes)
                ((uint8_t *)&bits)[i] =
                    (uint8_t)(pin->bits >> 8 * ((address + i - pin->address) % WORD));
    return bits;
}

/* A load that is being served. */
struct reading {
    uint64_t address;
    unsigned bytes, lane;
    int origin;
    uint64_t node_offset;
    bool has_chosen;
};

/* Gives the word's `wanted` bytes their first value. */
static void fill(struct scratch *scratch, struct word *word, uint8_t wanted,
                 struct reading *reading)
{
    struct casting *casting = scratch->casting;
    struct given given = find_given(scratch, word->address);
    enum pull pull = casting_pull(casting, reading->origin);
    if (!given.exists || (given.is_blank && reading->bytes == WORD)) {
        origins_add(&casting->open, reading->origin);
        origins_add(&word->now.from, reading->origin);
        word->now.lead = (int16_t)reading->origin;
        word->now.pull = (uint8_t)pull;
    }
    if (!given.exists || (given.is_blank && pull >= PULL_BASE)) {
        struct texture texture = casting_texture(casting, reading->origin, reading->lane);
        unsigned skew = (unsigned)(reading->address % (reading->lane ? reading->lane : WORD));
        texture.mask = rotated(texture.mask, skew);
        uint64_t node = rotated(texture.bits + reading->node_offset, skew);
        texture.bits = rotated(texture.bits, skew);
        if (!given.exists)
            vote(page_at(scratch, word->address), &texture);
        texture.bits = node;
        given.bits = with_pins(scratch, word->address, texture_word(&texture, word->address, 0));
        given.is_random = texture.mask != 0;
        word->chosen |= wanted;
        word->chooser = (int16_t)reading->origin;
        reading->has_chosen = true;
    }
    word->first_bits |= given.bits & bits_of_bytes(wanted);
    word->now.bits |= given.bits & bits_of_bytes(wanted);
    word->now.is_random |= given.is_random;
    word->filled |= wanted;
}

static uint8_t bytes_within(const struct word *word, uint64_t address, unsigned bytes)
{
    uint64_t first = MAX(address, word->address) - word->address;
    uint64_t end = MIN(address + bytes - word->address, WORD);
    return (uint8_t)((1U << end) - (1U << first));
}

static void note_carried(struct word *word, uint8_t wanted, int origin)
{
    word->is_reread |= word->reader == origin && wanted & word->carried;
    uint8_t fresh = wanted & ~word->written & ~word->carried;
    if (fresh && word->reader == NO_ORIGIN)
        word->reader = (int16_t)origin;
    word->carried |= fresh;
    word->carried_bits |= word->now.bits & bits_of_bytes(fresh);
}

struct datum scratch_load(struct scratch *scratch, uint64_t address, unsigned bytes, unsigned lane,
                          int origin)
{
    enum role role = scratch->casting->parts[origin].role;
    bool makes_nodes = (role == ROLE_POINTER || role == ROLE_BASE) && bytes == WORD;
    struct reading reading = {address, bytes, lane, origin,
                              makes_nodes ? (uint64_t)scratch->nodes[origin] * NODE_SIZE : 0};
    struct datum result = datum_of(0);
    uint64_t bits = 0;
    for (uint64_t at = address - address % WORD; at < address + bytes; at += WORD) {
        struct word *word = word_at(scratch, at);
        uint8_t wanted = bytes_within(word, address, bytes);
        if (wanted & ~word->filled)
            fill(scratch, word, wanted & ~word->filled, &reading);
        if (scratch->is_in_passes)
            note_carried(word, wanted, origin);
        if (at <= address) {
            result = word->now;
            bits = word->now.bits >> 8 * (address - at);
        } else {
            datum_depend(&result, &word->now);
            bits |= at - address < WORD ? word->now.bits << 8 * (at - address) : 0;
        }
    }
    if (reading.has_chosen) {
        scratch->nodes[origin]++;
        scratch->newest[origin] = (struct pin){address, bits, (uint8_t)bytes};
    }
    origins_add(&result.from, origin);
    result.bits = bits;
    result.anchor = result.anchor && !reading.has_chosen ? result.anchor : low_bytes(bits, bytes);
    if (result.pull == PULL_NONE && bytes == WORD && bits >= LOWEST_ADDRESS && !result.is_random &&
        scratch_is_mapped(scratch, bits))
        result.pull = PULL_POINTER;
    datum_narrow(&result, bytes);
    if (result.pull == PULL_NONE)
        result.anchor = 0;
    return result;
}

void scratch_store(struct scratch *scratch, uint64_t address, unsigned bytes,
                   const struct datum *value)
{
    scratch->has_stores = true;
    scratch->has_stores_to_image |= image_section_at(scratch->image, address) != NULL;
    uint64_t bits = rotated(value->bits, (unsigned)(address % WORD));
    for (uint64_t at = address - address % WORD; at < address + bytes; at += WORD) {
        struct word *word = word_at(scratch, at);
        uint8_t wanted = bytes_within(word, address, bytes);
        struct datum old = word->now;
        word->now = *value;
        word->now.bits = (bits & bits_of_bytes(wanted)) | (old.bits & ~bits_of_bytes(wanted));
        word->now.is_guess |= at >= address + WORD && (value->bits != 0 || value->is_random);
        if (word->filled & ~wanted)
            datum_depend(&word->now, &old);
        word->filled |= wanted;
        word->written |= scratch->is_in_passes ? wanted : 0;
    }
}

bool scratch_is_mapped(const struct scratch *scratch, uint64_t address)
{
    return address - SCRATCH_START < SCRATCH_END - SCRATCH_START ||
           address - STACK_WINDOW < DATA_WINDOW_END - STACK_WINDOW ||
           image_section_at(scratch->image, address) || find_in_regions(scratch, address).exists;
}

bool scratch_allows(const struct scratch *scratch, uint64_t address, bool writes)
{
    const struct image_section *section = writes ? image_section_at(scratch->image, address) : NULL;
    if (section && section->is_code)
        return false;
    /* Between the scratch memory and the stack lies the job's own code. */
    return scratch_is_mapped(scratch, address) ||
           (scratch->start->maps_any_address && address >= LOWEST_ADDRESS &&
            address < end_of_user_space && address - SCRATCH_END >= STACK_WINDOW - SCRATCH_END);
}

int scratch_overrun(const struct scratch *scratch, const struct datum *address)
{
    int gpr = address->lead;
    if (gpr < 0 || gpr >= GPR_COUNT || scratch->start->buffers[gpr].size == 0 ||
        address->is_guess || scratch->has_endless_buffers)
        return NO_ORIGIN;
    uint64_t offset = address->bits - casting_pointer(scratch->casting, gpr);
    return offset + LINE < scratch->start->buffers[gpr].size + 2 * LINE ? NO_ORIGIN : gpr;
}

struct emission {
    const struct scratch *scratch;
    struct buffer *regions;
    bool varies, may_store;
};

static void append_window(const struct emission *emission, uint64_t first, uint64_t end,
                          struct texture texture)
{
    texture.varies = emission->varies && texture.mask != 0;
    texture.is_constant = !emission->may_store && !texture.varies;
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
        struct state_region extent = extent_of(emission->scratch, gpr);
        uint64_t end = extent.address + extent.size;
        if (buffer->content != BUFFER_AS_READ)
            append_window(emission, extent.address, end, texture_of_buffer(buffer->content));
        if (!emission->scratch->has_endless_buffers)
            append_patch(emission, end, (struct bytes){zeros, sizeof zeros});
    }
}

/* The pages of an arena that the rehearsal did not reach hold what its last one did. Pages that
 * hold something else come first, with a window of their own. */
static void append_pages(const struct emission *emission)
{
    const struct page *last[ARENA_COUNT] = {0};
    const struct scratch *scratch = emission->scratch;
    for (size_t i = scratch->pages.count; i-- > 0;) {
        const struct page *page = &scratch->pages.items[i];
        uint64_t arena = (page->address - ARENAS_ADDRESS) / ARENA_SIZE;
        if (page->majority == 0)
            continue;
        if (arena < ARENA_COUNT && !last[arena])
            last[arena] = page;
        if (arena >= ARENA_COUNT || last[arena]->texture.bits != page->texture.bits ||
            last[arena]->texture.mask != page->texture.mask)
            append_window(emission, page->address, page->address + STATE_PAGE, page->texture);
    }
    for (uint64_t arena = 0; arena < ARENA_COUNT; arena++)
        if (last[arena])
            append_window(emission, ARENAS_ADDRESS + arena * ARENA_SIZE,
                          ARENAS_ADDRESS + (arena + 1) * ARENA_SIZE, last[arena]->texture);
}

/* Only arrays vary. A variable that did would send the code where it was not rehearsed. */
static bool needs_patch(const struct emission *emission, const struct word *word, uint64_t *bits)
{
    const struct scratch *scratch = emission->scratch;
    uint64_t key = word->address - word->address % STATE_PAGE + KEY_PAGE;
    const uint32_t *position = lookup_find(&scratch->places, key_of(&key));
    const struct page *page = position ? &scratch->pages.items[*position] : NULL;
    uint64_t chosen = bits_of_bytes(word->chosen);
    bool has_texture =
        page && page->majority > 0 && !image_section_at(scratch->image, word->address);
    uint64_t ground = has_texture ? texture_word(&page->texture, word->address, 0) : 0;
    *bits = (word->first_bits & chosen) | (ground & ~chosen);
    return !has_texture || *bits != ground ||
           (emission->varies && scratch->nodes[word->chooser] == 1);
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

void scratch_append_regions(const struct scratch *scratch, bool varies, bool may_store,
                            struct buffer *regions)
{
    const struct emission emission = {scratch, regions, varies, may_store || scratch->has_stores};
    append_words(&emission);
    append_buffers(&emission);
    append_pages(&emission);
    const struct texture pointers = {SPARE_ADDRESS};
    if (scratch->start->maps_any_address) {
        append_window(&emission, LOWEST_ADDRESS, end_of_user_space, pointers);
    } else {
        append_window(&emission, SCRATCH_START, SCRATCH_END, pointers);
        append_window(&emission, STACK_WINDOW, DATA_WINDOW_END, pointers);
    }
}

void scratch_forget(struct scratch *scratch)
{
    lookup_free(&scratch->places);
    scratch->words.count = scratch->pages.count = 0;
    memset(scratch->nodes, 0, sizeof *scratch - offsetof(struct scratch, nodes));
}

void scratch_free(struct scratch *scratch)
{
    lookup_free(&scratch->places);
    free(scratch->words.items);
    free(scratch->pages.items);
}
