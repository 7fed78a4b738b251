#include "support/csv_twins.h"

#include <csv.h>

#include "read/csv_rows.h"

static void add_field(struct buffer *fields, struct slice field)
{
    buffer_add_slice(fields, field);
    buffer_add(fields, "|");
}

static void on_field(void *text, size_t length, void *fields)
{
    add_field(fields, (struct slice){text, length});
}

static void on_row(int terminator, void *fields)
{
    (void)terminator;
    buffer_add(fields, "$");
}

static bool parse_with_libcsv(struct slice text, struct buffer *fields)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    bool valid =
        csv_parse(&parser, text.text, text.length, on_field, on_row, fields) == text.length &&
        csv_fini(&parser, on_field, on_row, fields) == 0;
    csv_free(&parser);
    return valid;
}

static bool parse_with_scanner(struct slice text, byte_mask_function *version,
                               struct buffer *fields)
{
    struct diagnostics diagnostics = {0};
    struct source *source = source_open_memory("test", text, &diagnostics);
    struct csv_rows rows;
    csv_rows_open(&rows, source, ',');
    rows.find_bytes = version;
    enum csv_status status;
    while ((status = csv_rows_next_alike(&rows, 1) ? CSV_ROW : csv_rows_next(&rows)) == CSV_ROW) {
        for (size_t i = 0; i < rows.count; i++)
            add_field(fields, csv_rows_field(&rows, i));
        buffer_add(fields, "$");
    }
    csv_rows_close(&rows);
    source_close(source);
    diagnostics_free(&diagnostics);
    return status == CSV_END;
}

bool scanner_agrees_with_libcsv(struct slice text)
{
    struct buffer expected = {0}, actual = {0};
    bool valid = parse_with_libcsv(text, &expected), agrees = true;
    byte_mask_function *versions[3];
    for (size_t i = byte_mask_versions(versions); agrees && i-- > 0;) {
        buffer_truncate(&actual, 0);
        agrees = parse_with_scanner(text, versions[i], &actual) == valid &&
                 (!valid || slices_equal(buffer_slice(&actual), buffer_slice(&expected)));
    }
    buffer_free(&expected);
    buffer_free(&actual);
    return agrees;
}
