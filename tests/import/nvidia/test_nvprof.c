#include "support/capture.h"
#include "support/support.h"

static const char summary_csv[] =
    "==1== Profiling result:\n"
    "\"Type\",\"Time(%)\",\"Time\",\"Calls\",\"Avg\",\"Min\",\"Max\",\"Name\"\n,%,ms,,us,us,ms,\n"
    "\"GPU activities\",60.0,1.200000,4,300.000000,250.000000,0.350000,\"f(int, int)\"\n"
    "\"GPU activities\",40.0,0.800000,1,800.000000,800.000000,0.800000,\"[CUDA memcpy HtoD]\"\n"
    "\"API calls\",99.0,9.000000,1,9000.000000,9000.000000,9.000000,\"cudaMalloc\"\n";

static const char metrics_csv[] =
    "\"Device\",\"Kernel\",\"Invocations\",\"Metric Name\",\"Metric "
    "Description\",\"Min\",\"Max\",\"Avg\"\n"
    "\"Tesla K80 (1)\",\"f(int, int)\",4,\"achieved_occupancy\",\"x\",0.1,0.9,0.500000\n"
    "\"Tesla K80 (1)\",\"f(int, int)\",4,\"stall_sync\",\"x\",1%,90%,40.000000%\n"
    "\"Tesla K80 (1)\",\"f(int, int)\",4,\"dram_utilization\",\"x\",\"Low (1)\",\"Max (10)\",\"Mid "
    "(5)\"\n"
    "\"Tesla K80 (1)\",\"f(int, int)\",4,\"gld_throughput\",\"x\",1B/s,3KB/s,2.000000KB/s\n";

static struct capture *import_text(const char *text)
{
    struct capture *capture = capture_import(scratch_file("run.csv", text), NULL);
    assert_int_equal(diagnostics_count(&capture->run.diagnostics, SEVERITY_WARNING), 0);
    return capture;
}

static void check_times(const struct capture *capture)
{
    assert_int_equal(capture->dispatches.count, 1);
    const struct dispatch *row = &capture->dispatches.items[0].dispatch;
    assert_string_equal(capture_kernel_name(capture, 0), "f(int, int)");
    assert_near(row->launches, 4, 0);
    assert_near(row->duration_ns, 300e3, 1e-12);
    assert_near(row->shortest_ns, 250e3, 1e-12);
    assert_near(row->longest_ns, 350e3, 1e-12);
}

static void check_metrics(const struct capture *capture)
{
    assert_int_equal(capture->dispatches.count, 1);
    assert_near(capture->dispatches.items[0].dispatch.launches, 4, 0);
    assert_near(capture_value(capture, 0, "sm__warps_active.avg.pct_of_peak_sustained_active"), 50,
                0);
    assert_near(capture_value(capture, 0, "smsp__warp_issue_stalled_barrier_per_warp_active.pct"),
                40, 0);
    assert_near(capture_value(capture, 0, "dram__throughput.avg.pct_of_peak_sustained_elapsed"), 50,
                0);
    assert_near(capture_value(capture, 0, "gld_throughput"), 2048, 0);
    assert_int_equal(capture->run.devices.count, 1);
    assert_string_equal(capture->run.devices.items[0].name, "Tesla K80");
    assert_int_equal(capture->run.devices.items[0].number, 1);
}

TEST(summaries_give_only_kernels)
{
    static const char *const texts[] = {
        summary_csv,
        "==1== Profiling result:\n"
        "            Type  Time(%)      Time     Calls       Avg       Min       Max  Name\n"
        " GPU activities:   40.00%  800.00us         1  800.00us  800.00us  800.00us  [CUDA memcpy "
        "HtoD]\n"
        "                   60.00%  1.2000ms         4  300.00us  250.00us  350.00us  f(int, int)\n"
        "      API calls:   99.00%  9.0000ms         1  9.0000ms  9.0000ms  9.0000ms  cudaMalloc\n"
        "                    1.00%  1.0000ms         1  1.0000ms  1.0000ms  1.0000ms  cudaFree\n",
        "Time(%),Time,Calls,Avg,Min,Max,Name\n%,ms,,us,us,us,\n100,1.2,4,300,250,350,\"f(int, "
        "int)\"\n"
        "==1== API "
        "calls:\nTime(%),Time,Calls,Avg,Min,Max,Name\n%,ms,,ms,ms,ms,\n100,9,1,9,9,9,cudaFree\n",
        "Time (%),Total Time (ns),Num Calls,Avg (ns),Min (ns),Max "
        "(ns),Name\n100,9,1,9,9,9,cudaFree\n\n"
        "Processing [a.sqlite]...\nTime (%),Total Time (us),Instances,Avg (us),Min (us),Max "
        "(us),Name\n"
        "100.0,1200,4,300.0,250,350,\"f(int, int)\"\n",
        "TIME (%);TOTAL TIME (US);INSTANCES;AVG (NS);MIN (NS);MAX (NS);NAME\n"
        "100,0;1.200;4;300.000,0;250.000;350.000;f(int, int)\n",
        " ** CUDA GPU Kernel Summary (cuda_gpu_kern_sum):\n\n"
        " Time (%)  Total Time (ns)  Instances  Avg (ns)   Min (ns)  Max (ns)     Name\n"
        " --------  ---------------  ---------  ---------  --------  --------  -----------\n"
        "    100.0        1,200,000          4  300,000.0   250,000   350,000  f(int, "
        "int)\n\nDone\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct capture *capture = import_text(texts[i]);
        check_times(capture);
        assert_false(capture->run.inputs.items[0].has_counters);
        capture_free(capture);
    }
}

