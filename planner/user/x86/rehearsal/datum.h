/* A value in a rehearsal, with where it came from. */
#pragma once

#include "isa/x86/form.h"

/* An origin is an input that values can be traced back to. */
enum {
    ORIGIN_REGISTERS = 0,         /* what each general register holds before the set-up */
    ORIGIN_CARRIED = GPR_COUNT,   /* what it holds when the first pass begins */
    ORIGIN_LOADS = 2 * GPR_COUNT, /* what each loading instruction reads */
    ORIGIN_COUNT = 256,
    NO_ORIGIN = -1,
};

struct origins {
    uint64_t words[ORIGIN_COUNT / 64];
};

static inline bool origins_have(const struct origins *set, int origin)
{
    return set->words[origin / 64] >> origin % 64 & 1;
}

static inline void origins_add(struct origins *set, int origin)
{
    set->words[origin / 64] |= (uint64_t)1 << origin % 64;
}

static inline void origins_merge(struct origins *set, const struct origins *other)
{
    for (size_t i = 0; i < ORIGIN_COUNT / 64; i++)
        set->words[i] |= other->words[i];
}

/* The first origin from `origin` on that is in both sets, or ORIGIN_COUNT. */
static inline int origins_next(const struct origins *one, const struct origins *other, int origin)
{
    for (; origin < ORIGIN_COUNT; origin += 64 - origin % 64) {
        uint64_t rest = (one->words[origin / 64] & other->words[origin / 64]) >> origin % 64;
        if (rest)
            return origin + __builtin_ctzll(rest);
    }
    return ORIGIN_COUNT;
}

#define ORIGINS_EACH(origin, one, other)                                                           \
    for (int(origin) = origins_next(one, other, 0); (origin) < ORIGIN_COUNT;                       \
         (origin) = origins_next(one, other, (origin) + 1))

/* A bit for each register that is among the carried origins. */
static inline uint32_t origins_carried(const struct origins *set)
{
    return (uint16_t)(set->words[0] >> ORIGIN_CARRIED);
}

/* How likely a term of a sum is to be its pointer, the others being offsets. */
enum pull {
    PULL_NONE,
    PULL_NARROW,  /* an input of 32 bits, or one that is taken for an offset */
    PULL_STEPPED, /* an input that the code counts up or down */
    PULL_OPEN,    /* any other input of ours */
    PULL_BASE,
    PULL_POINTER,
};

struct datum {
    uint64_t bits;   /* of a vector, the low lane */
    uint64_t anchor; /* the value of its leading term */
    struct origins from;
    int16_t lead; /* the origin of that term, or NO_ORIGIN if it is not ours to choose */
    uint8_t pull;
    bool has_rival;   /* another term might have led */
    bool is_guess;    /* the bits are only plausible */
    bool is_random;   /* it depends on random data */
    bool is_computed; /* by arithmetic on floats, so that its use says nothing of its origins */
};

static inline struct datum datum_of(uint64_t bits)
{
    return (struct datum){.bits = bits, .lead = NO_ORIGIN};
}

static inline void datum_depend(struct datum *datum, const struct datum *input)
{
    origins_merge(&datum->from, &input->from);
    datum->is_guess |= input->is_guess;
    datum->is_random |= input->is_random;
}

static inline void datum_drop_lead(struct datum *datum)
{
    datum->lead = NO_ORIGIN;
    datum->pull = PULL_NONE;
    datum->anchor = 0;
}

static inline void datum_add(struct datum *sum, const struct datum *term)
{
    bool are_rivals = sum->pull >= PULL_STEPPED && term->pull >= PULL_STEPPED;
    if (term->pull > sum->pull) {
        sum->lead = term->lead;
        sum->pull = term->pull;
        sum->anchor = term->anchor;
        sum->has_rival = term->has_rival;
    }
    sum->has_rival |= are_rivals;
    sum->bits += term->bits;
    datum_depend(sum, term);
}

static inline uint64_t low_bytes(uint64_t bits, unsigned bytes)
{
    return bytes >= 8 ? bits : bits & (((uint64_t)1 << 8 * bytes) - 1);
}

/* From a bit for each byte to all of its bits. */
static inline uint64_t bits_of_bytes(uint8_t mask)
{
    uint64_t spread = mask * 0x0101010101010101U & 0x8040201008040201U;
    return ((spread + 0x7f7f7f7f7f7f7f7fU) >> 7 & 0x0101010101010101U) * UINT8_MAX;
}

static inline int64_t signed_bytes(uint64_t bits, unsigned bytes)
{
    unsigned unused = bytes >= 8 || bytes == 0 ? 0 : 64 - 8 * bytes;
    return (int64_t)(bits << unused) >> unused;
}

static inline void datum_narrow(struct datum *datum, unsigned bytes)
{
    datum->bits = low_bytes(datum->bits, bytes);
    if (bytes < 4)
        datum_drop_lead(datum);
    else if (bytes < 8 && datum->pull > PULL_NARROW && datum->pull < PULL_POINTER)
        datum->pull = PULL_NARROW;
}
