#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Told how many of the inputs' bytes have been read. `total` is 0 for a pipe.
struct import_progress {
    void (*report)(void *context, uint64_t done, uint64_t total);
    void *context;
};
