#include "collector/perf/event.h"

#include "collector/perf/diagnosis.h"
#include "collector/perf/libpfm.h"
#include "support/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

static const char hex_digits[] = "0123456789abcdefABCDEF";
/* Indexed by HW_BREAKPOINT_R, _W, _RW and _X. */
static const char *const accesses[] = {"", "r", "w", "rw", "x"};

static void add_code(struct event_target *target, uint64_t config, struct generic_id id)
{
    if (target->code_count < MAX_GENERIC_CODES) {
        target->codes[target->code_count].config = config;
        target->codes[target->code_count++].id = id;
    }
}

void event_target_init(struct event_target *target, int cpu, const char *model)
{
    *target = (struct event_target){0};
    text_copy(target->model, sizeof target->model, model);
    target->is_hybrid = pmu_find_core(cpu, &target->pmu) > 1;
    for (size_t i = 0; i < generic_event_count && target->pmu.is_core; i++) {
        const struct generic_event *generic = &generic_events[i];
        for (const char *const *name = generic->names;
             *name && generic->id.type == PERF_TYPE_HARDWARE; name++) {
            struct counter counter = {0};
            struct error ignored;
            if (pmu_encode(&target->pmu, *name, &counter, &ignored))
                add_code(target, counter.config, generic->id);
        }
    }
}

void event_target_equate(struct event_target *target, const struct event *event,
                         struct generic_id id)
{
    if (event->is_core && !event->is_generic && !event->counter.config1 && !event->counter.config2)
        add_code(target, event->counter.config, id);
}

static void set_generic(struct event *event, struct generic_id id,
                        const struct event_target *target)
{
    event->is_generic = true;
    event->generic = id;
    event->is_core = id.type != PERF_TYPE_SOFTWARE;
    event->counter = (struct counter){.type = id.type, .config = id.config};
    if (event->is_core && target->is_hybrid)
        event->counter.config |= (uint64_t)target->pmu.type << PERF_PMU_TYPE_SHIFT;
}

/* For a counter whose configs are a code of the core's own PMU. */
static void set_core_code(struct event *event, const struct event_target *target)
{
    struct counter *counter = &event->counter;
    event->is_core = true;
    counter->type = target->pmu.is_core ? target->pmu.type : PERF_TYPE_RAW;
    for (size_t i = 0; i < target->code_count && !event->is_generic; i++) {
        event->is_generic =
            target->codes[i].config == counter->config && !counter->config1 && !counter->config2;
        if (event->is_generic)
            event->generic = target->codes[i].id;
    }
}

static bool refuse_other_core(const struct event_target *target, struct error *error)
{
    return error_set(error,
                     "its code is for another type of core than those of %s; choose the cores "
                     "with --cpus, or name a generic event",
                     target->pmu.name);
}

/* `cpu` stands for the PMU of whichever core measures, and any core's generic event for its own. */
static bool parse_pmu_event(struct event *event, const char *pmu_name, const char *terms,
                            const struct event_target *target, struct error *error)
{
    struct pmu pmu = target->pmu;
    bool exists = text_equal(pmu_name, "cpu") ? pmu.is_core : pmu_find(pmu_name, &pmu);
    bool names_core =
        exists ? pmu.is_core : text_equal(pmu_name, "cpu") || text_starts_with(pmu_name, "cpu_");
    bool is_own = exists && text_equal(pmu.name, target->pmu.name);
    if (exists && (is_own || !names_core) && pmu_encode(&pmu, terms, &event->counter, error)) {
        text_copy(event->pmu, sizeof event->pmu, pmu.name);
        if (is_own)
            set_core_code(event, target);
        return true;
    }
    struct generic_id id;
    if (names_core && generic_find(terms, &id) && id.type != PERF_TYPE_SOFTWARE) {
        set_generic(event, id, target);
        return true;
    }
    if (exists)
        return names_core && !is_own ? refuse_other_core(target, error) : false;
    if (names_core && !target->pmu.is_core)
        return diagnose_counters(ENOENT, error);
    return error_set(error, "there is no PMU `%s`; /sys/bus/event_source/devices lists them",
                     pmu_name);
}

static bool parse_breakpoint(struct event *event, const char *text, struct error *error)
{
    char *end = NULL;
    errno = 0;
    uint64_t address = strtoull(text, &end, 0);
    bool has_length = *end == '/';
    uint64_t length = has_length ? strtoull(end + 1, &end, 10) : HW_BREAKPOINT_LEN_4;
    uint8_t access = *end ? 0 : HW_BREAKPOINT_RW;
    for (uint8_t i = 1; i < COUNT_OF(accesses) && *end == ':'; i++)
        access = text_equal(end + 1, accesses[i]) ? i : access;
    if (!isdigit((unsigned char)*text) || errno || !access || length < 1 || length > 8)
        return error_set(error, "a breakpoint is mem:ADDRESS[/LENGTH][:r|w|rw|x], of 1 to 8 bytes");
    event->counter = (struct counter){
        .type = PERF_TYPE_BREAKPOINT,
        .breakpoint_type = access,
        .config1 = address,
        .config2 = access == HW_BREAKPOINT_X && !has_length ? sizeof(long) : length};
    return true;
}

