#include "report/layout/table.h"

#include "base/utf8.h"

enum { GAP = 2, LEAST_SHRUNK_WIDTH = 6 };

void table_add_column(struct table *table, const char *title, unsigned flags)
{
    VEC_PUSH(&table->columns, (struct table_column){arena_strdup(&table->arena, title), flags, 0});
}

void table_add(struct table *table, enum style style, const char *text)
{
    struct table_column *column = &table->columns.items[table->cells.count % table->columns.count];
    size_t width = text_width(text);
    column->width = width > column->width ? width : column->width;
    VEC_PUSH(&table->cells,
             (struct table_cell){arena_strdup(&table->arena, text ? text : ""), style});
}

void table_printf(struct table *table, enum style style, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    table_add(table, style, buffer_text(&text));
    buffer_free(&text);
}

static void table_free(struct table *table)
{
    VEC_FREE(&table->columns);
    VEC_FREE(&table->cells);
    arena_free(&table->arena);
}

static bool is_hidden(const struct table_column *column)
{
    return !column->width && (column->flags & HIDE_IF_EMPTY);
}

static void fit_columns(struct table *table, size_t room)
{
    size_t total = 0;
    VEC_EACH (column, &table->columns) {
        if (is_hidden(column))
            continue;
        size_t title = text_width(column->title);
        column->width = title > column->width ? title : column->width;
        column->width = column->flags & MAY_SHRINK && column->width > room ? room : column->width;
        total += column->width + GAP;
    }
    for (; total > room + GAP; total--) {
        struct table_column *widest = NULL;
        VEC_EACH (column, &table->columns)
            if (column->flags & MAY_SHRINK &&
                column->width > (widest ? widest->width : LEAST_SHRUNK_WIDTH))
                widest = column;
        if (!widest)
            break;
        widest->width--;
    }
}

// Names that share a long start and end would look the same once clipped. Returns where this one
// first differs from the most alike in its column, at the start of a word; 0 if clipping keeps
// that.
static size_t telling_offset(const struct table *table, size_t column, const char *name,
                             size_t width)
{
    enum { MOST_ROWS_COMPARED = 200 };
    size_t step = table->columns.count, offset = 0;
    for (size_t i = column; i < table->cells.count && i < MOST_ROWS_COMPARED * step; i += step) {
        const char *other = table->cells.items[i].text;
        size_t same = 0;
        while (name[same] && name[same] == other[same])
            same++;
        offset = name[same] && same > offset ? same : offset;
    }
    for (size_t back = 0; back < 4 && back < offset; back++)
        if (strchr("_<, .", name[offset - back - 1]))
            return offset - back > width / 2 ? offset - back : 0;
    return offset > width / 2 && !(name[offset] & 0x80) ? offset : 0;
}

static void write_cell(const struct table *table, size_t index, struct table_cell cell,
                       struct terminal *terminal)
{
    const struct table_column *column = &table->columns.items[index];
    size_t end = terminal->column + column->width;
    if (!(column->flags & IS_CODE) || text_width(cell.text) <= column->width) {
        terminal_put_start(terminal, cell.style, cell.text, column->width);
        return;
    }
    size_t offset = telling_offset(table, index, cell.text, column->width);
    if (!offset || text_width(cell.text + offset) < column->width / 3) {
        terminal_put_clipped(terminal, cell.style, cell.text, column->width);
        return;
    }
    size_t rest = text_width(cell.text + offset), half = column->width / 2;
    terminal_put_start(terminal, cell.style, cell.text,
                       column->width - (rest < half ? rest : half));
    terminal_put_start(terminal, cell.style, cell.text + offset, end - terminal->column);
}

// The heading when `cells` is NULL.
static void write_row(const struct table *table, const struct table_cell *cells,
                      struct terminal *terminal, size_t start)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct table_column *column = &table->columns.items[i];
        if (is_hidden(column))
            continue;
        struct table_cell cell = cells ? cells[i] : (struct table_cell){column->title, STYLE_DIM};
        size_t width = text_width(cell.text);
        bool is_padded = column->flags & ALIGN_RIGHT && width < column->width;
        if (width) {
            terminal_move_to(terminal, start + (is_padded ? column->width - width : 0));
            write_cell(table, i, cell, terminal);
        }
        start += column->width + GAP;
    }
    terminal_end_line(terminal);
}

void table_write(struct table *table, struct terminal *terminal, size_t indent)
{
    fit_columns(table, terminal->width - indent);
    bool has_heading = false;
    VEC_EACH (column, &table->columns)
        has_heading |= text_width(column->title) > 0;
    if (table->cells.count && has_heading)
        write_row(table, NULL, terminal, indent);
    for (size_t first = 0; first < table->cells.count; first += table->columns.count)
        write_row(table, table->cells.items + first, terminal, indent);
    table_free(table);
}

void markdown_put_text(FILE *out, const char *text)
{
    struct buffer printable = {0};
    utf8_add_printable(&printable, slice_of(text ? text : ""));
    for (const char *c = buffer_text(&printable); *c; c++) {
        if (strchr("\\`*_[]<>|&~$@#!", *c))
            putc('\\', out);
        putc(*c, out);
    }
    buffer_free(&printable);
}

void markdown_put_code(FILE *out, const char *text)
{
    // A code span cannot hold these safely, least of all in a table.
    if (!text || !*text || strpbrk(text, "`|\\")) {
        markdown_put_text(out, text);
        return;
    }
    struct buffer printable = {0};
    utf8_add_printable(&printable, slice_of(text));
    fprintf(out, "`%s`", buffer_text(&printable));
    buffer_free(&printable);
}

static void write_markdown_row(const struct table *table, const struct table_cell *cells, FILE *out)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct table_column *column = &table->columns.items[i];
        if (is_hidden(column))
            continue;
        fputs("| ", out);
        if (cells && column->flags & IS_CODE)
            markdown_put_code(out, cells[i].text);
        else
            markdown_put_text(out, cells ? cells[i].text : column->title);
        putc(' ', out);
    }
    fputs("|\n", out);
}

void table_write_markdown(struct table *table, FILE *out)
{
    if (table->cells.count) {
        write_markdown_row(table, NULL, out);
        VEC_EACH (column, &table->columns)
            if (!is_hidden(column))
                fputs(column->flags & ALIGN_RIGHT ? "|--:" : "|---", out);
        fputs("|\n", out);
    }
    for (size_t first = 0; first < table->cells.count; first += table->columns.count)
        write_markdown_row(table, table->cells.items + first, out);
    table_free(table);
}
