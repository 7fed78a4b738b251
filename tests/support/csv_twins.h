// Reads CSV with both the scanner and libcsv, which defines the dialect.
#pragma once

#include "base/slice.h"

// Whether each version of the scanner that this processor runs finds the fields that libcsv finds.
bool scanner_agrees_with_libcsv(struct slice text);
