// .occupancy files: for each dispatch, how many waves each resource lets a compute unit hold.
#pragma once

#include "import/codexl/lines.h"

enum { OCCUPANCY_COUNTERS = 6 };

struct occupancy_row {
    struct dispatch dispatch;
    double counters[OCCUPANCY_COUNTERS];
    double compute_units, simds_per_cu, wave_size, lds_bytes;
    uint32_t device_name; // in run.names
    uint32_t file;
    uint32_t next[2]; // the kernel's next row on this thread, and on any
    bool is_used;
};

struct occupancy_chain {
    uint32_t unused, last;
};

// A zeroed table is empty.
struct occupancy {
    VEC(struct occupancy_row) rows;
    VEC(const char *) files;
    VEC(struct occupancy_chain) chains;
    struct intern chain_keys;
};

// The counters of one dispatch, by slot.
struct slot_values {
    VEC(double) list;
};

// Does nothing for NO_ID or NaN.
void slot_values_set(struct slot_values *values, uint32_t slot, double value);

bool occupancy_recognises(struct slice head);
// Reads the rows that follow the header.
void occupancy_read(struct occupancy *table, struct lines *lines, const char *path);
// The row for the next dispatch of this kernel on this thread, or NULL. Rows have no dispatch id,
// and the counter file may leave kernels out.
const struct occupancy_row *occupancy_take(struct occupancy *table, int64_t thread,
                                           uint32_t kernel);
// Hands on the dispatch, with what the row adds if there is one. Empties `values`.
void add_dispatch_with_occupancy(struct run *run, struct dispatch dispatch,
                                 const struct occupancy_row *row, struct slot_values *values);
// Hands on the rows of files that matched no counter file, and frees the table.
void occupancy_finish(struct occupancy *table, struct run *run);
