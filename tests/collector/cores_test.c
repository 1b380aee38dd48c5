#include "collector/cores.h"
#include "tests/harness/test.h"

#include <stdio.h>

/* Four cores of two threads, numbered as Intel's servers are. */
static void make_topology(void)
{
    for (int cpu = 0; cpu < 8; cpu++) {
        char folder[96];
        char file[128];
        char siblings[16];
        snprintf(folder, sizeof folder, "sys/devices/system/cpu/cpu%d/topology", cpu);
        snprintf(file, sizeof file, "%s/thread_siblings_list", folder);
        snprintf(siblings, sizeof siblings, "%d,%d\n", cpu % 4, cpu % 4 + 4);
        test_run((const char *[]){"mkdir", "-p", folder, NULL}, "");
        test_write_file(file, siblings);
    }
}

static void never_takes_two_threads_of_a_core(void)
{
    make_topology();
    for (unsigned mask = 1; mask < 256; mask++) {
        cpu_set_t allowed;
        CPU_ZERO(&allowed);
        for (size_t cpu = 0; cpu < 8; cpu++)
            if (mask >> cpu & 1)
                CPU_SET(cpu, &allowed);
        cpu_numbers cores = {0};
        cores_drop_siblings(&allowed, "sys", &cores);
        unsigned covered = 0;
        ARRAY_EACH(cpu, &cores) {
            CHECK(mask >> *cpu & 1 && !(covered >> *cpu % 4 & 1));
            covered |= 1U << *cpu % 4;
        }
        CHECK_INTEGER(covered, (mask | mask >> 4) & 15);
        free(cores.items);
    }
}

static void a_list_of_cpus_is_written_as_it_is_read(void)
{
    const char list[] = "0,2-5,7,9-10,1023";
    cpu_set_t set;
    struct buffer text = {0};
    CHECK(cpu_list_parse(list, &set, &(struct error){0}));
    cpu_list_append(&text, &set);
    CHECK_TEXT(buffer_text(&text), list);
    buffer_free(&text);
}

const struct test tests[] = {
    TEST(a_list_of_cpus_is_written_as_it_is_read), TEST(never_takes_two_threads_of_a_core), {0}};
