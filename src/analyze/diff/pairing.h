// Finds each kernel's counterpart in the other run.
#pragma once

#include "base/diagnostics.h"
#include "store/db.h"

struct side_kernel {
    int64_t id;
    const char *name, *short_name;
    struct side_kernel *partner; // or NULL
    const char *match;           // "exact", "spelling", "template" or "manual"
};

struct side {
    VEC(struct side_kernel) kernels; // the most time first
    struct arena arena;
};

void side_load(struct side *side, struct db *db);
void side_free(struct side *side);
// `pairs` are OLD=NEW. False after reporting one that does not name one kernel on each side.
bool pair_kernels(struct side sides[static 2], const char *const *pairs, size_t count,
                  struct diagnostics *diagnostics);
// Adds the first few short names as a list.
void side_add_names(struct buffer *out, const struct side *side);
