#include "isa/x86/operation.h"
#include "isa/x86/state.h"
#include "planner/user/limits.h"
#include "planner/user/x86/image.h"
#include "support/text.h"

#include <search.h>
#include <string.h>
#include <sys/param.h>

enum {
    WORD = sizeof(uint64_t),
    SPARE_BYTES = 16, /* after code, for a jump to be patched in */
    STUB_SIZE = 16,   /* the most that an entry of a procedure linkage table takes */
    /* How far from an address its variable is loaded. A stripped file does not say where one ends,
     * and all that its pointers lead to must be loaded too. */
    REACH_OF_CALL = 16 << 20,
    REACH_OF_PASS = 1 << 20,
    REACH_OF_UNNAMED = 256 << 10,
    REACH_OF_UNNAMED_IN_HOST = 32 << 10, /* its libraries have no larger tables */
    REACH_OF_UNNAMED_POINTERS = 4 << 10,
    REACH_BEFORE_UNNAMED = 512,
    /* In a large library nearly everything leads to everything else, by its rare paths. So only
     * this much is loaded of the code and pointers that are more steps away than a stub, its
     * pointer and its function. */
    NEAR_STEPS = 3,
    FAR_BYTES_OF_CALL = 1 << 20,
    FAR_BYTES_OF_PASS = 32 << 10,
    CONTROL_BLOCK_SIZE = 0x900, /* at the thread pointer; the C library has its own use for it */
};

/* A stretch of one section. */
struct part {
    struct stretch stretch;
    const struct module *module;
    const struct binary_section *section;
    unsigned steps; /* of references, from the code that was asked for */
};

struct gathering {
    struct image *image;
    struct linker *linker;
    const struct image_request *request;
    ARRAY(struct part) parts; /* in the order found */
    void *seen;               /* a search tree of them */
    uint64_t code_size, content_size, zeros_size, far_size;
    const struct module *module; /* of the part that is being followed */
    unsigned steps;              /* of what it refers to */
    ARRAY(struct patch) patches;
    struct buffer table;
    bool uses_fs, is_threaded;
};

static int compare_keys(const void *left, const void *right)
{
    return (left > right) - (left < right);
}

static bool find_part(const struct gathering *gathering, uint64_t address, struct part *part)
{
    part->module = linker_module_at(gathering->linker, address);
    part->section = part->module ? binary_section_at(&part->module->binary, address) : NULL;
    return part->section;
}

static bool is_large(const struct binary *binary)
{
    const size_t many = 2000;
    return binary->is_linked && binary->extents.count > many;
}

static void add_part(struct gathering *gathering, struct part part)
{
    /* NOLINTNEXTLINE(*-no-int-to-ptr): addresses and sizes have 32 bits */
    const void *key = (const void *)(part.stretch.address << 32 | part.stretch.size);
    if (part.stretch.size == 0 || tfind(key, &gathering->seen, compare_keys))
        return;
    uint64_t *total = part.section->is_code ? &gathering->code_size
                      : part.section->data  ? &gathering->content_size
                                            : &gathering->zeros_size;
    uint64_t limit = part.section->is_code ? 3 * USER_MAX_CODE
                     : part.section->data  ? USER_MAX_IMAGE
                                           : USER_MAX_ZEROS;
    part.steps = part.module == gathering->module ? gathering->steps : MIN(gathering->steps, 1);
    bool leads_on = part.section->is_code || (part.section->is_set_by_loader && part.section->data);
    bool is_far = part.steps > NEAR_STEPS && leads_on && is_large(&part.module->binary);
    uint64_t far_limit = gathering->request->is_one_pass ? FAR_BYTES_OF_PASS : FAR_BYTES_OF_CALL;
    if (part.stretch.size > limit - *total ||
        (is_far && part.stretch.size > far_limit - gathering->far_size)) {
        gathering->image->is_cut_short |= !is_far;
        return;
    }
    *total += part.stretch.size;
    gathering->far_size += is_far ? part.stretch.size : 0;
    tsearch(key, &gathering->seen, compare_keys);
    *ARRAY_PUSH(&gathering->parts) = part;
}

/* A page at a time, so that ranges that overlap are mostly the same parts. */
static void add_pages(struct gathering *gathering, struct part part, uint64_t start, uint64_t end)
{
    for (uint64_t next = 0; start < end; start = next) {
        next = MIN(roundup(start + 1, (uint64_t)STATE_PAGE), end);
        part.stretch = (struct stretch){start, next - start};
        add_part(gathering, part);
    }
}

