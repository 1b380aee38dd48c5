#include "planner/user/x86/rehearsal/casting.h"

#include "planner/user/x86/addresses.h"
#include "planner/x86/values.h"

enum {
    LINES_BETWEEN_LAYOUTS = 11,
    STEADY_BYTE = '1', /* no terminator, and part of any word or number */
};

static bool is_pointer(enum role role)
{
    return role == ROLE_BASE || role == ROLE_POINTER;
}

void casting_assign(struct casting *casting, int origin, enum role role)
{
    if (origin == NO_ORIGIN || !origins_have(&casting->open, origin))
        return;
    struct part *part = &casting->parts[origin];
    if (role <= part->role)
        return;
    bool is_register = origin < ORIGIN_CARRIED;
    bool pointed =
        is_pointer(part->role) || (is_register && part->role == ROLE_DATA && !casting->count);
    part->role = role;
    if (pointed && is_pointer(role))
        return;
    casting->has_changed = true;
    casting->needs_restart |= role > ROLE_EXTENDED;
}

void casting_assign_loads(struct casting *casting, const struct origins *from, enum role role)
{
    ORIGINS_EACH(origin, from, &casting->open)
    if (origin >= ORIGIN_LOADS)
        casting_assign(casting, origin, role);
}

void casting_note_address(struct casting *casting, const struct datum *address)
{
    if (address->lead == NO_ORIGIN)
        return;
    /* An end that is read from may be another array, which was only checked for overlap. */
    bool is_doubtful = address->has_rival && casting->parts[address->lead].role <= ROLE_BASE;
    casting_assign(casting, address->lead, is_doubtful ? ROLE_BASE : ROLE_POINTER);
}

void casting_tame(struct casting *casting, const struct datum *address, int index, bool insists)
{
    ORIGINS_EACH(origin, &address->from, &casting->open)
    {
        enum role role = origin == index           ? ROLE_ZERO
                         : origin < ORIGIN_CARRIED ? ROLE_STRIDE
                                                   : ROLE_SMALL;
        enum role now = casting->parts[origin].role;
        if (insists && now >= role)
            role = now == ROLE_SMALL ? ROLE_STRIDE : ROLE_ZERO;
        /* An index that is made from floats is as small as they are. */
        bool is_float = now >= ROLE_DOUBLE && now <= ROLE_EXTENDED;
        if (origin != address->lead && !(is_float && address->is_guess))
            casting_assign(casting, origin, role);
    }
}

void casting_align(struct casting *casting, const struct datum *address, unsigned alignment)
{
    ORIGINS_EACH(origin, &address->from, &casting->open)
    if (origin != address->lead)
        casting_assign(casting, origin, ROLE_STRIDE);
    if (casting->needs_restart || address->lead == NO_ORIGIN)
        return;
    struct part *part = &casting->parts[address->lead];
    if (part->skew == 0 && origins_have(&casting->open, address->lead)) {
        part->skew = (uint8_t)(alignment - address->bits % alignment);
        casting->has_changed = casting->needs_restart = true;
    }
}

void casting_note_end(struct casting *casting, const struct datum *end, const struct datum *pointer)
{
    if (!casting->count || pointer->pull != PULL_POINTER ||
        (end->bits != end->anchor && end->pull < PULL_BASE) || end->lead == NO_ORIGIN ||
        end->lead == pointer->lead)
        return;
    struct part *part = &casting->parts[end->lead];
    if (part->role == ROLE_END || part->role > ROLE_POINTER ||
        (end->pull >= PULL_BASE && end->bits < pointer->bits))
        return;
    /* Each end that one load finds lies as far on as the pointer that goes with it. */
    bool is_loaded = pointer->lead >= ORIGIN_LOADS && end->lead >= ORIGIN_LOADS;
    part->end =
        (is_loaded ? casting_pointer(casting, pointer->lead) : pointer->anchor) + ASSUMED_SPAN;
    part->start = (uint16_t)(pointer->lead + 1);
    if (end->pull < PULL_BASE)
        casting_assign(casting, end->lead, ROLE_END);
}

/* In the order of arguments. */
uint8_t casting_register_arena(int gpr)
{
    static const uint8_t arenas[GPR_COUNT] = {
        [RDI] = 1,  [RSI] = 2,  [RDX] = 3,  [RCX] = 4,  [R8] = 5,   [R9] = 6,
        [RAX] = 7,  [RBX] = 8,  [R10] = 9,  [R11] = 10, [R12] = 11, [R13] = 12,
        [R14] = 13, [R15] = 14, [RBP] = 15, [RSP] = 16};
    return arenas[gpr];
}

