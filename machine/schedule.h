/* Private to this folder: the ports and schedulers of a simulated core. Uops come in program order,
 * and each takes the first port that the older ones have left it. That is what a scheduler does
 * that prefers the oldest, without any list of waiting uops. */
#pragma once

#include "machine/predict.h"

enum {
    HORIZON = 1024,   /* cycles for which ports are booked; a power of two */
    RING_SIZE = 1024, /* entries of the largest buffer; a power of two */
};

/* A buffer whose entries are freed in the order in which they were taken. */
struct ring {
    uint32_t taken, size;
    float freed[RING_SIZE];
};

enum scheduler_kind {
    SCHEDULER_INTEGER,
    SCHEDULER_VECTOR,
    SCHEDULER_LOAD,
    SCHEDULER_COUNT,
};

struct scheduler {
    uint32_t now; /* in which it took its last uop */
    uint32_t waiting, capacity;
    uint8_t leaving[HORIZON]; /* in each cycle to come */
};

/* Starts zeroed. */
struct schedule {
    struct booking {
        uint64_t ports;
        uint32_t cycle;
    } bookings[HORIZON];
    struct scheduler schedulers[SCHEDULER_COUNT];
    struct ring vector_queue; /* before that scheduler */
    /* Vector uops get their port as they enter, by the uops that wait for each. */
    uint16_t vector_ports_waiting[PORT_TABLE_SIZE];
    uint64_t vector_ports_leaving[HORIZON];
    unsigned turn;
    uint64_t scarce_ports; /* which a uop with a choice leaves to others */
};

struct issue {
    double dispatched; /* later than was asked, if it had to wait for room */
    double issued;
    uint64_t ports;
};

/* When so many further entries fit. */
static inline double ring_room(const struct ring *ring, unsigned entries)
{
    uint32_t end = ring->taken + entries;
    return end > ring->size ? ring->freed[(end - 1 - ring->size) % RING_SIZE] : 0;
}

static inline void ring_take(struct ring *ring, double freed)
{
    ring->freed[ring->taken++ % RING_SIZE] = (float)freed;
}

void schedule_set_sizes(struct schedule *schedule, const struct machine *machine);
struct issue schedule_add(struct schedule *schedule, enum scheduler_kind kind,
                          const struct port_use *use, double dispatched, double ready);
