#include "planner/user/x86/start.h"

#include "planner/user/hex.h"
#include "planner/user/x86/addresses.h"
#include "planner/x86/values.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/param.h>

enum {
    LARGEST_BUFFER = 12 << 20,
    X87_DEPTH = 4,
    FLUSH_TO_ZERO = 0x8000,
    SUBNORMALS_ARE_ZERO = 0x40,
};

bool start_find_register(const char *name, struct named_register *found, struct error *error)
{
    return register_find(name, found) ||
           error_set(error,
                     "`%.40s` is not a register that can be set; those are the general, vector, "
                     "mask, MMX and x87 registers, eflags, fs, gs, mxcsr and fpcw",
                     name);
}

bool start_set_register(struct start *start, const struct named_register *target,
                        struct bytes number, uint8_t fill, struct error *error)
{
    size_t size = target->bits / 8U;
    for (size_t i = size; i < number.size; i++)
        if (number.data[i] != fill && number.data[i] != 0)
            return error_set(error, "the value does not fit in %u bits", target->bits);
    struct register_value *value = ARRAY_PUSH(&start->registers);
    value->target = *target;
    memset(value->bytes, fill, sizeof value->bytes);
    memcpy(value->bytes, number.data, MIN(size, number.size));
    return true;
}

static bool read_float(const char *text, const struct named_register *target, struct buffer *number)
{
    char *end = NULL;
    long double value = strtold(text, &end);
    bool is_single = tolower((unsigned char)*end) == 'f';
    enum element element = target->file == FILE_X87 ? ELEMENT_EXTENDED
                           : is_single              ? ELEMENT_SINGLE
                                                    : ELEMENT_DOUBLE;
    struct pattern pattern = pattern_of_float(value, element);
    buffer_append(number, pattern.bytes, target->bits / 8U);
    return end > text && !end[is_single] &&
           (target->file == FILE_VECTOR || target->file == FILE_X87);
}

static bool read_value(const char *text, const struct named_register *target, struct buffer *number,
                       uint8_t *fill)
{
    if (text_matches(text, "0x*"))
        return hex_read_number(text, number);
    char *end = NULL;
    errno = 0;
    uint64_t value = *text == '-' ? (uint64_t)strtoll(text, &end, 0) : strtoull(text, &end, 10);
    if (*end || target->file == FILE_X87)
        return read_float(text, target, number);
    *fill = *text == '-' && value != 0 ? UINT8_MAX : 0;
    buffer_append(number, &value, sizeof value);
    return end > text && errno == 0;
}

bool start_assign(struct start *start, const char *assignment, struct error *error)
{
    text_list sides = {0};
    text_list_split(&sides, assignment, "=");
    struct named_register target;
    struct buffer number = {0};
    uint8_t fill = 0;
    bool ok = (sides.count == 2 || error_set(error, "expected NAME=VALUE, such as rax=5")) &&
              start_find_register(sides.items[0], &target, error) &&
              (read_value(sides.items[1], &target, &number, &fill) ||
               error_set(error, "the value is not a 64-bit integer, 0x and hexadecimal digits, or "
                                "for a vector or x87 register a number such as 1.5 or 1.5f")) &&
              start_set_register(start, &target, buffer_bytes(&number), fill, error);
    buffer_free(&number);
    text_list_free(&sides);
    return ok || error_set(error, "`%.200s`: %s", assignment, error->message);
}

static bool read_size(const char *text, uint64_t *size, struct error *error)
{
    char *end = NULL;
    *size = strtoull(text, &end, text_matches(text, "0x*") ? 16 : 10);
    bool is_number = isdigit((unsigned char)*text);
    unsigned shift = text_matches(end, "k") || text_matches(end, "kib")   ? 10
                     : text_matches(end, "m") || text_matches(end, "mib") ? 20
                                                                          : 0;
    if (!is_number || *size == 0 || (*end && shift == 0))
        return error_set(error, "the size is not a number of bytes, such as 4096 or 16K");
    if (*size > (uint64_t)LARGEST_BUFFER >> shift)
        return error_set(error, "it is larger than the limit of %d MiB", LARGEST_BUFFER >> 20);
    *size <<= shift;
    return true;
}

