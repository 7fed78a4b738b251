#include "read/number_style.h"
#include "support/support.h"

static struct number_style style_of(const char *cells)
{
    struct number_style style = {0};
    for (struct slice rest = slice_of(cells); rest.length;)
        number_style_learn(&style, slice_take_until(&rest, '|'));
    return style;
}

static struct styled_number read_among(const char *cell, const char *others)
{
    struct number_style style = style_of(others);
    struct styled_number number;
    assert_true(number_style_parse(&style, slice_of(cell), &number));
    return number;
}

TEST(clear_cells_need_no_style)
{
    static const char *const cells[] = {
        "13702306.56",    "13,702,306.56", "13.702.306,56",           "13 702 306,56",
        "1,37,02,306.56", "13'702'306.56", "13\u202F702\u202F306,56", "1,370230656E+07"};
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        struct styled_number number = read_among(cells[i], "");
        assert_near(number.value, 13702306.56, 1e-15);
        assert_near(number.step, 0.01, 1e-9);
        assert_false(number.is_guess);
    }
    assert_near(read_among("-0,125", "").value, -0.125, 0);
    assert_near(read_among("1234.567", "1.234.567").value, 1234.567, 0);
}

TEST(other_cells_settle_three_digits_after_a_mark)
{
    assert_near(read_among("1,024", "3.25").value, 1024, 0);
    assert_near(read_among("1,024", "3,25").value, 1.024, 0);
    assert_near(read_among("1.024", "3,25").value, 1024, 0);
    assert_near(read_among("1.024", "1,000,000").value, 1.024, 0);
    assert_near(read_among("1.024", "276160").value, 1.024, 0);
    assert_near(read_among("1.024", "9.846176|9.846176|1.695.000").value, 1024, 0);
    assert_false(read_among("1,024", "3.25").is_guess);
}

TEST(with_no_evidence_the_reading_is_a_guess)
{
    assert_true(read_among("1,024", "12|7").is_guess);
    struct number_style style = {.never_three_decimals = true};
    struct styled_number number;
    assert_true(number_style_parse(&style, slice_of("1.024"), &number));
    assert_near(number.value, 1024, 0);
    assert_false(number.is_guess);
}

TEST(refuses_what_is_no_number)
{
    static const char *const cells[] = {"",          "-",   ".",     "n/a",  "12x", "1,2,3",
                                        "127.0.0.1", "1 2", "1e999", "0x10", "0-15"};
    struct number_style style = {0};
    struct styled_number number;
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        assert_false(number_style_parse(&style, slice_of(cells[i]), &number));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clear_cells_need_no_style),
        cmocka_unit_test(other_cells_settle_three_digits_after_a_mark),
        cmocka_unit_test(with_no_evidence_the_reading_is_a_guess),
        cmocka_unit_test(refuses_what_is_no_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
