// Finds bytes 64 at a time, with the widest vector instructions that this processor has.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { MASK_BYTES = 64, MASK_NEEDLES = 4 };

// Sets bit i of masks[n] where bytes[i] == needles[n].
typedef void byte_mask_function(const char *bytes, const char needles[static MASK_NEEDLES],
                                uint64_t masks[static MASK_NEEDLES]);

// Every version that can run here, fastest first and the portable one last. Returns how many.
size_t byte_mask_versions(byte_mask_function *versions[static 3]);
byte_mask_function *byte_mask_fastest(void);

// Bit i of the result is the parity of bits 0 to i: from a mask of quotes, what is quoted.
static inline uint64_t running_parity(uint64_t bits)
{
    bits ^= bits << 1;
    bits ^= bits << 2;
    bits ^= bits << 4;
    bits ^= bits << 8;
    bits ^= bits << 16;
    return bits ^ bits << 32;
}
