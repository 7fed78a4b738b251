#include "store/query.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/memory.h"

static const char READ_ONLY[] = "a query may only read the run";

// SQLite counts these as read-only, and runs some pragmas as soon as it compiles them.
static int authorise(void *context, int action, const char *name, const char *argument,
                     const char *schema, const char *view)
{
    (void)context, (void)argument, (void)schema, (void)view;
    if (action == SQLITE_PRAGMA)
        return slice_matches_ignoring_case(slice_of(name), "table_*") ? SQLITE_OK : SQLITE_DENY;
    bool is_refused = action == SQLITE_ATTACH || action == SQLITE_DETACH ||
                      action == SQLITE_TRANSACTION || action == SQLITE_SAVEPOINT;
    return is_refused ? SQLITE_DENY : SQLITE_OK;
}

// The fewest digits that read back as the same number.
static const char *number_text(struct arena *arena, double number)
{
    if (fabs(number) < 1e15 && number == floor(number))
        return arena_printf(arena, "%" PRId64, (int64_t)number);
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == number)
            break;
    }
    return arena_strdup(arena, text);
}

static const char *blob_text(struct arena *arena, const unsigned char *bytes, size_t count)
{
    char *text = arena_alloc(arena, count + 1, 2);
    for (size_t i = 0; i < count; i++)
        snprintf(text + 2 * i, 3, "%02x", bytes[i]);
    return text;
}

static struct query_cell cell_in(struct arena *arena, sqlite3_stmt *row, int column)
{
    int type = sqlite3_column_type(row, column);
    if (type == SQLITE_FLOAT) {
        double number = sqlite3_column_double(row, column);
        return (struct query_cell){number_text(arena, number), isfinite(number)};
    }
    if (type == SQLITE_BLOB) {
        const unsigned char *bytes = sqlite3_column_blob(row, column);
        return (struct query_cell){
            blob_text(arena, bytes, (size_t)sqlite3_column_bytes(row, column)), false};
    }
    return (struct query_cell){arena_strdup(arena, (const char *)sqlite3_column_text(row, column)),
                               type == SQLITE_INTEGER};
}

static void name_columns(struct query_result *result, sqlite3_stmt *rows)
{
    for (int column = 0; column < sqlite3_column_count(rows); column++) {
        const char *name = sqlite3_column_name(rows, column), *distinct = name;
        if (!name)
            memory_exhausted();
        for (int repeat = 1; intern_add(&result->columns, slice_of(distinct)) != (uint32_t)column;
             repeat++)
            distinct = arena_printf(&result->arena, "%s:%d", name, repeat);
    }
}

static const char *fault_of(sqlite3 *handle, int status)
{
    if (status == SQLITE_NOMEM)
        memory_exhausted();
    return status == SQLITE_AUTH ? READ_ONLY : sqlite3_errmsg(handle);
}

static bool has_statement(sqlite3 *handle, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    bool has = sqlite3_prepare_v2(handle, sql, -1, &statement, NULL) != SQLITE_OK || statement;
    sqlite3_finalize(statement);
    return has;
}

// Returns what is wrong, or NULL.
static const char *fetch(struct query_result *result, sqlite3 *handle, const char *sql,
                         sqlite3_stmt **rows)
{
    int status = sqlite3_prepare_v2(handle, sql, -1, rows, &sql);
    if (status != SQLITE_OK)
        return fault_of(handle, status);
    if (!*rows)
        return "it is empty";
    if (!sqlite3_stmt_readonly(*rows) || !sqlite3_column_count(*rows))
        return READ_ONLY;
    if (has_statement(handle, sql))
        return "give one statement at a time";
    name_columns(result, *rows);
    while ((status = sqlite3_step(*rows)) == SQLITE_ROW)
        for (int column = 0; column < sqlite3_column_count(*rows); column++)
            VEC_PUSH(&result->cells, cell_in(&result->arena, *rows, column));
    return status == SQLITE_DONE ? NULL : fault_of(handle, status);
}

static void report_fault(struct diagnostics *diagnostics, const char *fault)
{
    struct diagnostic *error =
        diagnose(diagnostics, SEVERITY_ERROR, "usage", NULL, 0, "cannot run the SQL: %s", fault);
    if (slice_starts_with(slice_of(fault), "no such table"))
        diagnostic_set_fix(diagnostics, error, "list the tables with PRAGMA table_list");
    else if (slice_starts_with(slice_of(fault), "no such column"))
        diagnostic_set_fix(diagnostics, error,
                           "list a table's columns with PRAGMA table_info(TABLE), and the counters"
                           " with SELECT * FROM counter_column; text goes in single quotes");
}

bool query_run(struct query_result *result, struct db *db, const char *sql,
               struct diagnostics *diagnostics)
{
    *result = (struct query_result){0};
    // Otherwise a mistyped "name" is a string, whose average is 0.
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    sqlite3_set_authorizer(db->handle, authorise, NULL);
    sqlite3_stmt *rows = NULL;
    const char *fault = fetch(result, db->handle, sql, &rows);
    if (fault)
        report_fault(diagnostics, fault);
    sqlite3_finalize(rows);
    sqlite3_set_authorizer(db->handle, NULL, NULL);
    return !fault;
}

void query_result_free(struct query_result *result)
{
    intern_free(&result->columns);
    VEC_FREE(&result->cells);
    arena_free(&result->arena);
}
