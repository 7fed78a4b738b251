// Reads files, directories and standard input into a run, choosing importers by content.
#pragma once

#include "model/progress.h"
#include "model/run.h"

// False if run->diagnostics then holds an error. `progress` may be NULL.
bool import_paths(struct run *run, const char *const *paths, size_t count,
                  const struct import_progress *progress);
