// Short names for template kernels, distinct within a run.
#pragma once

#include "base/arena.h"

// Replaces each name by its function name, followed where needed by the template arguments that
// tell it from the others.
void shorten_names(const char **names, size_t count, struct arena *arena);
