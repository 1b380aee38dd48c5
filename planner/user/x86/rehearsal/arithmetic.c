#include "planner/user/x86/rehearsal/arithmetic.h"

#include "planner/user/x86/rehearsal/datum.h"

__extension__ typedef unsigned __int128 wide;
__extension__ typedef __int128 signed_wide;

static struct computed with_flags(uint64_t bits, unsigned bytes, bool carry, bool overflow)
{
    bits = low_bytes(bits, bytes);
    return (struct computed){bits, (uint16_t)((carry ? FLAG_CF : 0) | (overflow ? FLAG_OF : 0) |
                                              (bits == 0 ? FLAG_ZF : 0) |
                                              (signed_bytes(bits, bytes) < 0 ? FLAG_SF : 0) |
                                              (__builtin_parity((uint8_t)bits) ? 0 : FLAG_PF))};
}

static struct computed add(uint64_t left, uint64_t right, bool carry, unsigned bytes)
{
    wide sum = (wide)left + right + carry;
    uint64_t bits = (uint64_t)sum;
    return with_flags(bits, bytes, sum >> 8 * bytes,
                      signed_bytes((left ^ bits) & (right ^ bits), bytes) < 0);
}

static struct computed subtract(uint64_t left, uint64_t right, bool borrow, unsigned bytes)
{
    struct computed result = add(left, low_bytes(~right, bytes), !borrow, bytes);
    result.flags ^= FLAG_CF;
    return result;
}

static struct computed shift(enum action action, uint64_t value, unsigned count, unsigned bytes,
                             uint16_t flags)
{
    unsigned width = 8 * bytes;
    count &= bytes == 8 ? 63 : 31;
    if (count == 0)
        return (struct computed){value, flags};
    if (action == ACTION_SHIFT_LEFT)
        return with_flags(value << count, bytes, (wide)value << count >> width & 1, false);
    if (action == ACTION_SHIFT_RIGHT)
        return with_flags(value >> count, bytes, value >> (count - 1) & 1, false);
    int64_t extended = signed_bytes(value, bytes);
    if (action == ACTION_SHIFT_SIGNED)
        return with_flags((uint64_t)(extended >> count), bytes, extended >> (count - 1) & 1, false);
    unsigned to_left = action == ACTION_ROTATE_LEFT ? count % width : width - count % width;
    uint64_t bits = (uint64_t)((wide)value << to_left | (wide)value >> (width - to_left));
    return with_flags(bits, bytes, (action == ACTION_ROTATE_LEFT ? bits : bits >> (width - 1)) & 1,
                      false);
}

static struct computed count(enum action action, uint64_t value, unsigned bytes)
{
    unsigned width = 8 * bytes;
    unsigned length = value ? 64 - (unsigned)__builtin_clzll(value) : 0;
    switch (action) {
    case ACTION_COUNT_BITS:
        return with_flags((uint64_t)__builtin_popcountll(value), bytes, false, false);
    case ACTION_COUNT_TRAILING:
        return with_flags(value ? (unsigned)__builtin_ctzll(value) : width, bytes, !value, false);
    case ACTION_COUNT_LEADING:
        return with_flags(width - length, bytes, !value, false);
    case ACTION_FIND_LOWEST:
        return (struct computed){value ? (unsigned)__builtin_ctzll(value) : 0, value ? 0 : FLAG_ZF};
    default:
        return (struct computed){value ? length - 1 : 0, value ? 0 : FLAG_ZF};
    }
}

struct computed arithmetic_compute(enum action action, uint64_t left, uint64_t right,
                                   unsigned bytes, uint16_t flags)
{
    left = low_bytes(left, bytes);
    right = low_bytes(right, bytes);
    bool carry = flags & FLAG_CF;
    uint64_t high = 0;
    switch (action) {
    case ACTION_ADD:
    case ACTION_ADD_CARRY:
        return add(left, right, action == ACTION_ADD_CARRY && carry, bytes);
    case ACTION_SUBTRACT:
    case ACTION_SUBTRACT_BORROW:
        return subtract(left, right, action == ACTION_SUBTRACT_BORROW && carry, bytes);
    case ACTION_INCREMENT:
        return add(right, 1, false, bytes);
    case ACTION_DECREMENT:
        return subtract(right, 1, false, bytes);
    case ACTION_NEGATE:
        return subtract(0, right, false, bytes);
    case ACTION_MULTIPLY:
        arithmetic_multiply(&high, &left, right, bytes, true);
        carry = signed_bytes(high, bytes) != signed_bytes(left, bytes) >> 63;
        return with_flags(left, bytes, carry, carry);
    case ACTION_AND:
    case ACTION_AND_NOT:
        return with_flags((action == ACTION_AND ? left : ~left) & right, bytes, false, false);
    case ACTION_OR:
        return with_flags(left | right, bytes, false, false);
    case ACTION_XOR:
        return with_flags(left ^ right, bytes, false, false);
    case ACTION_NOT:
        return with_flags(~right, bytes, false, false);
    case ACTION_TEST_BIT:
        return (struct computed){left, left >> right % (8 * bytes) & 1 ? FLAG_CF : 0};
    case ACTION_CLEAR_LOWEST:
        return with_flags(right & (right - 1), bytes, right == 0, false);
    case ACTION_SWAP_BYTES:
        return (struct computed){__builtin_bswap64(right) >> (64 - 8 * bytes), flags};
    default:
        return action <= ACTION_ROTATE_RIGHT ? shift(action, left, (unsigned)right, bytes, flags)
                                             : count(action, right, bytes);
    }
}

bool arithmetic_holds(unsigned condition, uint16_t flags)
{
    bool is_less = !(flags & FLAG_SF) != !(flags & FLAG_OF);
    const bool holds[] = {
        flags & FLAG_OF, flags & FLAG_CF, flags & FLAG_ZF, flags & (FLAG_CF | FLAG_ZF),
        flags & FLAG_SF, flags & FLAG_PF, is_less,         is_less || flags & FLAG_ZF};
    return holds[condition / 2 % 8] != (condition & 1);
}

void arithmetic_multiply(uint64_t *high, uint64_t *low, uint64_t factor, unsigned bytes,
                         bool is_signed)
{
    wide product =
        is_signed ? (wide)((signed_wide)signed_bytes(*low, bytes) * signed_bytes(factor, bytes))
                  : (wide)low_bytes(*low, bytes) * low_bytes(factor, bytes);
    *low = low_bytes((uint64_t)product, bytes);
    *high = low_bytes((uint64_t)(product >> 8 * bytes), bytes);
}

bool arithmetic_divide(uint64_t *high, uint64_t *low, uint64_t divisor, unsigned bytes,
                       bool is_signed)
{
    bool is_negative = is_signed && signed_bytes(*high, bytes) < 0;
    bool is_by_negative = is_signed && signed_bytes(divisor, bytes) < 0;
    wide upper =
        is_negative ? (wide)(signed_wide)signed_bytes(*high, bytes) : low_bytes(*high, bytes);
    wide dividend = upper << 8 * bytes | low_bytes(*low, bytes);
    dividend = is_negative ? -dividend : dividend;
    divisor = low_bytes(is_by_negative ? -divisor : divisor, bytes);
    bool flips = is_negative != is_by_negative;
    if (divisor == 0 || dividend / divisor >= ((wide)1 << (8 * bytes - is_signed)) + flips)
        return false;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    uint64_t remainder = (uint64_t)(dividend % divisor);
    *low = low_bytes(flips ? -quotient : quotient, bytes);
    *high = low_bytes(is_negative ? -remainder : remainder, bytes);
    return true;
}
