#include "support/capture.h"
#include "support/site_sums.h"
#include "support/support.h"

#define PLANTED "testdata/nvidia/planted/"
#define SECTION(file)                                                                              \
    "\"File Path\",\"" file "\"\n\"Function Name\",\"void ns::f<(int)4>(a__b *)\"\n"               \
    "\"Line No\",\"Source\",\"Address\",\"Source\",\"# Samples\",\"stall_long_sb\",\"stall_lg "    \
    "(Not Issued)\"\n"
#define LINE(number, text) "\"" number "\",\"" text "\",\"-\",\"-\",\"99\",\"99\",\"99\"\n"
#define CODE(address, text, count)                                                                 \
    "\"\",\"\",\"0x7f00000001" address "\",\"   " text "\",\"" count "\",\"" count "\",\"1\"\n"
#define SASS(count)                                                                                \
    "\"Kernel Name\",\"void ns::f<(int)4>(a__b *)\",\n\"Address\",\"Source\",\"Sampling Data "     \
    "(All)\",\"stall_wait\"\n"                                                                     \
    "\"0x100\",\"EXIT\",\"" count "\",\"1\"\n"

// clang-format off
static const char inlined[] =
    SECTION("/usr/include/math.h")
    LINE("40", "return x;") CODE("10", "MUFU", "5") CODE("20", "FMUL", "7")
    SECTION("/src/k.cu")
    LINE("7", "puts(\"a\",\"b\"); // \"") CODE("00", "LDC", "1") CODE("00", "LDC", "1")
    "\"\",\"\",\"...\",\"...\",\"-\",\"-\",\"-\"\n"
    LINE("9", "y = sin(x);") CODE("10", "MUFU", "5") CODE("30", "BRA 0x7f0000000110", "0");
// clang-format on

static const char launches[] =
    "ID,Kernel Name,gpu__time_duration.sum\n,,us\n0,void f<4>(a__b *),5\n";

TEST(the_planted_export_has_the_samples_of_the_raw_page)
{
    struct capture *capture =
        capture_import(PLANTED "before.source.csv.zst", PLANTED "before.raw.csv.zst", NULL);
    assert_int_equal(capture->run.diagnostics.list.count, 0);
    assert_int_equal(capture->run.kernel_names.count, 18);
    double samples = 0, sectors = 0;
    for (size_t i = 0; i < capture->dispatches.count; i++) {
        samples += capture_value(capture, i, "smsp__pcsamp_sample_count");
        sectors += capture_value(capture, i, "memory_l2_theoretical_sectors_global");
    }
    assert_near(sum_at_line(&capture->run.sites, "samples", NULL), samples, 0);
    assert_near(sum_at_line(&capture->run.sites, "sectors", NULL), sectors, 0);
    assert_true(capture->run.inputs.items[0].has_sites);
    capture_free(capture);
}

TEST(inlined_code_counts_once_and_keeps_its_caller)
{
    struct capture *capture = capture_import(scratch_file("source.csv", inlined), NULL);
    const struct sites *sites = &capture->run.sites;
    assert_int_equal(capture->run.diagnostics.list.count, 0);
    assert_int_equal(sites->list.count, 4);
    assert_near(sum_at_line(sites, "samples", NULL), 13, 0);
    assert_near(sum_at_line(sites, "stall_long_scoreboard", "math.h:40"), 12, 0);
    assert_int_equal(intern_count(&sites->columns), 2);
    assert_int_equal(sites->list.items[1].address, 0x10);
    assert_string_equal(place_text(sites, sites->list.items[0].call), "");
    assert_string_equal(place_text(sites, sites->list.items[1].call), "k.cu:9");
    assert_string_equal(place_text(sites, sites->list.items[2].call), "k.cu:9");
    assert_string_equal(sites->list.items[3].instruction, "BRA 0x10");
    assert_string_equal(sites_text(sites, sites->list.items[0].place), "puts(\"a\",\"b\"); // \"");
    capture_free(capture);
}

TEST(finds_a_kernel_that_other_pages_spell_differently)
{
    struct capture *capture = capture_import(scratch_file("source.csv", inlined),
                                             scratch_file("raw.csv", launches), NULL);
    assert_int_equal(capture->run.diagnostics.list.count, 0);
    assert_int_equal(capture->run.kernel_names.count, 1);
    capture_free(capture);
    capture = capture_import(scratch_path("source.csv"), PLANTED "before.raw.csv.zst", NULL);
    assert_contains(capture_message(capture, "unmatched_dispatches"), "ns::f<(int)4>");
    capture_free(capture);
}

