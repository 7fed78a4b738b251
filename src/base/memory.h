// Allocation that never returns NULL. Running out unwinds to the innermost memory_guard.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

__attribute__((returns_nonnull, malloc)) void *xmalloc(size_t size);
__attribute__((returns_nonnull, malloc)) void *xcalloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *xreallocarray(void *block, size_t count, size_t size);
__attribute__((returns_nonnull, malloc)) char *xstrdup(const char *text);

// Runs work(context) and returns false if it ran out of memory. What work held in local variables
// is then lost. Every entry point and every thread starts with a guard.
bool memory_guard(void (*work)(void *context), void *context);

// For a library that reports its own allocation failure.
_Noreturn void memory_exhausted(void);
