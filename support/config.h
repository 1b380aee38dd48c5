/* INI files, read whole. A value may continue on indented lines, which are joined by newlines. */
#pragma once

#include "support/error.h"
#include "support/memory.h"

struct config_entry {
    char *key, *value;
};

struct config_section {
    char *name;
    ARRAY(struct config_entry) entries;
};

/* Sections in file order. Starts zeroed. */
struct config {
    ARRAY(struct config_section) sections;
};

/* Adds the sections of `text`. `origin` names it in errors. */
bool config_parse(struct config *config, const char *text, const char *origin, struct error *error);
/* Adds the sections of a compiled-in file, which must be well formed. */
void config_load_asset(struct config *config, const char *path);
/* Both return NULL for what is absent. */
const struct config_section *config_section(const struct config *config, const char *name);
const char *config_value(const struct config_section *section, const char *key);
void config_free(struct config *config);
