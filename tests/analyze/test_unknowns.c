// What an input does not say must not turn into a figure, a verdict or a second complaint.
#include "support/support.h"

#include "support/command.h"
#include "support/kineto_writer.h"
#include "support/launches.h"

#define RAW "testdata/nvidia/planted/before.raw.csv.zst"
#define SOURCE "testdata/nvidia/planted/before.source.csv.zst"

TEST(a_mean_alone_gives_no_spread)
{
    const char *path = scratch_file("stats.csv", "Name,Calls,TotalDurationNs,AverageNs,Percentage\n"
                                                 "many,10,5000,500,98\nonce,1,100,100,2\n");
    const cJSON *report = run_json("%s", path);
    assert_near(number_at(report, "kernels.0.time_ns"), 5000, 0);
    assert_null(item_at(report, "kernels.0.min_ns"));
    assert_null(item_at(report, "kernels.0.max_ns"));
    assert_null(item_at(report, "kernels.0.stddev_ns"));
    assert_near(number_at(report, "kernels.1.min_ns"), 100, 0);
    assert_true(
        cJSON_IsTrue(item_at(run_json("diff %s %s", path, path), "kernels.0.is_noise_assumed")));
}

TEST(kernels_with_nothing_to_compare_get_no_verdict)
{
    const char *path =
        scratch_file("untimed.csv", "Index,KernelName,gpu-id,grd,wgr\n0,k,0,1024,256\n");
    const cJSON *diff = run_json("diff %s %s", path, path);
    assert_non_null(text_at(diff, "kernels.0.name"));
    assert_null(text_at(diff, "kernels.0.verdict"));
    assert_string_equal(text_at(run_json("diff " SOURCE " " SOURCE), "kernels.0.verdict"), "same");
}

TEST(an_unknown_confidence_is_low)
{
    scratch_file("rules/own.rules", "rule r\n  cause barrier\n  when 1\n  saves 50%\n"
                                    "  confidence 1 / 0\n  why It waits.\n  fix Do not.\n");
    const cJSON *report =
        run_json("%s --rules %s", launches_file("run.csv", "k=100"), scratch_path("rules"));
    assert_string_equal(text_at(report, "kernels.0.findings.0.confidence"), "low");
}

TEST(a_lack_of_all_counters_is_said_once)
{
    const char *path = launches_file("times.csv", "k=100");
    const cJSON *check = run_json("check %s", path);
    assert_non_null(element_with(check, "diagnostics", "message", "lacks hardware counters"));
    assert_null(element_with(check, "diagnostics", "message", "some metrics"));
    assert_non_null(
        element_with(run_json("metrics %s", path), "diagnostics", "message", "some metrics"));
}

TEST(a_trace_says_which_kernels_counters_are_in_a_range)
{
    struct kineto trace = {0};
    kineto_host(&trace, "user_annotation", "reduce", 900, 50);
    kineto_launch(&trace, "total", 910, 1000, 2000);
    kineto_launch(&trace, "smooth", 960, 3000, 900);
    const cJSON *report = run_json(RAW " %s --range reduce", kineto_save(&trace, "trace.json", -1));
    assert_string_equal(text_at(report, "kernels.0.findings.0.cause"), "atomic_contention");
    assert_near(number_at(report, "kernels.0.time_ns"), 2e6, 0);
    assert_null(item_at(report, "kernels.1"));
    assert_non_null(element_with(report, "diagnostics", "message", "outside the range"));
    assert_int_equal(shell("gpuanalyze " RAW " --range reduce").status, 2);
}

TEST(a_limit_with_unknown_headroom_saves_null)
{
    const char *rules =
        scratch_file("limit.rules", "rule r\n  cause dram_bandwidth\n  when 1\n  saves 1 / 0\n"
                                    "  why It streams.\n  fix Read less.\n");
    const char *run = format_text("%s --rules %s", launches_file("run.csv", "k=100"), rules);
    const cJSON *finding = item_at(run_json("%s", run), "kernels.0.findings.0");
    assert_string_equal(text_at(finding, "cause"), "dram_bandwidth");
    assert_null(item_at(finding, "saved_ns"));
    assert_null(item_at(finding, "saved_share"));
    const char *text = shell("gpuanalyze %s", run).out;
    assert_contains(text, "gain unknown");
    assert_lacks(text, "to gain");
    const cJSON *diff = run_json("diff %s %s", launches_file("run.csv", "k=100"), run);
    assert_string_equal(text_at(diff, "kernels.0.causes.0.change"), "remains");
}

TEST(a_whole_breakdown_is_not_called_unchecked)
{
    const char *text = shell("gpuanalyze " SOURCE).out;
    assert_contains(text, "stalled");
    assert_lacks(shell("gpuanalyze " SOURCE " --format json").out, "stall breakdown");
    assert_contains(shell("gpuanalyze %s --format json", launches_file("run.csv", "k=100")).out,
                    "stall breakdown");
}

TEST(the_first_process_of_a_stream_counts_as_a_rank)
{
    struct buffer page = {0};
    buffer_add(&page, "ID,Process ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n");
    for (int i = 0; i < 100000; i++)
        buffer_printf(&page, "%d,%d,k(int),gpu__time_duration.sum,us,20\n", i, i < 99999 ? 7 : 8);
    const char *text = shell("gzip <%s | gpuanalyze -", scratch_file("ranks.csv", page.bytes)).out;
    buffer_free(&page);
    assert_contains(text, "2 ranks");
    assert_contains(text, "the first process is the slowest");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mean_alone_gives_no_spread),
        cmocka_unit_test(kernels_with_nothing_to_compare_get_no_verdict),
        cmocka_unit_test(an_unknown_confidence_is_low),
        cmocka_unit_test(a_lack_of_all_counters_is_said_once),
        cmocka_unit_test(a_trace_says_which_kernels_counters_are_in_a_range),
        cmocka_unit_test(a_limit_with_unknown_headroom_saves_null),
        cmocka_unit_test(a_whole_breakdown_is_not_called_unchecked),
        cmocka_unit_test(the_first_process_of_a_stream_counts_as_a_rank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
