#include "analyze/source/blame.h"
#include "support/capture.h"
#include "support/site_sums.h"
#include "support/support.h"

#define COLUMNS "Sample_Timestamp,Exec_Mask,Dispatch_Id,Instruction,Instruction_Comment"
#define REASON "ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_"

static const char stochastic[] = COLUMNS
    ",Wave_Issued_Instruction,Stall_Reason\n"
    "1,255,1,\"global_load_dword v2, v[2:3], off\",/a/k.cpp:7,1," REASON "OTHER_WAIT\n"
    "2,255,1,s_waitcnt vmcnt(0),/a/k.cpp:9,0," REASON "WAITCNT\n"
    "3,255,1,s_waitcnt vmcnt(0),/a/k.cpp:9,0," REASON "WAITCNT\n"
    "4,255,2,s_barrier,/b/sync.h:3 -> /b/group.h:5 -> /a/k.cpp:20,0," REASON "BARRIER_WAIT\n"
    "5,255,2,s_endpgm,/a/k.cpp:?,0," REASON "ARBITER_NOT_WIN\n";

static const char *kernel_trace(const char *path, const char *first, const char *second)
{
    return scratch_file(path, format_text("Kind,Agent_Id,Queue_Id,Dispatch_Id,Kernel_Name,"
                                          "Correlation_Id,Start_Timestamp,End_Timestamp\n"
                                          "KERNEL_DISPATCH,2,1,1,%s,1,100,200\n"
                                          "KERNEL_DISPATCH,2,1,%s,sum,2,300,400\n",
                                          first, second));
}

static const char *kernel_of_site(const struct run *run, size_t site)
{
    return run->kernel_names.items[run->sites.list.items[site].kernel];
}

TEST(stochastic_samples_give_reasons_lines_and_producers)
{
    struct capture *capture = capture_import(scratch_file("alone.csv", stochastic), NULL);
    struct sites *sites = &capture->run.sites;
    assert_true(capture->succeeded);
    assert_string_equal(capture->run.devices.items[0].vendor, "amd");
    assert_contains(kernel_of_site(&capture->run, 0), "unnamed");
    assert_contains(diagnostics_find(&capture->run.diagnostics, "unmatched_dispatches")->fix,
                    "--kernel-trace");
    assert_int_equal(sites->list.count, 4);
    assert_near(sum_at_line(sites, "stall_selected", "k.cpp:7"), 1, 0);
    assert_near(sum_at_line(sites, "stall_other_wait", NULL), 0, 0);
    assert_near(sum_at_line(sites, "stall_arbiter_not_win", ""), 1, 0);
    assert_string_equal(place_text(sites, sites->list.items[2].place), "sync.h:3");
    assert_string_equal(place_text(sites, sites->list.items[2].call), "k.cpp:20");
    blame_producers(sites);
    assert_near(sum_at_line(sites, "blamed_waitcnt", "k.cpp:7"), 2, 0);
    capture_free(capture);
}

TEST(kernels_are_named_by_the_trace_of_the_same_process)
{
    kernel_trace("ranks/41_kernel_trace.csv", "other", "2");
    kernel_trace("ranks/42_kernel_trace.csv", "_Z4copyPf.kd", "2");
    scratch_file("ranks/42_pc_sampling_stochastic.csv", stochastic);
    struct capture *capture = capture_import(scratch_path("ranks"), NULL);
    assert_string_equal(kernel_of_site(&capture->run, 0), "copy(float*)");
    assert_string_equal(kernel_of_site(&capture->run, 2), "sum");
    assert_null(capture_message(capture, "unmatched_dispatches"));
    capture_free(capture);
}

TEST(samples_of_dispatches_that_the_trace_lacks_are_reported)
{
    kernel_trace("partial/kernel_trace.csv", "copy", "3");
    scratch_file("partial/samples.csv", stochastic);
    struct capture *capture = capture_import(scratch_path("partial"), NULL);
    assert_contains(capture_message(capture, "unmatched_dispatches"), "2 samples");
    capture_free(capture);
}

TEST(a_file_with_no_samples_is_an_error)
{
    struct capture *capture = capture_import(scratch_file("empty.csv", COLUMNS "\n"), NULL);
    assert_false(capture->succeeded);
    assert_non_null(capture_message(capture, "no_dispatches"));
    capture_free(capture);
}

TEST(every_row_of_the_corpus_is_one_sample)
{
    static const char *const names[] = {"host_trap", "host_trap_debug", "stochastic_debug"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path =
            shared_path(format_text("corpus/amd/pc-sampling/pc_sampling_%s.csv", names[i]));
        double rows = -1;
        for (struct slice text = file_content(path); text.length;)
            rows += slice_take_until(&text, '\n').length > 0;
        struct capture *capture = capture_import(path, NULL);
        assert_near(sum_at_line(&capture->run.sites, "samples", NULL), rows, 0);
        bool has_reasons =
            intern_find(&capture->run.sites.columns, slice_of("stall_selected")) != NO_ID;
        assert_int_equal(has_reasons, names[i][0] == 's');
        capture_free(capture);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stochastic_samples_give_reasons_lines_and_producers),
        cmocka_unit_test(kernels_are_named_by_the_trace_of_the_same_process),
        cmocka_unit_test(samples_of_dispatches_that_the_trace_lacks_are_reported),
        cmocka_unit_test(a_file_with_no_samples_is_an_error),
        cmocka_unit_test(every_row_of_the_corpus_is_one_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
