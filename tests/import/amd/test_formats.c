// Each of rocprof's layouts, and the descriptions of the GPU that come with them.
#include <sqlite3.h>

#include "support/capture.h"
#include "support/support.h"

static struct capture *import_one(const char *path, size_t dispatches)
{
    struct capture *capture = capture_import(path, NULL);
    assert_true(capture->succeeded);
    assert_int_equal(capture->dispatches.count, dispatches);
    return capture;
}

static void assert_device(const struct capture *capture, const char *arch, const char *name,
                          double cu_count)
{
    assert_int_equal(capture->run.devices.count, 1);
    const struct device *device = capture->run.devices.items;
    assert_string_equal(device->arch, arch);
    assert_string_equal(device->name, name);
    assert_near(device_property(device, "cu_count"), cu_count, 0);
}

TEST(a_merged_workload)
{
    struct capture *capture = import_one("testdata/amd/workloads", 3);
    assert_device(capture, "gfx90a", "MI200", 104);
    const struct device *device = capture->run.devices.items;
    assert_near(device_property(device, "measured_hbmbw"), 1400, 0);
    assert_true(isnan(device_property(device, "measured_hbmbwlow")));
    assert_true(isnan(device_property(device, "is_partitioned")));
    assert_near(capture_value(capture, 2, "SQ_INST_LEVEL_VMEM_BASE"), 16384, 0);
    assert_int_equal(capture->run.diagnostics.list.count, 0);
    capture_free(capture);
}

TEST(an_old_sysinfo_with_commas_in_its_command)
{
    scratch_file("old/sysinfo.csv",
                 "workload_name,command,gpu_soc,numCU,totalL2Banks,L2Banks,name,sclk\n"
                 "w,./app -s 1,2,gfx908,120,64,32,mi100,0\n");
    struct capture *capture =
        import_one(scratch_file("old/pmc_perf.csv", "Index,KernelName,A\n0,k,1\n"), 1);
    assert_device(capture, "gfx908", "mi100", 120);
    assert_near(device_property(capture->run.devices.items, "l2_channels"), 64, 0);
    assert_true(isnan(device_property(capture->run.devices.items, "clock_mhz")));
    capture_free(capture);
}

TEST(a_spreadsheets_copy)
{
    struct capture *capture =
        import_one(scratch_file("sheet.csv",
                                "Run of Monday;;;;;;\r\n\r\nIndex;KernelName;BeginNs;EndNs;A;B;\r\n"
                                "0;f(a, b);1.000.000;1.002.500;1.024;2,5;\r\n;;;;;;\r\n"),
                   1);
    assert_near(capture->dispatches.items[0].dispatch.duration_ns, 2500, 0);
    assert_near(capture_value(capture, 0, "A"), 1024, 0);
    assert_near(capture_value(capture, 0, "B"), 2.5, 0);
    assert_int_equal(capture->run.diagnostics.list.count, 0);
    capture_free(capture);
}

static const char stats[] = "\"Name\",\"Calls\",\"TotalDurationNs\",\"AverageNs\",\"Percentage\"\n"
                            "\"k\",4,1000,250,100\n";

TEST(rocprof_v1_with_timing_and_counters_from_separate_runs)
{
    scratch_file("v1/results.csv", "Index,KernelName,gpu-id,pid,grd,BeginNs,EndNs,DurationNs\n"
                                   "0,k.kd,1,10,64,100,350,250\n");
    scratch_file("v1/traffic.csv", "Index,KernelName,gpu-id,pid,grd,FETCH_SIZE,BeginNs,EndNs\n"
                                   "0,k,1,11,64,6.8125,100,900\n");
    scratch_file("v1/results.stats.csv", stats);
    scratch_file("v1/results.sysinfo.txt",
                 "HSA System Attributes\nAgent 1\n  Name: EPYC\n  Node: 0\n  Device Type: CPU\n"
                 "  Compute Unit: 64\nAgent 2\n  Name: gfx90a\n  Marketing Name: MI210\n  Node: 1\n"
                 "  Device Type: GPU\n  Compute Unit: 104(0x68)\n  ISA Info:\n  Name: amdgcn\n");
    struct capture *capture = import_one(scratch_path("v1"), 1);
    assert_device(capture, "gfx90a", "MI210", 104);
    assert_near(capture->dispatches.items[0].dispatch.duration_ns, 250, 0);
    assert_near(capture_value(capture, 0, "FETCH_SIZE"), 6.8125, 0);
    capture_free(capture);
}

