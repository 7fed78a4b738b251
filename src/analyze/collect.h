// The profiler command that collects a set of counters.
#pragma once

#include "rules/program.h"

// Adds nothing if the target has no collector block.
void add_collect_command(struct buffer *out, const struct program *program,
                         const char *const *counters, size_t count);
