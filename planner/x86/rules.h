/* The planner's view of a CPU: its features, and the tables in config/x86 that apply to a form. */
#pragma once

#include "isa/x86/features.h"
#include "support/config.h"

enum {
    RULES_MAX_ENTRIES = 24,
};

struct rule {
    const struct config_section *section;
    text_list mnemonics, names, isa_sets; /* the patterns of `match`, by what they look at */
};

typedef ARRAY(struct rule) rule_list;

struct target {
    struct features features;
    struct config skip_file, operand_file;
    rule_list skip_rules, operand_rules;
};

/* A form with the entries of operands.ini that apply to it. */
struct subject {
    struct form form;
    const struct config_entry *entries[RULES_MAX_ENTRIES];
    size_t entry_count;
};

/* `assumed_features` is NULL for the CPU at hand; see features_assume. */
void target_open(struct target *target, const char *assumed_features);
void target_close(struct target *target);
/* Appends why the form must not run, and returns whether there is such a reason. */
bool target_skips(struct target *target, const struct form *form, struct buffer *reason);

/* A form that every hypervisor intercepts. */
const char *target_always_trapped_form(void);

/* The form must be in the catalogue. */
void subject_init(struct subject *subject, const struct target *target, const char *name);
/* NULL if no rule has the key. */
const char *subject_rule(const struct subject *subject, const char *key);
long subject_rule_number(const struct subject *subject, const char *key, long otherwise);
