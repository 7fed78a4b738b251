// libFuzzer's entrance. $FUZZ_TARGET names the target, and one input in $FUZZ_THOROUGH (by its
// checksum, so that a run can be repeated) goes on through analysis and the writers.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "fuzz/targets.h"

enum { USUAL_THOROUGH = 32 };

int LLVMFuzzerTestOneInput(const uint8_t *bytes,
                           size_t size); // NOLINT(readability-identifier-naming)

int LLVMFuzzerTestOneInput(const uint8_t *bytes,
                           size_t size) // NOLINT(readability-identifier-naming)
{
    const char *name = getenv("FUZZ_TARGET"), *setting = getenv("FUZZ_THOROUGH");
    unsigned long one_in = setting ? strtoul(setting, NULL, 10) : USUAL_THOROUGH;
    const char *fault = fuzz_target_named(name ? name : "")(
        (struct slice){(const char *)bytes, size}, one_in && crc32_z(0, bytes, size) % one_in == 0);
    if (fault) {
        fprintf(stderr, "broken promise: %s\n", fault);
        abort();
    }
    return 0;
}
