// Stores runs, and compares them with their originals.
#pragma once

#include "support/results.h"

// Imports into this scratch file, and returns its path.
const char *stored(const char *name, const char *arguments);
// The command's JSON must be the same for both, apart from diagnostics.
void assert_same_results(const char *command, const char *original, const char *copy);
// Does so for the report and metrics of each match that can be analysed, and returns how many.
size_t compare_when_stored(const char *pattern);
