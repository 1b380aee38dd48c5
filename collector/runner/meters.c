#include "collector/meter.h"

#include <stddef.h>

const struct meter *meter_of_kind(uint32_t kind)
{
    static const struct meter *const meters[METER_KIND_COUNT] = {
        [METER_CLOCK] = &clock_meter,
        [METER_CLOCK_WITH_EVENTS] = &clock_meter_with_events,
        [METER_COUNTERS] = &counter_meter,
        [METER_LBR] = &lbr_meter,
    };
    return kind < METER_KIND_COUNT ? meters[kind] : NULL;
}
