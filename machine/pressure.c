/* How the uops fall on single ports when they are spread as evenly as they can be. */
#include "machine/workspace.h"

#include <string.h>

enum {
    ROUNDS = 200,
};

struct share {
    uint64_t ports;
    double cycles;
    double parts[PORT_TABLE_SIZE]; /* add up to 1 */
};

typedef ARRAY(struct share) share_list;

static struct share *share_of(share_list *shares, uint64_t ports)
{
    ARRAY_EACH(share, shares)
        if (share->ports == ports)
            return share;
    struct share *share = ARRAY_PUSH(shares);
    *share = (struct share){ports};
    for (uint64_t rest = ports; rest; rest &= rest - 1)
        share->parts[__builtin_ctzll(rest)] = 1.0 / ports_count(ports);
    return share;
}

/* Each set moves its work away from the ports that are busier than its others. */
static void even_out(const share_list *shares, struct port_pressure *total)
{
    for (int round = 0; round <= ROUNDS; round++) {
        *total = (struct port_pressure){{0}};
        ARRAY_EACH(share, shares)
            for (uint64_t rest = share->ports; rest; rest &= rest - 1)
                total->cycles[__builtin_ctzll(rest)] +=
                    share->cycles * share->parts[__builtin_ctzll(rest)];
        for (size_t i = 0; i < shares->count && round < ROUNDS; i++) {
            double *parts = shares->items[i].parts;
            double sum = 0;
            for (uint64_t rest = shares->items[i].ports; rest; rest &= rest - 1) {
                parts[__builtin_ctzll(rest)] /= total->cycles[__builtin_ctzll(rest)] + 1e-12;
                sum += parts[__builtin_ctzll(rest)];
            }
            for (uint64_t rest = shares->items[i].ports; rest; rest &= rest - 1)
                parts[__builtin_ctzll(rest)] /= sum;
        }
    }
}

void pressure_spread(struct workspace *workspace)
{
    struct prediction *prediction = workspace->prediction;
    share_list shares = {0};
    ARRAY_EACH(cost, &prediction->costs)
        for (size_t i = 0; i < cost->use_count; i++)
            share_of(&shares, cost->uses[i].ports)->cycles += cost->uses[i].cycles;
    even_out(&shares, &prediction->pressure);
    ARRAY_EACH(cost, &prediction->costs) {
        struct port_pressure *own = memset(ARRAY_PUSH(&prediction->pressures), 0, sizeof *own);
        for (size_t i = 0; i < cost->use_count; i++) {
            const struct share *share = share_of(&shares, cost->uses[i].ports);
            for (size_t port = 0; port < PORT_TABLE_SIZE; port++)
                own->cycles[port] += cost->uses[i].cycles * share->parts[port];
        }
    }
    free(shares.items);
}
