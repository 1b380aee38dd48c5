#include "reports/exegesis/units.h"

#include "reports/model/ports.h"

#include <string.h>

bool units_open(struct units *units, struct database *database, int64_t cpu,
                const struct llvm *llvm, const char *mcpu, struct error *error)
{
    *units = (struct units){database};
    struct subjects subjects = {0};
    bool ok = mca_open(&units->mca, llvm, mcpu, error) &&
              subjects_describe(&subjects, database, cpu, &units->mca, mcpu, error);
    if (ok)
        ports_match(&units->match, &subjects, database, &units->mca, cpu);
    subjects_free(&subjects);
    return ok;
}

bool units_belongs_to(const char *unit, const char *resource)
{
    return text_starts_with(unit, resource) && strcspn(unit, ".") == strlen(resource);
}

bool units_add_measurements(struct units *units, int64_t form_id, struct benchmark *benchmark)
{
    struct port_cycles measured;
    size_t ports = units->match.ports.count;
    if (!ports_load(units->database, &units->match, form_id, &measured))
        return false;
    for (size_t unit = 0; unit < units->mca.units.count; unit++) {
        const char *name = units->mca.units.items[unit];
        char *resource = strndup(name, strcspn(name, "."));
        for (size_t port = 0; port < ports; port++)
            if (units->match.unit_of[port] == (int)unit)
                benchmark_add(benchmark, resource,
                              measured.on_ports[port] / (double)benchmark->instructions.count,
                              measured.on_ports[port]);
        free(resource);
    }
    return true;
}

void units_close(struct units *units)
{
    port_match_close(&units->match);
    mca_close(&units->mca);
}
