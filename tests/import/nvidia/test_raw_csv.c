#include "import/nvidia/units.h"
#include "support/capture.h"
#include "support/support.h"

#define HEADER                                                                                     \
    "\"ID\",\"Process ID\",\"Kernel Name\",\"Block Size\",\"Grid Size\",\"Device\",\"CC\","        \
    "\"gpu__time_duration.sum\",\"smsp__inst_executed.sum\"\n"                                     \
    "\"\",\"\",\"\",\"\",\"\",\"\",\"\",\"usecond\",\"inst\"\n"
#define ROW(id, process, time, count)                                                              \
    "\"" id "\",\"" process "\",\"f(int)\",\"(32, 4, 1)\",\"(10, 2, 1)\",\"0\",\"8.6\",\"" time    \
    "\",\"" count "\"\n"

static struct capture *import_text(const char *text)
{
    return capture_import(scratch_file("raw.csv", text), NULL);
}

static void check_clean_reading(const char *text)
{
    struct capture *capture = import_text(text);
    assert_int_equal(diagnostics_count(&capture->run.diagnostics, SEVERITY_WARNING), 0);
    assert_int_equal(capture->dispatches.count, 1);
    assert_string_equal(capture_kernel_name(capture, 0), "f(int)");
    assert_near(capture->dispatches.items[0].dispatch.duration_ns, 12500, 0);
    assert_near(capture->dispatches.items[0].dispatch.blocks, 20, 0);
    assert_near(capture_value(capture, 0, "launch__block_size"), 128, 0);
    assert_near(capture_value(capture, 0, "smsp__inst_executed.sum"), 1024, 0);
    assert_string_equal(capture->run.devices.items[0].arch, "sm_86");
    capture_free(capture);
}

TEST(reads_the_planted_capture_in_base_units)
{
    struct capture *capture = capture_import("testdata/nvidia/planted/before.raw.csv.zst", NULL);
    assert_int_equal(capture->run.diagnostics.list.count, 0);
    assert_int_equal(capture->dispatches.count, 18);
    assert_string_equal(capture_kernel_name(capture, 0), "transpose(float *, const float *)");
    const struct dispatch *first = &capture->dispatches.items[0].dispatch;
    assert_near(first->duration_ns, 276160, 0);
    assert_near(first->blocks, 16384, 0);
    assert_near(first->block_size, 256, 0);
    assert_near(first->registers, 22, 0);
    assert_true(first->rank == NO_NUMBER);
    assert_near(capture_value(capture, 0, "dram__bytes_read.sum"), 79158784, 0);
    assert_near(capture_value(capture, 0, "dram__bytes.sum.per_second"), 505069e6, 1e-9);
    assert_true(
        isnan(capture_value(capture, 0, "sass__inst_executed_register_spilling_mem_local")));
    assert_string_equal(capture->run.devices.items[0].name, "NVIDIA H200");
    assert_string_equal(capture->run.devices.items[0].arch, "sm_90");
    assert_true(capture->run.inputs.items[0].has_counters);
    capture_free(capture);
}