/* Neighbouring arenas are far apart within a page too, where caches and the store queue would
 * confuse them. */
uint64_t casting_pointer(struct casting *casting, int origin)
{
    struct part *part = &casting->parts[origin];
    if (part->arena == 0 && (origin == RSP || (origin == RBP && !casting->count)))
        return STACK_POINTER + (origin == RBP ? FRAME_SIZE : 0U) + part->skew;
    if (part->arena == 0 && origin < GPR_COUNT)
        part->arena = casting_register_arena(origin);
    if (part->arena == 0)
        part->arena = (uint8_t)(1 + GPR_COUNT + casting->arena_count++ % (ARENA_COUNT - GPR_COUNT));
    uint64_t arena = part->arena - 1U;
    uint64_t line = 0;
    for (uint64_t bit = 1; bit < ARENA_COUNT; bit *= 2)
        line = 2 * line + ((arena & bit) != 0);
    line = (line + LINES_BETWEEN_LAYOUTS * part->arena * casting->layout) % ARENA_COUNT;
    return ARENAS_ADDRESS + arena * ARENA_SIZE + ARENA_LEAD_IN + line * LINE + part->skew;
}

uint64_t casting_register_value(struct casting *casting, int gpr)
{
    enum role role = casting->parts[gpr].role;
    if (role == ROLE_DATA && casting->count)
        return casting->count;
    return role == ROLE_DATA ? casting_pointer(casting, gpr)
                             : casting_texture(casting, gpr, 8).bits;
}

static uint64_t in_each_lane(uint64_t value, unsigned lane)
{
    struct pattern pattern = pattern_of_integer(value, 8 * lane);
    return pattern_low_word(&pattern);
}

struct texture texture_of_floats(enum element element, bool is_random)
{
    struct pattern half = pattern_of_float(is_random ? 0.5L : 1, element);
    struct pattern two = pattern_of_float(is_random ? 2 : 1, element);
    unsigned lane = element == ELEMENT_HALF ? 2 : element == ELEMENT_SINGLE ? 4 : 8;
    uint64_t span = pattern_low_word(&two) - pattern_low_word(&half);
    return (struct texture){pattern_low_word(&half), is_random ? span - in_each_lane(1, lane) : 0};
}

struct texture casting_texture(struct casting *casting, int origin, unsigned lane)
{
    const struct part *part = &casting->parts[origin];
    /* Any lane of a vector may be taken out for an index, so only the widest is safe. */
    lane = part->lane ? part->lane : lane ? lane : part->role == ROLE_STEADY ? 1 : 8;
    switch (part->role) {
    case ROLE_STEADY:
        return (struct texture){in_each_lane(lane == 1 ? STEADY_BYTE : ASSUMED_COUNT, lane)};
    case ROLE_DOUBLE:
        return texture_of_floats(ELEMENT_DOUBLE, casting->has_random_floats);
    case ROLE_SINGLE:
        return texture_of_floats(ELEMENT_SINGLE, casting->has_random_floats);
    case ROLE_HALF:
        return texture_of_floats(ELEMENT_HALF, casting->has_random_floats);
    case ROLE_EXTENDED:
        /* Normal both as a mantissa and as an exponent, wherever it lies. */
        return (struct texture){in_each_lane(0xbfff, 2)};
    case ROLE_SMALL:
        return (struct texture){0, in_each_lane(UINT8_MAX, lane)};
    case ROLE_STRIDE:
        return (struct texture){in_each_lane(ASSUMED_STRIDE, lane)};
    case ROLE_DIVISOR:
        return (struct texture){in_each_lane(ASSUMED_STRIDE - 1, lane)};
    case ROLE_ZERO:
        return (struct texture){0};
    case ROLE_CALLBACK:
        return (struct texture){CALLBACK_ADDRESS};
    case ROLE_END:
    case ROLE_FAR_END:
        return (struct texture){part->end};
    case ROLE_BASE:
    case ROLE_POINTER:
        return (struct texture){in_each_lane(casting_pointer(casting, origin), lane == 4 ? 4 : 8)};
    default:
        return (struct texture){0, UINT64_MAX};
    }
}

enum pull casting_pull(const struct casting *casting, int origin)
{
    enum role role = casting->parts[origin].role;
    return role >= ROLE_END    ? PULL_POINTER
           : role == ROLE_BASE ? PULL_BASE
           : role > ROLE_BASE  ? PULL_NARROW
                               : PULL_OPEN;
}
