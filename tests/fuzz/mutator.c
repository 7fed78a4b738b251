// Changes that libFuzzer's own, which flip and move bytes, seldom make: an extreme value in place
// of a number in text, or of a cell in a database whose pages stay valid.
#include <ctype.h>
#include <sqlite3.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/memory.h"
#include "read/foreign_db.h"

// NOLINTBEGIN(readability-identifier-naming)
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);
// NOLINTEND(readability-identifier-naming)

// Each is also valid SQL.
static const char *const extremes[] = {"0",
                                       "1",
                                       "2",
                                       "-1",
                                       "0.5",
                                       "65535",
                                       "2147483648",
                                       "4294967295",
                                       "4611686018427387903",
                                       "9223372036854775807",
                                       "-9223372036854775808",
                                       "1e-320",
                                       "1e308",
                                       "1e999",
                                       "null",
                                       "''",
                                       "'x'"};

static size_t below(size_t count, unsigned *seed)
{
    return (size_t)rand_r(seed) % count;
}

static const char *any_extreme(unsigned *seed)
{
    return extremes[below(COUNT_OF(extremes), seed)];
}

// These two return the new size, or 0 if they changed nothing.
static size_t replace_number(uint8_t *bytes, size_t size, size_t room, unsigned *seed)
{
    size_t start = below(size, seed);
    while (start < size && !isdigit(bytes[start]))
        start++;
    size_t end = start;
    while (end < size && (isdigit(bytes[end]) || bytes[end] == '.'))
        end++;
    struct slice value = slice_of(any_extreme(seed));
    size_t new_size = size - (end - start) + value.length;
    if (start == size || new_size > room)
        return 0;
    memmove(bytes + start + value.length, bytes + end, size - end);
    memcpy(bytes + start, value.text, value.length);
    return new_size;
}

static void change_a_row(sqlite3 *database, unsigned *seed)
{
    static const char *const changes[] = {
        "UPDATE OR REPLACE \"%w\" SET \"%w\" = %s WHERE rowid %% 3 = %d",
        "UPDATE OR REPLACE \"%w\" SET \"%w\" = %s WHERE rowid = %d + 1",
        "DELETE FROM \"%w\" WHERE \"%w\" IS NOT %s AND rowid %% 3 = %d"};
    sqlite3_stmt *column = NULL;
    sqlite3_prepare_v2(database,
                       "WITH c AS (SELECT t.name, c.name FROM sqlite_schema AS t,"
                       " pragma_table_info(t.name) AS c WHERE t.type = 'table')"
                       " SELECT * FROM c LIMIT 1 OFFSET ? % max(1, (SELECT count(*) FROM c))",
                       -1, &column, NULL);
    sqlite3_bind_int(column, 1, rand_r(seed));
    char *sql = NULL;
    if (column && sqlite3_step(column) == SQLITE_ROW) {
        const char *change = changes[below(COUNT_OF(changes), seed)], *value = any_extreme(seed);
        sql = sqlite3_mprintf(change, sqlite3_column_text(column, 0),
                              sqlite3_column_text(column, 1), value, (int)below(3, seed));
    }
    sqlite3_finalize(column);
    sqlite3_exec(database, sql, NULL, NULL, NULL);
    sqlite3_free(sql);
}

static size_t replace_cells(uint8_t *bytes, size_t size, size_t room, unsigned *seed)
{
    sqlite3 *database;
    sqlite3_int64 new_size = 0;
    sqlite3_open(":memory:", &database);
    sqlite3_deserialize(database, "main", bytes, (sqlite3_int64)size, (sqlite3_int64)room, 0);
    change_a_row(database, seed);
    if (sqlite3_total_changes(database))
        sqlite3_serialize(database, "main", &new_size, SQLITE_SERIALIZE_NOCOPY);
    sqlite3_close(database);
    return new_size > 0 ? (size_t)new_size : 0;
}

// NOLINTNEXTLINE(readability-identifier-naming)
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    size_t new_size = 0;
    if (foreign_db_recognises((struct slice){(const char *)bytes, size}))
        new_size = below(4, &seed) ? replace_cells(bytes, size, room, &seed) : 0;
    else if (size && !below(4, &seed))
        new_size = replace_number(bytes, size, room, &seed);
    return new_size ? new_size : LLVMFuzzerMutate(bytes, size, room);
}
