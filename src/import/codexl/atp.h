// The sections of an .atp trace. An .amdtperfmarker file is the marker section alone.
#pragma once

#include "import/codexl/lines.h"

struct atp {
    struct lines lines;
    int64_t process;
    uint32_t lane; // of the thread whose entries are being read
    uint64_t untimed, unpaired;

    VEC(struct event) open_markers;
    VEC(struct event) hsa_copies; // they name no device, and the kernels that do come later
    uint32_t hsa_device;
};

// Each reads one entry, and returns false if it is damaged.
bool atp_read_opencl_call(struct atp *atp, struct slice line);
bool atp_read_hsa_call(struct atp *atp, struct slice line);
bool atp_read_hsa_packet(struct atp *atp, struct slice line);
bool atp_read_marker(struct atp *atp, struct slice line);
