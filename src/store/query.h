// Runs a user's SQL, which may only read. The result is whole before any of it is shown, so that a
// late failure leaves no half of a document.
#pragma once

#include "base/diagnostics.h"
#include "store/db.h"

struct query_cell {
    const char *text; // NULL for NULL; a blob in hexadecimal
    bool is_number;
};

struct query_result {
    struct intern columns;        // distinct: a second "id" becomes "id:1"
    VEC(struct query_cell) cells; // row by row
    struct arena arena;
};

// False after reporting an error. Free the result either way.
bool query_run(struct query_result *result, struct db *db, const char *sql,
               struct diagnostics *diagnostics);
void query_result_free(struct query_result *result);
