// Hot functions and hot paths of the host's threads.
#pragma once

#include "analyze/filter.h"
#include "store/db.h"

// Fills the tables of schemas/stacks.sql from run.stacks or, without any, from the trace's host
// slices. Of the filters, only ranges apply.
void analyse_stacks(const struct run *run, struct filter *filter, struct db *db);
