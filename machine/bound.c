#include "machine/bound.h"

#include "machine/ports.h"

#include <assert.h>

double bound_cycles_on(const struct port_demand *demands, size_t count, uint64_t ports)
{
    double confined = 0;
    for (const struct port_demand *demand = demands; demand < demands + count; demand++) {
        if (!(demand->ports & ~ports))
            confined += demand->cycles;
        else if (demand->blindness > 0 && demand->ports & ports)
            confined += demand->blindness * demand->cycles * ports_count(demand->ports & ports) /
                        ports_count(demand->ports);
    }
    return confined / ports_count(ports);
}

/* Work that cannot leave some ports takes its total over their number, and by the max-flow min-cut
 * theorem the worst such choice of ports is the exact answer. Sets that do not meet are never worse
 * together than apart, so the choices are the unions of sets that overlap. */
double bound_cycles(const struct port_demand *demands, size_t count, uint64_t *busiest)
{
    enum {
        MOST_UNIONS = 512
    };
    assert(count <= BOUND_MAX_DEMANDS);
    uint64_t unions[MOST_UNIONS];
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        unions[known++] = demands[i].ports;
    double most = 0;
    for (size_t next = 0; next < known; next++) {
        uint64_t ports = unions[next];
        double cycles = bound_cycles_on(demands, count, ports);
        if (cycles > most + 1e-9) {
            most = cycles;
            if (busiest)
                *busiest = ports;
        }
        for (size_t i = 0; i < count && known < MOST_UNIONS; i++) {
            if (!(demands[i].ports & ports) || !(demands[i].ports & ~ports))
                continue;
            size_t at = 0;
            while (at < known && unions[at] != (ports | demands[i].ports))
                at++;
            if (at == known)
                unions[known++] = ports | demands[i].ports;
        }
    }
    return most;
}
