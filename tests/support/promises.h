// What must hold for every input, however odd. Each function returns what is broken, or NULL.
#pragma once

#include "analyze/analysis.h"

// Shares lie in 0 to 1 and add up, and savings stay within the time.
const char *broken_result(struct db *db);
// Every document can be written in every format: printable, and valid if it is JSON. No number may
// read "nan" or "inf", unless `input` holds such a word itself.
const char *broken_document(struct db *db, struct slice input);
// Valid UTF-8 with nothing that steers a terminal, other than tabs and line ends.
bool is_printable(struct slice text);
