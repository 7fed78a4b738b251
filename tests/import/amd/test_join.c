// The join, on passes small enough to check by eye.
#include "support/capture.h"
#include "support/support.h"

#define WIDE                                                                                       \
    "Dispatch_ID,Kernel_Name,GPU_ID,Grid_Size,Workgroup_Size,Start_Timestamp,End_Timestamp,"
#define LONG                                                                                       \
    "Dispatch_Id,Kernel_Name,Agent_Id,Process_Id,Grid_Size,Counter_Name,Counter_Value,"            \
    "Start_Timestamp,End_Timestamp\n"

static struct capture *import_directory(const char *name, size_t dispatches)
{
    struct capture *capture = capture_import(scratch_path(name), NULL);
    assert_true(capture->succeeded);
    assert_int_equal(capture->dispatches.count, dispatches);
    return capture;
}

static const struct dispatch *dispatch_at(const struct capture *capture, size_t index)
{
    return &capture->dispatches.items[index].dispatch;
}

// The counter of every dispatch, as text.
static const char *column(const struct capture *capture, const char *counter)
{
    const char *text = "";
    for (size_t i = 0; i < capture->dispatches.count; i++)
        text = format_text("%s%s%g", text, i ? " " : "", capture_value(capture, i, counter));
    return text;
}

TEST(launches_pair_by_kernel_and_occurrence_in_any_order)
{
    scratch_file("order/pmc_perf_0.csv",
                 WIDE "A\n0,a.kd,0,512,256,10,20,1\n"
                      "1,b.kd,0,512,256,30,40,2\n2,a.kd,0,512,256,50,60,3\n");
    scratch_file("order/pmc_perf_1.csv", WIDE "B\n2,a,0,512,256,50,80,30\n"
                                              "1,a,0,512,256,10,40,10\n0,b,0,512,256,1,11,20\n");
    struct capture *capture = import_directory("order", 3);
    assert_string_equal(column(capture, "A"), "1 2 3");
    assert_string_equal(column(capture, "B"), "10 20 30");
    assert_string_equal(column(capture, "passes.duration_spread"), "1 0 1");
    assert_near(dispatch_at(capture, 0)->duration_ns, 20, 0);
    assert_near(dispatch_at(capture, 0)->blocks, 2, 0);
    assert_int_equal(capture->run.diagnostics.list.count, 0);
    capture_free(capture);
}

TEST(a_lost_or_cut_row_leaves_a_gap_and_a_warning)
{
    scratch_file("gap/pmc_perf_0.csv", WIDE "A\n0,a,0,64,64,1,2,1\n2,a,0,64,64,5,6,3\n");
    scratch_file("gap/pmc_perf_1.csv",
                 WIDE "B\n0,a,0,64,64,1,2,1\n1,a,0,64,64,3,4,2\n2,a,0,64,64,5,6,3\n");
    scratch_file("gap/pmc_perf_2.csv", WIDE "C\n0,a,0,64,64,1,2,1\n1,a,0,64,64,3,4,2\n2,a,0,6");
    struct capture *capture = import_directory("gap", 3);
    assert_string_equal(column(capture, "A"), "1 nan 3");
    assert_string_equal(column(capture, "C"), "1 2 nan");
    assert_contains(capture_message(capture, "unmatched_dispatches"),
                    "pmc_perf_0.csv and pmc_perf_2.csv");
    assert_contains(capture_message(capture, "truncated"), "middle of a row");
    capture_free(capture);
}

TEST(a_grid_that_varies_does_not_multiply_the_time)
{
    scratch_file("grid/pmc_perf_0.csv", WIDE "A\n0,a,0,64,64,1,2,1\n1,a,0,128,64,3,4,2\n");
    scratch_file("grid/pmc_perf_1.csv", WIDE "B\n0,a,0,192,64,1,2,7\n1,a,0,64,64,3,4,8\n");
    struct capture *capture = import_directory("grid", 2);
    assert_string_equal(column(capture, "B"), "8 7");
    assert_contains(capture_message(capture, "unmatched_dispatches"), "another grid size");
    capture_free(capture);
}