/* Code that names the end of an array may count up to it from its start. */
static void add_data(struct gathering *gathering, struct part part, uint64_t address)
{
    const struct binary *binary = &part.module->binary;
    bool is_one_pass = gathering->request->is_one_pass;
    struct stretch extent;
    uint64_t after = is_one_pass ? REACH_OF_PASS : REACH_OF_CALL;
    uint64_t before = after;
    if (binary_extent_at(binary, address, &extent) || !binary->is_linked) {
        add_pages(gathering, part, extent.address,
                  extent.address + MIN(extent.size, REACH_OF_PASS));
        gathering->image->is_cut_short |= !is_one_pass && extent.size > REACH_OF_CALL;
    } else {
        bool has_pointers = part.section->is_set_by_loader && part.section->data;
        before = REACH_BEFORE_UNNAMED;
        after = has_pointers               ? REACH_OF_UNNAMED_POINTERS
                : part.module->twin.handle ? REACH_OF_UNNAMED_IN_HOST
                                           : REACH_OF_UNNAMED;
    }
    add_pages(gathering, part, address - MIN(before, address - extent.address),
              MIN(roundup(address + after, (uint64_t)STATE_PAGE), stretch_end(extent)));
}

static bool is_stub_section(const struct binary_section *section)
{
    return text_starts_with(section->name, ".plt") || text_equal(section->name, ".iplt");
}

/* `size` is that of an access to exactly this address, or 0 if the code may go on from it. */
static void reach(struct gathering *gathering, uint64_t address, uint64_t size)
{
    struct part part;
    if (!find_part(gathering, address, &part))
        return;
    gathering->image->has_references = true;
    uint64_t left = part.section->address + part.section->size - address;
    if (!part.section->is_code && size == 0) {
        add_data(gathering, part, address);
        return;
    }
    if (!part.section->is_code || is_stub_section(part.section))
        part.stretch =
            (struct stretch){address, MIN(part.section->is_code ? STUB_SIZE : size, left)};
    else
        binary_extent_at(&part.module->binary, address, &part.stretch);
    add_part(gathering, part);
}

/* Compilers count from the end of an array, or from some way before its start. */
static void reach_around(struct gathering *gathering, uint64_t address)
{
    reach(gathering, address, 0);
    struct part part;
    struct stretch extent = {address, 0};
    if (find_part(gathering, address, &part) && part.section->is_code)
        return;
    if (part.section)
        binary_extent_at(&part.module->binary, address, &extent);
    if (find_part(gathering, address - 1, &part) && !part.section->is_code)
        reach(gathering, address - 1, 0);
    for (uint64_t next = stretch_end(extent);
         (extent.address != address || extent.size == 0) && next < address + REACH_BEFORE_UNNAMED;
         next += WORD)
        if (find_part(gathering, next, &part) && !part.section->is_code)
            reach(gathering, next, 0);
}

/* A position-independent jump table holds distances from its own start. */
static void reach_cases(struct gathering *gathering, const struct binary *binary, uint64_t table)
{
    int32_t distance = 0;
    for (uint64_t entry = table;; entry += sizeof distance) {
        struct bytes bytes = binary_bytes(binary, (struct stretch){entry, sizeof distance});
        if (bytes.size == 0)
            return;
        memcpy(&distance, bytes.data, sizeof distance);
        const struct binary_section *section =
            binary_section_at(binary, table + (uint64_t)distance);
        if (!section || !section->is_code)
            return;
        reach(gathering, table + (uint64_t)distance, 0);
    }
}

static void follow_operands(struct gathering *gathering, const struct part *part,
                            const struct operation *operation)
{
    const struct binary *binary = &part->module->binary;
    for (const struct place *place = operation->places;
         place < operation->places + operation->place_count; place++) {
        uint64_t address = (uint64_t)place->value;
        bool is_memory = place->kind == PLACE_MEMORY;
        bool is_plain = is_memory && place->number == NO_REGISTER && place->index == NO_REGISTER;
        gathering->uses_fs |= is_memory && place->in_fs;
        /* Only a file that is not position-independent has addresses among its numbers. */
        if (!is_plain && (place->kind < PLACE_MEMORY || (binary->is_linked && !binary->is_fixed)))
            continue;
        if (is_plain && operation->action != ACTION_ADDRESS)
            reach(gathering, address, MAX(place->bytes, 1));
        else if (address >= STATE_PAGE)
            reach_around(gathering, address);
        if (is_plain && operation->action == ACTION_ADDRESS && binary->is_linked)
            reach_cases(gathering, binary, address);
    }
}

