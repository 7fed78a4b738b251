#include "store/db.h"

#include <assert.h>
#include <math.h>

#include "base/embedded.h"
#include "base/memory.h"

static bool check(struct db *db, int status)
{
    bool fine = status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE;
    if (status == SQLITE_NOMEM)
        memory_exhausted();
    if (!fine && !db->error)
        db->error = xstrdup(sqlite3_errmsg(db->handle));
    return fine;
}

void db_script(struct db *db, const char *sql)
{
    if (!db->error)
        check(db, sqlite3_exec(db->handle, sql, NULL, NULL, NULL));
}

void db_create(struct db *db, const char *path)
{
    *db = (struct db){0};
    check(db,
          sqlite3_open_v2(path ? path : ":memory:", &db->handle,
                          SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL));
    // A row of a thousand counters then fits in a page, with little room left over.
    if (path)
        db_script(db, "PRAGMA page_size = 16384");
    // A file is written under a temporary name and renamed, so it needs no journal.
    db_script(db, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
    for (size_t i = 0; i < embedded_file_count; i++)
        if (slice_matches(slice_of(embedded_files[i].path), "schemas/*.sql"))
            db_script(db, embedded_files[i].text);
}

void db_commit(struct db *db)
{
    VEC_EACH (statement, &db->statements)
        sqlite3_reset(*statement);
    db_script(db, "COMMIT");
}

const char *db_error(const struct db *db)
{
    return db->error;
}

void db_close(struct db *db)
{
    VEC_EACH (statement, &db->statements)
        sqlite3_finalize(*statement);
    VEC_FREE(&db->statements);
    intern_free(&db->statement_keys);
    sqlite3_close(db->handle);
    free(db->error);
    *db = (struct db){0};
}

static int bind_next(sqlite3_stmt *statement, int index, char type, va_list *arguments)
{
    if (type == 't')
        return sqlite3_bind_text(statement, index, va_arg(*arguments, const char *), -1,
                                 SQLITE_TRANSIENT);
    if (type == 'd') {
        double value = va_arg(*arguments, double);
        return sqlite3_bind_double(statement, index, isfinite(value) ? value : NAN);
    }
    if (type == 'n')
        return sqlite3_bind_int(statement, index, va_arg(*arguments, int));
    assert(type == 'i' || type == 'u');
    int64_t value = type == 'i' ? va_arg(*arguments, int64_t) : va_arg(*arguments, uint32_t);
    if (value == (type == 'i' ? INT64_MIN : NO_ID))
        return sqlite3_bind_null(statement, index);
    return sqlite3_bind_int64(statement, index, value);
}

sqlite3_stmt *db_statement(struct db *db, const char *sql)
{
    if (db->error)
        return NULL;
    uint32_t id = intern_add(&db->statement_keys, slice_of(sql));
    VEC_EXTEND(&db->statements, (size_t)id + 1);
    sqlite3_stmt **statement = &db->statements.items[id];
    if (!*statement && !check(db, sqlite3_prepare_v2(db->handle, sql, -1, statement, NULL)))
        return NULL;
    sqlite3_reset(*statement);
    return *statement;
}

static sqlite3_stmt *prepare(struct db *db, const char *sql, const char *types, va_list *arguments)
{
    sqlite3_stmt *statement = db_statement(db, sql);
    if (!statement)
        return NULL;
    assert((int)strlen(types) == sqlite3_bind_parameter_count(statement));
    for (int i = 0; types[i]; i++)
        check(db, bind_next(statement, i + 1, types[i], arguments));
    return statement;
}

sqlite3_stmt *db_select(struct db *db, const char *sql, const char *types, ...)
{
    va_list arguments;
    va_start(arguments, types);
    sqlite3_stmt *rows = prepare(db, sql, types, &arguments);
    va_end(arguments);
    return rows;
}

bool db_next(struct db *db, sqlite3_stmt *rows)
{
    if (db->error)
        return false;
    int status = sqlite3_step(rows);
    return check(db, status) && status == SQLITE_ROW;
}

int64_t db_run(struct db *db, const char *sql, const char *types, ...)
{
    va_list arguments;
    va_start(arguments, types);
    db_next(db, prepare(db, sql, types, &arguments));
    va_end(arguments);
    return db->error ? 0 : sqlite3_last_insert_rowid(db->handle);
}

static double number_at(sqlite3_stmt *row, int index)
{
    return sqlite3_column_type(row, index) == SQLITE_NULL ? NAN : sqlite3_column_double(row, index);
}

double db_number(struct db *db, const char *sql, const char *types, ...)
{
    va_list arguments;
    va_start(arguments, types);
    sqlite3_stmt *rows = prepare(db, sql, types, &arguments);
    va_end(arguments);
    double number = db_next(db, rows) ? number_at(rows, 0) : NAN;
    sqlite3_reset(rows);
    return number;
}

static int index_of(sqlite3_stmt *row, const char *column)
{
    for (int index = 0; index < sqlite3_column_count(row); index++) {
        const char *name = sqlite3_column_name(row, index);
        if (!name)
            memory_exhausted();
        if (!strcmp(name, column))
            return index;
    }
    assert(false && "the statement has no such column");
    return -1;
}

const char *row_text(sqlite3_stmt *row, const char *column)
{
    return (const char *)sqlite3_column_text(row, index_of(row, column));
}

double row_number(sqlite3_stmt *row, const char *column)
{
    return number_at(row, index_of(row, column));
}

int64_t row_integer(sqlite3_stmt *row, const char *column)
{
    int index = index_of(row, column);
    return sqlite3_column_type(row, index) == SQLITE_NULL ? INT64_MIN
                                                          : sqlite3_column_int64(row, index);
}
