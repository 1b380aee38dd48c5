/* The memory of a rehearsal. Bytes that nobody has given get their value when they are first read,
 * from the role of the instruction that reads them. */
#pragma once

#include "planner/user/x86/image.h"
#include "planner/user/x86/rehearsal/casting.h"
#include "planner/user/x86/start.h"
#include "support/lookup.h"

enum {
    CACHE_SETS = 64,
    MOST_PINS = 8,
};

/* Eight aligned bytes. The masks have a bit for each byte. */
struct word {
    uint64_t address;
    uint64_t first_bits;   /* before anything ran */
    uint64_t carried_bits; /* when the first pass began */
    struct datum now;
    uint8_t chosen, filled, written, carried;
    int16_t chooser; /* the load that its chosen bytes were chosen for */
    int16_t reader;  /* the first to read what it carried, or NO_ORIGIN */
    bool is_counted; /* its line is among those that the passes touch */
    bool is_reread;  /* by the same instruction, so it is a variable and no array's element */
};

struct page {
    uint64_t address;
    struct texture texture; /* that most of its bytes were taken from */
    int32_t majority;
    bool is_text; /* made to keep a search going */
    bool is_counted;
};

/* A value that memory must hold, whatever the roles say. */
struct pin {
    uint64_t address, bits;
    uint8_t bytes;
};

/* Starts zeroed but for its first four fields. */
struct scratch {
    const struct image *image;
    const struct start *start;
    struct casting *casting;
    bool has_endless_buffers; /* each fills its arena, for code that is rewound and not called */
    struct pin pins[MOST_PINS];
    size_t pin_count;
    /* The rest is forgotten at each restart. */
    ARRAY(struct word) words;
    ARRAY(struct page) pages;
    struct lookup places;
    uint32_t nodes[ORIGIN_COUNT];                 /* how many pointers each load has been given */
    struct pin newest[ORIGIN_COUNT];              /* the last bytes that were chosen for each */
    uint32_t line_count, page_count, fullest_set; /* what the passes touch */
    uint32_t set_lines[CACHE_SETS];
    bool is_in_passes, has_stores, has_stores_to_image;
};

/* An address as the key of a lookup. */
static inline struct bytes address_key(const uint64_t *address)
{
    return (struct bytes){(const uint8_t *)address, sizeof *address};
}

/* `lane` is as for casting_texture. A value wider than eight bytes is known by its first eight. */
struct datum scratch_load(struct scratch *scratch, uint64_t address, unsigned bytes, unsigned lane,
                          int origin);
void scratch_store(struct scratch *scratch, uint64_t address, unsigned bytes,
                   const struct datum *value);
/* Each is NULL if nothing has touched it. */
struct page *scratch_find_page(const struct scratch *scratch, uint64_t address);
struct word *scratch_find(const struct scratch *scratch, uint64_t address);
/* Whether memory is meant to be there. */
bool scratch_is_mapped(const struct scratch *scratch, uint64_t address);
/* Whether the real access would succeed. */
bool scratch_allows(const struct scratch *scratch, uint64_t address, bool writes);
/* The register whose buffer the access has left, or NO_ORIGIN. */
int scratch_overrun(const struct scratch *scratch, const struct datum *address);

struct scratch_use {
    bool varies;      /* random bytes are drawn anew for each run */
    bool may_store;   /* beyond what the rehearsal has seen */
    bool is_all_seen; /* the rehearsal got to the end */
};

/* Appends the regions that make a job's memory start as this did. */
void scratch_append_regions(const struct scratch *scratch, struct scratch_use use,
                            struct buffer *regions);
void scratch_forget(struct scratch *scratch);
void scratch_free(struct scratch *scratch);
