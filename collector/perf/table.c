#include "collector/perf/table.h"

#include "support/asset.h"
#include "support/file.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define PORT_PREFIX "port."

enum {
    FILE_LIMIT = 64 << 10,
    LONGEST_LINEAGE = 16,
};

static const struct event_key {
    const char *name;
    enum event_role role;
    enum counter_duty duty;
} event_keys[] = {
    {"cycles", ROLE_CYCLES, DUTY_CYCLES},
    {"instructions", ROLE_VALIDATION, DUTY_INSTRUCTIONS},
    {"uops", ROLE_UOPS, DUTY_NONE},
    {PORT_PREFIX, ROLE_PORT, DUTY_NONE},
    {"l1d_load_misses", ROLE_VALIDATION, DUTY_CACHE_MISSES},
    {"l1d_store_misses", ROLE_VALIDATION, DUTY_CACHE_MISSES},
    {"l1i_misses", ROLE_VALIDATION, DUTY_CACHE_MISSES},
    {"dtlb_load_misses", ROLE_VALIDATION, DUTY_TLB_MISSES},
    {"dtlb_store_misses", ROLE_VALIDATION, DUTY_TLB_MISSES},
    {"itlb_misses", ROLE_VALIDATION, DUTY_TLB_MISSES},
    {"branch_misses", ROLE_VALIDATION, DUTY_BRANCH_MISSES},
};

/* A section, the one that it is like, and so on to [generic]. */
struct lineage {
    const struct config_section *sections[LONGEST_LINEAGE];
    size_t count;
};

const char *event_role_name(enum event_role role)
{
    static const char *const names[] = {"cycles", "validation", "uops", "port", "user"};
    return names[role];
}

static bool has_key(const struct config_entry *entry, const struct event_key *key)
{
    return key->role == ROLE_PORT ? text_starts_with(entry->key, key->name)
                                  : text_equal(entry->key, key->name);
}

/* Letters, then a digit or a capital A to F for each port. */
static bool is_port_name(const char *name)
{
    size_t length = 0;
    while (isalnum((unsigned char)name[length]))
        length++;
    return isalpha((unsigned char)name[0]) && !name[length] && length >= 2 &&
           length < sizeof((struct event_use){0}).port &&
           strchr("0123456789ABCDEF", name[length - 1]);
}

static bool is_ascii(const char *text)
{
    while (*text && isascii(*text))
        text++;
    return !*text;
}

static bool check_entry(const struct config_entry *entry, struct error *error)
{
    if (!is_ascii(entry->key) || !is_ascii(entry->value))
        return error_set(error, "`%s` has a character that is not ASCII, such as a no-break space",
                         entry->key);
    if (text_equal(entry->key, "cpus"))
        return !strchr(entry->value, '=') ||
               error_set(error, "an indented line continues `cpus`; start each key in column 1");
    if (strchr(entry->value, '\n'))
        return error_set(error, "`%s` is given twice, or an indented line follows it", entry->key);
    TABLE_EACH(key, event_keys) {
        if (!has_key(entry, key))
            continue;
        if (key->role == ROLE_PORT && !is_port_name(entry->key + strlen(PORT_PREFIX)))
            return error_set(error, "`%s` does not name a port as port.p0 and port.FP01 do",
                             entry->key);
        if (key->duty != DUTY_NONE && strchr(entry->value, '+'))
            return error_set(error, "`%s` is one event; only uops and ports can be sums",
                             entry->key);
        return *entry->value || (key->duty != DUTY_CYCLES && key->duty != DUTY_INSTRUCTIONS) ||
               error_set(error, "`%s` needs an event", entry->key);
    }
    return text_equal(entry->key, "like") ||
           error_set(error, "there is no key `%s`; docs/counter-tables.md lists them", entry->key);
}

/* Passes over the sections that are in the lineage, so that a user's can be like its namesake. */
static bool add_ancestor(struct lineage *lineage, const struct config *tables, const char *name)
{
    ARRAY_EACH(section, &tables->sections) {
        bool is_new = strcasecmp(section->name, name) == 0 && lineage->count < LONGEST_LINEAGE;
        for (size_t i = 0; i < lineage->count; i++)
            is_new &= lineage->sections[i] != section;
        if (is_new) {
            lineage->sections[lineage->count++] = section;
            return true;
        }
    }
    return false;
}