TEST(metrics_get_the_names_of_nsight_compute)
{
    struct capture *capture = import_text(metrics_csv);
    check_metrics(capture);
    capture_free(capture);
    capture = import_text(
        "Invocations   Metric Name   Metric Description   Min   Max   Avg\n"
        "Device \"Tesla K80 (1)\"\n    Kernel: f(int, int)\n"
        "   4  achieved_occupancy  Achieved Occupancy  0.1  0.9  0.500000\n"
        "   4  stall_sync  Issue Stall Reasons (Synchronization)  1%  90%  40.00%\n"
        "   4  dram_utilization  Device Memory Utilization  Low (1)  Max (10)  Mid (5)\n"
        "   4  gld_throughput  Global Load Throughput  1B/s  3KB/s  2.0000KB/s\n");
    check_metrics(capture);
    capture_free(capture);
}

TEST(a_summary_times_the_metrics)
{
    scratch_file("both/metrics.csv", metrics_csv);
    scratch_file("both/summary.csv", summary_csv);
    struct capture *capture = capture_import(scratch_path("both"), NULL);
    assert_true(capture->succeeded);
    check_times(capture);
    check_metrics(capture);
    capture_free(capture);
}

TEST(traces_give_events)
{
    static const char *const texts[] = {
        "Start,Duration,Grid X,Grid Y,Grid Z,Block X,Block Y,Block "
        "Z,Size,SrcMemType,Device,Stream,Name\n"
        "ms,us,,,,,,,KB,,,,\n1.5,2.0,,,,,,,1000.0,Pageable,GPU (0),7,[CUDA memcpy HtoD]\n"
        "2.0,3.0,4,2,1,32,1,1,,,GPU (0),7,f(int) [17]\n",
        "Start (ns),Duration (ns),CorrId,GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Bytes "
        "(MB),SrcMemKd,Device,Strm,Name\n"
        "1500000,2000,9,,,,,,,1.024,Pageable,GPU (0),7,[CUDA memcpy Host-to-Device]\n"
        "2000000,3000,17,4,2,1,32,1,1,,,GPU (0),7,f(int)\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct capture *capture = import_text(texts[i]);
        const struct trace *trace = &capture->run.trace;
        assert_int_equal(trace->events.count, 2);
        const struct event *copy = &trace->events.items[0], *kernel = copy + 1;
        assert_int_equal(copy->kind, EVENT_COPY);
        assert_int_equal(copy->flags, COPY_TO_DEVICE | COPY_PAGEABLE);
        assert_int_equal(copy->end_ns, 1502000);
        assert_near(trace->details.items[copy->detail].bytes, 1024000, 0);
        assert_string_equal(capture->run.kernel_names.items[kernel->name], "f(int)");
        assert_int_equal(kernel->correlation, 17);
        assert_near(trace->details.items[kernel->detail].blocks, 8, 0);
        capture_free(capture);
    }
}

TEST(each_process_has_a_summary)
{
    static const char *const processes[] = {
        "==1== Profiling "
        "result:\nTime(%),Time,Calls,Avg,Min,Max,Name\n%,ms,,ms,ms,ms,\n100,2,1,2,2,2,f()\n"
        "==1== API "
        "calls:\nTime(%),Time,Calls,Avg,Min,Max,Name\n%,ms,,ms,ms,ms,\n100,9,1,9,9,9,cudaFree\n",
        "==1== Profiling result:\nTime(%) Time Calls Avg Min Max Name\n100% 2ms 1 2ms 2ms 2ms f()\n"
        "==1== NVTX result:\n==1== Range \"step\"\nTime(%) Time Calls Avg Min Max Name\n100% 9ms 1 "
        "9ms 9ms 9ms step\n"};
    for (size_t i = 0; i < COUNT_OF(processes); i++) {
        struct capture *capture = import_text(format_text("%s%s", processes[i], processes[i]));
        assert_int_equal(capture->dispatches.count, 2);
        assert_string_equal(capture_kernel_name(capture, 1), "f()");
        assert_near(capture->dispatches.items[1].dispatch.duration_ns, 2e6, 0);
        capture_free(capture);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(summaries_give_only_kernels),
        cmocka_unit_test(metrics_get_the_names_of_nsight_compute),
        cmocka_unit_test(a_summary_times_the_metrics),
        cmocka_unit_test(traces_give_events),
        cmocka_unit_test(each_process_has_a_summary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
