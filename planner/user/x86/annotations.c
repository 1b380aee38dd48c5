#include "planner/user/x86/annotations.h"

#include "planner/user/hex.h"
#include "planner/user/x86/addresses.h"
#include "schema/job.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

struct definition {
    char *name;
    uint64_t size;
    struct buffer pattern;
    uint64_t address; /* of its first mapping, or 0 */
    size_t stored_at; /* that mapping's place among the regions */
};

struct range {
    uint64_t start, end;
};

struct annotating {
    struct start *start;
    ARRAY(struct definition) definitions;
    ARRAY(struct range) mapped;
    uint64_t mapped_bytes;
    bool has_scratch;
    struct error *error;
};

static bool read_integer(const char *text, int base, uint64_t *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtoull(text, &end, text_matches(text, "0x*") ? 16 : base);
    return isxdigit((unsigned char)*text) && !*end && errno == 0;
}

/* LLVM has names for these, and llvm-exegesis takes them without setting anything. */
static bool is_unsettable(const char *name)
{
    static const char *const names[] = {
        "rip",  "eip",  "ip",  "hip", "riz", "eiz",  "cs",   "ds",   "es",     "ss",
        "ssp",  "fpsw", "df",  "fp?", "cr?", "cr1?", "dr?",  "dr1?", "tmm*",   "k?_k?",
        "bnd?", "h?x",  "h?i", "h?p", "?ih", "?ph",  "r*bh", "r*wh", "_eflags"};
    TABLE_EACH(pattern, names)
        if (text_matches(name, *pattern))
            return true;
    return false;
}

/* llvm-exegesis extends the sign into a vector register, and zeros into any other. */
static bool define_register(struct annotating *annotating, char **words, size_t count)
{
    struct named_register target;
    if (!start_find_register(words[0], &target, annotating->error))
        return is_unsettable(words[0]);
    if (count == 1)
        return true;
    struct buffer number = {0};
    bool ok = hex_read_number(words[1], &number) ||
              error_set(annotating->error, "`%.40s` is not a hexadecimal number", words[1]);
    bool is_negative = ok && target.file == FILE_VECTOR && words[1][0] >= '8';
    if (is_negative && strlen(words[1]) % 2 != 0)
        number.data[number.size - 1] |= 0xf0;
    ok = ok && start_set_register(annotating->start, &target, buffer_bytes(&number),
                                  is_negative ? UINT8_MAX : 0, annotating->error);
    buffer_free(&number);
    return ok;
}

static bool reserve(struct annotating *annotating, uint64_t address, uint64_t size)
{
    const uint64_t end_of_user_space = 1ULL << 47;
    if (address == 0 || address > end_of_user_space - size)
        return error_set(annotating->error, "no program can have memory at that address");
    ARRAY_EACH(other, &annotating->mapped)
        if (address < other->end && other->start < address + size)
            return error_set(annotating->error, "it overlaps the memory mapped at %llu",
                             (unsigned long long)other->start);
    *ARRAY_PUSH(&annotating->mapped) = (struct range){address, address + size};
    annotating->mapped_bytes += roundup(size, (uint64_t)STATE_PAGE);
    return annotating->mapped_bytes <= JOB_MAX_MEMORY ||
           error_set(annotating->error, "more mapped memory than the limit of %d MiB",
                     JOB_MAX_MEMORY >> 20);
}

/* Every register has a value anyway; only rdi's changes. */
static bool take_live_register(struct annotating *annotating, char **words, size_t count)
{
    (void)count;
    struct named_register target;
    if (!start_find_register(words[0], &target, annotating->error))
        return is_unsettable(words[0]);
    if (target.file != FILE_GPR || target.number != RDI || target.bits < 32 ||
        annotating->has_scratch)
        return true;
    annotating->has_scratch = true;
    const uint32_t address = LIVE_IN_ADDRESS;
    state_append_region(&annotating->start->regions, address, LIVE_IN_SIZE,
                        (struct bytes){(const uint8_t[1]){0}, 1});
    return reserve(annotating, address, LIVE_IN_SIZE) &&
           start_set_register(annotating->start, &target,
                              (struct bytes){(const uint8_t *)&address, sizeof address}, 0,
                              annotating->error);
}

static bool define_memory(struct annotating *annotating, char **words, size_t count)
{
    (void)count;
    struct definition *definition = ARRAY_PUSH(&annotating->definitions);
    *definition = (struct definition){.name = text_duplicate(words[0])};
    if (!read_integer(words[1], 10, &definition->size) || definition->size == 0 ||
        definition->size > JOB_MAX_MEMORY)
        return error_set(
            annotating->error,
            "the size must be a decimal number of bytes, from 1 to the limit of %d MiB",
            JOB_MAX_MEMORY >> 20);
    return hex_read_number(words[2], &definition->pattern) ||
           error_set(annotating->error, "`%.40s` is not a hexadecimal number", words[2]);
}

