#include "collector/meter_choice.h"

#include "collector/known_loop.h"
#include "collector/perf/system.h"
#include "support/file.h"

#include <stdio.h>

static bool choose_counters(struct meter_choice *choice, const struct counter_setup *setup,
                            struct error *error)
{
    *choice = (struct meter_choice){.name = "counters", .request.kind = METER_COUNTERS};
    struct buffer omissions = {0};
    bool ok = counter_setup_check(setup, &choice->plan, error) &&
              counter_setup_add_table(setup, &choice->plan, &omissions, error);
    snprintf(choice->reason, sizeof choice->reason,
             "they counted a known loop correctly, with the table [%s]%s", setup->table.name,
             buffer_text(&omissions));
    buffer_free(&omissions);
    return ok;
}

static bool choose_lbr(struct meter_choice *choice, const struct counter_setup *setup,
                       struct error *error)
{
    *choice = (struct meter_choice){.name = "lbr",
                                    .reason = "the branch records timed a known loop correctly",
                                    .request.kind = METER_LBR};
    return counter_setup_check_lbr(setup, &choice->request.lbr_trigger, error);
}

static bool choose_clock(struct meter_choice *choice, const char *reason)
{
    *choice = (struct meter_choice){.name = "clock", .request.kind = METER_CLOCK};
    text_copy(choice->reason, sizeof choice->reason, reason);
    return true;
}

static bool choose_kind(struct meter_choice *choice, const char *wanted,
                        const struct counter_setup *setup, struct error *error)
{
    if (text_equal(wanted, "auto"))
        return choose_counters(choice, setup, error) || choose_clock(choice, error->message);
    if (text_equal(wanted, "clock"))
        return choose_clock(choice, "it was asked for");
    bool wants_lbr = text_equal(wanted, "lbr");
    if (!wants_lbr && !text_equal(wanted, "counters"))
        return error_set(error, "there is no meter `%s`; use --meter auto", wanted);
    return (wants_lbr ? choose_lbr : choose_counters)(choice, setup, error) ||
           error_set(error, "the %s meter is not available: %s. --meter clock works anywhere",
                     wanted, error->message);
}

bool meter_choose_here(struct meter_choice *choice, const char *wanted, const text_list *events,
                       const struct counter_setup *setup, struct error *error)
{
    if (!choose_kind(choice, wanted, setup, error) ||
        (events && !counter_setup_add_names(setup, events, &choice->plan, error)) ||
        !counter_plan_pack(&choice->plan, error))
        return false;
    choice->request.counters = choice->plan.request;
    if (choice->request.kind == METER_CLOCK && choice->plan.count > 0)
        choice->request.kind = METER_CLOCK_WITH_EVENTS;
    return true;
}

int meter_trial_cpu(const struct core_group *group)
{
    char list[4096];
    cpu_set_t watched;
    struct error ignored;
    if (file_read_line(list, sizeof list, "%s/proc/sys/kernel/watchdog_cpumask",
                       perf_system->root) &&
        cpu_list_parse(list, &watched, &ignored))
        ARRAY_EACH(cpu, &group->cores)
            if (CPU_ISSET((size_t)*cpu, &watched))
                return *cpu;
    return group->cores.items[0];
}

bool meter_open_setup(struct counter_setup *setup, const struct core_group *group,
                      struct error *error)
{
    const char *path = getenv("OPSWEEP_COUNTERS");
    bool ok = counter_setup_open(setup, group->cores.items[0], group->cpu.uarch,
                                 group->cpu.signature, path && *path ? path : NULL, error);
    setup->known_loop = known_loop();
    return ok || error_set(error, "OPSWEEP_COUNTERS: %s", error->message);
}

/* On a hybrid CPU an event counts only while its thread is on the right type of core. */
bool meter_choose(struct meter_choice *choice, const char *wanted, const text_list *events,
                  const struct core_group *group, struct error *error)
{
    cpu_set_t own;
    int cpu = meter_trial_cpu(group);
    if (sched_getaffinity(0, sizeof own, &own) != 0 || !cores_pin(cpu))
        return error_set_errno(error, "cannot move to CPU %d", cpu);
    struct counter_setup setup;
    bool ok = meter_open_setup(&setup, group, error) &&
              meter_choose_here(choice, wanted, events, &setup, error);
    counter_setup_close(&setup);
    sched_setaffinity(0, sizeof own, &own);
    return ok;
}
