#include "isa/x86/features.h"

#include "support/config.h"

#include <asm/hwcap2.h>
#include <cpuid.h>
#include <ctype.h>
#include <string.h>
#include <sys/auxv.h>

/* CPUID traps in a virtual machine, so each leaf is asked for once. */
struct leaf {
    unsigned number, subleaf;
    unsigned registers[4]; /* eax to edx */
};

static struct leaf read_leaf(unsigned number, unsigned subleaf)
{
    struct leaf leaf = {.number = number, .subleaf = subleaf};
    unsigned range = number & 0xc0000000;
    unsigned highest = (unsigned)__get_cpuid_max(range, NULL);
    if ((highest & 0xffff0000) == range && number <= highest)
        __cpuid_count(number, subleaf, leaf.registers[0], leaf.registers[1], leaf.registers[2],
                      leaf.registers[3]);
    return leaf;
}

static uint64_t read_xcr0(void)
{
    unsigned low = 0, high = 0;
    if (read_leaf(1, 0).registers[2] & bit_OSXSAVE)
        __asm__("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return (uint64_t)high << 32 | low;
}

static bool cpu_reports(const char *location, uint64_t xcr0, struct leaf *last)
{
    char *rest = NULL;
    unsigned number = (unsigned)strtoul(location, &rest, 0);
    unsigned subleaf = (unsigned)strtoul(rest, &rest, 0);
    rest += strspn(rest, " ");
    int which = rest[1] - 'a';
    unsigned long bit = strtoul(rest + strlen("eax"), &rest, 0);
    uint64_t state = strtoull(rest, NULL, 0);
    if (last->number != number || last->subleaf != subleaf)
        *last = read_leaf(number, subleaf);
    return (last->registers[which] >> bit & 1) && (xcr0 & state) == state;
}

static void load(struct features *features, const text_list *assumed)
{
    *features = (struct features){0};
    struct config config = {0};
    config_load_asset(&config, "config/x86/features.ini");
    uint64_t xcr0 = read_xcr0();
    struct leaf last = {0};
    ARRAY_EACH(entry, &config_section(&config, "cpuid")->entries) {
        struct feature *feature = ARRAY_PUSH(&features->all);
        *feature = (struct feature){.name = text_duplicate(entry->key),
                                    .is_present = assumed ? text_list_matches(assumed, entry->key)
                                                          : cpu_reports(entry->value, xcr0, &last)};
        const char *needed_by = config_value(config_section(&config, "needed by"), entry->key);
        text_list words = {0};
        text_list_split(&words, needed_by ? needed_by : "", " \n");
        ARRAY_EACH(word, &words)
            text_list_add(**word == '+'                    ? &feature->families
                          : islower((unsigned char)**word) ? &feature->mnemonics
                                                           : &feature->isa_sets,
                          *word + (**word == '+'));
        text_list_free(&words);
    }
    /* Kernels before 5.9 leave these off, whatever CPUID says. */
    ARRAY_EACH(feature, &features->all)
        if (!assumed && text_equal(feature->name, "fsgsbase"))
            feature->is_present = getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE;
    *ARRAY_PUSH(&features->all) = (struct feature){
        .name = text_duplicate("intel"),
        .is_present = assumed ? text_list_matches(assumed, "intel")
                              : read_leaf(0, 0).registers[1] == signature_INTEL_ebx};
    text_list_split(&features->baseline, config_value(config_section(&config, "baseline"), "sets"),
                    " \n");
    config_free(&config);
}

void features_detect(struct features *features)
{
    load(features, NULL);
}

void features_assume(struct features *features, const char *names)
{
    text_list assumed = {0};
    text_list_split(&assumed, names, " ");
    load(features, &assumed);
    text_list_free(&assumed);
}

bool features_have(const struct features *features, const char *name)
{
    ARRAY_EACH(feature, &features->all)
        if (text_equal(feature->name, name))
            return feature->is_present;
    return false;
}

static const char *missing_for_isa(const struct features *features, const char *isa)
{
    bool is_known = text_list_contains(&features->baseline, isa);
    ARRAY_EACH(feature, &features->all) {
        bool is_listed = text_list_matches(&feature->isa_sets, isa);
        if (!feature->is_present && (is_listed || text_list_matches(&feature->families, isa)))
            return feature->name;
        is_known |= is_listed;
    }
    return is_known ? NULL : isa;
}

const char *features_missing(struct features *features, const struct form *form)
{
    ARRAY_EACH(feature, &features->all)
        if (!feature->is_present && text_list_contains(&feature->mnemonics, form->mnemonic))
            return feature->name;
    ARRAY_EACH(verdict, &features->verdicts)
        if (verdict->isa == form->isa)
            return verdict->missing;
    const char *missing = missing_for_isa(features, form->isa);
    *ARRAY_PUSH(&features->verdicts) = (struct isa_verdict){form->isa, missing};
    return missing;
}

void features_free(struct features *features)
{
    ARRAY_EACH(feature, &features->all) {
        free(feature->name);
        text_list_free(&feature->isa_sets);
        text_list_free(&feature->mnemonics);
        text_list_free(&feature->families);
    }
    free(features->all.items);
    free(features->verdicts.items);
    text_list_free(&features->baseline);
    *features = (struct features){0};
}
