#include "collector/perf/plan.h"

#include "collector/perf/packing.h"
#include "support/text.h"

bool counter_plan_add(struct counter_plan *plan, const struct event *event,
                      const struct event_use *use, struct error *error)
{
    struct counter_request *request = &plan->request;
    uint32_t counter = request->count;
    for (size_t i = 0; i < plan->count; i++)
        if (text_equal(plan->events[i].event.identity, event->identity))
            counter = plan->events[i].counter;
    if (counter == MAX_COUNTERS || plan->count == MAX_PLANNED_EVENTS)
        return error_set(error,
                         "a run reads at most %d different events under %d names, the meter's own "
                         "included; share them among several runs",
                         MAX_COUNTERS, MAX_PLANNED_EVENTS);
    if (counter == request->count)
        request->counters[request->count++] = event->counter;
    if (request->counters[counter].duty == DUTY_NONE)
        request->counters[counter].duty = (uint8_t)use->duty;
    plan->events[plan->count++] = (struct planned_event){*event, *use, counter};
    return true;
}

counter_set counter_plan_select(const struct counter_plan *plan, enum event_role role)
{
    counter_set set = 0;
    for (size_t i = 0; i < plan->count; i++)
        if (plan->events[i].use.role == role)
            set |= COUNTER_BIT(plan->events[i].counter);
    return set;
}

bool counter_plan_pack(struct counter_plan *plan, struct error *error)
{
    struct counter_request *request = &plan->request;
    counter_set own = counter_plan_select(plan, ROLE_USER);
    counter_set ports = counter_plan_select(plan, ROLE_UOPS) | counter_plan_select(plan, ROLE_PORT);
    if (!packing_schedule(request, own, &request->plain, error))
        return false;
    request->with_ports = request->plain;
    return !ports || packing_schedule(request, own | ports, &request->with_ports, error);
}
