/* The throughput that a demand on ports allows. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    BOUND_MAX_DEMANDS = 20,
};

struct port_demand {
    uint64_t ports; /* any one of these will do */
    double cycles;
    double blindness; /* the share that is spread evenly over them, however busy they are */
};

/* The fewest cycles in which a scheduler that is otherwise perfect serves all the demands.
 * `busiest` may be NULL; it gets the ports that set the limit. */
double bound_cycles(const struct port_demand *demands, size_t count, uint64_t *busiest);
/* The same for only the work that cannot leave these ports. */
double bound_cycles_on(const struct port_demand *demands, size_t count, uint64_t ports);