TEST(statistics_alone)
{
    struct capture *capture = import_one(scratch_file("results.stats.csv", stats), 1);
    assert_near(capture->dispatches.items[0].dispatch.launches, 4, 0);
    assert_near(capture->dispatches.items[0].dispatch.duration_ns, 250, 0);
    capture_free(capture);
}

#define AGENTS                                                                                     \
    "\"agents\":[{\"id\":{\"handle\":1},\"type\":1,\"node_id\":0,\"name\":\"EPYC\"},"              \
    "{\"id\":{\"handle\":18446744073709551000},\"type\":2,\"node_id\":1,\"cu_count\":304,"         \
    "\"name\":\"gfx942\",\"product_name\":\"MI300X\"}]"
#define COUNTERS "\"counters\":[{\"id\":{\"handle\":5},\"name\":\"SQ_WAVES\"}]"
#define SYMBOLS "\"kernel_symbols\":[{\"kernel_id\":3,\"formatted_kernel_name\":\"k(int)\"}]"
#define INFO                                                                                       \
    "\"dispatch_info\":{\"agent_id\":{\"handle\":18446744073709551000},\"kernel_id\":3,"           \
    "\"dispatch_id\":1,\"grid_size\":{\"x\":128,\"y\":2,\"z\":1},"                                 \
    "\"workgroup_size\":{\"x\":64,\"y\":1,\"z\":1}}"
#define CALLBACKS                                                                                  \
    "\"callback_records\":{\"counter_collection\":[{\"dispatch_data\":{" INFO "},\"records\":["    \
    "{\"counter_id\":{\"handle\":5},\"value\":1.0},{\"counter_id\":{\"handle\":5},\"value\":3}]}]" \
    "}"
#define BUFFERS                                                                                    \
    "\"buffer_records\":{\"kernel_dispatch\":[{\"start_timestamp\":13386742234691895,"             \
    "\"end_timestamp\":13386742234691902," INFO "}]}"
#define DOCUMENT(members) "{\"rocprofiler-sdk-tool\":[{" members "}]}"

static void assert_sample_dispatch(struct capture *capture)
{
    assert_device(capture, "gfx942", "MI300X", 304);
    assert_string_equal(capture_kernel_name(capture, 0), "k(int)");
    assert_near(capture_value(capture, 0, "SQ_WAVES"), 4, 0);
    assert_near(capture->dispatches.items[0].dispatch.duration_ns, 7, 0);
    assert_near(capture->dispatches.items[0].dispatch.blocks, 4, 0);
    assert_false(capture->run.trace.present);
    assert_int_equal(capture->run.diagnostics.list.count, 0);
    capture_free(capture);
}

TEST(rocprofv3_json_with_its_keys_in_any_order)
{
    assert_sample_dispatch(import_one(
        scratch_file("a.json", DOCUMENT(AGENTS "," COUNTERS "," SYMBOLS "," CALLBACKS "," BUFFERS)),
        1));
    assert_sample_dispatch(import_one(
        scratch_file("b.json", DOCUMENT(AGENTS "," BUFFERS "," CALLBACKS "," COUNTERS "," SYMBOLS)),
        1));
}

TEST(rocprofv3_json_without_counters_is_a_timeline)
{
    struct capture *capture =
        import_one(scratch_file("trace.json", DOCUMENT(AGENTS "," SYMBOLS "," BUFFERS)), 0);
    assert_device(capture, "gfx942", "MI300X", 304);
    assert_int_equal(capture->run.trace.events.count, 1);
    assert_int_equal(capture->run.trace.events.items[0].end_ns, 13386742234691902);
    assert_int_equal(capture->run.diagnostics.list.count, 0);
    capture_free(capture);
}

