#include "collector/perf/libpfm.h"

#include <perfmon/pfmlib_perf_event.h>
#include <stdlib.h>

/* With every model's names, so that a table can serve a CPU that libpfm does not recognise. */
static int initialise(void)
{
    static bool is_done;
    static int result;
    if (!is_done) {
        setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
        result = pfm_initialize();
        unsetenv("LIBPFM_ENCODE_INACTIVE");
        is_done = true;
    }
    return result;
}

static bool is_present(int event_index)
{
    pfm_event_info_t event = {.size = sizeof event};
    pfm_pmu_info_t pmu = {.size = sizeof pmu};
    return pfm_get_event_info(event_index, PFM_OS_NONE, &event) == PFM_SUCCESS &&
           pfm_get_pmu_info(event.pmu, &pmu) == PFM_SUCCESS && pmu.is_present;
}

bool libpfm_encode(const char *name, struct counter *counter, bool *is_foreign, struct error *error)
{
    struct perf_event_attr attributes = {0};
    pfm_perf_encode_arg_t encoding = {.attr = &attributes, .size = sizeof encoding};
    int result = initialise();
    if (result == PFM_SUCCESS)
        result = pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &encoding);
    if (result != PFM_SUCCESS)
        return error_set(error,
                         "it is no generic event, and libpfm says: %s; `opsweep events --help` "
                         "shows the ways to name one",
                         pfm_strerror(result));
    if (attributes.exclude_user || (!attributes.exclude_kernel && attributes.type == PERF_TYPE_RAW))
        return error_set(error, "opsweep counts user mode only; leave out the modifier");
    *counter = (struct counter){.type = attributes.type,
                                .config = attributes.config,
                                .config1 = attributes.config1,
                                .config2 = attributes.config2};
    *is_foreign = !is_present(encoding.idx);
    return true;
}
