#include "import/nvidia/table.h"

enum { TOP_BYTES = 2048 };

// A script may have changed the case of a header, which then stands at the top.
static const char *find_word(struct slice text, const char *word, const char *top_end)
{
    size_t length = strlen(word);
    for (const char *at = text.text; at < top_end && (size_t)(slice_end(text) - at) >= length; at++)
        if ((*at | ' ') == (*word | ' ') &&
            slice_is_ignoring_case((struct slice){at, length}, word))
            return at;
    return slice_find(text, word);
}

struct slice find_line(struct slice text, const char *word, bool (*test)(struct slice line))
{
    const char *top_end = slice_end(slice_first(text, TOP_BYTES));
    for (const char *found; (found = find_word(text, word, top_end));) {
        const char *start = found, *end = found;
        while (start > text.text && start[-1] != '\n' && start[-1] != '\r')
            start--;
        while (end < slice_end(text) && *end != '\n' && *end != '\r')
            end++;
        if (test(slice_between(start, end)))
            return slice_between(start, end);
        text = slice_between(end, slice_end(text));
    }
    return slice_of("");
}

bool header_has(struct slice line, const char *pattern)
{
    char separator = csv_guess_separator(slice_first(line, 1000));
    while (line.length) {
        struct slice title = slice_trim(slice_take_until(&line, separator));
        if (slice_drop_prefix(&title, "\""))
            slice_drop_suffix(&title, "\"");
        if (slice_matches_ignoring_case(slice_trim(title), pattern))
            return true;
    }
    return false;
}

void csv_add_cell(struct buffer *csv, struct slice cell)
{
    buffer_add(csv, csv->length && csv->bytes[csv->length - 1] != '\n' ? ",\"" : "\"");
    for (size_t i = 0; i < cell.length; i++) {
        if (cell.text[i] == '"')
            buffer_add_char(csv, '"');
        buffer_add_char(csv, cell.text[i]);
    }
    buffer_add_char(csv, '"');
}

void table_read_rewritten(struct page *page, struct buffer *csv, void (*read)(struct page *page))
{
    struct source *original = page->source;
    page->source = source_open_memory(page->path, buffer_slice(csv), &page->run->diagnostics);
    page->separator = ',';
    if (page->source)
        read(page);
    source_close(page->source);
    page->source = original;
    buffer_free(csv);
}

static bool starts_with_number(struct slice line)
{
    slice_drop_prefix(&line, "\"");
    return line.length && line.text[0] >= '0' && line.text[0] <= '9';
}

// A spreadsheet fills up other lines with empty cells.
static bool is_padding(const struct csv_rows *rows)
{
    for (size_t i = 1; i < rows->count; i++)
        if (csv_rows_field(rows, i).length)
            return false;
    return rows->count > 2 && !rows->unterminated;
}

void table_read(struct table *table, struct page *page, const struct table_form *form, void *reader)
{
    struct csv_rows *rows = &table->rows;
    *table = (struct table){.page = page};
    csv_rows_open(rows, page->source, page->separator);
    while (!page_is_done(page) && csv_rows_next(rows) != CSV_END) {
        page_set_line(page, rows->line);
        if (page_take_message(page, rows->raw)) {
            if (form->read_message)
                form->read_message(reader);
        } else if (is_padding(rows)) {
            continue;
        } else if (rows->count && !starts_with_number(rows->raw) && form->is_header(rows->raw)) {
            table->width = rows->count;
            form->read_header(reader);
        } else if (table->width) {
            form->read_row(reader);
        }
    }
    csv_rows_close(rows);
}

size_t table_column(const struct table *table, const char *pattern)
{
    for (size_t i = 0; i < table->rows.count; i++)
        if (slice_matches_ignoring_case(slice_trim(table_cell(table, i)), pattern))
            return i;
    return NO_COLUMN;
}

bool table_row_is_whole(const struct table *table)
{
    for (size_t i = table->width; i < table->rows.count; i++)
        if (table_cell(table, i).length)
            return false;
    return table->rows.count >= table->width;
}

bool table_ends_inside(const struct table *table, size_t column)
{
    const struct csv_rows *rows = &table->rows;
    return rows->unterminated && rows->count == column + 1 && rows->count < table->width &&
           (!slice_ends_with(rows->raw, "\"") || !table_cell(table, column).length);
}

void table_reject(struct table *table)
{
    const struct csv_rows *rows = &table->rows;
    size_t separators = 0;
    for (size_t i = 0; i < rows->raw.length; i++)
        separators += rows->raw.text[i] == rows->separator;
    bool starts_like_row = starts_with_number(rows->raw) || slice_starts_with(rows->raw, "\"");
    if (rows->unterminated && starts_like_row)
        page_report_cut_off(table->page);
    else if ((starts_like_row && separators >= 4) || 2 * separators >= table->width)
        // Not quoted in the message: a row holds the host's name.
        page_tally(table->page, &table->page->skipped_rows, slice_of(""));
}