TEST(gpus_are_kept_apart)
{
    scratch_file("gpus/pmc_perf_0.csv", WIDE "A\n0,a,2,64,64,1,2,2\n1,a,3,64,64,3,4,3\n");
    scratch_file("gpus/pmc_perf_1.csv", WIDE "B\n0,a,3,64,64,1,2,3\n1,a,2,64,64,3,4,2\n");
    struct capture *capture = import_directory("gpus", 2);
    assert_string_equal(column(capture, "B"), "2 3");
    assert_int_equal(capture->run.devices.items[dispatch_at(capture, 1)->device].number, 3);
    capture_free(capture);
}

TEST(a_counter_in_several_passes_is_their_median)
{
    scratch_file("again/pmc_perf_0.csv", WIDE "A,G\n0,a,0,64,64,1,2,1,900\n");
    scratch_file("again/pmc_perf_1.csv", WIDE "B,G\n0,a,0,64,64,1,2,1,100\n");
    scratch_file("again/pmc_perf_2.csv", WIDE "C,G\n0,a,0,64,64,1,2,1,110\n");
    struct capture *capture = import_directory("again", 1);
    assert_string_equal(column(capture, "G"), "110");
    capture_free(capture);
}

TEST(the_merged_file_settles_dispatches_times_and_repeats)
{
    scratch_file("merged/pmc_perf.csv", WIDE "SQ_WAVES,SQ_WAVES_13,SQ_WAVES_EQ_64,obj,obj_1\n"
                                             "1,a,0,64,64,100,150.5,4,5,6,0x1,0x2\n");
    scratch_file("merged/timestamps.csv", "Index,KernelName,BeginNs,EndNs\n0,a,1,2\n1,a,3,4\n");
    scratch_file("merged/SQ_INST_LEVEL_VMEM.csv",
                 WIDE "SQ_WAVES,SQ_INSTS_VMEM,SQ_ACCUM_PREV_HIRES\n"
                      "0,a,0,64,64,1,9999,1,1,1\n1,a,0,64,64,1,9999,9,20,800\n");
    struct capture *capture = import_directory("merged", 1);
    assert_near(dispatch_at(capture, 0)->duration_ns, 51, 0);
    assert_string_equal(column(capture, "SQ_WAVES"), "4");
    assert_string_equal(column(capture, "SQ_WAVES_13"), "nan");
    assert_string_equal(column(capture, "SQ_WAVES_EQ_64"), "6");
    assert_string_equal(column(capture, "SQ_INST_LEVEL_VMEM_ACCUM"), "800");
    assert_string_equal(column(capture, "SQ_INST_LEVEL_VMEM_BASE"), "20");
    assert_contains(capture_message(capture, "unmatched_dispatches"), "not in the merged file");
    capture_free(capture);
}

TEST(long_rows_sum_instances_but_not_stacked_passes)
{
    scratch_file("long/pmc_perf.csv", LONG "1,a,Agent 2,7,64,A,1,10,20\n"
                                           "2,b,Agent 2,7,64,A,5,30,40\n"
                                           "1,a,Agent 2,7,64,A,2,10,20\n"
                                           "1,b,Agent 2,7,64,A,7,110,140\n"
                                           "1,b,Agent 2,7,64,B,8,110,140\n"
                                           "2,a,Agent 2,7,64,B,9,150,160\n");
    struct capture *capture = import_directory("long", 2);
    size_t a = strcmp(capture_kernel_name(capture, 0), "a") ? 1 : 0;
    assert_near(capture_value(capture, a, "A"), 3, 0);
    assert_near(capture_value(capture, a, "B"), 9, 0);
    assert_near(capture_value(capture, 1 - a, "A"), 6, 0);
    assert_near(dispatch_at(capture, 1 - a)->duration_ns, 20, 0);
    capture_free(capture);
}

TEST(multiplexed_launches_borrow_from_their_like)
{
    scratch_file("multiplexed/results_pmc_perf_0.csv",
                 LONG "1,a,0,7,64,A,1,1,2\n2,a,0,7,64,B,2,3,4\n3,a,0,7,64,A,3,5,6\n"
                      "4,a,0,7,64,B,4,7,8\n5,once,0,7,64,A,5,9,10\n");
    struct capture *capture = import_directory("multiplexed", 5);
    assert_string_equal(column(capture, "A"), "1 1 3 3 5");
    assert_string_equal(column(capture, "B"), "2 2 2 4 nan");
    assert_non_null(capture_message(capture, "multiplexed"));
    capture_free(capture);
}

