#include "collector/perf/group.h"

#include "collector/perf/system.h"

#include <errno.h>
#include <sys/resource.h>

struct perf_event_attr counter_attributes(const struct counter *counter)
{
    return (struct perf_event_attr){.size = sizeof(struct perf_event_attr),
                                    .type = counter->type,
                                    .config = counter->config,
                                    .config1 = counter->config1,
                                    .config2 = counter->config2,
                                    .bp_type = counter->breakpoint_type,
                                    .disabled = 1,
                                    .exclude_kernel = !counter->needs_kernel,
                                    .exclude_hv = 1};
}

bool counter_is_intrusive(const struct counter *counter)
{
    return counter->type == PERF_TYPE_BREAKPOINT && counter->duty == DUTY_NONE;
}

/* perf books a switch in kernel mode, where most users may not count. getrusage tells anyone. */
static bool counts_switches(const struct counter *counter)
{
    return counter->type == PERF_TYPE_SOFTWARE && counter->config == PERF_COUNT_SW_CONTEXT_SWITCHES;
}

static int add_member(struct counter_group *group, const struct counter *counter)
{
    bool is_leader = group->descriptor_count == 0;
    struct perf_event_attr attributes = counter_attributes(counter);
    attributes.disabled = is_leader;
    attributes.pinned = is_leader;
    attributes.read_format =
        PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    int descriptor = perf_system->open(&attributes, is_leader ? -1 : group->descriptors[0]);
    if (descriptor < 0)
        return errno;
    group->descriptors[group->descriptor_count++] = descriptor;
    return 0;
}

int counter_group_open(struct counter_group *group, const struct counter *counters,
                       counter_set members)
{
    *group = (struct counter_group){.members = members};
    int failure = 0;
    for (size_t i = 0; counter_set_next(members, &i); i++) {
        if (counts_switches(&counters[i]))
            group->switches = COUNTER_BIT(i);
        else if (!failure)
            failure = add_member(group, &counters[i]);
    }
    if (failure)
        counter_group_close(group);
    return failure;
}

/* The members stay enabled, and count whenever their leader does. */
static int control(const struct counter_group *group, unsigned long request)
{
    return group->descriptor_count == 0 || perf_system->control(group->descriptors[0], request) == 0
               ? 0
               : errno;
}

int counter_group_start(const struct counter_group *group)
{
    return control(group, PERF_EVENT_IOC_ENABLE);
}

int counter_group_stop(const struct counter_group *group)
{
    return control(group, PERF_EVENT_IOC_DISABLE);
}

static int read_descriptors(const struct counter_group *group, struct group_reading *reading)
{
    struct {
        uint64_t count, time_enabled, time_running, values[MAX_COUNTERS];
    } data;
    ssize_t size = perf_system->read(group->descriptors[0], &data, sizeof data);
    if (size <= 0)
        return size == 0 ? EBUSY : errno;
    if ((size_t)size != (3 + group->descriptor_count) * sizeof(uint64_t))
        return EIO;
    reading->time_enabled = data.time_enabled;
    reading->time_running = data.time_running;
    const uint64_t *value = data.values;
    for (size_t i = 0; counter_set_next(group->members & ~group->switches, &i); i++)
        reading->values[i] = *value++;
    return 0;
}

int counter_group_read(const struct counter_group *group, struct group_reading *reading)
{
    reading->time_enabled = reading->time_running = 0;
    if (group->switches) {
        struct rusage usage;
        getrusage(RUSAGE_THREAD, &usage);
        reading->values[__builtin_ctzll(group->switches)] =
            (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw);
    }
    return group->descriptor_count > 0 ? read_descriptors(group, reading) : 0;
}

void counter_group_close(struct counter_group *group)
{
    while (group->descriptor_count > 0)
        perf_system->close(group->descriptors[--group->descriptor_count]);
}

enum rejection counter_group_coverage(const struct group_reading *before,
                                      const struct group_reading *after)
{
    uint64_t running = after->time_running - before->time_running;
    if (running == after->time_enabled - before->time_enabled)
        return SAMPLE_ACCEPTED;
    return running == 0 ? REJECTED_UNSCHEDULED : REJECTED_MULTIPLEXED;
}

int counter_group_try(const struct counter *counters, counter_set members)
{
    struct counter_group group;
    struct group_reading before;
    struct group_reading after;
    int failure = counter_group_open(&group, counters, members);
    failure = failure ? failure : counter_group_start(&group);
    failure = failure ? failure : counter_group_read(&group, &before);
    failure = failure ? failure : counter_group_read(&group, &after);
    if (!failure && counter_group_coverage(&before, &after) != SAMPLE_ACCEPTED)
        failure = EBUSY;
    counter_group_close(&group);
    return failure;
}
