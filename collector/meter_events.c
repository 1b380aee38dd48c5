#include "collector/meter_events.h"

#include "collector/perf/group.h"
#include "collector/perf/system.h"
#include "schema/query.h"

bool meter_record_events(const struct meter_choice *meter, struct database *database,
                         int64_t run_id, struct error *error)
{
    const struct counter_plan *plan = &meter->plan;
    database_begin(database);
    size_t stored = (size_t)database_integer(database, "events/count", VALUES(run_id));
    bool agrees = stored == 0 || stored == plan->count;
    size_t resource = 0;
    for (size_t i = 0; i < plan->count; i++) {
        const struct planned_event *planned = &plan->events[i];
        resource = planned->use.adds_to_last ? resource : i;
        /* A table gives the instructions by their code, which is no name to look for. */
        const struct event *event = &planned->event;
        bool is_renamed = event->is_generic && planned->use.duty != DUTY_NONE;
        struct values row =
            VALUES(run_id, i, is_renamed ? event->identity : event->name, event->identity,
                   event_role_name(planned->use.role), value_text_or_null(planned->use.port),
                   resource, planned->counter);
        if (stored == 0)
            database_execute(database, "events/add", row);
        else
            agrees &= database_integer(database, "events/has", row) > 0;
    }
    return database_commit(database, error) &&
           (agrees || error_set(error,
                                "run %lld began with other events than `opsweep events` lists now; "
                                "set OPSWEEP_COUNTERS as it was, or start anew with another --db",
                                (long long)run_id));
}

static void hold_counter(struct meter_hold *hold, const struct counter *counter)
{
    struct perf_event_attr attributes = counter_attributes(counter);
    int descriptor = perf_system->open(&attributes, -1);
    if (descriptor >= 0)
        hold->descriptors[hold->count++] = descriptor;
}

void meter_hold_events(const struct meter_choice *meter, struct meter_hold *hold)
{
    const struct meter_request *request = &meter->request;
    hold->count = 0;
    for (size_t i = 0; i < request->counters.count; i++)
        hold_counter(hold, &request->counters.counters[i]);
    if (request->kind == METER_LBR)
        hold_counter(hold, &request->lbr_trigger);
}

void meter_release_events(struct meter_hold *hold)
{
    while (hold->count > 0)
        perf_system->close(hold->descriptors[--hold->count]);
}
