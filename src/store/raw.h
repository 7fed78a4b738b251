// Writes what importers leave in a run: names, sites, the trace and stacks.
#pragma once

#include "model/run.h"
#include "store/db.h"

// Call it before analysis, which changes the sites and the trace.
void store_raw_run(struct db *db, const struct run *run);
