// `gpuanalyze query`, the manual's examples, and the stored format that users already have.
#include "support/stored.h"

#define AMD "testdata/amd/workloads/copy_and_fma/MI200"

static struct outcome query(const char *sql, const char *format)
{
    return shell("gpuanalyze query --format %s \"$(cat %s)\" " AMD, format,
                 scratch_file("query.sql", sql));
}

TEST(every_column_and_digit_is_shown)
{
    const char *sql =
        "SELECT 1 AS _a, 2 AS is_b, -3 AS is_b, 1e9 + 0.5 AS c, NULL AS d, x'0a' AS e";
    assert_string_equal(query(sql, "csv").out, "_a,is_b,is_b:1,c,d,e\n1,2,-3,1000000000.5,,0a\n");
    assert_contains(query(sql, "markdown").out, "| 1 | 2 | -3 | 1000000000.5 | NULL | 0a |");
    const cJSON *json = run_json("query \"%s\" " AMD, sql);
    assert_near(number_at(json, "rows.0._a"), 1, 0);
    assert_near(number_at(json, "rows.0.is_b"), 2, 0);
    assert_contains(query("SELECT printf('%0300d', 7)", "text").out, format_text("%0300d", 7));
    assert_string_equal(query("SELECT 1 WHERE 0", "text").out, "No rows.\n");
}

TEST(bad_sql_and_writes_get_one_error)
{
    const char *attach = format_text("ATTACH '%s' AS other", scratch_path("other.db"));
    const char *const cases[][2] = {
        {"SELEC 1", "syntax error"},
        {"SELECT \"nope\" FROM kernel", "no such column"},
        {"SELECT 1; SELECT 2", "one statement"},
        {" ", "empty"},
        {"SELECT 1 UNION ALL SELECT abs(-9223372036854775807 - 1)", "overflow"},
        {"DELETE FROM kernel RETURNING id", "only read"},
        {"PRAGMA user_version = 7", "only read"},
        {"COMMIT", "only read"},
        {attach, "only read"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome outcome = query(cases[i][0], "csv");
        assert_int_equal(outcome.status, 2);
        assert_string_equal(outcome.out, "");
        assert_contains(outcome.err, cases[i][1]);
        assert_lacks(outcome.err, "warning");
    }
    assert_int_not_equal(shell("ls %s", scratch_path("other.db")).status, 0);
}

static const char *examples_in(const char *language)
{
    return shell("sed -n '/^```%s$/,/^```$/{/^```/!p}' docs/database.md", language).out;
}

TEST(the_manuals_examples_work)
{
    struct outcome outcome =
        shell("ln -s \"$PWD/testdata\" %s && cd %s && sh -e %s", scratch_path("testdata"),
              scratch_path(""), scratch_file("examples.sh", examples_in("sh")));
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, "rank 1, GPU 0");
    size_t count = 0;
    for (struct slice rest = slice_of(examples_in("sql")); slice_trim(rest).length; count++) {
        struct slice sql = slice_take_until(&rest, ';');
        assert_non_null(item_at(
            run_json("query \"%.*s\" %s", SLICE_ARGS(sql), scratch_path("run.db")), "rows.0"));
    }
    assert_int_equal(count, 4);
}

TEST(a_file_of_format_1_still_opens)
{
    const char *path = "testdata/stored/format-1.db.zst";
    struct outcome sums =
        shell("gpuanalyze query --format csv 'SELECT (SELECT count(*) FROM dispatch),"
              " (SELECT total(SQ_WAVES) FROM counters), (SELECT count(*) FROM site),"
              " (SELECT total(value) FROM site_value), (SELECT count(*) FROM trace),"
              " (SELECT sum(duration_ns) FROM trace)' %s",
              path);
    assert_contains(sums.out, "\n3,1056768,2208,3230752125,2740,149395284\n");
    const cJSON *report = run_json("%s", path);
    assert_true(number_at(report, "timelines.0.compute_ns") > 0);
    assert_non_null(text_at(report, "bottlenecks.0.cause"));
    assert_non_null(item_at(kernel_named(report, "copy"), "breakdown"));
}

// Debian's interpreter is the one that sees python3-pandas.
TEST(the_manuals_pandas_example_works)
{
    if (shell("PATH=/usr/bin:$PATH python3 -c 'import pandas'").status != 0) {
        print_message("needs pandas\n");
        skip();
    }
    struct outcome outcome = shell("gpuanalyze import " AMD
                                   " -o %s && cd %s && PATH=/usr/bin:$PATH python3 %s | tr -s ' '",
                                   scratch_path("pandas/run.db"), scratch_path("pandas"),
                                   scratch_file("example.py", examples_in("python")));
    assert_contains(outcome.out, "fma_loop(float*) [clone .kd] 200000.0 8192.0\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_column_and_digit_is_shown),
        cmocka_unit_test(bad_sql_and_writes_get_one_error),
        cmocka_unit_test(the_manuals_examples_work),
        cmocka_unit_test(a_file_of_format_1_still_opens),
        cmocka_unit_test(the_manuals_pandas_example_works),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
