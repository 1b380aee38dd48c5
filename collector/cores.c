#include "collector/cores.h"

#include "support/file.h"
#include "support/text.h"

/* With the CPU itself. */
static cpu_set_t siblings_of(size_t cpu, const char *sysfs_root)
{
    char list[256];
    cpu_set_t siblings;
    struct error ignored;
    if (!file_read_line(list, sizeof list,
                        "%s/devices/system/cpu/cpu%zu/topology/thread_siblings_list", sysfs_root,
                        cpu) ||
        !cpu_list_parse(list, &siblings, &ignored))
        CPU_ZERO(&siblings);
    CPU_SET(cpu, &siblings);
    return siblings;
}

/* From the top down, since CPU 0 takes the most interrupts. */
void cores_drop_siblings(const cpu_set_t *allowed, const char *sysfs_root, cpu_numbers *cores)
{
    cpu_set_t taken;
    CPU_ZERO(&taken);
    for (size_t cpu = CPU_SETSIZE; cpu-- > 0;) {
        if (!CPU_ISSET(cpu, allowed) || CPU_ISSET(cpu, &taken))
            continue;
        *ARRAY_PUSH(cores) = (int)cpu;
        cpu_set_t siblings = siblings_of(cpu, sysfs_root);
        CPU_OR(&taken, &taken, &siblings);
    }
}

int cores_physical(int cpu, const char *sysfs_root)
{
    cpu_set_t siblings = siblings_of((size_t)cpu, sysfs_root);
    int lowest = 0;
    while (!CPU_ISSET((size_t)lowest, &siblings))
        lowest++;
    return lowest;
}

bool cores_are_same(const cpu_numbers *left, const cpu_numbers *right)
{
    bool is_same = left->count == right->count;
    for (size_t i = 0; is_same && i < left->count; i++)
        is_same = left->items[i] == right->items[i];
    return is_same;
}

bool cores_pin(int cpu)
{
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET((size_t)cpu, &only);
    return sched_setaffinity(0, sizeof only, &only) == 0;
}

static struct core_group *group_of(core_groups *groups, const struct cpu *cpu)
{
    ARRAY_EACH(group, groups)
        if (text_equal(group->cpu.signature, cpu->signature))
            return group;
    struct core_group *group = ARRAY_PUSH(groups);
    *group = (struct core_group){.cpu = *cpu};
    return group;
}

static bool refuse_cpus(const cpu_set_t *own, struct error *error)
{
    struct buffer list = {0};
    cpu_list_append(&list, own);
    error_set(error, "this process may use none of the CPUs in --cpus, only %s",
              buffer_text(&list));
    buffer_free(&list);
    return false;
}

bool cores_find(const cpu_set_t *wanted, core_groups *groups, struct error *error)
{
    *groups = (core_groups){0};
    cpu_set_t own;
    if (sched_getaffinity(0, sizeof own, &own) != 0)
        return error_set_errno(error, "cannot read this process's CPUs");
    cpu_set_t allowed = own;
    if (wanted)
        CPU_AND(&allowed, &allowed, wanted);
    cpu_numbers cores = {0};
    cores_drop_siblings(&allowed, "/sys", &cores);

    /* Only a hybrid CPU needs a visit to every core. */
    struct cpu cpu;
    cpu_identify(&cpu);
    bool is_hybrid = cpu.core_type[0];
    ARRAY_EACH(core, &cores) {
        if (is_hybrid && !cores_pin(*core))
            continue;
        if (is_hybrid)
            cpu_identify(&cpu);
        struct core_group *group = group_of(groups, &cpu);
        *ARRAY_PUSH(&group->cores) = *core;
    }
    if (is_hybrid)
        sched_setaffinity(0, sizeof own, &own);
    free(cores.items);
    ARRAY_EACH(group, groups) {
        if (text_equal(group->cpu.core_type, "performance")) {
            struct core_group first = groups->items[0];
            groups->items[0] = *group;
            *group = first;
        }
    }
    return groups->count > 0 || refuse_cpus(&own, error);
}

void cores_free(core_groups *groups)
{
    ARRAY_EACH(group, groups)
        free(group->cores.items);
    free(groups->items);
    *groups = (core_groups){0};
}
