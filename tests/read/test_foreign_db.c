#include "read/foreign_db.h"
#include "support/support.h"

static size_t warnings_on_opening(const char *path)
{
    struct diagnostics diagnostics = {0};
    struct source *source = source_open(path, &diagnostics, NULL);
    sqlite3 *database = foreign_db_open(source, path);
    assert_true(foreign_db_has_table(database, "launch"));
    size_t count = diagnostics_count(&diagnostics, SEVERITY_WARNING);
    sqlite3_close(database);
    source_close(source);
    diagnostics_free(&diagnostics);
    return count;
}

TEST(rows_still_in_the_write_ahead_log_are_not_lost_in_silence)
{
    const char *path = scratch_path("live.db");
    sqlite3 *writer;
    assert_int_equal(sqlite3_open(path, &writer), SQLITE_OK);
    assert_int_equal(
        sqlite3_exec(
            writer,
            "CREATE TABLE launch (ns); PRAGMA journal_mode = WAL; INSERT INTO launch VALUES (1)",
            NULL, NULL, NULL),
        SQLITE_OK);
    assert_int_equal(warnings_on_opening(path), 1);
    assert_int_equal(sqlite3_exec(writer, "PRAGMA wal_checkpoint(TRUNCATE)", NULL, NULL, NULL),
                     SQLITE_OK);
    assert_int_equal(warnings_on_opening(path), 0);
    sqlite3_close(writer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_still_in_the_write_ahead_log_are_not_lost_in_silence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
