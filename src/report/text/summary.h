// The parts of the report that read the same in text and in Markdown.
#pragma once

#include "report/layout/table.h"

#define NO_BOTTLENECK "No bottleneck shows in what this input measures."

// "NVIDIA H200 (sm_90) · 18 kernels · 18 dispatches · 8.71 ms on the GPU"
void add_run_summary(struct buffer *out, struct db *db);
void fill_bottleneck_table(struct table *table, struct db *db, int64_t limit);
void fill_kernel_table(struct table *table, struct db *db, int64_t limit);
// Those to show in detail: every column of the view `bottleneck`, kernel_time_ns and named_cause.
// Without --top, one that saves under 0.1% of the run gives way, unless it is the first or a large
// kernel's limit.
sqlite3_stmt *select_detailed_bottlenecks(struct db *db, const struct report_options *options);
// For such a row: "1. total · 1.84 ms · about 70x faster if fixed (high confidence)".
void add_bottleneck_heading(struct buffer *out, sqlite3_stmt *row);
// The few rows of `blamed_line` worth showing for a finding or, with INT64_MIN, for the kernel.
sqlite3_stmt *select_main_lines(struct db *db, int64_t kernel, int64_t finding);
// Adds the diagnostic's `missing` or `skipped` items as a list, and returns how many there are.
size_t add_diagnostic_items(struct buffer *out, struct db *db, int64_t diagnostic, const char *kind,
                            size_t most);
