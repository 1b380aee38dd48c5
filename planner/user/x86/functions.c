#include "planner/user/x86/functions.h"

#include "isa/x86/operation.h"
#include "planner/user/x86/text/names.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

/* What a linker adds to every program, and the parts that compilers split off. */
static const char *const unlisted[] = {"_start",
                                       "_init",
                                       "_fini",
                                       "*register_tm_clones",
                                       "__do_global_dtors_aux",
                                       "frame_dummy",
                                       "__libc_csu_*",
                                       ".plt*",
                                       "_dl_relocate_static_pie",
                                       "*@plt*",
                                       "*.cold",
                                       "*.cold.*",
                                       "*.cold]",
                                       "*.resolver",
                                       "*.resolver]"};

struct start_label {
    uint64_t address;
    const struct binary_symbol *symbol;
    bool is_certain, is_refuted;
    bool is_data; /* in a section of code */
};

typedef ARRAY(struct start_label) start_labels;

bool functions_is_local_label(const char *name)
{
    static const char *const prefixes[] = {"LBB", "Ltmp", "Lfunc_", "LFB", "LFE", "$L"};
    TABLE_EACH(prefix, prefixes)
        if (text_starts_with(name, *prefix))
            return true;
    const char *dot = strrchr(name, '.');
    bool is_nasms = dot && !isdigit((unsigned char)dot[1]) && !strchr(name, '(');
    return !*name || *name == '.' || is_nasms || text_starts_with(name, OWN_PREFIX);
}

static bool is_unlisted(const struct binary_symbol *symbol)
{
    TABLE_EACH(pattern, unlisted)
        if (text_matches(symbol->name, *pattern))
            return true;
    return symbol->kind == SYMBOL_INDIRECT;
}

static bool stops(enum action action)
{
    return action == ACTION_JUMP || action == ACTION_RETURN || action == ACTION_TRAP;
}

/* Returns the last action that is no padding, and the size up to its end. */
static enum action last_action(struct bytes code, size_t *size)
{
    const uint8_t int3 = 0xcc;
    enum action last = ACTION_NOTHING;
    struct operation operation;
    *size = 0;
    for (size_t at = 0; at < code.size; at += operation.size) {
        operation_decode(&operation, (struct bytes){code.data + at, code.size - at}, at);
        if (operation.action != ACTION_NOTHING && (code.data[at] != int3 || !stops(last))) {
            last = operation.action;
            *size = at + operation.size;
        }
    }
    return last;
}

bool functions_is_closed(struct bytes code)
{
    size_t size = 0;
    enum action last = last_action(code, &size);
    return stops(last) || last == ACTION_CALL;
}

/* Of several symbols at one address, the name that people know comes first. */
static int compare_labels(const void *left, const void *right)
{
    const struct start_label *one = left;
    const struct start_label *other = right;
    if (one->address != other->address)
        return one->address > other->address ? 1 : -1;
    const struct binary_symbol *both[] = {one->symbol, other->symbol};
    size_t ranks[2];
    for (size_t i = 0; i < 2; i++)
        ranks[i] = (size_t)(both[i]->kind == SYMBOL_LABEL) << 16 |
                   (size_t)both[i]->is_old_version << 15 | (size_t)!both[i]->is_global << 14 |
                   MIN(strspn(both[i]->name, "_"), 3);
    return ranks[0] != ranks[1] ? (ranks[0] > ranks[1] ? 1 : -1)
                                : (both[0] > both[1]) - (both[0] < both[1]);
}

