// Memory that is freed all at once. A zeroed arena is empty; allocations never move.
#pragma once

#include "base/slice.h"

struct arena {
    struct arena_block *newest;
    char *next;
    size_t left;
};

// Zeroed, and aligned for any type.
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t count, size_t size);
// A NUL-terminated copy.
__attribute__((returns_nonnull)) char *arena_copy(struct arena *arena, struct slice text);
// As arena_copy, but NULL stays NULL.
char *arena_strdup(struct arena *arena, const char *text);
__attribute__((returns_nonnull, format(printf, 2, 3))) char *arena_printf(struct arena *arena,
                                                                          const char *format, ...);
void arena_free(struct arena *arena);
