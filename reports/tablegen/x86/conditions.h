/* What a variant can ask of an instruction's operands. */
#pragma once

#include "reports/tablegen/profile.h"

struct condition {
    const struct condition_rule *rule;
    size_t operand; /* the first that it looks at */
    unsigned codes; /* a bit for each condition code that it accepts, if it asks about those */
};

typedef ARRAY(struct condition) condition_list;

/* Adds those that hold for the sample, the likeliest causes of a difference first. */
void conditions_of(condition_list *conditions, const struct sample *sample);
bool condition_holds(const struct condition *condition, const struct sample *sample);
/* Makes it hold where either did. False, and unchanged, if no one condition can. */
bool condition_join(struct condition *condition, const struct condition *other);
/* That the opcode's two source registers are one. False if it has not just two. */
bool condition_same_sources(struct condition *condition, const struct sched_opcode *opcode);

/* Appends it as an MCInstPredicate, such as Zn4IsScaled<1>. */
void condition_append(struct buffer *text, const struct condition *condition, const char *prefix);
/* Appends the class behind each such name that `uses` has. */
void conditions_append_classes(struct buffer *text, const char *uses, const char *prefix);
