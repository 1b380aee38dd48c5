/* What a sweep found of one form. */
#pragma once

#include "machine/bound.h"
#include "support/memory.h"

#include <stdbool.h>

enum {
    FORM_MAX_DEMANDS = 12,
};

/* An end of a latency as `latencies` names it, such as op2.base. The rest is zero. */
struct end_name {
    char text[16];
};

/* The classes of docs/latency.md. */
enum data_class {
    DATA_ORDINARY,
    DATA_SMALL,
    DATA_LARGE,
    DATA_PACED,
    DATA_SUBNORMAL,
    DATA_SAME_REGISTER,
    DATA_FALSE_DEPENDENCY,
    DATA_IMMEDIATE_0,
    DATA_IMMEDIATE_1,
    DATA_IMMEDIATE_2,
    DATA_COUNT_0,
    DATA_COUNT_1,
    DATA_CLASS_COUNT,
};

struct form_latency {
    struct end_name source, destination;
    enum data_class data;
    double cycles;       /* NAN if it has none */
    bool is_independent; /* the destination was seen not to wait for the source */
    bool is_upper_bound, is_eliminated, is_settled;
};

enum uop_kind {
    UOP_COMPUTE,
    UOP_LOAD,
    UOP_STORE,
};

struct machine_form {
    int64_t id;         /* of `forms`; 0 for a blocker that the run did not sweep */
    int64_t blocker_id; /* only for such a one */
    char *name;
    char encoding[32]; /* of one instance, in hexadecimal */
    double slots;      /* of the front end's time; NAN if unknown */
    double throughput; /* as measured, which shows any limit that is not a port's; or NAN */
    double throughputs[DATA_CLASS_COUNT]; /* NAN for a class that was not measured apart */
    bool has_ports; /* false if they are unknown; a form that needs none has them */
    bool are_ports_settled, is_throughput_settled; /* ok; the first covers the slots */
    bool is_trapped;                               /* by a hypervisor, at least sometimes */
    bool is_microcoded;
    bool loads, stores; /* by its ports */
    struct port_demand demands[FORM_MAX_DEMANDS];
    unsigned demand_uops[FORM_MAX_DEMANDS];
    enum uop_kind demand_kinds[FORM_MAX_DEMANDS];
    int64_t demand_blockers[FORM_MAX_DEMANDS]; /* on whose signature each rests, or 0 */
    size_t demand_count;
    double port_cycles; /* that its ports and slots alone would allow */
    ARRAY(struct form_latency) latencies;
    bool is_eliminated; /* a move that takes no time and no port */
    /* With one register for all its sources it waits for none of them, and may need no port. */
    bool is_idiom, idiom_needs_ports;
};

struct end_name end_name_of(const char *text);
/* DATA_CLASS_COUNT if there is none. */
enum data_class data_class_named(const char *name);
/* The row of that class, or else the ordinary one, or else that for small or large operands. False
 * dependencies and idioms have no such stand-in. NULL if there is none. */
const struct form_latency *machine_form_latency(const struct machine_form *form,
                                                const struct end_name *source,
                                                const struct end_name *destination,
                                                enum data_class data);
double machine_form_throughput(const struct machine_form *form, enum data_class data);
