// Opens an SQLite file that someone else wrote: read-only, with no side files beside it, and with
// its views, triggers and schema functions turned off. Work beyond what the size of the file
// explains ends with SQLITE_INTERRUPT.
#pragma once

#include <sqlite3.h>

#include "read/source.h"

bool foreign_db_recognises(struct slice head);
// Opens the file at `path`, or, when that is NULL or the source is compressed, a temporary copy of
// the source's bytes. On failure, reports why and returns NULL. Close it with sqlite3_close.
sqlite3 *foreign_db_open(struct source *source, const char *path);
// Why a call on the database ended with this status.
const char *foreign_db_fault(sqlite3 *database, int status);
bool foreign_db_has_table(sqlite3 *database, const char *table);
// A computed column does not count, because reading it would run the file's own formula.
bool foreign_db_has_column(sqlite3 *database, const char *table, const char *column);
