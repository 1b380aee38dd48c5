/* One CPU as data: what a sweep found of its ports, its forms and its core. */
#pragma once

#include "machine/bound.h"
#include "machine/facts.h"
#include "machine/form.h"
#include "machine/ports.h"
#include "schema/database.h"
#include "support/lookup.h"

enum {
    CHECK_MIX_SIZE = 5, /* the forms in each mix that a machine is checked with */
    /* A form of more slots needs so many blockers that their noise is as large as a uop. */
    MOST_SLOTS_WITH_PORTS = 15,
};

/* How far the core falls short of an ideal one in mixed code. Each lies between 0 and 1, and is
 * fitted to mixes that the run measures for the purpose. */
enum friction {
    FRICTION_DISPATCH,      /* the slots that stay empty, for each that is used */
    FRICTION_BLIND_LOADS,   /* the share of loads that take a port however busy it is */
    FRICTION_BLIND_UOPS,    /* the same for other uops */
    FRICTION_STORE,         /* the cycles for which a store holds up everything else */
    FRICTION_SEVERAL_SLOTS, /* how much longer the uops of such a form hold their ports */
    FRICTION_SURPLUS,       /* the share of a form's unexplained time that others wait for */
    FRICTION_SCATTER, /* how far stores to a few lines are held to the rate of scattered ones */
    FRICTION_COUNT,
};

extern const char *const friction_names[FRICTION_COUNT];

/* A figure that was not measured is NAN, and a friction 0. */
struct machine {
    struct database *database; /* from which forms are read as they are asked for */
    int64_t run_id;
    char uarch[32], cpu_label[128];
    struct port_table ports;
    uint64_t load_ports, store_ports; /* all that such uops can use */
    double slot_cycles;
    double load_latency; /* of a plain one from the first-level cache */
    double facts[FACT_COUNT];
    struct measured_curve curves[CURVE_COUNT];
    double frictions[FRICTION_COUNT];
    ARRAY(struct machine_form *) forms; /* those that have been read */
    struct lookup names;
    ARRAY(double) fact_values;
    struct lookup fact_names;
};

/* The sweep that describes each CPU of the database best, the newest CPU first: the one with the
 * most measured forms, or the newest of those that have nearly as many. */
typedef ARRAY(int64_t) machine_runs;
void machine_list_runs(struct database *database, machine_runs *runs);

/* Reads a sweep's ports and its CPU's core facts, and no form yet. The database must stay open. */
void machine_open(struct machine *machine, struct database *database, int64_t run_id);
/* Reads the form if need be: from the machine's sweep, or else the newest other one of that CPU.
 * NULL if none has measured it. The result lasts as long as the machine. */
const struct machine_form *machine_find(struct machine *machine, const char *name);
/* Reads every form that a sweep of its CPU has measured. */
void machine_read_all(struct machine *machine);
/* For the self-check, in place of machine_open: the forms of a run whose ports and slots can be
 * trusted, also those that the check withholds, then its other blockers. No latencies are read, and
 * machine_find knows no other forms. */
void machine_load_checked(struct machine *machine, struct database *database, int64_t run_id);
/* Any row of `core_facts`, unstable ones too; NAN if there is none. */
double machine_fact(const struct machine *machine, const char *name);
void machine_free(struct machine *machine);
