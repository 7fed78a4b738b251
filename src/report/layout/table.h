// A small table of text, laid out for a terminal or as Markdown. A zeroed table has no columns.
#pragma once

#include "report/layout/terminal.h"

enum column_flag {
    ALIGN_RIGHT = 1,
    MAY_SHRINK = 2, // gives way when the terminal is narrow
    HIDE_IF_EMPTY = 4,
    IS_CODE = 8, // a name, set in backquotes in Markdown
};

struct table_column {
    const char *title;
    unsigned flags;
    size_t width;
};

struct table_cell {
    const char *text;
    enum style style;
};

struct table {
    VEC(struct table_column) columns;
    VEC(struct table_cell) cells; // row by row
    struct arena arena;
};

// Add every column before any cell. Text is copied, and NULL is an empty cell.
void table_add_column(struct table *table, const char *title, unsigned flags);
void table_add(struct table *table, enum style style, const char *text);
__attribute__((format(printf, 3, 4))) void table_printf(struct table *table, enum style style,
                                                        const char *format, ...);
// Each writes nothing for a table with no rows, and frees the table.
void table_write(struct table *table, struct terminal *terminal, size_t indent);
void table_write_markdown(struct table *table, FILE *out);

// Writes text so that Markdown shows it as it is.
void markdown_put_text(FILE *out, const char *text);
void markdown_put_code(FILE *out, const char *text);