TEST(launches_add_up_but_a_table_printed_twice_does_not)
{
    struct capture *capture =
        capture_import(scratch_file("sass.csv", SASS("3") SASS("3") SASS("4") SASS("4")), NULL);
    assert_near(sum_at_line(&capture->run.sites, "samples", NULL), 7, 0);
    assert_int_equal(capture->run.kernel_names.count, 1);
    capture_free(capture);
}

TEST(adds_only_text_to_the_sites_of_a_report)
{
    struct capture *report = capture_import(PLANTED "before.ncu-rep.zst", NULL);
    struct capture *both =
        capture_import(PLANTED "before.ncu-rep.zst", PLANTED "before.source.csv.zst", NULL);
    assert_near(sum_at_line(&both->run.sites, "samples", NULL),
                sum_at_line(&report->run.sites, "samples", NULL), 0);
    assert_string_equal(both->run.sites.list.items[0].instruction, "LDC R1, c[0x0][0x28]");
    capture_free(report);
    capture_free(both);
}

TEST(the_gui_export_has_lines_and_no_kernel)
{
    struct capture *capture = capture_import(
        scratch_file(
            "gui.csv",
            "#,Source,Warp Stall Sampling (All Cycles),stall_mio,smsp__pcsamp_sample_count\n"
            ",k.cu\n1,\"#include \"\"a.h\"\"\",,,\n2,,,,\n3,x++;,\"1,200\",\"1,100\",\"1,200\"\n"
            "4,},12500,,12500\n5,y,\"1,000,000\"\n"),
        NULL);
    const struct sites *sites = &capture->run.sites;
    assert_int_equal(capture->run.diagnostics.list.count, 0);
    assert_int_equal(sites->list.items[0].kernel, NO_ID);
    assert_near(sum_at_line(sites, "samples", "k.cu:3"), 1200, 0);
    assert_near(sum_at_line(sites, "stall_mio_throttle", NULL), 1100, 0);
    capture_free(capture);
}

TEST(each_export_without_stalls_gets_its_own_warning)
{
    static const struct {
        const char *text, *cause, *fix;
    } cases[] = {
        {"==WARNING== No lineinfo available to show CUDA-C source related to 'f()'.\n", "-lineinfo",
         "--print-source sass"},
        {"\"File Name\",\"k.cu\"\n\"Line No\",\"Source\"\n\"1\",\"#include \"a.h\"\"\n",
         "--print-source cuda", "cuda,sass"},
        {"\"Kernel Name\",\"void f<4>(a__b *)\",\n\"Address\",\"Source\"\n\"0x10\",\"EXIT\"\n",
         "SourceCounters", "--section SourceCounters"},
        {"#,Source,# Samples\n,k.cu\n1,x,5\n", "sample totals", "--page source"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = scratch_file("source.csv", cases[i].text);
        struct capture *capture = capture_import(scratch_file("raw.csv", launches), path, NULL);
        assert_true(capture->succeeded);
        assert_int_equal(capture->dispatches.count, 1);
        assert_int_equal(capture->run.diagnostics.list.count, 1);
        const struct diagnostic *warning = capture->run.diagnostics.list.items[0];
        assert_string_equal(warning->code, "missing_column");
        assert_string_equal(warning->file, path);
        assert_string_equal(warning->missing.items[0], "stall_barrier");
        assert_true(warning->skipped.count > 0);
        assert_contains(warning->message, cases[i].cause);
        assert_contains(warning->fix, cases[i].fix);
        capture_free(capture);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_planted_export_has_the_samples_of_the_raw_page),
        cmocka_unit_test(inlined_code_counts_once_and_keeps_its_caller),
        cmocka_unit_test(finds_a_kernel_that_other_pages_spell_differently),
        cmocka_unit_test(launches_add_up_but_a_table_printed_twice_does_not),
        cmocka_unit_test(adds_only_text_to_the_sites_of_a_report),
        cmocka_unit_test(the_gui_export_has_lines_and_no_kernel),
        cmocka_unit_test(each_export_without_stalls_gets_its_own_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