/* Every mapping of one definition is the same memory, as in llvm-exegesis. */
static void add_mapping(struct buffer *regions, struct definition *definition, uint64_t address)
{
    if (definition->address == 0) {
        definition->address = address;
        definition->stored_at = regions->size;
        state_append_region(regions, address, definition->size, buffer_bytes(&definition->pattern));
        return;
    }
    const uint32_t shared = REGION_SHARED;
    memcpy(regions->data + definition->stored_at + offsetof(struct state_region, kind), &shared,
           sizeof shared);
    state_append_region_of_kind(
        regions, REGION_VIEW, address, definition->size,
        (struct bytes){(const uint8_t *)&definition->address, sizeof definition->address});
}

static bool map_memory(struct annotating *annotating, char **words, size_t count)
{
    (void)count;
    struct definition *definition = NULL;
    ARRAY_EACH(known, &annotating->definitions)
        definition = text_equal(known->name, words[0]) ? known : definition;
    uint64_t address = 0;
    if (!read_integer(words[1], 10, &address))
        return error_set(annotating->error, "`%.40s` is not a decimal address", words[1]);
    if (address % STATE_PAGE != 0)
        return error_set(annotating->error, "the address %s is not a multiple of the page size, %d",
                         words[1], STATE_PAGE);
    if (!definition)
        return error_set(annotating->error, "no MEM-DEF before it defines `%.40s`", words[0]);
    add_mapping(&annotating->start->regions, definition, address);
    return reserve(annotating, address, definition->size);
}

static bool place_snippet(struct annotating *annotating, char **words, size_t count)
{
    (void)count;
    uint64_t *address = &annotating->start->code_address;
    if (!read_integer(words[0], 16, address))
        return error_set(annotating->error, "`%.40s` is not a hexadecimal address", words[0]);
    return *address % STATE_PAGE == 0 ||
           error_set(annotating->error, "the address %s is not a multiple of the page size, 0x%x",
                     words[0], STATE_PAGE);
}

static bool choose_loop_register(struct annotating *annotating, char **words, size_t count)
{
    (void)count;
    struct named_register target;
    if (!register_find(words[0], &target) || target.file != FILE_GPR)
        return error_set(annotating->error, "`%.40s` is not a general-purpose register", words[0]);
    annotating->start->loop_registers = 1U << target.number;
    return true;
}

static const struct kind {
    const char *name, *parameters;
    size_t fewest, most;
    bool (*apply)(struct annotating *annotating, char **words, size_t count);
} kinds[] = {
    {"DEFREG", "REGISTER [HEX_VALUE]", 1, 2, define_register},
    {"LIVEIN", "REGISTER", 1, 1, take_live_register},
    {"MEM-DEF", "NAME SIZE HEX_VALUE", 3, 3, define_memory},
    {"MEM-MAP", "NAME ADDRESS", 2, 2, map_memory},
    {"SNIPPET-ADDRESS", "HEX_ADDRESS", 1, 1, place_snippet},
    {"LOOP-REGISTER", "REGISTER", 1, 1, choose_loop_register},
};

static bool apply(struct annotating *annotating, const text_list *words)
{
    TABLE_EACH(kind, kinds) {
        if (words->count == 0 || strcasecmp(words->items[0], kind->name) != 0)
            continue;
        size_t count = words->count - 1;
        return count >= kind->fewest && count <= kind->most
                   ? kind->apply(annotating, words->items + 1, count)
                   : error_set(annotating->error, "expected %s %s", kind->name, kind->parameters);
    }
    return error_set(annotating->error, "the annotations are DEFREG, LIVEIN, MEM-DEF, MEM-MAP, "
                                        "SNIPPET-ADDRESS and LOOP-REGISTER");
}

bool annotations_apply(const struct source *source, const struct source_region *region,
                       struct start *start, struct error *error)
{
    struct annotating annotating = {.start = start, .error = error};
    bool ok = true;
    ARRAY_EACH(annotation, &source->annotations) {
        if (!ok || !source_annotation_applies(source, annotation, region))
            continue;
        text_list words = {0};
        text_list_split(&words, annotation->text, " \t");
        ok = apply(&annotating, &words) ||
             error_set(error, "%s:%zu: LLVM-EXEGESIS-%.80s: %s", source->origin, annotation->line,
                       annotation->text, error->message);
        text_list_free(&words);
    }
    ARRAY_EACH(definition, &annotating.definitions) {
        free(definition->name);
        buffer_free(&definition->pattern);
    }
    free(annotating.definitions.items);
    free(annotating.mapped.items);
    return ok;
}
