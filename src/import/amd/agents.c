#include "import/amd/agents.h"

#include "import/amd/files.h"

uint32_t amd_agent_device(struct run *run, const char *path, int64_t agent)
{
    struct machine machine = {0};
    read_machine_beside(&machine, run, path);
    uint32_t device = machine_device(&machine, run, agent);
    machine_free(&machine);
    return device;
}
