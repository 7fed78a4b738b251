// Number parsing. Each function takes the whole text or fails: "1,234", "n/a" and "12x" are errors.
#pragma once

#include <stdint.h>

#include "base/slice.h"

// A finite decimal number with optional sign, point and exponent.
bool parse_number(struct slice text, double *value);
bool parse_integer(struct slice text, int64_t *value);
// With or without "0x".
bool parse_hex(struct slice text, uint64_t *value);
// The number times 10^shift, rounded to the nearest integer without passing through a double:
// timestamps exceed 2^53. A shift of 3 turns microseconds into nanoseconds.
bool parse_fixed_point(struct slice text, int shift, int64_t *value);
