#include "support/support.h"

#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/quantity.h"
#include "base/utf8.h"

TEST(a_number_is_the_whole_text_or_nothing)
{
    static const char *const wrong[] = {"",   "-",   ".",   "1,234", "n/a",   "0x7f", "12x",
                                        "1e", "nan", "inf", "1e999", "1.2.3", " 1"};
    static const char *const right[] = {"0",
                                        "-12",
                                        "31200682.0",
                                        ".5",
                                        "1.62068E+14",
                                        "0.000123",
                                        "123456789012345678901234",
                                        "9007199254740993.5"};
    double value = 0;
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(parse_number(slice_of(wrong[i]), &value));
    for (size_t i = 0; i < COUNT_OF(right); i++) {
        assert_true(parse_number(slice_of(right[i]), &value));
        assert_near(value, strtod(right[i], NULL), 0);
    }
}

TEST(timestamps_keep_every_digit)
{
    int64_t value = 0;
    assert_true(parse_fixed_point(slice_of("1712867402348700.123"), 3, &value));
    assert_int_equal(value, 1712867402348700123);
    assert_true(parse_fixed_point(slice_of("1712867402348700.1236"), 3, &value));
    assert_int_equal(value, 1712867402348700124);
    assert_true(parse_fixed_point(slice_of("0.2"), 3, &value));
    assert_int_equal(value, 200);
    assert_false(parse_fixed_point(slice_of("9223372036854775808"), 0, &value));
    assert_false(parse_integer(slice_of("1.5"), &value));
}

TEST(quantities_read_well)
{
    assert_string_equal(quantity_time(1844832).text, "1.84 ms");
    assert_string_equal(quantity_time(999600).text, "1.00 ms");
    assert_string_equal(quantity_count(1048576).text, "1,048,576");
    assert_string_equal(quantity_share(0.998).text, "99.8%");
    assert_string_equal(quantity_change(0.009).text, "+0.9%");
    assert_string_equal(quantity_with_unit(2.4e11, "bytes/s").text, "240 GB/s");
    assert_string_equal(quantity_bytes(NAN).text, "n/a");
}

TEST(text_cannot_steer_a_terminal)
{
    struct buffer text = {0};
    utf8_add_printable(&text, slice_of("é\t\033\xc2\x9b\xc0\x80\xed\xa0"));
    assert_string_equal(buffer_text(&text), "é ������");
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_number_is_the_whole_text_or_nothing),
        cmocka_unit_test(timestamps_keep_every_digit),
        cmocka_unit_test(quantities_read_well),
        cmocka_unit_test(text_cannot_steer_a_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