TEST(units_reduce_to_their_base)
{
    static const struct {
        const char *printed, *base;
        double scale;
    } cases[] = {{"msecond", "ns", 1e6},
                 {"s", "ns", 1e9},
                 {"Ghz", "hz", 1e9},
                 {"cycle/usecond", "hz", 1e6},
                 {"Gbyte/second", "byte/s", 1e9},
                 {"sector/ns", "sector/s", 1e9},
                 {"Kbyte/block", "byte/block", 1e3},
                 {"%/Kbyte", "%/byte", 1e3},
                 {"KB/s", "byte/s", 1024},
                 {"Threads", "Threads", 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct unit unit = unit_of(slice_of(cases[i].printed));
        assert_string_equal(unit.base, cases[i].base);
        assert_near(unit.scale, cases[i].scale, 0);
    }
}

TEST(every_locale_reads_alike)
{
    check_clean_reading(HEADER ROW("0", "7", "12.500000", "1024"));
    check_clean_reading(HEADER ROW("0", "7", "12.500000", "1,024"));
    check_clean_reading(HEADER ROW("0", "7", "12.500000", "1.024"));
    check_clean_reading(HEADER ROW("0", "7", "12,50", "1 024"));
    check_clean_reading(HEADER ROW("0", "7", "12.5", "1,024 (512; 512)"));
}

TEST(other_output_may_stand_around_the_table)
{
    check_clean_reading("==PROF== Connected to process 7\n==WARNING== cannot write to\n\"home\n"
                        "done, 3 errors\nID,x\n" HEADER ROW("0", "7", "12.5", "1024") "3 passed\n");
}

TEST(a_spreadsheet_may_have_saved_it)
{
    check_clean_reading("ID\tKERNEL NAME\tBLOCK SIZE\tGRID "
                        "SIZE\tCC\tGPU__TIME_DURATION.SUM\tSMSP__INST_EXECUTED.SUM\n"
                        "\t\t\t\t\tus\t\n0\tf(int)\t(32, 4, 1)\t(10, 2, 1)\t8.6\t12.5\t1024\n");
    check_clean_reading("\xEF\xBB\xBF==PROF== Disconnected;;;;;;;\r\nresult 3;;;;;;;\r\n"
                        "ID;Kernel Name;Block Size;Grid Size;CC;gpu__time_duration.sum;"
                        "smsp__inst_executed.sum;\r\n;;;;;us;inst;\r\n;;;;;;;\r\n"
                        "0;f(int);(32, 4, 1);(10, 2, 1);8,6;12,5;1.024;\r\n");
}

TEST(the_gui_has_two_layouts)
{
    check_clean_reading("ID,Function Name,Demangled Name,Grid Size,Block Size [block],"
                        "gpu__time_duration.sum [us],smsp__inst_executed.sum [inst],CC\n"
                        "0,f,f(int),\"10,  2,  1\",\"32,  4,  1\",12.5,1024 {8},8.6\n");
    struct capture *capture = import_text(
        "ID,0,1\nFunction Name,f,g\nProcess,[7] a,[7] a\nDevice Name,NVIDIA H800,NVIDIA H800\n"
        "gpu__time_duration.sum [us],12.5,3\nbreakdown:sm__throughput,\"a,b\",\"a,b\"\n");
    assert_int_equal(capture->run.diagnostics.list.count, 0);
    assert_int_equal(capture->dispatches.count, 2);
    assert_string_equal(capture_kernel_name(capture, 1), "g");
    assert_near(capture->dispatches.items[1].dispatch.duration_ns, 3000, 0);
    assert_near(capture->dispatches.items[0].dispatch.resolution_ns, 100, 0);
    assert_string_equal(capture->run.devices.items[0].name, "NVIDIA H800");
    capture_free(capture);
}

TEST(only_several_processes_get_ranks)
{
    struct capture *capture = import_text(HEADER ROW("0", "7", "1", "1") ROW("1", "9", "1", "1"));
    assert_int_equal(capture->dispatches.items[0].dispatch.rank, 7);
    assert_int_equal(capture->dispatches.items[1].dispatch.rank, 9);
    capture_free(capture);
}

TEST(reads_nvtx_ranges_outermost_first)
{
    struct capture *capture =
        import_text("ID,Process ID,thread Domain:Push/Pop_Range:PL_Type,Kernel Name,a__b.sum\n"
                    "0,7,\"7  \"\"<default domain>:step:none:none:none:none:none:none\"\"  "
                    "\"\"d:aten::add:none:none:RGB:0xff00ff00:ASCII:aten::add\"\" \",f,1\n");
    assert_string_equal(
        intern_text(&capture->run.names, capture->dispatches.items[0].dispatch.ranges),
        "step\naten::add");
    capture_free(capture);
}

static void check_warning(const char *text, size_t launches, const char *code, const char *words)
{
    struct capture *capture = import_text(text);
    assert_true(capture->succeeded);
    assert_int_equal(capture->dispatches.count, launches);
    assert_contains(capture_message(capture, code), words);
    capture_free(capture);
}

TEST(nothing_is_lost_in_silence)
{
    check_warning(HEADER ROW("0", "7", "1", "1") "\"1\",\"7\",\"f(in", 1, "truncated",
                  "middle of a row");
    check_warning(HEADER "\"0\",\"7\",\"f\",\"\",\"\",\"0\"\n" ROW("1", "7", "1", "1"), 1,
                  "skipped_rows", "1 row");
    check_warning(HEADER ROW("0", "7", "1", "12x"), 1, "malformed", "\"12x\"");
    check_warning(HEADER ROW("0", "7", "1", "1") ROW("1", "7", "nan", "nan"), 2, "missing_time",
                  "1 result");
    check_warning("ID,Kernel Name,gpu__time_duration.sum\n,,us\n0,f,1.024\n", 1, "ambiguous_number",
                  "\"1.024\"");
    check_warning("ID,Kernel Name,gpu__time_duration.sum\n0,f,12\n", 1, "ambiguous_number",
                  "nanoseconds");
    check_warning("==ERROR== LaunchFailed, see /home/me/x.log\n" HEADER ROW("0", "7", "1", "1"), 1,
                  "profiler_error", "\"LaunchFailed, see ...\"");
}

TEST(a_file_with_no_launch_says_why)
{
    struct capture *capture =
        import_text("==PROF== Connected\n==ERROR== ERR_NVGPUCTRPERM - no permission\n");
    assert_false(capture->succeeded);
    assert_contains(capture_message(capture, "profiler_error"), "ERR_NVGPUCTRPERM - no permission");
    capture_free(capture);
    capture = import_text(HEADER);
    assert_false(capture->succeeded);
    assert_contains(capture_message(capture, "no_dispatches"), "no kernel launch");
    capture_free(capture);
}

TEST(respelled_titles_name_the_same_metrics)
{
    static const char *const headers[] = {
        "ID,Function "
        "Name,device__attribute_display_name,device__attribute_compute_capability_major,device__"
        "attribute_compute_capability_minor,gpu__time_duration.sum [us],dram__bytes_read.sum "
        "[Mbyte],memory_l1_wavefronts_shared",
        "ID,FUNCTION "
        "NAME,DEVICE__ATTRIBUTE_DISPLAY_NAME,DEVICE__ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,DEVICE__"
        "ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,GPU__TIME_DURATION.SUM [US],DRAM__BYTES_READ.SUM "
        "[MBYTE],MEMORY_L1_WAVEFRONTS_SHARED",
        "id,function name,device attribute display name,device attribute compute capability "
        "major,device attribute compute capability minor,gpu  time duration.sum [us],dram bytes "
        "read.sum [mbyte],memory l1 wavefronts shared",
        "Id,Function Name,Device Attribute Display "
        "Name,Device__Attribute_Compute_Capability_Major,Device Attribute Compute Capability "
        "Minor,Gpu Time Duration.Sum [Us],Dram Bytes Read.Sum [Mbyte],Memory L1 Wavefronts Shared"};
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        struct capture *capture =
            import_text(format_text("%s\n,,,,,,,\n0,f,NVIDIA H200,9,0,2.5,1.5,7\n", headers[i]));
        assert_int_equal(capture->run.diagnostics.list.count, 0);
        assert_string_equal(capture->run.devices.items[0].name, "NVIDIA H200");
        assert_string_equal(capture->run.devices.items[0].arch, "sm_90");
        assert_near(capture->dispatches.items[0].dispatch.duration_ns, 2500, 0);
        assert_near(capture_value(capture, 0, "dram__bytes_read.sum"), 1.5e6, 0);
        assert_near(capture_value(capture, 0, "memory_l1_wavefronts_shared"), 7, 0);
        capture_free(capture);
    }
}

TEST(a_spreadsheet_may_have_formatted_the_device)
{
    struct capture *capture =
        import_text("ID,Kernel Name,Device,CC,a__b.sum\n0,f,1.0,1.20E+01,1\n");
    assert_int_equal(capture->run.devices.items[0].number, 1);
    assert_string_equal(capture->run.devices.items[0].arch, "sm_120");
    capture_free(capture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_planted_capture_in_base_units),
        cmocka_unit_test(units_reduce_to_their_base),
        cmocka_unit_test(every_locale_reads_alike),
        cmocka_unit_test(other_output_may_stand_around_the_table),
        cmocka_unit_test(a_spreadsheet_may_have_saved_it),
        cmocka_unit_test(the_gui_has_two_layouts),
        cmocka_unit_test(only_several_processes_get_ranks),
        cmocka_unit_test(reads_nvtx_ranges_outermost_first),
        cmocka_unit_test(nothing_is_lost_in_silence),
        cmocka_unit_test(a_file_with_no_launch_says_why),
        cmocka_unit_test(respelled_titles_name_the_same_metrics),
        cmocka_unit_test(a_spreadsheet_may_have_formatted_the_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