static void follow_code(struct gathering *gathering, const struct part *part, struct bytes code,
                        bool is_root)
{
    const struct image_request *request = gathering->request;
    bool is_body = is_root && part->stretch.address == request->code.address;
    bool goes_on = true;
    bool is_recursive = false;
    struct operation operation;
    for (size_t at = 0; at < code.size; at += operation.size) {
        uint64_t address = part->stretch.address + at;
        operation_decode(&operation, (struct bytes){code.data + at, code.size - at}, address);
        enum action action = operation.action;
        bool jumps = action == ACTION_JUMP || action == ACTION_BRANCH;
        bool is_idle =
            is_body &&
            ((!stretch_holds(request->running, address) && (jumps || action == ACTION_CALL)) ||
             (jumps && operation.target && !request->keeps_jumps));
        if (!is_idle && operation.target && !stretch_holds(part->stretch, operation.target))
            reach(gathering, operation.target, 0);
        /* Then all of it may run. */
        if (!is_idle && is_body && action == ACTION_CALL &&
            operation.target == part->stretch.address)
            is_recursive = true;
        if (!is_idle && !operation.target && action != ACTION_NOTHING)
            follow_operands(gathering, part, &operation);
        if (action == ACTION_JUMP && is_stub_section(part->section))
            return;
        if (action != ACTION_NOTHING)
            goes_on = action != ACTION_JUMP && action != ACTION_RETURN && action != ACTION_TRAP &&
                      action != ACTION_CALL;
    }
    if (goes_on && (!is_root || (is_body && request->keeps_jumps)))
        reach(gathering, stretch_end(part->stretch), 0);
    if (is_recursive && request->is_one_pass) {
        struct part whole = *part;
        whole.steps = 1;
        *ARRAY_PUSH(&gathering->parts) = whole;
    }
}

/* No relative operand has any of these opcodes just before its displacement. */
static enum use_kind kind_of_use(const struct patch *patch, struct bytes before)
{
    const uint8_t call = 0xe8;
    const uint8_t jmp = 0xe9;
    uint8_t last = before.size > 0 ? before.data[before.size - 1] : 0;
    return !patch->is_relative ? USE_ABSOLUTE
           : last == call      ? USE_CALL
           : last == jmp       ? USE_JUMP
                               : USE_RELATIVE;
}

static void apply(struct gathering *gathering, const struct part *part, const struct patch *patch,
                  uint8_t *content)
{
    uint64_t offset = patch->address - part->stretch.address;
    memcpy(content + offset, patch->words, MIN(patch->size, part->stretch.size - offset));
    *ARRAY_PUSH(&gathering->patches) = *patch;
}

static void relocate(struct gathering *gathering, const struct part *part, uint8_t *content,
                     bool is_root)
{
    const struct binary *binary = &part->module->binary;
    const struct image_request *request = gathering->request;
    for (size_t i = binary_first_relocation(binary, part->stretch.address);
         i < binary->relocations.count &&
         stretch_holds(part->stretch, binary->relocations.items[i].address);
         i++) {
        struct patch patch = linker_relocate(gathering->linker, part->module,
                                             &binary->relocations.items[i], &gathering->table);
        apply(gathering, part, &patch, content);
        gathering->image->has_references = true;
        struct bytes before = {content, patch.address - part->stretch.address};
        enum use_kind kind = kind_of_use(&patch, before);
        bool is_branch = part->section->is_code && kind >= USE_JUMP;
        if (!is_branch)
            reach(gathering, patch.target, 0);
        gathering->is_threaded |= patch.is_thread_local;
        bool is_idle = is_root && is_branch && stretch_holds(request->code, patch.address) &&
                       !stretch_holds(request->running, patch.address);
        if (patch.fate != FATE_DEFINED && !is_idle &&
            (part->steps < NEAR_STEPS || !binary->is_linked))
            *ARRAY_PUSH(&gathering->image->uses) =
                (struct symbol_use){patch.name, patch.address, kind, patch.fate};
    }
}

/* Finds the pointers that have no relocation, and takes the values that a loader has set. */
static void follow_words(struct gathering *gathering, const struct part *part, uint8_t *content)
{
    const struct module *module = part->module;
    bool is_live = module->twin.handle && part->section->is_writable;
    for (uint64_t address = roundup(part->stretch.address, (uint64_t)WORD);
         (is_live || module->binary.is_fixed) && address + WORD <= stretch_end(part->stretch);
         address += WORD) {
        struct patch patch = {.address = address, .size = WORD};
        bool is_pointer = !is_live;
        if (!is_live)
            memcpy(patch.words, content + (address - part->stretch.address), WORD);
        else if (host_twin_read(&module->twin, &module->binary, address, patch.words, &is_pointer))
            apply(gathering, part, &patch, content);
        if (is_pointer)
            reach(gathering, patch.words[0], 0);
    }
}

static void follow(struct gathering *gathering, const struct part *part, bool is_root)
{
    if (!part->section->data && !part->module->twin.handle)
        return;
    uint8_t *content = memory_allocate(part->stretch.size, 1);
    struct bytes bytes = binary_bytes(&part->module->binary, part->stretch);
    if (bytes.size > 0)
        memcpy(content, bytes.data, bytes.size);
    if (!part->section->is_code)
        follow_words(gathering, part, content);
    relocate(gathering, part, content, is_root);
    if (part->section->is_code)
        follow_code(gathering, part, (struct bytes){content, part->stretch.size}, is_root);
    free(content);
}

