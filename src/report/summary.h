// The parts of the report that read the same in text and in Markdown.
#pragma once

#include "report/table.h"

// "NVIDIA H200 (sm_90) · 18 kernels · 18 dispatches · 8.71 ms on the GPU"
void add_run_summary(struct buffer *out, struct db *db);
void fill_bottleneck_table(struct table *table, struct db *db, int64_t limit);
void fill_kernel_table(struct table *table, struct db *db, int64_t limit);
// `finding` is a row of the view `bottleneck`: "about 70x faster if fixed (high confidence)".
void add_gain(struct buffer *out, sqlite3_stmt *finding);
// Every column of the view `bottleneck`, and kernel_time_ns.
sqlite3_stmt *select_bottlenecks(struct db *db, int64_t limit);
// Adds the diagnostic's `missing` or `skipped` items as a list, and returns how many there are.
size_t add_diagnostic_items(struct buffer *out, struct db *db, int64_t diagnostic, const char *kind,
                            size_t most);
