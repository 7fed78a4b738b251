// Numbers as any locale prints them: 13,702,306.56, 13.702.306,56, 13 702 306,56, 1,37,02,306.56.
// Most cells explain themselves. "1,024" and "1.024" do not, and are read as the file's other cells
// suggest.
#pragma once

#include "base/slice.h"

enum number_mark { MARK_POINT, MARK_COMMA, MARK_COUNT };

// What a file's clear cells have shown. A zeroed style has seen none.
struct number_style {
    size_t as_decimal[MARK_COUNT], as_grouping[MARK_COUNT];
    size_t ungrouped; // numbers over 9999 with no grouping
    // Set by the caller when the writer never prints exactly three decimals.
    bool never_three_decimals;
};

struct styled_number {
    double value;
    double step;   // of the last printed digit
    bool is_guess; // the cell is ambiguous and the style does not settle it
};

void number_style_learn(struct number_style *style, struct slice cell);
// False if the cell is not a finite number.
bool number_style_parse(const struct number_style *style, struct slice cell,
                        struct styled_number *number);
