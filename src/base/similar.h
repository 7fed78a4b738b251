// Finds the name that a misspelling was meant to be.
#pragma once

#include "base/slice.h"

struct similar {
    struct slice wanted;
    const char *best; // NULL while no candidate is close
    size_t distance;
};

// The candidate must outlive the search.
void similar_consider(struct similar *search, const char *candidate);
