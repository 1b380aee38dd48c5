#include "planner/user/x86/start.h"

#include "planner/user/hex.h"
#include "planner/user/x86/addresses.h"
#include "planner/x86/values.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/param.h>

enum {
    /* Each register points at cache lines of its own, at its own offset in a page. */
    SLOT_SIZE = 15 * 64,
    POINTED_AT = SCRATCH_ADDRESS + GPR_COUNT * SLOT_SIZE,
    FRAME_SIZE = 1024,
    REPEAT_COUNT = 64,
    LARGEST_BUFFER = 16 << 20,
    X87_DEPTH = 4,
    FLUSH_SUBNORMALS = 0x8040,
    LOWEST_ADDRESS = 0x10000, /* so that a null pointer faults whoever runs it */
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

static void set_default_gprs(struct machine_state *state, const struct survey *survey)
{
    for (unsigned i = 0; i < GPR_COUNT; i++)
        state->gprs[i] = SCRATCH_ADDRESS + i * SLOT_SIZE;
    state->gprs[RSP] = STACK_POINTER;
    state->gprs[RBP] = STACK_POINTER + FRAME_SIZE;
    uint32_t zeroed = (survey->indexes | (survey->divides ? 1U << RDX : 0)) & ~survey->bases;
    for (unsigned i = 0; i < GPR_COUNT; i++)
        state->gprs[i] = zeroed >> i & 1 ? 0 : state->gprs[i];
    if (survey->counts_in_rcx)
        state->gprs[RCX] = REPEAT_COUNT;
    state->fs_base = survey->uses_fs ? SCRATCH_ADDRESS + RSP * SLOT_SIZE : 0;
    state->gs_base = survey->uses_gs ? SCRATCH_ADDRESS + RBP * SLOT_SIZE : 0;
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

/* A pointer read as a double is subnormal, and slow. */
static void append_windows(struct buffer *stored, const struct start *start,
                           const struct survey *survey)
{
    const uint64_t end_of_user_space = 0x7ffffffff000;
    struct pattern pattern = survey->element == ELEMENT_INTEGER || survey->loads_pointers
                                 ? pattern_of_integer(POINTED_AT, 64)
                                 : pattern_of_float(1, survey->element);
    struct bytes word = {pattern.bytes, sizeof(uint64_t)};
    uint64_t first = start->maps_any_address ? LOWEST_ADDRESS : DATA_WINDOW;
    uint64_t end = start->maps_any_address ? end_of_user_space : DATA_WINDOW_END;
    if (survey->is_opaque || survey->gprs & (1U << RSP | 1U << RBP))
        state_append_region_of_kind(stored, REGION_WINDOW, STACK_WINDOW, DATA_WINDOW - STACK_WINDOW,
                                    word);
    state_append_region_of_kind(stored, REGION_WINDOW, first, end - first, word);
}

/* Filling a large region again would empty the caches before every sample. */
static void append_regions(struct buffer *stored, const struct start *start,
                           const struct survey *survey)
{
    bool only_reads = !survey->stores && !survey->is_opaque;
    struct bytes rest = buffer_bytes(&start->regions);
    struct state_region region;
    struct bytes pattern;
    while (state_next_region(&rest, &region, &pattern))
        state_append_region_of_kind(
            stored, only_reads && region.kind == REGION_PRIVATE ? REGION_CONSTANT : region.kind,
            region.address, region.size, pattern);
}

void start_write_state(const struct start *start, const struct survey *survey,
                       struct buffer *stored)
{
    struct machine_state state;
    state_init(&state);
    set_default_gprs(&state, survey);
    set_default_vectors(&state, survey);
    state.mxcsr |= start->flushes_subnormals ? FLUSH_SUBNORMALS : 0;
    state.code_address = start->code_address ? start->code_address : state.code_address;
    ARRAY_EACH(value, &start->registers)
        if (value->target.file == FILE_GPR)
            state.gprs[value->target.number] = 0;
    ARRAY_EACH(value, &start->registers)
        register_set(&state, &value->target, value->bytes);
    buffer_append(stored, &state, sizeof state);
    append_regions(stored, start, survey);
    if (survey->uses_memory || survey->is_opaque)
        append_windows(stored, start, survey);
}

void start_free(struct start *start)
{
    free(start->registers.items);
    buffer_free(&start->regions);
    *start = (struct start){0};
}
