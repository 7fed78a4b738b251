#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/memory.h"

enum { FIRST_BLOCK_BYTES = 2048, LARGEST_BLOCK_BYTES = 256 * 1024 };

struct arena_block {
    struct arena_block *older;
    size_t size;
    max_align_t bytes[];
};

static char *take(struct arena *arena, size_t size, size_t alignment)
{
    size_t padding = -(uintptr_t)arena->next & (alignment - 1);
    if (!arena->next || padding + size > arena->left) {
        size_t block_size = arena->newest ? 2 * arena->newest->size : FIRST_BLOCK_BYTES;
        block_size = block_size < LARGEST_BLOCK_BYTES ? block_size : LARGEST_BLOCK_BYTES;
        block_size = block_size > size ? block_size : size;
        struct arena_block *block = xmalloc(sizeof *block + block_size);
        block->older = arena->newest;
        block->size = block_size;
        *arena = (struct arena){block, (char *)block->bytes, block_size};
        padding = 0;
    }
    char *taken = arena->next + padding;
    arena->next = taken + size;
    arena->left -= padding + size;
    return taken;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size)
        memory_exhausted();
    return memset(take(arena, count * size, alignof(max_align_t)), 0, count * size);
}

char *arena_copy(struct arena *arena, struct slice text)
{
    char *copy = take(arena, text.length + 1, 1);
    if (text.length)
        memcpy(copy, text.text, text.length);
    copy[text.length] = '\0';
    return copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return text ? arena_copy(arena, slice_of(text)) : NULL;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    char *copy = arena_copy(arena, buffer_slice(&text));
    buffer_free(&text);
    return copy;
}

void arena_free(struct arena *arena)
{
    while (arena->newest) {
        struct arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
    *arena = (struct arena){0};
}
