/* Rows of `runs` and `forms`. */
#pragma once

#include "schema/database.h"

/* An empty or NULL string is stored as NULL. */
struct run_record {
    const char *kind;
    const char *uarch, *cpu_model, *cpu_signature, *core_type;
    const char *microcode, *kernel, *hypervisor, *host;
    const char *meter, *meter_reason;
    const char *settings; /* JSON */
    enum ssbd {
        SSBD_UNKNOWN,
        SSBD_OFF,
        SSBD_ON,
    } ssbd; /* Speculative Store Bypass Disable */
};

struct form_record {
    int64_t run_id;
    const char *name;
    const char *mnemonic, *isa, *category;
    const char *encoding, *assembly, *capstone;
    const char *operands; /* as `forms.brief_operands` has them */
    const char *skip_reason, *note;
    bool is_x87, is_branch, is_move;
    unsigned vector_bits, accesses;
};

/* Returns its id. It is unfinished until run_finish. */
int64_t run_add(struct database *database, const struct run_record *run);
/* The unfinished run that the same machine began with the same settings, or 0. */
int64_t run_find_unfinished(struct database *database, const struct run_record *run);
/* Does nothing while any of its jobs is unfinished. */
void run_finish(struct database *database, int64_t run_id);
int64_t run_add_form(struct database *database, const struct form_record *form);
