#include "collector/host.h"

#include <stdio.h>

void host_read(struct host *host)
{
    *host = (struct host){0};
    uname(&host->names);
    FILE *cpuinfo = fopen("/proc/cpuinfo", "re");
    if (!cpuinfo)
        return;
    char line[256];
    while (fgets(line, sizeof line, cpuinfo) &&
           sscanf(line, "microcode : %31s", host->microcode) < 1)
        continue;
    fclose(cpuinfo);
}

struct run_record host_describe_run(const struct host *host, const struct cpu *cpu,
                                    const struct meter_choice *meter)
{
    return (struct run_record){
        .uarch = cpu->uarch,
        .cpu_model = cpu->brand,
        .cpu_signature = cpu->signature,
        .core_type = cpu->core_type,
        .hypervisor = cpu->hypervisor,
        .microcode = host->microcode,
        .kernel = host->names.release,
        .host = host->names.nodename,
        .ssbd = cpu->has_ssbd ? SSBD_ON : SSBD_OFF,
        .meter = meter->name,
        .meter_reason = meter->reason,
    };
}
