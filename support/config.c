#include "support/config.h"

#include "support/asset.h"
#include "support/buffer.h"
#include "support/text.h"

#include <ini.h>
#include <stdio.h>

struct parse {
    struct config *config;
    struct config_section *section;
};

static int add_entry(void *context, const char *section, const char *key, const char *value)
{
    struct parse *parse = context;
    if (!parse->section || !text_equal(parse->section->name, section)) {
        parse->section = ARRAY_PUSH(&parse->config->sections);
        *parse->section = (struct config_section){.name = text_duplicate(section)};
    }
    ARRAY_EACH(entry, &parse->section->entries) {
        if (text_equal(entry->key, key)) {
            struct buffer joined = {0};
            buffer_printf(&joined, "%s\n%s", entry->value, value);
            free(entry->value);
            entry->value = (char *)joined.data;
            return 1;
        }
    }
    *ARRAY_PUSH(&parse->section->entries) =
        (struct config_entry){text_duplicate(key), text_duplicate(value)};
    return 1;
}

bool config_parse(struct config *config, const char *text, const char *origin, struct error *error)
{
    struct parse parse = {.config = config};
    int bad_line = ini_parse_string(text, add_entry, &parse);
    return bad_line == 0 ||
           error_set(error, "%s:%d: expected `[section]` or `key = value`, in under 200 characters",
                     origin, bad_line);
}

void config_load_asset(struct config *config, const char *path)
{
    struct error error;
    if (!config_parse(config, asset_get(path)->data, path, &error)) {
        fprintf(stderr, "opsweep: internal error: %s\n", error.message);
        abort();
    }
}

const struct config_section *config_section(const struct config *config, const char *name)
{
    ARRAY_EACH(section, &config->sections)
        if (text_equal(section->name, name))
            return section;
    return NULL;
}

const char *config_value(const struct config_section *section, const char *key)
{
    if (!section)
        return NULL;
    ARRAY_EACH(entry, &section->entries)
        if (text_equal(entry->key, key))
            return entry->value;
    return NULL;
}

void config_free(struct config *config)
{
    ARRAY_EACH(section, &config->sections) {
        ARRAY_EACH(entry, &section->entries) {
            free(entry->key);
            free(entry->value);
        }
        free(section->entries.items);
        free(section->name);
    }
    free(config->sections.items);
    *config = (struct config){0};
}