static void find_labels(const struct binary *binary, start_labels *labels)
{
    ARRAY_EACH(symbol, &binary->symbols) {
        const struct binary_section *section = binary_section_at(binary, symbol->address);
        if (!section || !section->is_code || symbol->kind > SYMBOL_INDIRECT)
            continue;
        struct stretch extent;
        bool is_typed = symbol->kind != SYMBOL_LABEL;
        bool is_inside = binary_extent_at(binary, symbol->address, &extent);
        if (is_typed ||
            (!functions_is_local_label(symbol->name) && (symbol->is_global || !binary->is_linked)))
            *ARRAY_PUSH(labels) =
                (struct start_label){symbol->address, symbol, is_typed || strchr(symbol->name, '('),
                                     .is_refuted = !is_typed && is_inside && binary->is_linked};
    }
    if (labels->count == 0)
        return;
    qsort(labels->items, labels->count, sizeof *labels->items, compare_labels);
    size_t count = 1;
    ARRAY_EACH(label, labels)
        if (label->address != labels->items[count - 1].address)
            labels->items[count++] = *label;
    labels->count = count;
}

/* A branch within a function refutes every label that it crosses, and a conditional one also that
 * which it goes to. A jump to a label may be a tail call. */
static void refute_crossed(struct start_label *first, struct start_label *end, uint64_t from,
                           const struct operation *branch)
{
    for (struct start_label *label = first; label < end; label++)
        if (label->address == branch->target &&
            (branch->action == ACTION_JUMP || label->is_certain || label->symbol->is_global))
            return;
    for (struct start_label *label = first; label < end; label++)
        label->is_refuted |= !label->is_certain && label->address > MIN(from, branch->target) &&
                             label->address <= MAX(from, branch->target);
}

static struct stretch room_of(const struct binary_section *section, const struct start_label *label,
                              const struct start_label *end)
{
    uint64_t next = label + 1 < end ? label[1].address : section->address + section->size;
    return (struct stretch){label->address, next - label->address};
}

static void mark_operands(struct bytes code, uint64_t address, struct start_label *first,
                          struct start_label *end)
{
    struct operation operation;
    for (size_t at = 0; at < code.size; at += operation.size) {
        operation_decode(&operation, (struct bytes){code.data + at, code.size - at}, address + at);
        for (size_t i = 0; i < operation.place_count; i++)
            for (struct start_label *label = first;
                 operation.places[i].kind == PLACE_MEMORY && label < end; label++) {
                bool is_named = (uint64_t)operation.places[i].value == label->address;
                label->is_data |= is_named && label->address != address;
            }
    }
}

/* A label names data if an operand elsewhere refers to it, and what follows it does not end as code
 * does. */
static void find_data(const struct binary *binary, const struct binary_section *section,
                      struct start_label *first, struct start_label *end)
{
    struct stretch before = {section->address, first->address - section->address};
    mark_operands(binary_bytes(binary, before), before.address, first, end);
    for (struct start_label *label = first; label < end; label++)
        mark_operands(binary_bytes(binary, room_of(section, label, end)), label->address, first,
                      end);
    for (struct start_label *label = first; label < end; label++) {
        size_t size = 0;
        enum action last =
            label->is_data ? last_action(binary_bytes(binary, room_of(section, label, end)), &size)
                           : ACTION_RETURN;
        label->is_data = !label->is_certain && label->address > section->address &&
                         (last < ACTION_JUMP || last > ACTION_RETURN);
    }
}

/* Text need not say what is a function. A label starts one if nothing runs or branches into it. */
static void judge_labels(const struct binary_section *section, struct start_label *first,
                         struct start_label *end)
{
    struct start_label *next = first;
    enum action last = ACTION_RETURN;
    bool has_returned = false;
    struct operation operation;
    for (size_t at = 0; at < section->size; at += operation.size) {
        uint64_t address = section->address + at;
        for (; next < end && next->address <= address; next++) {
            bool never_returns = last == ACTION_CALL && has_returned;
            next->is_refuted |= !next->is_certain && !stops(last) && !never_returns;
            has_returned &= next->is_refuted;
            if (next->is_data && !next->is_refuted)
                address = stretch_end(room_of(section, next, end));
        }
        at = address - section->address;
        if (at == section->size)
            return;
        operation_decode(&operation, (struct bytes){section->data + at, section->size - at},
                         address);
        if (operation.action == ACTION_JUMP || operation.action == ACTION_BRANCH)
            if (operation.target - section->address <= section->size &&
                operation.target != address + operation.size)
                refute_crossed(first, end, address, &operation);
        bool is_padding = operation.action == ACTION_NOTHING && at > 0;
        last = is_padding ? last : operation.action;
        has_returned |= last == ACTION_RETURN;
    }
}

