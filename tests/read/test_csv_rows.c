#include "support/support.h"

#include "read/csv_rows.h"
#include "support/csv_twins.h"

static void assert_agrees_with_libcsv(struct slice text)
{
    if (!scanner_agrees_with_libcsv(text))
        fail_msg("the scanner and libcsv differ on:\n%.*s", SLICE_ARGS(text));
}

TEST(random_text_reads_as_libcsv_reads_it)
{
    static const char *const pieces[] = {",",
                                         ",",
                                         ",",
                                         "12345678901234567890",
                                         "7",
                                         "\n",
                                         "\r\n",
                                         " ",
                                         ",\"a,b\",",
                                         ",\"\",",
                                         ",\"x\"\"y\"\n",
                                         ",\"two\nlines\",",
                                         ", \"padded\" ,",
                                         "\r",
                                         "\t",
                                         "\""};
    unsigned seed = 1;
    for (int round = 0; round < 3000; round++) {
        struct buffer text = {0};
        size_t choices = COUNT_OF(pieces) - (round % 4 != 0);
        for (int count = rand_r(&seed) % 60; count > 0; count--)
            buffer_add(&text, pieces[(size_t)rand_r(&seed) % choices]);
        assert_agrees_with_libcsv(buffer_slice(&text));
        buffer_free(&text);
    }
}

TEST(rows_that_repeat_read_as_libcsv_reads_them)
{
    static const char *const middles[] = {"A,1",        "\"B\",22.5", ",",     "\"a,b\",3",
                                          " c , \"4\"", "d",          "e,5,6", "\"f\"\"\",7",
                                          "g\nh,8",     "\"\",\"9\""};
    unsigned seed = 1;
    for (int round = 0; round < 40; round++) {
        struct buffer text = {0};
        for (int row = 0; row < 1000; row++)
            buffer_printf(&text, "\"k(a, %d)\",%s%s%s", row / 50,
                          middles[(size_t)rand_r(&seed) % COUNT_OF(middles)],
                          round % 2 ? ",10,20" : "", round % 4 < 2 ? "\n" : "\r\n");
        assert_agrees_with_libcsv(buffer_slice(&text));
        buffer_free(&text);
    }
}

TEST(a_window_may_end_anywhere_in_a_row)
{
    enum { FIRST_WINDOW = 16 * 1024 };
    for (int shift = 0; shift < 80; shift++)
        assert_agrees_with_libcsv(
            slice_of(format_text("%0*d\r\n1,\"a,b\",\"c\"\r\n\"x\"\"y\",\"two\nlines\",3\n4,5",
                                 FIRST_WINDOW - shift, 0)));
}

TEST(a_line_with_stray_quotes_is_passed_over_alone)
{
    struct diagnostics diagnostics = {0};
    struct source *source =
        source_open_memory("test", slice_of("\"unclosed\r\n\r\n\"a\",\"b\nc\"\n1,2"), &diagnostics);
    struct csv_rows rows;
    csv_rows_open(&rows, source, ',');
    assert_int_equal(csv_rows_next(&rows), CSV_MALFORMED);
    assert_true(slice_is(rows.raw, "\"unclosed"));
    assert_int_equal(csv_rows_next(&rows), CSV_ROW);
    assert_int_equal(rows.line, 3);
    assert_false(rows.unterminated);
    assert_int_equal(csv_rows_next(&rows), CSV_ROW);
    assert_int_equal(rows.line, 5);
    assert_true(rows.unterminated);
    assert_int_equal(csv_rows_next(&rows), CSV_END);
    csv_rows_close(&rows);
    source_close(source);
    diagnostics_free(&diagnostics);
}

TEST(plain_integers_are_read_exactly_or_left_alone)
{
    static const int64_t expected[] = {0, 7, 12345678, 123456789, 9999999999999999, 42};
    const char *text = "0,7,12345678,123456789,9999999999999999,42.0,"
                       ",.0,1.5,-1,1:,/1,1\xB1,x23456789,12345678901234567\n";
    struct diagnostics diagnostics = {0};
    struct source *source = source_open_memory("test", slice_of(text), &diagnostics);
    struct csv_rows rows;
    csv_rows_open(&rows, source, ',');
    assert_int_equal(csv_rows_next(&rows), CSV_ROW);
    for (size_t i = 0; i <= rows.count; i++) {
        int64_t value = -1;
        assert_int_equal(csv_rows_plain_integer(&rows, i, &value), i < COUNT_OF(expected));
        assert_int_equal(value, i < COUNT_OF(expected) ? expected[i] : -1);
    }
    csv_rows_close(&rows);
    source_close(source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_integers_are_read_exactly_or_left_alone),
        cmocka_unit_test(random_text_reads_as_libcsv_reads_it),
        cmocka_unit_test(rows_that_repeat_read_as_libcsv_reads_them),
        cmocka_unit_test(a_window_may_end_anywhere_in_a_row),
        cmocka_unit_test(a_line_with_stray_quotes_is_passed_over_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
