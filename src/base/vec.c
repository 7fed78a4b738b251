#include "base/vec.h"

#include <string.h>

#include "base/memory.h"

void *vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t grown = *capacity + *capacity / 2 + 4;
    if (grown < wanted)
        grown = wanted;
    items = xreallocarray(items, grown, item_size);
    *capacity = grown;
    return items;
}

void *vec_extend(void *items, size_t *count, size_t *capacity, size_t wanted, size_t item_size)
{
    items = vec_reserve(items, capacity, wanted, item_size);
    if (wanted > *count) {
        memset((char *)items + *count * item_size, 0, (wanted - *count) * item_size);
        *count = wanted;
    }
    return items;
}

void vec_sort(void *items, size_t count, size_t item_size,
              int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, item_size, compare);
}

void sort_unless_sorted(void *items, size_t count, size_t item_size,
                        int (*compare)(const void *, const void *, void *), void *context)
{
    const char *bytes = items;
    for (size_t i = 1; i < count; i++) {
        if (compare(bytes + (i - 1) * item_size, bytes + i * item_size, context) > 0) {
            qsort_r(items, count, item_size, compare, context);
            return;
        }
    }
}

size_t vec_upper_bound(const void *items, size_t count, size_t item_size, const void *key,
                       int (*compare)(const void *, const void *))
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare((const char *)items + middle * item_size, key) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
