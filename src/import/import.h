// Reads files, directories and standard input into a run, choosing importers by content.
#pragma once

#include "model/run.h"

// Told how many of the inputs' bytes have been read. `total` is 0 for a pipe.
struct import_progress {
    void (*report)(void *context, uint64_t done, uint64_t total);
    void *context;
};

// False if run->diagnostics then holds an error. `progress` may be NULL.
bool import_paths(struct run *run, const char *const *paths, size_t count,
                  const struct import_progress *progress);
