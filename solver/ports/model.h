/* What is known of one CPU's ports. Nothing here or in the files that fill it in touches the
 * database, so tests can feed it a simulated machine. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MODEL_FILLER = 0, /* the first blocker is a no-op */
    MODEL_MAX_BLOCKERS = 80,
    MODEL_MAX_PORTS = 64,
    MODEL_MAX_SETS = 48,
    BLOCKER_MAX_SETS = 2,
    PORT_SET_NAME_SIZE = 24,
};

/* Ports of different domains never compete. */
enum blocker_kind {
    KIND_FILLER,
    KIND_INTEGER,
    KIND_BRANCH,
    KIND_VECTOR,
    KIND_LOAD,
    KIND_STORE,
    KIND_COUNT,
};

struct blocker {
    int64_t id;
    char form[72];
    enum blocker_kind kind;
    unsigned vector_bits;
    /* Measured, or NAN: */
    double cycles;      /* per copy, alone */
    double slot_cycles; /* what one copy adds to a run of no-ops */
    /* Concluded: */
    bool is_usable; /* it takes one slot, and runs as fast as some number of ports would let it */
    size_t leader;  /* the blocker that stands for it, which may be itself */
    /* The first is what it fills. A second, such as a store's address ports, comes only from the
     * vendor's names, because nothing uses it alone. */
    size_t sets[BLOCKER_MAX_SETS];
    size_t set_count;
};

struct port {
    char unit[8];
    char digit;
};

struct port_set {
    uint64_t ports; /* a bit for each of the model's ports */
    char name[PORT_SET_NAME_SIZE];
};

struct port_model {
    struct blocker blockers[MODEL_MAX_BLOCKERS];
    size_t blocker_count;
    double slot_cycles;     /* the time that the front end needs for one instruction */
    double one_slot_cycles; /* what such an instruction is measured to add to a run of no-ops */
    /* How much longer two blockers take together than either alone, when each alone would fill its
     * ports: 1 if they share none, 2 if they share all. Symmetric; NAN where not measured. */
    double slowdown[MODEL_MAX_BLOCKERS][MODEL_MAX_BLOCKERS];
    /* The reading of one copy of the first among many of the second, or NAN. An ideal scheduler
     * gives 1 if the second's ports include the first's, and else 0. Real ones do not. */
    double signature[MODEL_MAX_BLOCKERS][MODEL_MAX_BLOCKERS];
    struct port ports[MODEL_MAX_PORTS];
    size_t port_count;
    struct port_set sets[MODEL_MAX_SETS];
    size_t set_count;
};

/* Empty, with nothing measured. The caller frees it. */
struct port_model *port_model_new(void);
struct blocker *port_model_add_blocker(struct port_model *model, const char *form, const char *kind,
                                       unsigned vector_bits);
/* Both find what is there already, and return SIZE_MAX if there is no room. */
size_t port_model_add_port(struct port_model *model, const char *unit, char digit);
size_t port_model_add_set(struct port_model *model, uint64_t ports);
/* The ports of a name such as FP01, or 0 if it is malformed or, unless `adds`, has unknown ones. */
uint64_t port_model_parse(struct port_model *model, const char *name, bool adds);
/* The dispatch slots of what adds `cycles` to a run of no-ops. */
double port_model_slots(const struct port_model *model, double cycles);
/* Gives every set the name that its ports spell. */
void port_model_name_sets(struct port_model *model);

/* How many copies run in a cycle, to the nearest whole one: the size of its set. */
unsigned blocker_size(const struct blocker *blocker);
/* Those that it fills, or 0 if that is not known. */
uint64_t blocker_ports(const struct port_model *model, size_t blocker);
bool blocker_is_memory(const struct blocker *blocker);
unsigned ports_count(uint64_t ports);
