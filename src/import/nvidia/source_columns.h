// The source page's columns in the vocabulary of model/sites.h, and what to do when it lacks some.
#pragma once

#include "import/nvidia/page.h"

// Writes the column's name. False for a column that sites do not keep.
bool source_column_name(struct slice title, struct buffer *name);
// The column for a metric that has a count for each instruction, or NULL.
const char *source_column_of_metric(struct slice metric);
// Adds the column's name for a stall reason in any of the profiler's spellings.
void add_stall_column(struct buffer *name, struct slice reason);

enum source_gap {
    GAP_NO_LINE_TABLE, // the export is only warnings
    GAP_ONLY_TEXT,     // the view of the source alone
    GAP_PLAIN_TEXT,    // printed without --csv
    GAP_NO_SAMPLES,
    GAP_NO_REASONS, // samples, but not by stall reason
};

// Warns that the export has no stall columns, unless another input had them.
void source_report_gap(struct page *page, enum source_gap gap);