static bool trace(struct lineage *lineage, const struct config *tables,
                  const struct config_section *section, struct error *error)
{
    *lineage = (struct lineage){.sections = {section}, .count = 1};
    for (;;) {
        const char *like = config_value(lineage->sections[lineage->count - 1], "like");
        if (!add_ancestor(lineage, tables, like ? like : "generic"))
            return (!like && lineage->count < LONGEST_LINEAGE) ||
                   error_set(error, "`like = %s` names no other table, or leads in a circle",
                             like ? like : "generic");
    }
}

static bool check_section(const struct config *tables, const struct config_section *section,
                          struct error *error)
{
    ARRAY_EACH(entry, &section->entries)
        if (!check_entry(entry, error))
            return false;
    struct lineage lineage;
    return trace(&lineage, tables, section, error);
}

static bool load_file(struct config *tables, const char *path, struct error *error)
{
    struct buffer text = {0};
    bool ok = file_read(path, FILE_LIMIT, &text, error) &&
              (strlen(buffer_text(&text)) == text.size ||
               error_set(error, "%s is not text in UTF-8", path)) &&
              config_parse(tables, buffer_text(&text), path, error);
    buffer_free(&text);
    bool names_cpus = false;
    ARRAY_EACH(section, &tables->sections)
        names_cpus |= config_value(section, "cpus") != NULL;
    return ok && (names_cpus || error_set(error,
                                          "%s has no section with a `cpus` key; write keys in "
                                          "lower case, and end lines with LF or CRLF",
                                          path));
}

bool counter_tables_load(struct config *tables, const char *path, struct error *error)
{
    if (path && !load_file(tables, path, error))
        return false;
    size_t own_sections = tables->sections.count;
    const char *folder = "config/counters/";
    for (const struct asset *file = asset_next(folder, NULL); file; file = asset_next(folder, file))
        config_load_asset(tables, file->path);
    for (size_t i = 0; i < own_sections; i++)
        if (!check_section(tables, &tables->sections.items[i], error))
            return error_set(error, "%s, [%s]: %s", path, tables->sections.items[i].name,
                             error->message);
    return true;
}

const struct config_section *counter_tables_find(const struct config *tables, const char *uarch,
                                                 const char *signature)
{
    ARRAY_EACH(section, &tables->sections) {
        const char *cpus = config_value(section, "cpus");
        text_list patterns = {0};
        text_list_split(&patterns, cpus ? cpus : "", " ,\t\n");
        bool matches =
            text_list_matches(&patterns, uarch) || text_list_matches(&patterns, signature);
        text_list_free(&patterns);
        if (matches)
            return section;
    }
    return config_section(tables, "generic");
}

static void add_sum(struct counter_table *table, const struct event_key *key,
                    const struct config_entry *entry)
{
    struct event_use use = {.role = key->role, .duty = key->duty};
    if (key->role == ROLE_PORT)
        text_copy(use.port, sizeof use.port, entry->key + strlen(PORT_PREFIX));
    text_list terms = {0};
    text_list_split(&terms, entry->value, "+");
    ARRAY_EACH(term, &terms) {
        *ARRAY_PUSH(&table->events) = (struct table_event){text_duplicate(*term), use};
        use.adds_to_last = true;
    }
    text_list_free(&terms);
}

/* From the nearest section that has the key. All ports count as one key. */
static void add_key(struct counter_table *table, const struct lineage *lineage,
                    const struct event_key *key)
{
    bool is_found = false;
    for (size_t i = 0; i < lineage->count && !is_found; i++) {
        ARRAY_EACH(entry, &lineage->sections[i]->entries) {
            if (has_key(entry, key)) {
                add_sum(table, key, entry);
                is_found = true;
            }
        }
    }
}

bool counter_table_read(struct counter_table *table, const struct config *tables,
                        const struct config_section *section, struct error *error)
{
    *table = (struct counter_table){0};
    text_copy(table->name, sizeof table->name, section->name);
    struct lineage lineage;
    if (!check_section(tables, section, error) || !trace(&lineage, tables, section, error))
        return false;
    TABLE_EACH(key, event_keys)
        add_key(table, &lineage, key);
    return true;
}

void counter_table_free(struct counter_table *table)
{
    ARRAY_EACH(event, &table->events)
        free(event->name);
    free(table->events.items);
    *table = (struct counter_table){0};
}
