/* A value for each of the writes and reads that all x86 models share: that of most of its opcodes.
 */
#pragma once

#include "reports/tablegen/behaviour.h"

enum origin {
    ORIGIN_NONE,
    ORIGIN_MEASURED,
    ORIGIN_FOLLOWS,     /* nothing of it was measured, and it has the value of its nearest kin */
    ORIGIN_PLACEHOLDER, /* nor has it any kin */
    ORIGIN_CATCH_ALL, /* its opcodes have nothing in common, so each measured one is an exception */
    ORIGIN_UNSUPPORTED,
};

struct default_write {
    struct cost cost;
    enum origin origin;
    const char *kin;
    bool lacks_ports; /* its other figures were measured */
};

struct default_read {
    int advance;
    bool is_measured;
};

struct defaults {
    const struct schedule *schedule;
    struct default_write *writes; /* both in step with the schedule's */
    struct default_read *reads;
};

void defaults_choose(struct defaults *defaults, const struct profiles *profiles,
                     const struct machine *machine);
void defaults_free(struct defaults *defaults);
/* Whether a model has to give it figures. */
bool write_needs_figures(const struct sched_write *write);
struct default_write *defaults_write(const struct defaults *defaults,
                                     const struct sched_write *write);
struct default_read *defaults_read(const struct defaults *defaults, const struct sched_read *read);
/* What an opcode gets without an InstRW. False, and unknown, if that rests on no measurement. */
bool defaults_timing(const struct defaults *defaults, const struct sched_opcode *opcode,
                     struct timing *timing);
