// Streams dispatches into the database, with their counters in wide tables.
#pragma once

#include "model/run.h"
#include "store/db.h"

// Set `db` and `run`, and zero the rest.
struct dispatch_store {
    struct db *db;
    const struct run *run;
    int64_t count;
    VEC(struct counter_table) tables;
    VEC(double) bound;         // by slot: what its table's statement holds
    struct intern column_keys; // in lower case
};

void dispatch_store_add(struct dispatch_store *store, const struct dispatch *dispatch,
                        const double *values, size_t count);
// Adds the view `counters`, and frees the store.
void dispatch_store_finish(struct dispatch_store *store);
