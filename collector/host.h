/* What a run records of the machine that it was measured on. */
#pragma once

#include "collector/meter_choice.h"
#include "schema/run.h"

#include <sys/utsname.h>

struct host {
    struct utsname names;
    char microcode[32]; /* empty if the kernel does not say */
};

/* Leaves empty what the kernel does not tell. */
void host_read(struct host *host);
/* The result borrows from the arguments. The caller adds the kind and the settings. */
struct run_record host_describe_run(const struct host *host, const struct cpu *cpu,
                                    const struct meter_choice *meter);
