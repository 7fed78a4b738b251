// The counters that a target's diagnosis needs, and no others.
#pragma once

#include "analyze/collect.h"

// Adds, sorted and as the profiler spells them, the counters that the rules, their evidence and the
// breakdown read when nothing is missing. Fallbacks, panels and roofs add none.
void recipe_counters(struct name_list *names, const struct program *program, struct arena *arena);
