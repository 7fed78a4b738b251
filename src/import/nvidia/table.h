// A CSV table among other output: its header is found by column names, wherever it stands.
#pragma once

#include "import/nvidia/page.h"
#include "read/csv_rows.h"

#define NO_COLUMN SIZE_MAX

// The first line that holds `word` and passes the test, or an empty slice.
struct slice find_line(struct slice text, const char *word, bool (*test)(struct slice line));
// Whether a header line has a column that matches the pattern (see slice_matches), in any case.
bool header_has(struct slice line, const char *pattern);

// Adds a quoted cell, after a comma unless it starts a line.
void csv_add_cell(struct buffer *csv, struct slice cell);
// Reads a table that was rewritten as CSV in place of the page's own text, and frees it.
void table_read_rewritten(struct page *page, struct buffer *csv, void (*read)(struct page *page));

struct table {
    struct page *page;
    struct csv_rows rows;
    size_t width; // of the latest header; 0 before the first
};

struct table_form {
    bool (*is_header)(struct slice line);
    void (*read_header)(void *reader);
    // Gets every other line after the first header. One with stray quotes has no cells.
    void (*read_row)(void *reader);
    void (*read_message)(void *reader); // or NULL; gets the profiler's own lines
};

// Reads the page to its end. During each call to the form, `table` is at the line in question.
void table_read(struct table *table, struct page *page, const struct table_form *form,
                void *reader);

// At a header: the first column that matches the pattern, or NO_COLUMN.
size_t table_column(const struct table *table, const char *pattern);
// Whether the row has as many cells as the header, not counting empty ones past its end.
bool table_row_is_whole(const struct table *table);
// Whether the file ends in this cell, with no quote or line end, short of the header's width.
bool table_ends_inside(const struct table *table, size_t column);
// For a line that is no complete row: reports it if it looks like one, and not like program output.
void table_reject(struct table *table);

// Empty for NO_COLUMN.
static inline struct slice table_cell(const struct table *table, size_t column)
{
    return csv_rows_field(&table->rows, column);
}
