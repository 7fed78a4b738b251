#include "base/number.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

enum { LONGEST_NUMBER = 400, SAFE_DIGITS = 19 };

// A decimal number taken apart: digits x 10^exponent.
struct decimal {
    uint64_t digits;
    int exponent;
    bool negative;
    bool digits_dropped;
    bool round_up; // the first dropped digit was 5 or more
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool take_sign(struct slice *text)
{
    bool negative = slice_drop_prefix(text, "-");
    if (!negative)
        slice_drop_prefix(text, "+");
    return negative;
}

static bool scan_exponent(struct slice text, int *exponent)
{
    bool negative = take_sign(&text);
    if (!text.length || text.length > 4)
        return false;
    int value = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (!is_digit(text.text[i]))
            return false;
        value = value * 10 + (text.text[i] - '0');
    }
    *exponent += negative ? -value : value;
    return true;
}

static bool scan_decimal(struct slice text, struct decimal *number)
{
    if (text.length > LONGEST_NUMBER)
        return false;
    *number = (struct decimal){.negative = take_sign(&text)};
    bool after_point = false, any_digit = false;
    int kept = 0;
    for (size_t i = 0; i < text.length; i++) {
        char c = text.text[i];
        if (c == '.' && !after_point) {
            after_point = true;
        } else if (!is_digit(c)) {
            return any_digit && (c == 'e' || c == 'E') &&
                   scan_exponent(slice_after(text, i + 1), &number->exponent);
        } else if (kept < SAFE_DIGITS) {
            number->digits = number->digits * 10 + (uint64_t)(c - '0');
            number->exponent -= after_point;
            kept += number->digits != 0;
            any_digit = true;
        } else {
            number->round_up |= !number->digits_dropped && c >= '5';
            number->digits_dropped = true;
            number->exponent += !after_point;
        }
    }
    return any_digit;
}

static bool parse_general_number(struct slice text, double *value)
{
    static const double exact_powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                          1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    struct decimal number;
    if (!scan_decimal(text, &number))
        return false;
    // One division of two exact doubles is correctly rounded.
    if (number.digits < 1ULL << 53 && number.exponent <= 0 &&
        -number.exponent < (int)COUNT_OF(exact_powers)) {
        double magnitude = (double)number.digits / exact_powers[-number.exponent];
        *value = number.negative ? -magnitude : magnitude;
        return true;
    }
    char copy[LONGEST_NUMBER + 1];
    memcpy(copy, text.text, text.length);
    copy[text.length] = '\0';
    double parsed = strtod(copy, NULL);
    if (isfinite(parsed))
        *value = parsed;
    return isfinite(parsed);
}

// Most fields of a profile are a short run of digits.
static inline bool parse_plain_digits(struct slice text, int64_t *value)
{
    if (!text.length || text.length >= SAFE_DIGITS)
        return false;
    int64_t digits = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (!is_digit(text.text[i]))
            return false;
        digits = digits * 10 + (text.text[i] - '0');
    }
    *value = digits;
    return true;
}

bool parse_number(struct slice text, double *value)
{
    int64_t digits;
    if (!parse_plain_digits(text, &digits))
        return parse_general_number(text, value);
    *value = (double)digits;
    return true;
}

// Most times in a trace are microseconds with exactly three decimals.
static bool parse_thousandths(struct slice text, int64_t *value)
{
    int64_t whole, fraction;
    if (text.length < 5 || text.length > SAFE_DIGITS || slice_end(text)[-4] != '.' ||
        !parse_plain_digits(slice_first(text, text.length - 4), &whole) ||
        !parse_plain_digits(slice_after(text, text.length - 3), &fraction))
        return false;
    *value = whole * 1000 + fraction;
    return true;
}

bool parse_fixed_point(struct slice text, int shift, int64_t *value)
{
    if (shift == 0 ? parse_plain_digits(text, value) : shift == 3 && parse_thousandths(text, value))
        return true;
    struct decimal number;
    if (!scan_decimal(text, &number))
        return false;
    int exponent = number.exponent + shift;
    for (; exponent < 0; exponent++) {
        number.round_up = number.digits % 10 >= 5;
        number.digits /= 10;
    }
    for (; exponent > 0; exponent--)
        if (__builtin_mul_overflow(number.digits, 10, &number.digits))
            return false;
    uint64_t rounded = number.digits + number.round_up;
    if (rounded > INT64_MAX)
        return false;
    *value = number.negative ? -(int64_t)rounded : (int64_t)rounded;
    return true;
}

bool parse_integer(struct slice text, int64_t *value)
{
    struct slice digits = text;
    take_sign(&digits);
    for (size_t i = 0; i < digits.length; i++)
        if (!is_digit(digits.text[i]))
            return false;
    return parse_fixed_point(text, 0, value);
}

bool parse_hex(struct slice text, uint64_t *value)
{
    if (!slice_drop_prefix(&text, "0x"))
        slice_drop_prefix(&text, "0X");
    if (!text.length || text.length > 16)
        return false;
    uint64_t bits = 0;
    for (size_t i = 0; i < text.length; i++) {
        int letter = text.text[i] | ('a' - 'A');
        if (is_digit(text.text[i]))
            bits = bits << 4 | (uint64_t)(text.text[i] - '0');
        else if (letter >= 'a' && letter <= 'f')
            bits = bits << 4 | (uint64_t)(letter - 'a' + 10);
        else
            return false;
    }
    *value = bits;
    return true;
}
