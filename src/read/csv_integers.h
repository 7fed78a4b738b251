// Converts many fields of a row at once, with vector instructions where the processor has them.
#pragma once

#include "read/csv_rows.h"

// Gives each listed field's value as csv_rows_plain_integer does, or NaN where that is false.
// Returns whether there is no NaN.
bool csv_rows_plain_integers(const struct csv_rows *rows, const uint32_t *fields, size_t count,
                             double *values);
