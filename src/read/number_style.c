#include "read/number_style.h"

#include <math.h>

#include "base/memory.h"
#include "base/number.h"

enum { LONGEST_NUMBER = 80, GROUP_DIGITS = 3, PRINTF_DECIMALS = 6 };

// A cell taken apart. Only its last point or comma can be a decimal mark.
struct shape {
    char digits[LONGEST_NUMBER + 1]; // the sign, digits and exponent
    size_t length;
    size_t mark_at;  // where in `digits` the last mark stood
    size_t whole;    // digits before it
    size_t trailing; // digits after it
    size_t marks[MARK_COUNT], spaces;
    enum number_mark last; // MARK_COUNT if there is none
    bool starts_with_zero, has_exponent;
};

enum reading { AS_GROUPING, AS_DECIMAL, AS_EITHER };

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

// Marks that only ever group: spaces (plain, no-break, narrow) and the Swiss apostrophes.
static bool drop_group_space(struct slice *rest)
{
    static const char *const spaces[] = {" ", "\u00A0", "\u202F", "'", "\u2019", "\xA0"};
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (slice_drop_prefix(rest, spaces[i]))
            return true;
    return false;
}

static bool take_apart(struct slice cell, struct shape *shape)
{
    *shape = (struct shape){.last = MARK_COUNT};
    if (!cell.length || cell.length >= LONGEST_NUMBER)
        return false;
    if (cell.text[0] == '-' || cell.text[0] == '+') {
        shape->digits[shape->length++] = cell.text[0];
        cell = slice_after(cell, 1);
    }
    shape->starts_with_zero = slice_starts_with(cell, "0");
    size_t digits = 0, group = 0;
    while (cell.length && (cell.text[0] | ' ') != 'e') {
        char c = cell.text[0];
        if (is_digit(c)) {
            shape->digits[shape->length++] = c;
            digits++, group++;
            cell = slice_after(cell, 1);
            continue;
        }
        // Indian groups have two digits.
        if (digits != group && group != GROUP_DIGITS && group != GROUP_DIGITS - 1)
            return false;
        if (c == '.' || c == ',') {
            shape->last = c == '.' ? MARK_POINT : MARK_COMMA;
            shape->marks[shape->last]++;
            shape->mark_at = shape->length;
            shape->whole = digits;
            cell = slice_after(cell, 1);
        } else if (shape->last == MARK_COUNT && digits && drop_group_space(&cell)) {
            shape->spaces++;
        } else {
            return false;
        }
        group = 0;
    }
    shape->trailing = group;
    shape->has_exponent = cell.length > 0;
    memcpy(shape->digits + shape->length, cell.text, cell.length);
    shape->length += cell.length;
    bool ends_in_group = shape->last == MARK_COUNT ? shape->spaces : shape->marks[shape->last] > 1;
    return digits && (!ends_in_group || group == GROUP_DIGITS);
}

static enum number_mark other_mark(enum number_mark mark)
{
    return mark == MARK_POINT ? MARK_COMMA : MARK_POINT;
}

// What the cell alone says about its last mark.
static enum reading reading_of(const struct shape *shape)
{
    if (shape->last == MARK_COUNT || shape->marks[shape->last] > 1)
        return AS_GROUPING;
    bool could_group = shape->trailing == GROUP_DIGITS && shape->whole &&
                       shape->whole <= GROUP_DIGITS && !shape->starts_with_zero &&
                       !shape->has_exponent && !shape->spaces &&
                       !shape->marks[other_mark(shape->last)];
    return could_group ? AS_EITHER : AS_DECIMAL;
}

void number_style_learn(struct number_style *style, struct slice cell)
{
    struct shape shape;
    if (!take_apart(cell, &shape))
        return;
    enum reading reading = reading_of(&shape);
    if (shape.last == MARK_COUNT) {
        style->ungrouped += !shape.spaces && shape.trailing > 4;
    } else if (reading == AS_GROUPING) {
        style->as_grouping[shape.last]++;
    } else if (reading == AS_DECIMAL) {
        // Six decimals come from printf, which takes a point even where the rest is localised.
        if (shape.last != MARK_POINT || shape.trailing != PRINTF_DECIMALS)
            style->as_decimal[shape.last]++;
        style->as_grouping[other_mark(shape.last)] += shape.marks[other_mark(shape.last)] > 0;
    }
}

static enum reading reading_in_style(const struct number_style *style, enum number_mark mark)
{
    enum number_mark other = other_mark(mark);
    size_t for_grouping = style->as_grouping[mark] + style->as_decimal[other];
    size_t for_decimal = style->as_decimal[mark] + style->as_grouping[other];
    if (for_grouping != for_decimal)
        return for_grouping > for_decimal ? AS_GROUPING : AS_DECIMAL;
    if (style->ungrouped)
        return AS_DECIMAL;
    return style->never_three_decimals ? AS_GROUPING : AS_EITHER;
}

// Most cells are digits with at most one point, which need not be taken apart.
static bool parse_plain(struct slice cell, struct styled_number *number)
{
    static const double steps[] = {1, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6};
    size_t decimals = 0;
    for (size_t i = 0; i < cell.length; i++) {
        if (cell.text[i] == '.' && !decimals)
            decimals = cell.length - i - 1;
        else if (!is_digit(cell.text[i]))
            return false;
    }
    if (decimals == GROUP_DIGITS || decimals >= COUNT_OF(steps))
        return false;
    *number = (struct styled_number){.step = steps[decimals]};
    return parse_number(cell, &number->value);
}

bool number_style_parse(const struct number_style *style, struct slice cell,
                        struct styled_number *number)
{
    if (parse_plain(cell, number))
        return true;
    struct shape shape;
    if (!take_apart(cell, &shape))
        return false;
    enum reading reading = reading_of(&shape);
    if (reading == AS_EITHER)
        reading = reading_in_style(style, shape.last);
    *number = (struct styled_number){.step = 1, .is_guess = reading == AS_EITHER};
    if (reading == AS_DECIMAL || (reading == AS_EITHER && shape.last == MARK_POINT)) {
        char *mark = shape.digits + shape.mark_at;
        memmove(mark + 1, mark, shape.length++ - shape.mark_at);
        *mark = '.';
        for (size_t i = 0; i < shape.trailing; i++)
            number->step /= 10;
    }
    if (!parse_number((struct slice){shape.digits, shape.length}, &number->value))
        return false;
    if (shape.has_exponent && number->value != 0)
        number->step *= pow(10, floor(log10(fabs(number->value))));
    return true;
}
