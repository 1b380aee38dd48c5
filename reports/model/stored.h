/* The models that a command is about: the temporary table `shown`. */
#pragma once

#include "schema/database.h"

enum stored_preference {
    STORED_NEWEST,
    STORED_AS_IN_THE_SOURCES, /* the newest that neither --td nor --patch changed, if there is one
                               */
};

/* Fails, listing the labels that there are, unless a model has this one. */
bool stored_check_label(struct database *database, const char *label, struct error *error);
/* Shows each CPU's model with that label or, with NULL, the preferred model. A run that is not 0
 * limits the choice to the models that cover it. */
bool stored_choose(struct database *database, const char *label, int64_t run_id,
                   enum stored_preference preference, struct error *error);
