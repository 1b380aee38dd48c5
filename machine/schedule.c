#include "machine/schedule.h"

#include <math.h>
#include <sys/param.h>

void schedule_set_sizes(struct schedule *schedule, const struct machine *machine)
{
    static const enum fact sizes[SCHEDULER_COUNT] = {FACT_INTEGER_SCHEDULER, FACT_VECTOR_SCHEDULER,
                                                     FACT_LOAD_SCHEDULER};
    for (int i = 0; i < SCHEDULER_COUNT; i++)
        schedule->schedulers[i].capacity =
            (uint32_t)fmax(1, fmin(machine->facts[sizes[i]], UINT8_MAX));
    double queue = machine->facts[FACT_VECTOR_BACKLOG] - machine->facts[FACT_VECTOR_SCHEDULER];
    schedule->vector_queue.size = (uint32_t)fmin(RING_SIZE - 1, fmax(0, queue));
}

static struct booking *booking_at(struct schedule *schedule, uint32_t cycle)
{
    struct booking *booking = &schedule->bookings[cycle % HORIZON];
    if (booking->cycle != cycle)
        *booking = (struct booking){.cycle = cycle};
    return booking;
}

static void wait_for_room(struct schedule *schedule, enum scheduler_kind kind, uint32_t dispatched)
{
    struct scheduler *scheduler = &schedule->schedulers[kind];
    while (scheduler->now < dispatched || scheduler->waiting >= scheduler->capacity) {
        uint32_t at = ++scheduler->now % HORIZON;
        scheduler->waiting -= scheduler->leaving[at];
        scheduler->leaving[at] = 0;
        for (uint64_t *rest = &schedule->vector_ports_leaving[at];
             kind == SCHEDULER_VECTOR && *rest; *rest &= *rest - 1)
            schedule->vector_ports_waiting[__builtin_ctzll(*rest)]--;
    }
}

/* The one with the fewest waiting, and among equals each in turn. */
static uint64_t bind_port(struct schedule *schedule, uint64_t ports)
{
    uint64_t last = ports;
    for (unsigned skipped = schedule->turn++ % ports_count(ports); skipped > 0; skipped--)
        last &= last - 1;
    const uint64_t parts[] = {last, ports & ~last};
    const uint16_t *waiting = schedule->vector_ports_waiting;
    int best = __builtin_ctzll(last);
    TABLE_EACH(part, parts)
        for (uint64_t rest = *part; rest; rest &= rest - 1)
            best = waiting[__builtin_ctzll(rest)] < waiting[best] ? __builtin_ctzll(rest) : best;
    return 1ULL << best;
}

/* Moves `cycle` on to where a port is free. */
static uint64_t book(struct schedule *schedule, enum scheduler_kind kind, uint64_t ports,
                     uint32_t *cycle)
{
    ports = kind == SCHEDULER_VECTOR ? bind_port(schedule, ports) : ports;
    while (!(ports & ~booking_at(schedule, *cycle)->ports))
        ++*cycle;
    struct booking *booking = booking_at(schedule, *cycle);
    uint64_t free = ports & ~booking->ports;
    free = free & ~schedule->scarce_ports ? free & ~schedule->scarce_ports : free;
    uint64_t port = free & -free;
    booking->ports |= port;
    uint64_t *leaving = &schedule->vector_ports_leaving[*cycle % HORIZON];
    if (kind == SCHEDULER_VECTOR && *cycle > schedule->schedulers[kind].now && !(*leaving & port)) {
        schedule->vector_ports_waiting[__builtin_ctzll(port)]++;
        *leaving |= port;
    }
    return port;
}

struct issue schedule_add(struct schedule *schedule, enum scheduler_kind kind,
                          const struct port_use *use, double dispatched, double ready)
{
    struct scheduler *scheduler = &schedule->schedulers[kind];
    wait_for_room(schedule, kind, (uint32_t)dispatched);
    struct issue issue = {.dispatched = scheduler->now};
    if (kind == SCHEDULER_VECTOR) {
        ring_take(&schedule->vector_queue, scheduler->now);
        issue.dispatched = ring_room(&schedule->vector_queue, 0);
    }
    uint32_t cycle = MAX((uint32_t)ready, scheduler->now);
    issue.ports = book(schedule, kind, use->ports, &cycle);
    issue.issued = ready > cycle ? ready : cycle;
    uint32_t leaves = MIN(cycle, scheduler->now + HORIZON / 2);
    if (leaves > scheduler->now) {
        scheduler->leaving[leaves % HORIZON]++;
        scheduler->waiting++;
    }
    for (unsigned booked = 1; booked + 0.5 < use->cycles; booked++)
        issue.ports |= book(schedule, kind, use->ports, &cycle);
    return issue;
}
