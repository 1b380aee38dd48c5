#include "collector/perf/pmu.h"

#include "collector/cpu_list.h"
#include "collector/perf/system.h"
#include "support/file.h"
#include "support/text.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define DEVICES "%s/sys/bus/event_source/devices"

enum {
    LINE_SIZE = 4096,
};

static bool read_file(char *line, const char *pmu, const char *folder, const char *name)
{
    return file_read_line(line, LINE_SIZE, DEVICES "/%s/%s%s", perf_system->root, pmu, folder,
                          name);
}

bool pmu_find(const char *name, struct pmu *pmu)
{
    char line[LINE_SIZE];
    if (!read_file(line, name, "", "type"))
        return false;
    *pmu = (struct pmu){.type = (uint32_t)strtoul(line, NULL, 10)};
    text_copy(pmu->name, sizeof pmu->name, name);
    pmu->is_core = text_equal(name, "cpu") || read_file(line, name, "", "cpus");
    return true;
}

static bool serves(const struct pmu *pmu, int cpu)
{
    char line[LINE_SIZE];
    cpu_set_t cpus;
    struct error ignored;
    return !read_file(line, pmu->name, "", "cpus") ||
           (cpu_list_parse(line, &cpus, &ignored) && CPU_ISSET((size_t)cpu, &cpus));
}

size_t pmu_find_core(int cpu, struct pmu *pmu)
{
    *pmu = (struct pmu){0};
    char path[PATH_MAX];
    snprintf(path, sizeof path, DEVICES, perf_system->root);
    DIR *devices = opendir(path);
    if (!devices)
        return 0;
    size_t count = 0;
    for (struct dirent *entry = readdir(devices); entry; entry = readdir(devices)) {
        struct pmu found;
        if (!pmu_find(entry->d_name, &found) || !found.is_core)
            continue;
        count++;
        if (serves(&found, cpu))
            *pmu = found;
    }
    closedir(devices);
    return count;
}

static uint64_t *config_named(struct counter *counter, const char *name)
{
    return text_equal(name, "config")    ? &counter->config
           : text_equal(name, "config1") ? &counter->config1
           : text_equal(name, "config2") ? &counter->config2
                                         : NULL;
}

/* A format such as "config:0-7,32-35" lists the bits that take the value, lowest first. */
static bool deposit(char *format, uint64_t value, struct counter *counter)
{
    uint64_t *config = config_named(counter, strsep(&format, ":"));
    cpu_set_t bits;
    struct error ignored;
    if (!config || !format || !cpu_list_parse(format, &bits, &ignored))
        return false;
    for (size_t bit = 0; bit < 64; bit++) {
        if (CPU_ISSET(bit, &bits)) {
            *config = (*config & ~((uint64_t)1 << bit)) | (value & 1) << bit;
            value >>= 1;
        }
    }
    return value == 0;
}

static bool encode_field(const struct pmu *pmu, char *term, struct counter *counter,
                         struct error *error)
{
    const char *name = strsep(&term, "=");
    const char *text = term ? term : "1";
    char *end = NULL;
    errno = 0;
    uint64_t value = strtoull(text, &end, strpbrk(text, "xX") ? 16 : 10);
    if (!isdigit((unsigned char)*text) || *end || errno)
        return error_set(error, "`%s` needs a number such as 60 or 0x3c, not `%s`", name, text);
    uint64_t *config = config_named(counter, name);
    if (config) {
        *config = value;
        return true;
    }
    char format[LINE_SIZE];
    if (!read_file(format, pmu->name, "format/", name))
        return error_set(error, "the PMU %s has no event or field `%s`; see " DEVICES "/%s",
                         pmu->name, name, perf_system->root, pmu->name);
    return deposit(format, value, counter) ||
           error_set(error, "%s does not fit the field `%s` of the PMU %s", text, name, pmu->name);
}

static bool encode_terms(const struct pmu *pmu, const char *terms, bool may_name_events,
                         struct counter *counter, struct error *error)
{
    text_list list = {0};
    text_list_split(&list, terms, ",");
    bool ok = list.count > 0 || error_set(error, "there is nothing between its slashes");
    ARRAY_EACH(term, &list) {
        char definition[LINE_SIZE];
        if (may_name_events && read_file(definition, pmu->name, "events/", *term))
            ok = ok && encode_terms(pmu, definition, false, counter, error);
        else
            ok = ok && encode_field(pmu, *term, counter, error);
    }
    text_list_free(&list);
    return ok;
}

bool pmu_encode(const struct pmu *pmu, const char *terms, struct counter *counter,
                struct error *error)
{
    counter->type = pmu->type;
    return encode_terms(pmu, terms, true, counter, error);
}
