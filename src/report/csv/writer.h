// Writes CSV that a spreadsheet shows as it is: text that could run as a formula gets a leading
// apostrophe. NULL is an empty field.
#pragma once

#include <stdio.h>

#include "store/db.h"

void csv_put_text(FILE *out, const char *text);
// Nothing for NaN.
void csv_put_number(FILE *out, double number);
// The statement's column names, or its current row, with no line end. Columns named "_..." are
// left out.
void csv_put_names(FILE *out, sqlite3_stmt *rows);
void csv_put_columns(FILE *out, sqlite3_stmt *row);
// A header and every row.
void csv_put_rows(FILE *out, struct db *db, sqlite3_stmt *rows);