static bool read_content(const char *text, enum buffer_content *content, struct error *error)
{
    static const char *const names[] = {[BUFFER_ZEROS] = "zeros",
                                        [BUFFER_RANDOM] = "random",
                                        [BUFFER_FLOAT] = "float",
                                        [BUFFER_DOUBLE] = "double"};
    for (*content = BUFFER_ZEROS; *content < COUNT_OF(names); ++*content)
        if (text_matches(text, names[*content]))
            return true;
    return error_set(error, "a buffer holds zeros, random, float or double");
}

bool start_add_buffer(struct start *start, const char *request, struct error *error)
{
    text_list parts = {0};
    text_list_split(&parts, request, "=:");
    struct named_register target = {0};
    struct buffer_request buffer = {0};
    bool ok =
        (parts.count == 2 || parts.count == 3 ||
         error_set(error, "expected REGISTER=BYTES, such as rdi=4096 or rsi=16K:float")) &&
        ((register_find(parts.items[0], &target) && target.file == FILE_GPR && target.bits >= 32) ||
         error_set(error, "only a general register, such as rdi, can point at a buffer")) &&
        read_size(parts.items[1], &buffer.size, error) &&
        (parts.count == 2 || read_content(parts.items[2], &buffer.content, error));
    if (ok)
        start->buffers[target.number] = buffer;
    text_list_free(&parts);
    return ok || error_set(error, "`%.200s`: %s", request, error->message);
}

/* One stays a normal number under any amount of multiplying and dividing. */
static void set_default_vectors(struct machine_state *state, const struct survey *survey)
{
    struct pattern one = survey->element == ELEMENT_INTEGER ? pattern_of_integer(1, 32)
                                                            : pattern_of_float(1, survey->element);
    for (unsigned i = 0; i < STATE_VECTOR_COUNT; i++)
        if (!(survey->vector_indexes >> i & 1))
            memcpy(state->vectors[i], one.bytes, sizeof one.bytes);
    memset(state->masks, UINT8_MAX, sizeof state->masks);
    state->vector_bits = MAX(state->vector_bits, survey->vector_bits);
    state->uses_evex = survey->uses_evex;
    state->uses_tiles = survey->files >> FILE_TILE & 1;
    state->x87_depth = survey->files >> FILE_MMX & 1   ? 8
                       : survey->files >> FILE_X87 & 1 ? X87_DEPTH
                                                       : 0;
    for (unsigned i = 0; i < state->x87_depth; i++)
        memcpy(state->x87[i], pattern_of_float(1, ELEMENT_EXTENDED).bytes, sizeof state->x87[i]);
}

uint32_t start_given_gprs(const struct start *start)
{
    uint32_t given = 0;
    ARRAY_EACH(value, &start->registers)
        given |= value->target.file == FILE_GPR ? 1U << value->target.number : 0;
    return given;
}

bool start_has_own_data(const struct start *start)
{
    ARRAY_EACH(value, &start->registers)
        if (value->target.file == FILE_VECTOR)
            return true;
    return start->regions.size > 0;
}

void start_write_registers(const struct start *start, const struct survey *survey,
                           bool is_at_function, struct machine_state *state)
{
    state_init(state);
    set_default_vectors(state, survey);
    /* A caller leaves the x87 stack empty and the vectors' upper halves clean. */
    if (is_at_function) {
        state->x87_depth = 0;
        state->vector_bits = 128;
    }
    state->fs_base = survey->uses_fs || survey->is_opaque ? SEGMENTS_ADDRESS : 0;
    state->gs_base = survey->uses_gs ? SEGMENTS_ADDRESS + FRAME_SIZE : 0;
    state->mxcsr |= start->flushes_subnormals ? FLUSH_TO_ZERO | SUBNORMALS_ARE_ZERO
                    : start->keeps_underflow  ? 0
                                              : FLUSH_TO_ZERO;
    state->code_address = start->code_address ? start->code_address : state->code_address;
    ARRAY_EACH(value, &start->registers)
        register_set(state, &value->target, value->bytes);
}

void start_free(struct start *start)
{
    free(start->registers.items);
    buffer_free(&start->regions);
    *start = (struct start){0};
}
