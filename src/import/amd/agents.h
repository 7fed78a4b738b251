// Describes GPUs for the importers of rocprofv3's other tables.
#pragma once

#include "model/run.h"

// The run's device for an Agent_Id of the table at `path`, described by the agent_info.csv that
// the same run wrote beside it, if that is there. It reads the file, so keep the result.
uint32_t amd_agent_device(struct run *run, const char *path, int64_t agent);
