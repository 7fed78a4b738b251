// The result of `gpuanalyze query`, with every column and no value cut short.
#include "store/query.h"

#include "report/rows.h"
#include "report/text/markdown.h"

static struct table table_of(const struct report_options *options)
{
    const struct query_cell *cells = options->query->cells.items;
    size_t count = query_cells_shown(options), width = query_width(options);
    struct table table = {0};
    for (size_t column = 0; column < width; column++) {
        size_t first = column;
        while (first < count && !cells[first].text)
            first += width;
        table_add_column(&table, query_column_at(options, column),
                         first < count && cells[first].is_number ? ALIGN_RIGHT : 0);
    }
    for (size_t i = 0; i < count; i++)
        table_add(&table, cells[i].text ? STYLE_PLAIN : STYLE_DIM,
                  cells[i].text ? cells[i].text : "NULL");
    return table;
}

void write_query_text(struct db *db, const struct report_options *options, FILE *out)
{
    struct terminal terminal = terminal_on(out, options);
    struct table table = table_of(options);
    table_write(&table, &terminal, 0);
    if (!query_cells_shown(options))
        fputs("No rows.\n", out);
    (void)db;
}

void write_query_markdown(struct db *db, const struct report_options *options, FILE *out)
{
    struct table table = table_of(options);
    table_write_markdown(&table, out);
    if (!query_cells_shown(options))
        fputs("No rows.\n", out);
    (void)db;
}
