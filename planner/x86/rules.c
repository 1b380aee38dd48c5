#include "planner/x86/rules.h"

#include "isa/x86/catalogue.h"

#include <assert.h>
#include <string.h>

static void load_rules(struct config *file, const char *path, rule_list *rules)
{
    config_load_asset(file, path);
    ARRAY_EACH(section, &file->sections) {
        struct rule *rule = ARRAY_PUSH(rules);
        *rule = (struct rule){.section = section};
        text_list patterns = {0};
        text_list_split(&patterns, config_value(section, "match"), "|\n");
        ARRAY_EACH(pattern, &patterns) {
            if (text_starts_with(*pattern, "isa:"))
                text_list_add(&rule->isa_sets, *pattern + strlen("isa:"));
            else if (strpbrk(*pattern, " ["))
                text_list_add(&rule->names, *pattern);
            else
                text_list_add(&rule->mnemonics, *pattern);
        }
        text_list_free(&patterns);
    }
}

static void free_rules(rule_list *rules)
{
    ARRAY_EACH(rule, rules) {
        text_list_free(&rule->mnemonics);
        text_list_free(&rule->names);
        text_list_free(&rule->isa_sets);
    }
    free(rules->items);
}

static bool rule_applies(const struct rule *rule, const struct form *form)
{
    return text_list_matches(&rule->mnemonics, form->mnemonic) ||
           text_list_matches(&rule->names, form->name) ||
           text_list_matches(&rule->isa_sets, form->isa);
}

void target_open(struct target *target, const char *assumed_features)
{
    *target = (struct target){0};
    if (assumed_features)
        features_assume(&target->features, assumed_features);
    else
        features_detect(&target->features);
    load_rules(&target->skip_file, "config/x86/skip.ini", &target->skip_rules);
    load_rules(&target->operand_file, "config/x86/operands.ini", &target->operand_rules);
}

void target_close(struct target *target)
{
    features_free(&target->features);
    free_rules(&target->skip_rules);
    free_rules(&target->operand_rules);
    config_free(&target->skip_file);
    config_free(&target->operand_file);
}

static const char *listed_reason(const struct target *target, const struct form *form)
{
    ARRAY_EACH(rule, &target->skip_rules) {
        if (!rule_applies(rule, form))
            continue;
        const char *when = config_value(rule->section, "when");
        const char *unless = config_value(rule->section, "unless");
        if ((!when || features_have(&target->features, when)) &&
            (!unless || !features_have(&target->features, unless)))
            return rule->section->name;
    }
    return form->is_privileged ? "privileged" : NULL;
}

bool target_skips(struct target *target, const struct form *form, struct buffer *reason)
{
    const char *listed = listed_reason(target, form);
    const char *missing = features_missing(&target->features, form);
    /* A hypervisor hides many privileged extensions that the CPU has, so that reason comes first.
     */
    if (missing && !(listed && text_starts_with(listed, "privileged")))
        buffer_printf(reason,
                      missing == form->isa ? "this opsweep does not know which CPUs have %s"
                                           : "not on this CPU: it lacks %s",
                      missing);
    else if (listed)
        buffer_append_text(reason, listed);
    return missing || listed;
}

void subject_init(struct subject *subject, const struct target *target, const char *name)
{
    const struct catalogue_entry *entry = catalogue_find(name);
    assert(entry);
    catalogue_decode(entry, &subject->form);
    subject->entry_count = 0;
    ARRAY_EACH(rule, &target->operand_rules) {
        if (!rule_applies(rule, &subject->form))
            continue;
        ARRAY_EACH(rule_entry, &rule->section->entries) {
            assert(subject->entry_count < RULES_MAX_ENTRIES);
            subject->entries[subject->entry_count++] = rule_entry;
        }
    }
}

const char *subject_rule(const struct subject *subject, const char *key)
{
    for (size_t i = subject->entry_count; i-- > 0;)
        if (text_equal(subject->entries[i]->key, key))
            return subject->entries[i]->value;
    return NULL;
}

long subject_rule_number(const struct subject *subject, const char *key, long otherwise)
{
    const char *value = subject_rule(subject, key);
    return value ? strtol(value, NULL, 0) : otherwise;
}

const char *target_always_trapped_form(void)
{
    return "cpuid";
}
