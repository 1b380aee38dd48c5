#include "cli/command.h"
#include "cli/options.h"
#include "collector/host.h"
#include "collector/survey.h"
#include "planner/x86/rules.h"
#include "support/file.h"

#include <stdarg.h>
#include <stdio.h>

static const double survey_seconds = 0.25;

static const struct syntax syntax = {
    .description =
        "Says what this machine can measure, how noisy it is, and what would improve it.",
    .groups = {&worker_options, &format_options}};

__attribute__((format(printf, 4, 5))) static void
report(struct rows *rows, const char *check, const char *advice, const char *format, ...)
{
    char finding[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding, sizeof finding, format, arguments);
    va_end(arguments);
    if (rows->format != FORMAT_TABLE) {
        rows_add(rows, VALUES(check, finding, advice));
        return;
    }
    printf("%-11s %s\n", check, finding);
    if (advice)
        printf("%-11s -> %s\n", "", advice);
}

static void check_forms(struct rows *rows)
{
    struct target target;
    struct buffer reason = {0};
    size_t runnable = 0;
    target_open(&target, NULL);
    for (size_t i = 0; i < catalogue_size; i++) {
        struct form form;
        catalogue_decode(&catalogue_entries[i], &form);
        buffer_clear(&reason);
        runnable += !target_skips(&target, &form, &reason);
    }
    report(rows, "forms", NULL, "%zu of the %zu known forms can run here", runnable,
           catalogue_size);
    buffer_free(&reason);
    target_close(&target);
}

static void check_passes(struct rows *rows, const struct counter_request *request)
{
    size_t passes = counter_schedule_passes(&request->with_ports);
    char watchdog[8];
    bool could_be_fewer =
        passes > 1 && file_read_line(watchdog, sizeof watchdog, "/proc/sys/kernel/nmi_watchdog") &&
        !text_equal(watchdog, "0");
    report(rows, "events",
           could_be_fewer ? "the NMI watchdog holds a counter: `sudo sysctl kernel.nmi_watchdog=0`"
                          : NULL,
           "%u, read in %zu passes with ports and %zu without; `opsweep events` lists them",
           request->count, passes, counter_schedule_passes(&request->plain));
}

static void check_meters(struct rows *rows, const struct core_group *group)
{
    static const char *const optional[] = {"counters", "lbr"};
    struct meter_choice meter;
    struct error error;
    if (meter_choose(&meter, "auto", NULL, group, &error))
        report(rows, "meter", NULL, "%s: %s", meter.name, meter.reason);
    else
        report(rows, "meter", error.message, "none");
    TABLE_EACH(name, optional) {
        bool works = meter_choose(&meter, *name, NULL, group, &error);
        if (works)
            report(rows, *name, NULL, "available: %s", meter.reason);
        else
            report(rows, *name, error.message, "not available");
        if (works && meter.request.kind == METER_COUNTERS)
            check_passes(rows, &meter.request.counters);
    }
}

static void check_probe(struct rows *rows, int cpu, const struct probe_choice *choice)
{
    if (choice->probe < PROBE_COUNT)
        report(rows, "probe", NULL, "CPU %d: %s, %.1f a cycle when quiet", cpu,
               probe_name(choice->probe), 1 / choice->levels[choice->probe]);
    else
        report(rows, "probe",
               "while this lasts no result is `ok`; stop what runs on the core's other thread, "
               "choose another core with --cpus, or use a machine whose cores are not shared",
               "CPU %d: %s", cpu, choice->objection);
}

static void check_noise(struct rows *rows, const struct core_group *group)
{
    int cpu = group->cores.items[0];
    struct survey survey;
    struct error error;
    cores_pin(cpu);
    if (!survey_core(group->cpu.width, survey_seconds, &survey, &error)) {
        report(rows, "noise", error.message, "CPU %d: nothing can be measured", cpu);
        return;
    }
    check_probe(rows, cpu, &survey.choice);
    report(rows, "noise",
           survey.disturbed_share < 0.1
               ? NULL
               : "sweeps will wait more and take longer; stop other work, choose idle cores with "
                 "--cpus, or use a machine whose cores are not shared",
           "CPU %d: %.1f%% of readings disturbed", cpu, 100 * survey.disturbed_share);
    char governor[32];
    bool scales = file_read_line(governor, sizeof governor,
                                 "/sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor", cpu) &&
                  !text_equal(governor, "performance");
    report(rows, "clock",
           scales && survey.clock_range > 0.03
               ? "a steadier clock rejects fewer samples: `cpupower frequency-set -g performance`"
               : NULL,
           "%.2f GHz, varying by %.1f%%; every sample is calibrated against it", survey.gigahertz,
           100 * survey.clock_range);
}

static void check_group(struct rows *rows, const struct core_group *group)
{
    const struct cpu *cpu = &group->cpu;
    report(rows, "cpu",
           text_equal(cpu->uarch, "generic")
               ? "this CPU is not in opsweep's table, so give `compare` its model with --mcpu"
               : NULL,
           "%s (%s, %s)", cpu->brand, cpu->uarch, cpu->signature);
    report(rows, "ssbd",
           cpu->has_ssbd ? "loads wait for earlier stores, so runs are kept apart from others; "
                           "measure outside the container, or boot with "
                           "spec_store_bypass_disable=prctl"
                         : NULL,
           "Speculative Store Bypass Disable is %s", cpu->has_ssbd ? "on" : "off");
    report(rows, "workers", NULL, "%zu, one on each physical core", group->cores.count);
    check_meters(rows, group);
    check_noise(rows, group);
}

static int run(int count, char **arguments)
{
    struct options options;
    struct error error;
    core_groups groups;
    options_parse(&options, &syntax, NULL, count, arguments);
    bool ok = cores_find(options_cpus(&options), &groups, &error);
    if (ok) {
        struct host host;
        host_read(&host);
        struct rows rows;
        rows_begin(&rows, options.format);
        rows_add_column(&rows, "check");
        rows_add_column(&rows, "finding");
        rows_add_column(&rows, "advice");
        const char *hypervisor = groups.items[0].cpu.hypervisor;
        report(&rows, "system", NULL, "Linux %s, microcode %s, %s%s", host.names.release,
               *host.microcode ? host.microcode : "unknown",
               *hypervisor ? "under the hypervisor " : "on bare metal", hypervisor);
        check_forms(&rows);
        ARRAY_EACH(group, &groups)
            check_group(&rows, group);
        rows_end(&rows);
    }
    cores_free(&groups);
    options_free(&options);
    return command_finish(ok, &error);
}

const struct command doctor_command = {"doctor", "check what this machine can measure", 70, run};