TEST(rocprofv3_csv_takes_times_from_its_own_trace_and_is_read_once)
{
    scratch_file(
        "v3/host/9_counter_collection.csv",
        "Dispatch_Id,Agent_Id,Process_Id,Grid_Size,Workgroup_Size,Kernel_Name,Counter_Name,"
        "Counter_Value\n1,1,9,256,64,k(int),SQ_WAVES,4.0e+00\n");
    scratch_file("v3/host/9_kernel_trace.csv",
                 "Kind,Agent_Id,Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp,Grid_Size_X,"
                 "Grid_Size_Y,Grid_Size_Z\nKERNEL_DISPATCH,1,1,k(int),10,17,128,2,1\n");
    scratch_file("v3/host/9_agent_info.csv", "Node_Id,Agent_Type,Cu_Count,Name,Product_Name\n"
                                             "0,CPU,64,EPYC,EPYC\n1,GPU,304,gfx942,MI300X\n");
    scratch_file("v3/host/9_results.json", DOCUMENT(AGENTS "," COUNTERS "," SYMBOLS "," CALLBACKS));
    assert_sample_dispatch(import_one(scratch_path("v3"), 1));
}

TEST(rocpd_with_counters)
{
    static const char script[] =
        "CREATE TABLE rocpd_event_u(id);"
        "CREATE TABLE rocpd_info_agent_u AS SELECT 8 id, 'GPU' type, 1 logical_index, 'gfx942' "
        "name,"
        "  'MI300X' product_name, '{\"cu_count\":304}' extdata;"
        "CREATE TABLE rocpd_info_kernel_symbol_u AS SELECT 3 id, '_Z1ki.kd' kernel_name;"
        "CREATE TABLE rocpd_info_pmc_u AS SELECT 5 id, 'SQ_WAVES' name;"
        "CREATE TABLE rocpd_kernel_dispatch_u AS SELECT 1 dispatch_id, 3 kernel_id, 8 agent_id,"
        "  6 event_id, 10 start, 17 \"end\", 128 grid_size_x, 2 grid_size_y, 1 grid_size_z,"
        "  64 workgroup_size_x, 1 workgroup_size_y, 1 workgroup_size_z;"
        "CREATE TABLE rocpd_pmc_event_u(event_id, pmc_id, value);"
        "INSERT INTO rocpd_pmc_event_u VALUES (6, 5, 1), (99, 5, 50), (6, 5, 3)";
    sqlite3 *database;
    assert_int_equal(sqlite3_open(scratch_path("9_results.db"), &database), SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, script, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
    assert_sample_dispatch(import_one(scratch_path("9_results.db"), 1));
}

TEST(rocprofv3_json_copies_stay_on_the_gpus_in_use)
{
#define COPY(handle)                                                                               \
    "{\"start_timestamp\":1,\"end_timestamp\":2,\"src_agent_id\":{\"handle\":" handle              \
    "},\"dst_agent_id\":{\"handle\":" handle "}}"
    struct capture *capture = import_one(
        scratch_file("copies.json",
                     DOCUMENT(AGENTS "," SYMBOLS ",\"buffer_records\":{\"memory_copy\":[" COPY(
                         "18446744073709551000") "," COPY("1") "]}")),
        0);
#undef COPY
    assert_int_equal(capture->run.devices.count, 1);
    assert_int_equal(capture->run.trace.events.items[0].flags, COPY_ON_DEVICE);
    assert_int_equal(capture->run.trace.events.items[1].flags, 0);
    capture_free(capture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_merged_workload),
        cmocka_unit_test(an_old_sysinfo_with_commas_in_its_command),
        cmocka_unit_test(a_spreadsheets_copy),
        cmocka_unit_test(rocprof_v1_with_timing_and_counters_from_separate_runs),
        cmocka_unit_test(statistics_alone),
        cmocka_unit_test(rocprofv3_json_with_its_keys_in_any_order),
        cmocka_unit_test(rocprofv3_json_without_counters_is_a_timeline),
        cmocka_unit_test(rocprofv3_csv_takes_times_from_its_own_trace_and_is_read_once),
        cmocka_unit_test(rocpd_with_counters),
        cmocka_unit_test(rocprofv3_json_copies_stay_on_the_gpus_in_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
