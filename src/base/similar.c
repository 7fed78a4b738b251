#include "base/similar.h"

#include <ctype.h>

enum { LONGEST_NAME = 200 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

// Levenshtein's, ignoring case.
static size_t edit_distance(struct slice a, struct slice b)
{
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= b.length; j++)
        row[j] = j;
    for (size_t i = 0; i < a.length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b.length; j++) {
            bool differ = tolower((unsigned char)a.text[i]) != tolower((unsigned char)b.text[j]);
            size_t distance = least(diagonal + differ, least(row[j], row[j + 1]) + 1);
            diagonal = row[j + 1];
            row[j + 1] = distance;
        }
    }
    return row[b.length];
}

void similar_consider(struct similar *search, const char *candidate)
{
    size_t distance = edit_distance(slice_first(search->wanted, LONGEST_NAME),
                                    slice_first(slice_of(candidate), LONGEST_NAME));
    if (distance <= 1 + search->wanted.length / 5 &&
        (!search->best || distance < search->distance)) {
        search->best = candidate;
        search->distance = distance;
    }
}
