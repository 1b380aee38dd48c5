/* The cases of a SchedWriteVariant that the model has, read from its statement. */
#pragma once

#include "reports/patch/draft.h"

/* The write that a form takes. `named` is the one that its class in the comparison is named for, or
 * NULL. That cannot know of the cases of an earlier patch, so those are told by their conditions.
 */
const struct sched_write *variant_resolve(const struct draft *draft,
                                          const struct sched_write *variant,
                                          const struct sample *sample,
                                          const struct sched_write *named);
/* Appends a line for each special case that none of the forms takes, such as an idiom's. */
void variant_append_other_cases(struct buffer *text, const struct draft *draft,
                                const struct sched_write *variant, const struct request *request);
