// The profiler command that collects a set of counters.
#pragma once

#include "rules/program.h"

struct name_list {
    const char **items;
    size_t count, capacity;
};

// Adds the input as the profiler spells it, without its instance.
void name_list_add(struct name_list *names, const struct graph_input *input, struct arena *arena);
// Sorts the names and drops repeats.
void name_list_settle(struct name_list *names);

// A field of the target's collector block, or NULL.
const char *collector_field(const struct program *program, const char *key, struct arena *arena);
// Adds nothing if the target has no collector block.
void add_collect_command(struct buffer *out, const struct program *program,
                         const struct name_list *counters);
