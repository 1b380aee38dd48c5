/* What the experiments among a run's blockers show of its CPU. Nothing here or in the files that
 * fill it in touches the database. */
#pragma once

#include "machine/ports.h"

enum {
    MODEL_MAX_BLOCKERS = 80,
    MODEL_MAX_SETS = 48,
    BLOCKER_MAX_SETS = 2,
};

enum blocker_kind {
    KIND_FILLER, /* takes a dispatch slot and no port */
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
    double cycles; /* per copy, alone; NAN if that did not settle */
    bool is_lost;  /* its trials did not settle, so it may have been fit */
    /* Concluded: */
    bool is_usable;
    char verdict[120]; /* why, or why not */
    unsigned size;     /* of the set that it fills */
    size_t leader;     /* the blocker that stands for it, which may be itself */
    /* The first is what it fills. A second, such as a store's address ports, comes only from the
     * vendor's names, because nothing uses it alone. */
    size_t sets[BLOCKER_MAX_SETS];
    size_t set_count;
};

struct port_set {
    uint64_t ports;
    char name[PORT_SET_NAME_SIZE];
};

/* Each matrix is by subject and blocker, and is NAN where nothing settled. */
struct port_model {
    struct blocker blockers[MODEL_MAX_BLOCKERS];
    size_t blocker_count;
    /* The cycles that one copy of the first adds to a run of the second, which is a filler. */
    double added[MODEL_MAX_BLOCKERS][MODEL_MAX_BLOCKERS];
    /* How much longer two blockers take together than either alone, when each alone would fill its
     * ports: 1 if they share none, 2 if they share all. Symmetric. */
    double slowdown[MODEL_MAX_BLOCKERS][MODEL_MAX_BLOCKERS];
    /* The reading of one copy of the first among many of the second. An ideal scheduler gives 1 if
     * the second's ports include the first's, and else 0. Real ones do not. */
    double signature[MODEL_MAX_BLOCKERS][MODEL_MAX_BLOCKERS];
    /* Concluded: */
    size_t filler;          /* the best, even if it is not usable */
    double slot_cycles;     /* the time that the front end needs for one instruction */
    double one_slot_cycles; /* what such an instruction is measured to add to a run of fillers */
    struct port_table table;
    struct port_set sets[MODEL_MAX_SETS];
    size_t set_count;
};

/* Empty, with nothing measured. The caller frees it. */
struct port_model *port_model_new(void);
/* There must be room. `kind` is as `port_blockers` spells it. */
struct blocker *port_model_add_blocker(struct port_model *model, const char *form, const char *kind,
                                       unsigned vector_bits);
/* Finds the set if it is there already. SIZE_MAX if there is no room. */
size_t port_model_add_set(struct port_model *model, uint64_t ports);
/* The whole slots that the front end fills in a cycle. */
double port_model_width(const struct port_model *model);
/* The dispatch slots of what adds `cycles` to a run of the chosen filler. */
double port_model_slots(const struct port_model *model, double cycles);

/* Takes it out of use, and gives the reason. */
void blocker_reject(struct blocker *blocker, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Those that it fills, or 0 if that is not known. */
uint64_t blocker_ports(const struct port_model *model, size_t blocker);
/* The cycles for which one copy keeps a port of its set, which must be known. */
double blocker_hold(const struct port_model *model, size_t blocker);
/* A load or a store, which may take a second slot and a second set. */
bool blocker_is_memory(const struct blocker *blocker);
