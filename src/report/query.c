// The result of `gpuanalyze query`, with every column and no value cut short.
#include "store/query.h"

#include "report/csv_writer.h"
#include "report/json_parts.h"
#include "report/markdown.h"

static size_t width_of(const struct report_options *options)
{
    return intern_count(&options->query->columns);
}

static const char *column_at(const struct report_options *options, size_t cell)
{
    return intern_text(&options->query->columns, (uint32_t)(cell % width_of(options)));
}

static size_t cells_shown(const struct report_options *options)
{
    size_t rows = options->query->cells.count / width_of(options);
    return (options->top && options->top < rows ? options->top : rows) * width_of(options);
}

static struct table table_of(const struct report_options *options)
{
    const struct query_cell *cells = options->query->cells.items;
    size_t count = cells_shown(options), width = width_of(options);
    struct table table = {0};
    for (size_t column = 0; column < width; column++) {
        size_t first = column;
        while (first < count && !cells[first].text)
            first += width;
        table_add_column(&table, column_at(options, column),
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
    if (!cells_shown(options))
        fputs("No rows.\n", out);
    (void)db;
}

void write_query_markdown(struct db *db, const struct report_options *options, FILE *out)
{
    struct table table = table_of(options);
    table_write_markdown(&table, out);
    if (!cells_shown(options))
        fputs("No rows.\n", out);
    (void)db;
}

void write_query_csv(struct db *db, const struct report_options *options, FILE *out)
{
    size_t count = cells_shown(options), width = width_of(options);
    for (size_t i = 0; i < width + count; i++) {
        struct query_cell cell = i < width ? (struct query_cell){column_at(options, i), false}
                                           : options->query->cells.items[i - width];
        if (cell.is_number)
            fputs(cell.text, out);
        else if (width == 1 && !(cell.text && *cell.text))
            fputs("\"\"", out); // readers skip a blank line
        else
            csv_put_text(out, cell.text);
        putc((i + 1) % width ? ',' : '\n', out);
    }
    (void)db;
}

void write_query_json(struct db *db, const struct report_options *options, FILE *out)
{
    size_t count = cells_shown(options), width = width_of(options);
    struct json_writer json = {.out = out};
    json_open_document(&json, "query");
    json_open(&json, "columns", '[');
    for (size_t i = 0; i < width; i++)
        json_put_text(&json, NULL, column_at(options, i));
    json_close(&json, ']');
    json_open(&json, "rows", '[');
    for (size_t first = 0; first < count; first += width) {
        json_open(&json, NULL, '{');
        for (size_t i = first; i < first + width; i++) {
            const struct query_cell *cell = &options->query->cells.items[i];
            (cell->is_number ? json_put_literal : json_put_text)(&json, column_at(options, i),
                                                                 cell->text);
        }
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_put_diagnostics(&json, db);
    json_close(&json, '}');
}
