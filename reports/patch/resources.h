/* The resources of the model that is patched, with those that the patch adds. Here the `ports` of a
 * `struct hold` have a bit for each of these units, not for each of the machine's ports. */
#pragma once

#include "machine/ports.h"
#include "reports/llvm/schedule.h"
#include "reports/patch/td.h"
#include "reports/tablegen/cost.h"

enum {
    MOST_RESOURCES = 63, /* that llvm-mca can follow, groups included */
};

/* A ProcResource, which may stand for several like units, or a ProcResGroup. */
struct resource {
    char *name;
    const struct sched_resource *stock; /* NULL for a new one */
    uint64_t members, stock_members;    /* the bit of a ProcResource is that of its index */
    uint64_t super;
    int units, wanted_units; /* as patched, and as measured; 0 for a group */
    bool is_port;
    bool is_idle; /* it is new, and nothing has needed it yet */
};

struct resources {
    ARRAY(struct resource) all;
    uint64_t sequencer; /* a unit for time that no port accounts for */
    struct port_table ports;
    uint64_t of_port[PORT_TABLE_SIZE]; /* 0 for one that no unit stands for */
};

void resources_open(struct resources *resources, const struct schedule *schedule,
                    const char *prefix);
void resources_free(struct resources *resources);
/* Says that the unit, as llvm-mca names it, stands for the port. */
void resources_set_port(struct resources *resources, const char *unit, const char *port);
/* The CPU has `more` than the `count` units with this stem that the compared model had. They are
 * added if `is_needed`, and with `is_chosen` every use of the old ones may take them too. */
void resources_grow(struct resources *resources, const char *stem, int count, int more,
                    bool is_needed, bool is_chosen);

/* What a write holds, as patched. Its latency and uops are left 0. */
struct cost resources_of_write(const struct resources *resources, const struct sched_write *write);
/* The same for a text in the notation of `summary.ports`. */
struct cost resources_of_ports(const struct resources *resources, const char *usage);
/* Whether the text names a port that no unit stands for, and that the units with this stem would.
 */
bool resources_lack_port(const struct resources *resources, const char *usage, const char *stem);
/* How many units these are; and would be, if the model had all that the CPU has. */
int resources_capacity(const struct resources *resources, uint64_t members);
int resources_wanted_capacity(const struct resources *resources, uint64_t members);
/* The cycles for each copy, as llvm-mca counts them. */
double resources_throughput(const struct resources *resources, const struct cost *cost);

/* Appends the lists of a write's resources and cycles, and defines any group that it takes. Where
 * `like` has them, they keep its names and order. Returns whether the first list is `like` still.
 */
bool resources_append_lists(struct resources *resources, struct buffer *names,
                            struct buffer *cycles, const struct cost *cost, struct words like);
/* The name that these units have once the groups are renamed. */
void resources_append_final_name(struct resources *resources, struct buffer *text,
                                 uint64_t members);
/* Its `def`; nothing for an idle one. */
void resources_append_definition(const struct resources *resources, struct buffer *text,
                                 const struct resource *resource);
/* Defines the new ones and changes the grown ones. */
void resources_edit(const struct resources *resources, struct td *source);
/* Once all edits are applied: a group whose name lists its members gets the new ones in it. */
void resources_rename(const struct resources *resources, struct td *source);
