// The call trees that are analysed.
#pragma once

#include "analyze/filter.h"

// Each adds to `out` what lies in the selected marker ranges, or everything if none is selected.
void stacks_from_profile(const struct run *run, struct filter *filter, struct stacks *out);
void stacks_from_slices(const struct run *run, struct filter *filter, struct stacks *out);
