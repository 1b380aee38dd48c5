/* The model's machine-wide figures against the core facts. */
#pragma once

#include "reports/llvm/mca.h"

struct model_facts {
    double dispatch_width;
    struct mca_buffers buffers;
    double mispredict_penalty; /* NAN unless the model was built from sources */
};

/* `path` is that of the model's source file, which need not be there. */
bool facts_read(struct model_facts *facts, const struct mca *mca, const char *path,
                struct error *error);
/* Stores a verdict for each that was measured. Those of the forms must be stored already. */
void facts_judge(const struct model_facts *facts, struct database *database, int64_t model_id,
                 const char *doubt);
