// The details page prints labels ("Achieved Occupancy"); rules read metric names.
#pragma once

#include "base/buffer.h"

#define OF_ELAPSED ".avg.pct_of_peak_sustained_elapsed"
#define OF_ACTIVE ".avg.pct_of_peak_sustained_active"

// One line of a table on the details or raw page.
struct labelled_row {
    struct slice section, table, label, unit;
};

// Writes the metric's name; for a label that has no known one, "section / table / label".
// `repeat` counts the rows just before this one that had the same label.
void label_metric_name(const struct labelled_row *row, size_t repeat, struct buffer *name);
// Adds "Long Scoreboard" as long_scoreboard.
void add_snake_case(struct buffer *name, struct slice words);
// Writes the metric for a pipeline's label ("FP64", "Tensor (FP)"), without its suffix.
void label_pipe_name(struct slice label, bool counts_cycles, struct buffer *name);