static bool parse_libpfm_event(struct event *event, const char *name, enum event_origin origin,
                               const struct event_target *target, struct error *error)
{
    struct counter *counter = &event->counter;
    bool is_foreign = false;
    if (!libpfm_encode(name, counter, &is_foreign, error))
        return false;
    if (is_foreign && origin == EVENT_FROM_USER)
        return error_set(error, "libpfm has it for another CPU, and here its code could count "
                                "anything; if you know better, give the code as rHEX");
    uint32_t type = counter->type;
    if (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_SOFTWARE) {
        set_generic(event, (struct generic_id){type, counter->config & PERF_HW_EVENT_MASK}, target);
    } else if (type == PERF_TYPE_RAW || (target->pmu.is_core && type == target->pmu.type)) {
        set_core_code(event, target);
        if (target->is_hybrid && type != counter->type && !event->is_generic &&
            origin == EVENT_FROM_USER)
            return refuse_other_core(target, error);
    } else if (type != PERF_TYPE_TRACEPOINT) {
        return error_set(error, "it is not an event of the core that measures");
    }
    return true;
}

static bool is_raw_code(const char *name)
{
    size_t digits = strspn(name + 1, hex_digits);
    return name[0] == 'r' && digits > 0 && digits <= 16 && !name[1 + digits];
}

static bool parse(struct event *event, char *name, enum event_origin origin,
                  const struct event_target *target, struct error *error)
{
    if (text_starts_with(name, "mem:"))
        return parse_breakpoint(event, name + strlen("mem:"), error);
    if (strchr(name, '/')) {
        const char *pmu_name = strsep(&name, "/");
        const char *terms = strsep(&name, "/");
        if (!name || (*name && !text_equal(name, "u")))
            return error_set(error, "expected PMU/TERMS/, with no modifier but u: opsweep counts "
                                    "user mode only");
        return parse_pmu_event(event, pmu_name, terms, target, error);
    }
    char *modifier = strrchr(name, ':');
    if (modifier && modifier[1] && !modifier[1 + strspn(modifier + 1, "ukh")]) {
        if (!text_equal(modifier, ":u"))
            return error_set(error, "opsweep counts user mode only; leave out `%s`", modifier);
        *modifier = 0;
    }
    struct generic_id id;
    if (generic_find(name, &id)) {
        set_generic(event, id, target);
    } else if (is_raw_code(name)) {
        event->counter.config = strtoull(name + 1, NULL, 16);
        set_core_code(event, target);
    } else {
        return parse_libpfm_event(event, name, origin, target, error);
    }
    return true;
}

static void write_identity(struct event *event, const struct event_target *target)
{
    const struct counter *counter = &event->counter;
    char *identity = event->identity;
    const size_t size = sizeof event->identity;
    if (event->is_generic && generic_name(event->generic, identity, size))
        return;
    if (counter->type == PERF_TYPE_BREAKPOINT) {
        snprintf(identity, size, "mem:0x%" PRIx64 "/%" PRIu64 ":%s", counter->config1,
                 counter->config2, accesses[counter->breakpoint_type]);
        return;
    }
    size_t length = (size_t)snprintf(identity, size, "%s/0x%" PRIx64,
                                     event->is_core ? target->model : event->pmu, counter->config);
    if (counter->config1 || counter->config2)
        snprintf(identity + length, size - length, ",0x%" PRIx64 ",0x%" PRIx64, counter->config1,
                 counter->config2);
}

static void finish(struct event *event, const struct event_target *target)
{
    static const char *const fixed_pmus[] = {[PERF_TYPE_SOFTWARE] = "software",
                                             [PERF_TYPE_TRACEPOINT] = "tracepoint",
                                             [PERF_TYPE_BREAKPOINT] = "breakpoint"};
    struct counter *counter = &event->counter;
    if (counter->type == PERF_TYPE_SOFTWARE)
        set_generic(event, (struct generic_id){counter->type, (uint32_t)counter->config}, target);
    if (event->is_core)
        text_copy(event->pmu, sizeof event->pmu, target->pmu.name);
    else if (counter->type < COUNT_OF(fixed_pmus) && fixed_pmus[counter->type])
        text_copy(event->pmu, sizeof event->pmu, fixed_pmus[counter->type]);
    counter->needs_kernel =
        counter->type == PERF_TYPE_TRACEPOINT ||
        (counter->type == PERF_TYPE_SOFTWARE && (counter->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
                                                 counter->config > PERF_COUNT_SW_EMULATION_FAULTS));
    write_identity(event, target);
}

bool event_parse(struct event *event, const char *name, enum event_origin origin,
                 const struct event_target *target, struct error *error)
{
    *event = (struct event){0};
    if (!*name || strlen(name) >= sizeof event->name)
        return error_set(error, "an event's name has from 1 to %zu characters",
                         sizeof event->name - 1);
    char copy[sizeof event->name];
    text_copy(event->name, sizeof event->name, name);
    text_copy(copy, sizeof copy, name);
    if (!parse(event, copy, origin, target, error))
        return false;
    finish(event, target);
    return true;
}
