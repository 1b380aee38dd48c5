#include "cli/command.h"
#include "cli/options.h"
#include "collector/meter_choice.h"
#include "collector/perf/event_list.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>

static const struct syntax syntax = {
    .usage = "[NAME...]",
    .description =
        "Shows what each event opens as on each type of core, and whether it counts here. Without "
        "names, lists this CPU's table and the kernel's software events.\v"
        "A name is one of:\n"
        "  cycles, page-faults          a generic event, as perf spells it\n"
        "  uops_issued:any              libpfm's name for an event of this CPU\n"
        "  cpu/event=0xa1,umask=0x1/    fields or an event from sysfs\n"
        "  r1a1                         a raw code of the core's PMU\n"
        "  mem:0x10000/8:w              a breakpoint: address, length and access\n"
        "Names of the same event have the same identity. The exit status is 1 if a name cannot be "
        "resolved.",
    .most_arguments = SIZE_MAX,
    .groups = {&worker_options, &format_options}};

static const char *const columns[] = {"name", "role",   "port",      "identity", "pmu",
                                      "type", "config", "available", "reason"};

struct listing {
    struct rows rows;
    struct counter_setup setup;
    text_list reasons;    /* too long for a table's cells, so they follow it */
    struct error failure; /* of the first name that did not resolve */
};

static void write_config(const struct counter *counter, char *text, size_t size)
{
    size_t length = (size_t)snprintf(text, size, "0x%" PRIx64, counter->config);
    if (counter->config1 || counter->config2)
        snprintf(text + length, size - length, ",0x%" PRIx64 ",0x%" PRIx64, counter->config1,
                 counter->config2);
}

static struct value reason_cell(struct listing *listing, const char *reason, char *mark,
                                size_t size)
{
    if (listing->rows.format != FORMAT_TABLE)
        return value_text(reason);
    size_t index = 0;
    while (index < listing->reasons.count && !text_equal(listing->reasons.items[index], reason))
        index++;
    if (index == listing->reasons.count)
        text_list_add(&listing->reasons, reason);
    snprintf(mark, size, "(%zu)", index + 1);
    return value_text(mark);
}

/* `use` is NULL for an event that no run reads unless asked to. */
static void add_row(struct listing *listing, const char *name, const struct event_use *use)
{
    struct event event;
    struct error error;
    bool resolves = event_parse(&event, name, use ? EVENT_FROM_TABLE : EVENT_FROM_USER,
                                &listing->setup.target, &error);
    bool counts = resolves && counter_setup_try(&event, &error);
    char config[64];
    char mark[32];
    write_config(&event.counter, config, sizeof config);
    rows_add(
        &listing->rows,
        VALUES(name, event_role_name(use ? use->role : ROLE_USER),
               value_text_or_null(use ? use->port : NULL),
               value_text(resolves ? event.identity : NULL),
               value_text_or_null(resolves ? event.pmu : NULL),
               resolves ? value_integer(event.counter.type) : value_null(),
               value_text(resolves ? config : NULL), value_text(counts ? "yes" : "no"),
               counts ? value_null() : reason_cell(listing, error.message, mark, sizeof mark)));
    if (!resolves && !*listing->failure.message)
        error_set(&listing->failure, "cannot resolve `%.200s`: %s", name, error.message);
}

static void list_defaults(struct listing *listing)
{
    ARRAY_EACH(event, &listing->setup.table.events)
        add_row(listing, event->name, &event->use);
    for (size_t i = 0; i < generic_event_count; i++)
        if (generic_events[i].id.type == PERF_TYPE_SOFTWARE)
            add_row(listing, generic_events[i].names[0], NULL);
}

static bool list_group(struct listing *listing, const struct core_group *group,
                       const text_list *names, struct error *error)
{
    cores_pin(group->cores.items[0]);
    bool ok = meter_open_setup(&listing->setup, group, error);
    if (ok && names->count == 0) {
        fprintf(stderr, "Cores of type %s use the table [%s].\n", group->cpu.uarch,
                listing->setup.table.name);
        list_defaults(listing);
    }
    ARRAY_EACH(name, names)
        if (ok)
            add_row(listing, *name, NULL);
    counter_setup_close(&listing->setup);
    return ok;
}

static void print_reasons(const text_list *reasons)
{
    struct buffer lines = {0};
    ARRAY_EACH(reason, reasons) {
        buffer_printf(&lines, "(%td) ", reason - reasons->items + 1);
        buffer_append_printable(&lines, *reason);
        buffer_append_byte(&lines, '\n');
    }
    fputs(buffer_text(&lines), stdout);
    buffer_free(&lines);
}

static bool list(const struct options *options, const core_groups *groups, struct error *error)
{
    text_list names = {0};
    ARRAY_EACH(argument, &options->arguments)
        event_list_split(&names, *argument);
    struct listing listing = {0};
    rows_begin(&listing.rows, options->format);
    TABLE_EACH(column, columns)
        rows_add_column(&listing.rows, *column);
    bool ok = true;
    ARRAY_EACH(group, groups)
        ok = ok && list_group(&listing, group, &names, error);
    rows_end(&listing.rows);
    print_reasons(&listing.reasons);
    if (ok && *listing.failure.message)
        ok = error_set(error, "%s", listing.failure.message);
    text_list_free(&listing.reasons);
    text_list_free(&names);
    return ok;
}

static int run(int count, char **arguments)
{
    struct options options;
    struct error error;
    core_groups groups;
    options_parse(&options, &syntax, NULL, count, arguments);
    bool ok =
        cores_find(options_cpus(&options), &groups, &error) && list(&options, &groups, &error);
    cores_free(&groups);
    options_free(&options);
    return command_finish(ok, &error);
}

const struct command events_command = {"events", "show how perf events resolve here", 71, run};
