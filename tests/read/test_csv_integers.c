#include "support/support.h"

#include <math.h>
#include <stdlib.h>

#include "read/csv_integers.h"

// Each stands at each place in a group of four, and in the fields that are left over.
static const char *const PLAIN[] = {"0",
                                    "7",
                                    "007",
                                    "12.0",
                                    "12345678",
                                    "123456789",
                                    "4294967296",
                                    "9007199254740993.0",
                                    "9999999999999999"};
static const char *const OTHER[] = {
    "", "-1", "1.5", ".0", "1e3", " 1", "1:", "/1", "\"1\"", "1\xb1", "12345678901234567"};

static void check_row(byte_mask_function *version, const char *cell, size_t place, double expected)
{
    static const uint32_t fields[] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        buffer_printf(&text, "%s,", i == place ? cell : format_text("%zu", 1001 * i));
    buffer_add_char(&text, '\n');
    struct diagnostics diagnostics = {0};
    struct source *source = source_open_memory("row", buffer_slice(&text), &diagnostics);
    struct csv_rows rows;
    csv_rows_open(&rows, source, ',');
    rows.find_bytes = version;
    assert_int_equal(csv_rows_next(&rows), CSV_ROW);
    double values[COUNT_OF(fields)];
    assert_int_equal(csv_rows_plain_integers(&rows, fields, COUNT_OF(fields), values),
                     !isnan(expected));
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        assert_true(i != place        ? values[i] == 1001 * (double)i
                    : isnan(expected) ? isnan(values[i])
                                      : values[i] == expected);
    assert_false(csv_rows_plain_integers(&rows, (uint32_t[]){0, 1, 1000, 2}, 4, values));
    assert_true(isnan(values[2]));
    csv_rows_close(&rows);
    source_close(source);
    buffer_free(&text);
}

TEST(every_version_converts_plain_integers_and_nothing_else)
{
    byte_mask_function *versions[3];
    for (size_t version = byte_mask_versions(versions); version-- > 0;) {
        for (size_t place = 0; place < 9; place++) {
            for (size_t i = 0; i < COUNT_OF(PLAIN); i++)
                check_row(versions[version], PLAIN[i], place, strtod(PLAIN[i], NULL));
            for (size_t i = 0; i < COUNT_OF(OTHER); i++)
                check_row(versions[version], OTHER[i], place, NAN);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_version_converts_plain_integers_and_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
