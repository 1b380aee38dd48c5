#include "isa/x86/cpu.h"

#include "support/config.h"
#include "support/text.h"

#include <cpuid.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

static bool section_matches(const struct config_section *section, const struct cpu *cpu)
{
    char model[48];
    char stepping[64];
    snprintf(model, sizeof model, "%s:%02x:%02x", cpu->vendor, cpu->family, cpu->model);
    snprintf(stepping, sizeof stepping, "%s:%x", model, cpu->stepping);
    text_list patterns = {0};
    text_list_split(&patterns, config_value(section, "match"), " \n");
    bool matches = text_list_matches(&patterns, model) || text_list_matches(&patterns, stepping);
    text_list_free(&patterns);
    const char *core_type = config_value(section, "core_type");
    const char *core_model = config_value(section, "core_model");
    return matches && (!core_type || text_equal(core_type, cpu->core_type)) &&
           (!core_model || strtoul(core_model, NULL, 16) == cpu->core_model);
}

void cpu_name_uarch(struct cpu *cpu)
{
    struct config config = {0};
    config_load_asset(&config, "config/x86/cpus.ini");
    const char *name = "generic";
    const char *width = NULL;
    ARRAY_EACH(section, &config.sections) {
        if (section_matches(section, cpu)) {
            name = section->name;
            width = config_value(section, "width");
            cpu->has_jump_erratum = config_value(section, "jump_erratum") != NULL;
            const char *called = config_value(section, "called");
            if (called)
                text_copy(cpu->core_type, sizeof cpu->core_type, called);
            break;
        }
    }
    text_copy(cpu->uarch, sizeof cpu->uarch, name);
    cpu->width = width ? (unsigned)strtoul(width, NULL, 10) : 0;
    config_free(&config);
    snprintf(cpu->signature, sizeof cpu->signature, "%s:%02x:%02x:%x%s%s%s", cpu->vendor,
             cpu->family, cpu->model, cpu->stepping, cpu->core_type[0] ? ":" : "", cpu->core_type,
             cpu->has_ssbd ? ":ssbd" : "");
}

static void read_brand(struct cpu *cpu)
{
    unsigned words[13] = {0};
    for (size_t i = 0; i < 3; i++)
        __get_cpuid(0x80000002 + (unsigned)i, &words[4 * i], &words[4 * i + 1], &words[4 * i + 2],
                    &words[4 * i + 3]);
    const char *brand = (const char *)words;
    text_copy(cpu->brand, sizeof cpu->brand, brand + strspn(brand, " "));
    for (size_t end = strlen(cpu->brand); end > 0 && cpu->brand[end - 1] == ' '; end--)
        cpu->brand[end - 1] = 0;
}

static void read_core_type(struct cpu *cpu)
{
    const unsigned hybrid = 1U << 15;
    const unsigned atom = 0x20;
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    if (!__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) || !(edx & hybrid) ||
        !__get_cpuid_count(0x1a, 0, &eax, &ebx, &ecx, &edx))
        return;
    text_copy(cpu->core_type, sizeof cpu->core_type,
              eax >> 24 == atom ? "efficiency" : "performance");
    cpu->core_model = eax & 0xffffff;
}

/* Children inherit it, so it holds for the measuring process too. */
static bool read_ssbd(void)
{
    int state = prctl(PR_GET_SPECULATION_CTRL, PR_SPEC_STORE_BYPASS, 0L, 0L, 0L);
    return state > 0 && (unsigned long)state & (PR_SPEC_DISABLE | PR_SPEC_FORCE_DISABLE);
}

void cpu_identify(struct cpu *cpu)
{
    *cpu = (struct cpu){0};
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    __cpuid(0, eax, ebx, ecx, edx);
    memcpy(cpu->vendor, (unsigned[]){ebx, edx, ecx}, 12);
    __cpuid(1, eax, ebx, ecx, edx);
    unsigned family = eax >> 8 & 15;
    cpu->family = family + (family == 15 ? eax >> 20 & 255 : 0);
    cpu->model = (eax >> 4 & 15) | (family >= 6 ? eax >> 12 & 0xf0 : 0);
    cpu->stepping = eax & 15;
    if (ecx >> 31) {
        __cpuid(0x40000000, eax, ebx, ecx, edx);
        memcpy(cpu->hypervisor, (unsigned[]){ebx, ecx, edx}, 12);
        if (!cpu->hypervisor[0])
            text_copy(cpu->hypervisor, sizeof cpu->hypervisor, "unknown");
    }
    read_brand(cpu);
    read_core_type(cpu);
    cpu->has_ssbd = read_ssbd();
    cpu_name_uarch(cpu);
}
