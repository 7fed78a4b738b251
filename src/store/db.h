// The run's SQLite database, which analysis writes and reports read. The first failure sticks and
// makes later calls do nothing, so callers check db_error once, at the end.
#pragma once

#include <sqlite3.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/intern.h"

struct db {
    sqlite3 *handle;
    char *error;
    struct intern statement_keys;
    VEC(sqlite3_stmt *) statements;
};

// Creates the schema in a new file, or in memory if `path` is NULL, and begins a transaction.
void db_create(struct db *db, const char *path);
void db_commit(struct db *db);
// NULL while nothing has failed.
const char *db_error(const struct db *db);
void db_close(struct db *db);

// `types` has a letter for each parameter of `sql`:
//   t  const char *, NULL for NULL       d  double, NaN or infinity for NULL
//   i  int64_t, INT64_MIN for NULL       u  uint32_t, NO_ID for NULL       n  int
// Statements are kept for reuse, so a loop over one must not start the same SQL again.
// db_run returns the id of the last row inserted.
int64_t db_run(struct db *db, const char *sql, const char *types, ...);
// For `while (db_next(db, rows))`. Text parameters are copied.
sqlite3_stmt *db_select(struct db *db, const char *sql, const char *types, ...);
bool db_next(struct db *db, sqlite3_stmt *rows);
// The first column of the first row; NaN if there is none or it is NULL.
double db_number(struct db *db, const char *sql, const char *types, ...);
// The kept statement, reset, for a caller that binds its parameters itself. NULL after a failure.
sqlite3_stmt *db_statement(struct db *db, const char *sql);
// Runs any number of statements with no parameters.
void db_script(struct db *db, const char *sql);

// A column of the current row, by name. NULL reads as NULL, NaN and INT64_MIN.
const char *row_text(sqlite3_stmt *row, const char *column);
double row_number(sqlite3_stmt *row, const char *column);
int64_t row_integer(sqlite3_stmt *row, const char *column);