TEST(ranks_in_directories)
{
    scratch_file("job/0/MI200/pmc_perf.csv", WIDE "A\n0,a,0,64,64,10,20,1\n");
    scratch_file("job/1/MI200/pmc_perf.csv", WIDE "A\n0,a,0,64,64,10,30,2\n");
    struct capture *capture = import_directory("job", 2);
    assert_int_equal(dispatch_at(capture, 1)->rank, 1);
    assert_near(dispatch_at(capture, 1)->duration_ns, 20, 0);
    capture_free(capture);
}

TEST(ranks_in_files_follow_their_gpu_from_pass_to_pass)
{
    scratch_file("pids/pmc_1/host/10_counter_collection.csv", LONG "1,a,2,10,64,A,2,1,2\n");
    scratch_file("pids/pmc_1/host/11_counter_collection.csv", LONG "1,a,3,11,64,A,3,1,2\n");
    scratch_file("pids/pmc_2/host/20_counter_collection.csv", LONG "1,a,3,20,64,B,3,1,2\n");
    scratch_file("pids/pmc_2/host/21_counter_collection.csv", LONG "1,a,2,21,64,B,2,1,2\n");
    struct capture *capture = import_directory("pids", 2);
    assert_string_equal(column(capture, "A"), "2 3");
    assert_string_equal(column(capture, "B"), "2 3");
    assert_int_equal(dispatch_at(capture, 1)->rank, 1);
    capture_free(capture);
}

TEST(more_values_than_the_spool_holds_in_memory)
{
    enum { ROWS = 4500, COLUMNS = 1000 };
    for (int pass = 0; pass < 2; pass++) {
        struct buffer text = {0};
        buffer_add(&text, "Index,KernelName");
        for (int i = 0; i < COLUMNS; i++)
            buffer_printf(&text, ",C%d[%d]", pass, i);
        for (int row = 0; row < ROWS; row++) {
            int id = pass ? ROWS - 1 - row : row;
            buffer_printf(&text, "\n%d,a,%d", id, id);
            for (int i = 1; i < COLUMNS; i++)
                buffer_add(&text, ",1");
        }
        scratch_bytes(format_text("large/pmc_perf_%d.csv", pass), buffer_slice(&text));
        buffer_free(&text);
    }
    struct capture *capture = import_directory("large", ROWS);
    for (size_t row = 0; row < ROWS; row++) {
        assert_near(capture_value(capture, row, "C0[0]"), row, 0);
        assert_near(capture_value(capture, row, "C1[0]"), row, 0);
        assert_near(capture_value(capture, row, "C1[999]"), 1, 0);
    }
    capture_free(capture);
}

TEST(a_sum_holds_over_its_bare_counter_in_any_order)
{
    for (int first = 0; first < 2; first++) {
        scratch_file(format_text("twins/pmc_perf_%d.csv", first),
                     WIDE "A\n0,a,0,64,64,1,2,1\n1,a,0,64,64,3,4,2\n");
        scratch_file(format_text("twins/pmc_perf_%d.csv", !first),
                     WIDE "A_sum\n0,a,0,64,64,1,2,8\n");
        struct capture *capture = import_directory("twins", 2);
        assert_string_equal(column(capture, "A"), "8 2");
        assert_string_equal(column(capture, "A_sum"), "8 2");
        capture_free(capture);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(launches_pair_by_kernel_and_occurrence_in_any_order),
        cmocka_unit_test(a_lost_or_cut_row_leaves_a_gap_and_a_warning),
        cmocka_unit_test(a_grid_that_varies_does_not_multiply_the_time),
        cmocka_unit_test(gpus_are_kept_apart),
        cmocka_unit_test(a_counter_in_several_passes_is_their_median),
        cmocka_unit_test(the_merged_file_settles_dispatches_times_and_repeats),
        cmocka_unit_test(long_rows_sum_instances_but_not_stacked_passes),
        cmocka_unit_test(multiplexed_launches_borrow_from_their_like),
        cmocka_unit_test(ranks_in_directories),
        cmocka_unit_test(ranks_in_files_follow_their_gpu_from_pass_to_pass),
        cmocka_unit_test(more_values_than_the_spool_holds_in_memory),
        cmocka_unit_test(a_sum_holds_over_its_bare_counter_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
