/* Which of a model's units stands for each measured port. */
#pragma once

#include "machine/ports.h"
#include "support/text.h"

#include <stdint.h>

enum {
    MOST_PORTS = PORT_TABLE_SIZE,
    NO_UNIT = -1,
};

/* Evidence from the forms that have both measured ports and a model. */
struct port_match {
    struct port_table table;
    text_list ports; /* their names, in the order of the table */
    const text_list *units;
    double port_uses[MOST_PORTS];
    double *unit_uses, *shared_uses;
    /* Set by port_match_solve: */
    int unit_of[MOST_PORTS];
    uint64_t pool_of[MOST_PORTS]; /* the units, if the port is one of several for one resource */
    bool limits_loads[MOST_PORTS];
    uint64_t load_units;
    uint64_t missing_ports; /* beyond the model's units of their kind, which all have a port */
};

void port_match_open(struct port_match *match, const text_list *units);
/* A port's index, or MOST_PORTS if the name is none, or there is no room. */
size_t port_match_index(struct port_match *match, const char *name);
/* One form: its uops on each of MOST_PORTS ports, and its cycles on each unit. */
void port_match_add(struct port_match *match, const double *measured, const double *modelled);
/* Pairs each port with the unit that the same forms use. Names (p5 and SKLPort5) decide where the
 * forms are few or cannot tell two units apart, and the forms decide where names say nothing. */
void port_match_solve(struct port_match *match);
/* How many of the CPU's ports the units with this one's stem stand for or lack; 0 if none. */
size_t port_match_count_ports(const struct port_match *match, size_t unit);
/* A form's modelled cycles, on the measured ports. */
void port_match_translate(const struct port_match *match, const double *measured,
                          const double *modelled, double on_ports[MOST_PORTS]);
void port_match_close(struct port_match *match);
