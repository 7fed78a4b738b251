// What the user is told about ranks, passes and timelines that are given together.
#include "support/command.h"
#include "support/support.h"

#define COUNTERS "Index,KernelName,BeginNs,EndNs,SQ_WAVES\n"
#define TRACE "Kind,Agent_Id,Queue_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp\n"

static const char *message_of(const cJSON *report, const char *code)
{
    const cJSON *diagnostic = element_with(report, "diagnostics", "code", code);
    assert_non_null(diagnostic);
    return text_at(diagnostic, "message");
}

TEST(the_slow_rank_of_a_counter_run_is_named)
{
    scratch_file("w/0/pmc_perf.csv", COUNTERS "0,k,1000,2000,1\n");
    scratch_file("w/1/pmc_perf.csv", COUNTERS "0,k,1000,3000,1\n");
    assert_contains(message_of(run_json("%s", scratch_path("w")), "slow_rank"), "rank 1 ");
    scratch_file("w/1/pmc_perf.csv", COUNTERS "0,k,1000,2050,1\n");
    assert_null(
        element_with(run_json("%s", scratch_path("w")), "diagnostics", "code", "slow_rank"));
}

TEST(counters_that_cover_part_of_a_timeline_say_so)
{
    const char *trace = scratch_file("trace.csv", TRACE "KERNEL_DISPATCH,1,1,k,1,10,20\n"
                                                        "KERNEL_DISPATCH,1,1,k,2,20,30\n"
                                                        "KERNEL_DISPATCH,1,1,j,3,30,40\n");
    const char *counters = scratch_file("counters.csv", COUNTERS "0,k,10,20,1\n");
    const char *message = message_of(run_json("%s %s", trace, counters), "unmatched_dispatches");
    assert_contains(message, "the 3 dispatches in the timeline and causes from the 1 ");
    assert_contains(message, "no counters for 1 traced kernel");
    counters = scratch_file("counters.csv", COUNTERS "0,other,10,20,1\n");
    assert_contains(message_of(run_json("%s %s", trace, counters), "several_runs"),
                    "no kernel in common");
}

TEST(tables_of_unrelated_runs_are_doubted)
{
    assert_contains(message_of(run_json("%s", shared_path("corpus/amd/rocprof-v3/sdk_samples")),
                               "several_runs"),
                    "different runs");
}

TEST(a_time_from_another_launch_gives_no_roofline)
{
    const char *sysinfo =
        scratch_file("sysinfo.csv", "gpu_arch,cu_per_gpu,max_sclk,hbm_bw\ngfx90a,104,1700,1638\n");
    const char *counters = scratch_file(
        "wrong.csv", "Index,KernelName,BeginNs,EndNs,GRBM_GUI_ACTIVE\n0,k,1000,14000,2670000\n");
    const cJSON *report = run_json("%s %s", counters, sysinfo);
    assert_contains(text_at(report, "kernels.0.remark"), "cannot be trusted");
    assert_null(item_at(report, "kernels.0.roofline.0"));
}

TEST(a_source_export_alone_orders_kernels_by_samples)
{
    const cJSON *report = run_json(
        "%s", scratch_file("source.csv", "\"Kernel Name\",\"a\"\n"
                                         "\"Address\",\"Source\",\"# Samples\",\"stall_wait\"\n"
                                         "\"0x10\",\"NOP\",\"1\",\"1\"\n"
                                         "\"Kernel Name\",\"b\"\n"
                                         "\"Address\",\"Source\",\"# Samples\",\"stall_wait\"\n"
                                         "\"0x20\",\"NOP\",\"9\",\"9\"\n"));
    assert_string_equal(text_at(report, "kernels.0.name"), "b");
    assert_null(item_at(report, "kernels.0.dispatches"));
}

TEST(a_misspelt_kernel_gets_a_suggestion)
{
    struct outcome outcome =
        shell("gpuanalyze -k vecopy %s", scratch_file("k.csv", COUNTERS "0,vecCopy(int),1,2,1\n"));
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "did you mean --kernel vecCopy?");
}

TEST(a_range_has_no_launch_shape)
{
    const cJSON *report = run_json("testdata/nvidia/ranges/range.ncu-rep.zst");
    assert_string_equal(text_at(report, "kernels.0.name"), "range");
    assert_null(element_with(report, "bottlenecks", "cause", "load_imbalance"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_slow_rank_of_a_counter_run_is_named),
        cmocka_unit_test(counters_that_cover_part_of_a_timeline_say_so),
        cmocka_unit_test(tables_of_unrelated_runs_are_doubted),
        cmocka_unit_test(a_time_from_another_launch_gives_no_roofline),
        cmocka_unit_test(a_source_export_alone_orders_kernels_by_samples),
        cmocka_unit_test(a_misspelt_kernel_gets_a_suggestion),
        cmocka_unit_test(a_range_has_no_launch_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