static void add_function(const struct binary *binary, const struct binary_symbol *symbol,
                         struct stretch room, functions *list)
{
    struct stretch extent = room;
    if (symbol && symbol->size > 0)
        extent.size = symbol->size;
    else if (symbol && binary_extent_at(binary, room.address, &extent))
        extent = (struct stretch){room.address,
                                  MIN(stretch_end(extent), stretch_end(room)) - room.address};
    else
        extent = room;
    size_t size = 0;
    if (!(symbol && symbol->size > 0) && stops(last_action(binary_bytes(binary, extent), &size)))
        extent.size = size;
    *ARRAY_PUSH(list) = (struct function){extent, symbol};
}

static void list_section(const struct binary *binary, const struct binary_section *section,
                         struct start_label *first, struct start_label *end, functions *list)
{
    const size_t most_judged = 4096;
    bool is_in_doubt = false;
    for (struct start_label *label = first; label < end; label++)
        is_in_doubt |= !label->is_certain && !label->is_refuted;
    if (is_in_doubt && !binary->is_linked && (size_t)(end - first) <= most_judged) {
        find_data(binary, section, first, end);
        judge_labels(section, first, end);
    }
    const struct binary_symbol *symbol = NULL;
    bool is_data = false;
    uint64_t start = section->address;
    for (struct start_label *label = first; label <= end; label++) {
        if (label < end && label->is_refuted)
            continue;
        uint64_t next = label < end ? label->address : section->address + section->size;
        struct stretch room = {start, next - start};
        size_t size = 0;
        bool is_nothing =
            !symbol &&
            (binary->is_linked || room.size == 0 ||
             (label < end && last_action(binary_bytes(binary, room), &size) == ACTION_NOTHING));
        bool is_cold = !symbol && list->count > 0 && strstr(section->name, ".unlikely");
        if (!is_nothing && !is_cold && !is_data)
            add_function(binary, symbol, room, list);
        symbol = label < end ? label->symbol : NULL;
        is_data = label < end && label->is_data;
        start = next;
    }
}

void functions_list(const struct binary *binary, functions *list)
{
    start_labels labels = {0};
    *ARRAY_PUSH(&labels) = (struct start_label){0};
    labels.count = 0;
    find_labels(binary, &labels);
    struct start_label *first = labels.items;
    functions all = {0};
    ARRAY_EACH(section, &binary->sections) {
        struct start_label *end = first;
        while (end < labels.items + labels.count && end->address < section->address + section->size)
            end++;
        if (section->is_code)
            list_section(binary, section, first, end, &all);
        first = end;
    }
    bool is_program = binary->is_linked || all.count > 1;
    ARRAY_EACH(function, &all)
        if (!function->symbol || !is_program || !is_unlisted(function->symbol))
            *ARRAY_PUSH(list) = *function;
    free(all.items);
    free(labels.items);
}

void functions_mark(struct binary *binary)
{
    functions all = {0};
    functions_list(binary, &all);
    ARRAY_EACH(function, &all)
        if (function->symbol)
            binary->symbols.items[function->symbol - binary->symbols.items].starts_extent = true;
    free(all.items);
    binary_update_extents(binary);
}

/* A relative field's addend is a little short of its target. */
bool functions_is_orphan(const struct binary *binary, const struct binary_section *section)
{
    const uint64_t slack = 8;
    struct stretch own = {section->address, section->size};
    ARRAY_EACH(relocation, &binary->relocations) {
        const struct binary_section *user = binary_section_at(binary, relocation->address);
        uint64_t target =
            binary->symbols.items[relocation->symbol].address + (uint64_t)relocation->addend;
        if (user && user != section && !text_equal(user->name, ".eh_frame") &&
            (stretch_holds(own, target) || stretch_holds(own, target + slack) ||
             stretch_holds(own, target + slack / 2)))
            return false;
    }
    return true;
}
