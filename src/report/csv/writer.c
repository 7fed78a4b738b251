#include "report/csv/writer.h"

#include <csv.h>
#include <math.h>

#include "base/utf8.h"
#include "report/json/writer.h"

void csv_put_text(FILE *out, const char *text)
{
    struct buffer field = {0};
    struct slice start = slice_trim(slice_of(text ? text : ""));
    if (start.length && strchr("=+-@", start.text[0]))
        buffer_add_char(&field, '\'');
    utf8_add_printable(&field, slice_of(text ? text : ""));
    if (strpbrk(buffer_text(&field), ",;\" "))
        csv_fwrite(out, field.bytes, field.length);
    else
        fputs(buffer_text(&field), out);
    buffer_free(&field);
}

void csv_put_number(FILE *out, double number)
{
    char text[32] = "";
    if (isfinite(number))
        format_plain_number(text, number);
    fputs(text, out);
}

static void put_fields(FILE *out, sqlite3_stmt *row, bool as_names)
{
    const char *separator = "";
    for (int i = 0; i < sqlite3_column_count(row); i++) {
        const char *name = sqlite3_column_name(row, i);
        if (!name || name[0] == '_')
            continue;
        fputs(separator, out);
        separator = ",";
        if (as_names)
            csv_put_text(out, name);
        else if (sqlite3_column_type(row, i) == SQLITE_FLOAT)
            csv_put_number(out, sqlite3_column_double(row, i));
        else if (sqlite3_column_type(row, i) == SQLITE_INTEGER)
            fputs((const char *)sqlite3_column_text(row, i), out);
        else
            csv_put_text(out, (const char *)sqlite3_column_text(row, i));
    }
}

void csv_put_names(FILE *out, sqlite3_stmt *rows)
{
    put_fields(out, rows, true);
}

void csv_put_columns(FILE *out, sqlite3_stmt *row)
{
    put_fields(out, row, false);
}

void csv_put_rows(FILE *out, struct db *db, sqlite3_stmt *rows)
{
    csv_put_names(out, rows);
    for (putc('\n', out); db_next(db, rows); putc('\n', out))
        csv_put_columns(out, rows);
}
