// A sample lands on the instruction that waits. This finds the instruction that it waits for.
#pragma once

#include "model/sites.h"

// Adds, for each kernel that has the stall_ column, blamed_long_scoreboard, _short_scoreboard,
// _wait, _barrier, _membar, _waitcnt and _barrier_wait. What cannot be moved stays where it is, so
// each has the same total as its stall_ column.
//
// Also adds these 0/1 columns for the kernels where they can be told: is_global, is_load, is_store,
// is_local, is_shared, is_constant, is_atomic, is_fp64, is_special (transcendentals, conversions),
// is_matrix, is_barrier, is_fence and is_branch.
//
// Routines that the compiler adds, such as division, get the line that calls them. A second call
// changes nothing.
void blame_producers(struct sites *sites);
