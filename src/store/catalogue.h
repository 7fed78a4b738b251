// Writes a run's inputs, devices and diagnostics.
#pragma once

#include "model/run.h"
#include "store/db.h"

void store_catalogue(struct db *db, const struct run *run);
void store_counter_names(struct db *db, const struct run *run);
void store_source_text(struct db *db, const struct sites *sites);
// The first `import_count` arose while importing, and the rest from analysis.
void store_diagnostics(struct db *db, const struct diagnostics *diagnostics, size_t import_count);
