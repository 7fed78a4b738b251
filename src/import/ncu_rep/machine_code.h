// The little that blame needs of NVIDIA's instruction encoding, from Volta on.
#pragma once

#include "model/sites.h"

enum { INSTRUCTION_BYTES = 16 };

// Decodes the instruction that `code` starts with. `sm` is 90 for sm_90. The result is zeroed for
// an earlier architecture.
struct machine_instruction machine_decode(struct slice code, unsigned sm);