/* Offsets from the thread pointer may be computed, so code that uses any needs all the data. The
 * C library names each of its variables in a relocation, and they lead to much else. */
static void reach_thread_data(struct gathering *gathering)
{
    TABLE_EACH(module, gathering->linker->modules)
        ARRAY_EACH(section, &module->binary.sections)
            if (section->is_thread_local && module->binary.is_linked && !module->twin.handle)
                add_part(gathering,
                         (struct part){{section->address, section->size}, module, section});
}

static void want(struct image *image, struct stretch stretch, bool is_code, bool is_writable)
{
    if (stretch.size > 0)
        *ARRAY_PUSH(&image->sections) = (struct image_section){
            stretch.address, stretch.size + (is_code ? SPARE_BYTES : 0), is_code, is_writable};
}

static int compare_sections(const void *left, const void *right)
{
    const struct image_section *one = left;
    const struct image_section *other = right;
    return (one->address > other->address) - (one->address < other->address);
}

static void join_sections(struct image *image)
{
    struct image_section *sections = image->sections.items;
    if (!sections)
        return;
    qsort(sections, image->sections.count, sizeof *sections, compare_sections);
    struct image_section *last = sections;
    ARRAY_EACH(next, &image->sections) {
        uint64_t end = last->address + last->size;
        bool is_alike = next->is_code == last->is_code && next->is_writable == last->is_writable;
        if (next->address >= roundup(end, (uint64_t)STATE_PAGE) + is_alike) {
            *++last = *next;
            continue;
        }
        last->size = MAX(end, next->address + next->size) - last->address;
        last->is_code |= next->is_code;
        last->is_writable |= next->is_writable;
    }
    image->sections.count = (size_t)(last - sections) + 1;
}

static void fill(struct image *image, struct image_section *section)
{
    section->data = memory_allocate(section->size, 1);
    TABLE_EACH(module, image->linker->modules) {
        ARRAY_EACH(source, &module->binary.sections) {
            uint64_t start = MAX(source->address, section->address);
            uint64_t end = MIN(source->address + source->size, section->address + section->size);
            if (start < end)
                image_write(image, start,
                            binary_bytes(&module->binary, (struct stretch){start, end - start}));
        }
    }
}

static void load(struct gathering *gathering)
{
    struct image *image = gathering->image;
    ARRAY_EACH(part, &gathering->parts) {
        want(image, part->stretch, part->section->is_code, part->section->is_writable);
        gathering->is_threaded |= part->section->is_thread_local;
    }
    image->thread_pointer = gathering->is_threaded ? LINKER_THREAD_POINTER : 0;
    want(image, (struct stretch){LINKER_TABLE, MIN(gathering->table.size, LINKER_TABLE_SIZE)},
         false, false);
    if (gathering->is_threaded) {
        want(image, (struct stretch){LINKER_STUBS, linker_stubs().size}, true, false);
        want(image, (struct stretch){LINKER_THREAD_POINTER, CONTROL_BLOCK_SIZE}, false, true);
    }
    join_sections(image);
    ARRAY_EACH(section, &image->sections)
        fill(image, section);
    ARRAY_EACH(patch, &gathering->patches)
        image_write(image, patch->address, (struct bytes){(uint8_t *)patch->words, patch->size});
    image_write(image, LINKER_TABLE, buffer_bytes(&gathering->table));
    image_write(image, LINKER_STUBS, linker_stubs());
    image_write(image, LINKER_THREAD_POINTER,
                (struct bytes){(const uint8_t *)&image->thread_pointer, WORD});
}

static void keep_key(void *key)
{
    (void)key;
}

void image_gather(struct image *image, struct linker *linker, const struct image_request *request)
{
    struct gathering gathering = {.image = image, .linker = linker, .request = request};
    image->linker = linker;
    const struct stretch roots[] = {request->code, request->setup};
    TABLE_EACH(root, roots) {
        struct part part = {*root};
        if (find_part(&gathering, root->address, &part))
            add_part(&gathering, part);
    }
    for (size_t i = 0; i < gathering.parts.count; i++) {
        struct part part = gathering.parts.items[i];
        gathering.module = part.module;
        gathering.steps = part.steps + 1;
        follow(&gathering, &part, part.steps == 0);
        gathering.steps = 1;
        if (i + 1 == gathering.parts.count && (gathering.uses_fs || gathering.is_threaded))
            reach_thread_data(&gathering);
    }
    load(&gathering);
    tdestroy(gathering.seen, keep_key);
    free(gathering.parts.items);
    free(gathering.patches.items);
    buffer_free(&gathering.table);
}
