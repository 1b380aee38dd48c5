/* Which events to read on a CPU, from config/counters/ and from the user's own file. */
#pragma once

#include "collector/perf/request.h"
#include "support/config.h"

enum event_role {
    ROLE_CYCLES,
    ROLE_VALIDATION,
    ROLE_UOPS,
    ROLE_PORT,
    ROLE_USER,
};

/* What an event is read for. */
struct event_use {
    enum event_role role;
    enum counter_duty duty;
    char port[16];
    bool adds_to_last; /* it is a further term of the resource before it */
};

struct table_event {
    char *name;
    struct event_use use;
};

/* The cycles come first and the instructions second. Then uops and ports, then the rest. */
struct counter_table {
    char name[64];
    ARRAY(struct table_event) events;
};

/* As the `role` columns spell it. */
const char *event_role_name(enum event_role role);

/* Adds the sections of the file at `path`, unless that is NULL, and then the built-in ones. */
bool counter_tables_load(struct config *tables, const char *path, struct error *error);
/* The first section whose `cpus` match either name, or else [generic]. */
const struct config_section *counter_tables_find(const struct config *tables, const char *uarch,
                                                 const char *signature);
/* Free the table even after a failure. */
bool counter_table_read(struct counter_table *table, const struct config *tables,
                        const struct config_section *section, struct error *error);
void counter_table_free(struct counter_table *table);
