#include "report/html/data.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/utf8.h"

// Holds the longest names that templates produce, and is a small part of a page.
enum { MOST_TEXT_BYTES = 32768 };

static struct json_writer writer_into(char **text, size_t *length)
{
    FILE *memory = open_memstream(text, length);
    if (!memory)
        memory_exhausted();
    return (struct json_writer){.out = memory, .is_compact = true, .is_for_html = true};
}

void html_begin(struct html_data *data)
{
    *data = (struct html_data){0};
    data->json = writer_into(&data->json_text, &data->json_length);
    data->strings = writer_into(&data->strings_text, &data->strings_length);
    json_open(&data->json, NULL, '{');
    json_open(&data->strings, NULL, '[');
}

void html_open_numbered(struct html_data *data, int64_t key)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, key);
    json_open(&data->json, text, '{');
}

void html_text(struct html_data *data, const char *key, const char *text)
{
    if (!text) {
        json_put_text(&data->json, key, NULL);
        return;
    }
    uint32_t count = intern_count(&data->texts), id = intern_add(&data->texts, slice_of(text));
    if (id == count) {
        struct buffer kept = {0};
        buffer_printf(&kept, "%.*s%s", MOST_TEXT_BYTES, text,
                      strlen(text) > MOST_TEXT_BYTES ? "…" : "");
        json_put_text(&data->strings, NULL, buffer_text(&kept));
        buffer_free(&kept);
    }
    json_open(&data->json, key, '[');
    json_put_integer(&data->json, NULL, id);
    json_close(&data->json, ']');
}

void html_roofline(struct html_data *data, const char *key, struct svg *svg)
{
    bool is_drawn = svg->shapes.length > 0;
    struct buffer element = {0};
    svg_finish_element(svg, "Roofline", &element);
    html_text(data, key, is_drawn ? buffer_text(&element) : NULL);
    buffer_free(&element);
}

static bool is_cut_short(const char *column)
{
    static const char *const columns[] = {"name", "short_name", "label", "marker", "place", "text"};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (!strcmp(column, columns[i]))
            return true;
    return false;
}

static void add_start_of(struct html_data *data, const char *text)
{
    enum { MOST_CHARACTERS = 240 };
    struct slice rest = slice_of(text);
    for (int i = 0; i < MOST_CHARACTERS && rest.length; i++)
        utf8_take(&rest);
    struct buffer start = {0};
    buffer_add_slice(&start, slice_between(text, rest.text));
    buffer_add(&start, rest.length ? "…" : "");
    html_text(data, NULL, buffer_text(&start));
    buffer_free(&start);
}

static void add_cell(struct html_data *data, sqlite3_stmt *row, int column)
{
    int type = sqlite3_column_type(row, column);
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
        json_put_number(&data->json, NULL, sqlite3_column_double(row, column));
    else if (type == SQLITE_TEXT && is_cut_short(sqlite3_column_name(row, column)))
        add_start_of(data, (const char *)sqlite3_column_text(row, column));
    else
        html_text(data, NULL, (const char *)sqlite3_column_text(row, column));
}

size_t html_rows(struct html_data *data, const char *key, struct db *db, sqlite3_stmt *rows,
                 size_t most_bytes)
{
    struct json_writer *json = &data->json;
    int columns = sqlite3_column_count(rows);
    struct buffer names = {0};
    for (int i = 0; i < columns; i++)
        buffer_add_item(&names, " ", sqlite3_column_name(rows, i));
    json_open(json, key, '{');
    html_text(data, "columns", buffer_text(&names));
    buffer_free(&names);

    size_t count = 0;
    json_open(json, "rows", '[');
    for (; html_size(data) < most_bytes && db_next(db, rows); count++) {
        json_open(json, NULL, '[');
        for (int i = 0; i < columns; i++)
            add_cell(data, rows, i);
        json_close(json, ']');
    }
    sqlite3_reset(rows);
    json_close(json, ']');
    json_close(json, '}');
    return count;
}

size_t html_size(const struct html_data *data)
{
    return (size_t)(ftello(data->json.out) + ftello(data->strings.out));
}

static void close_writer(struct json_writer *json, char bracket)
{
    json_close(json, bracket);
    bool has_failed = ferror(json->out);
    if (fclose(json->out) != 0 || has_failed)
        memory_exhausted();
}

void html_finish(struct html_data *data, FILE *out)
{
    close_writer(&data->json, '}');
    close_writer(&data->strings, ']');
    fprintf(out, "{\"strings\":%s,\n\"report\":%s}", data->strings_text, data->json_text);
    free(data->json_text);
    free(data->strings_text);
    intern_free(&data->texts);
}
