#include "base/memory.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local jmp_buf *innermost_guard;

bool memory_guard(void (*work)(void *context), void *context)
{
    jmp_buf guard;
    jmp_buf *outer = innermost_guard;
    if (setjmp(guard)) {
        innermost_guard = outer;
        return false;
    }
    innermost_guard = &guard;
    work(context);
    innermost_guard = outer;
    return true;
}

void memory_exhausted(void)
{
    if (!innermost_guard)
        abort();
    longjmp(*innermost_guard, 1);
}

static void *checked(void *block)
{
    if (!block)
        memory_exhausted();
    return block;
}

void *xmalloc(size_t size)
{
    return checked(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xreallocarray(void *block, size_t count, size_t size)
{
    return checked(reallocarray(block, count ? count : 1, size ? size : 1));
}

char *xstrdup(const char *text)
{
    return checked(strdup(text));
}
