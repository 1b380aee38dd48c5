/* Measured ports under the names that llvm-exegesis gives a model's resources. */
#pragma once

#include "reports/exegesis/benchmark.h"
#include "reports/llvm/mca.h"
#include "reports/model/port_match.h"

struct units {
    struct database *database;
    struct mca mca;
    struct port_match match;
};

/* Pairs the ports of one CPU of `scope` with the model's units, as `compare` does. Close it even
 * after a failure. */
bool units_open(struct units *units, struct database *database, int64_t cpu,
                const struct llvm *llvm, const char *mcpu, struct error *error);
/* Adds a measurement for each resource that a port stands for, so that every benchmark has the same
 * keys. False if the form's ports are not known. */
bool units_add_measurements(struct units *units, int64_t form_id, struct benchmark *benchmark);
void units_close(struct units *units);
/* Whether llvm-mca's unit is that resource or, as Zn3Load.1 is of Zn3Load, a part of it. */
bool units_belongs_to(const char *unit, const char *resource);
