#include "planner/user/x86/rehearsal/scratch.h"

#include "planner/user/x86/addresses.h"
#include "planner/user/x86/rehearsal/given.h"

#include <string.h>
#include <sys/param.h>

enum {
    NODE_SIZE = 3 * LINE, /* between the pointers that one load finds; it visits every cache set */
    /* The low bits of a key in `places` say what it is the address of. */
    KEY_LINE = 1,
    KEY_PAGE = 2,
};

struct page *scratch_find_page(const struct scratch *scratch, uint64_t address)
{
    uint64_t key = address - address % STATE_PAGE + KEY_PAGE;
    const uint32_t *position = lookup_find(&scratch->places, address_key(&key));
    return position ? &scratch->pages.items[*position] : NULL;
}

static struct page *page_at(struct scratch *scratch, uint64_t address)
{
    struct page *page = scratch_find_page(scratch, address);
    if (page)
        return page;
    uint64_t key = address - address % STATE_PAGE + KEY_PAGE;
    lookup_add(&scratch->places, address_key(&key), (uint32_t)scratch->pages.count);
    page = ARRAY_PUSH(&scratch->pages);
    *page = (struct page){key - KEY_PAGE};
    return page;
}

struct word *scratch_find(const struct scratch *scratch, uint64_t address)
{
    uint64_t key = address - address % WORD;
    const uint32_t *position = lookup_find(&scratch->places, address_key(&key));
    return position ? &scratch->words.items[*position] : NULL;
}

static void count_line(struct scratch *scratch, struct word *word)
{
    uint64_t line = word->address - word->address % LINE + KEY_LINE;
    word->is_counted = true;
    if (lookup_find(&scratch->places, address_key(&line)))
        return;
    lookup_add(&scratch->places, address_key(&line), 0);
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
        lookup_add(&scratch->places, address_key(&address), (uint32_t)scratch->words.count);
        word = ARRAY_PUSH(&scratch->words);
        *word = (struct word){.address = address, .now = datum_of(0), .reader = NO_ORIGIN};
    }
    if (scratch->is_in_passes && !word->is_counted)
        count_line(scratch, word);
    return word;
}

static void vote(struct page *page, const struct texture *texture, bool is_text)
{
    if (page->majority == 0) {
        page->texture = *texture;
        page->is_text = is_text;
    }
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
    struct given given = given_find(scratch, word->address);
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
            vote(page_at(scratch, word->address), &texture,
                 casting->parts[reading->origin].role == ROLE_STEADY && reading->lane <= 1);
        bool is_null = casting->parts[reading->origin].runs_out &&
                       scratch->nodes[reading->origin] >= LONGEST_SEARCH;
        texture.bits = is_null ? 0 : node;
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
    bool makes_nodes =
        (role == ROLE_POINTER || role == ROLE_BASE || role == ROLE_END || role == ROLE_FAR_END) &&
        bytes == WORD;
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
           image_section_at(scratch->image, address) || given_in_regions(scratch, address).exists;
}

bool scratch_allows(const struct scratch *scratch, uint64_t address, bool writes)
{
    const struct image_section *section = writes ? image_section_at(scratch->image, address) : NULL;
    if (section && section->is_code)
        return false;
    /* Between the scratch memory and the stack lies the job's own code. */
    return scratch_is_mapped(scratch, address) ||
           (scratch->start->maps_any_address && address >= LOWEST_ADDRESS &&
            address < END_OF_USER_SPACE && address - SCRATCH_END >= STACK_WINDOW - SCRATCH_END);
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
