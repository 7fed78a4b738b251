// Real reports, beside what Nsight Compute prints for them.
#include "analyze/source/blame.h"
#include "base/number.h"
#include "support/capture.h"
#include "support/site_sums.h"
#include "support/support.h"

#define RANGES "testdata/nvidia/ranges/"
#define PLANTED "testdata/nvidia/planted/"

static const char *ranges_of(const struct capture *capture, size_t index)
{
    const char *text =
        intern_text(&capture->run.names, capture->dispatches.items[index].dispatch.ranges);
    return text ? text : "";
}

static bool is_same(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static void compare_dispatch(const struct capture *report, const struct capture *page, size_t index)
{
    const struct dispatch *ours = &report->dispatches.items[index].dispatch;
    const struct captured_dispatch *printed = &page->dispatches.items[index];
    assert_string_equal(capture_kernel_name(report, index), capture_kernel_name(page, index));
    assert_string_equal(ranges_of(report, index), ranges_of(page, index));
    assert_int_equal(ours->id, printed->dispatch.id);
    assert_true(is_same(ours->blocks, printed->dispatch.blocks));
    assert_true(is_same(ours->registers, printed->dispatch.registers));
    assert_near(ours->duration_ns, printed->dispatch.duration_ns, 1e-6);
    assert_true(printed->count > 100);
    for (size_t slot = 0; slot < printed->count; slot++) {
        uint32_t counter = page->run.slot_counters.items[slot];
        const char *name = intern_text(&page->run.counter_names, counter);
        double expected = printed->values[slot], actual = capture_value(report, index, name);
        // A page has two or six decimals, in a unit that it may have scaled for a larger launch.
        double slack = 0.0051 + fabs(expected) * 1e-6;
        for (size_t other = 0; other < page->dispatches.count && fabs(actual - expected) > slack;
             other++)
            if (slot < page->dispatches.items[other].count)
                slack = fmax(slack, page->dispatches.items[other].values[slot] * 1e-6);
        if (!isnan(expected) && !(fabs(actual - expected) <= slack))
            fail_msg("%s of result %zu is %f, printed as %f", name, index, actual, expected);
    }
}

static void compare_with_raw_page(const char *report_path, const char *page_path)
{
    struct capture *report = capture_import(report_path, NULL);
    struct capture *page = capture_import(page_path, NULL);
    assert_int_equal(report->run.diagnostics.list.count, 0);
    assert_true(report->run.inputs.items[0].has_counters);
    assert_int_equal(report->dispatches.count, page->dispatches.count);
    assert_string_equal(report->run.devices.items[0].arch, page->run.devices.items[0].arch);
    assert_string_equal(report->run.devices.items[0].name, page->run.devices.items[0].name);
    for (size_t i = 0; i < page->dispatches.count; i++)
        compare_dispatch(report, page, i);
    capture_free(report);
    capture_free(page);
}

TEST(kernels_ranges_and_graphs_equal_the_raw_page)
{
    compare_with_raw_page(RANGES "nvtx.ncu-rep.zst", RANGES "nvtx.raw.csv.zst");
    compare_with_raw_page(RANGES "range.ncu-rep.zst", RANGES "range.raw.csv.zst");
    compare_with_raw_page(RANGES "graph.ncu-rep.zst", RANGES "graph.raw.csv.zst");
    compare_with_raw_page(PLANTED "before.ncu-rep.zst", PLANTED "before.raw.csv.zst");
}

TEST(the_pytorch_report_equals_its_raw_page_names_included)
{
    compare_with_raw_page(shared_path("corpus/nvidia/pytorch/step.ncu-rep.zst"),
                          shared_path("corpus/nvidia/pytorch/step.raw.csv.zst"));
}

// The page lists an instruction under every line of the table that has its address, so its totals
// for a line that calls an inlined function are too high. Those of other lines must be equal.
static size_t compare_with_source_page(const struct sites *sites, const char *path)
{
    struct intern lines = {0};
    VEC(double) totals = {0};
    const char *file = "";
    for (struct slice page = file_content(path); page.length;) {
        struct slice row = slice_take_until(&page, '\n');
        const char *counts = slice_find(row, "\",\"-\",\"-\",\"");
        if (slice_drop_prefix(&row, "\"File Path\",\""))
            file = path_base_name(format_text("%.*s", (int)row.length - 1, row.text));
        if (!counts || !slice_drop_prefix(&row, "\"") || slice_starts_with(row, "\""))
            continue;
        struct slice rest = slice_between(counts + 11, slice_end(row));
        struct slice number = slice_take_until(&row, '"');
        double samples;
        assert_true(parse_number(slice_take_until(&rest, '"'), &samples));
        uint32_t id =
            intern_add(&lines, slice_of(format_text("%s:%.*s", file, SLICE_ARGS(number))));
        VEC_EXTEND(&totals, (size_t)id + 1);
        totals.items[id] += samples;
    }
    size_t different = 0;
    assert_true(totals.count > 0);
    for (uint32_t id = 0; id < totals.count; id++) {
        double ours = sum_at_line(sites, "samples", intern_text(&lines, id));
        assert_true(ours <= totals.items[id]);
        different += ours != totals.items[id];
    }
    assert_near(sum_at_line(sites, "samples", ""), 0, 0);
    intern_free(&lines);
    VEC_FREE(&totals);
    return different;
}

static double total_of(const struct capture *capture, const char *counter)
{
    double total = 0;
    for (size_t i = 0; i < capture->dispatches.count; i++)
        total += fmax(0, capture_value(capture, i, counter));
    return total;
}

TEST(samples_by_line_equal_the_source_page)
{
    struct capture *capture = capture_import(PLANTED "before.ncu-rep.zst", NULL);
    struct sites *sites = &capture->run.sites;
    assert_true(capture->run.inputs.items[0].has_sites);
    // The one that differs calls atomicAdd.
    assert_int_equal(compare_with_source_page(sites, PLANTED "before.source.csv.zst"), 1);
    assert_near(sum_at_line(sites, "samples", NULL), total_of(capture, "smsp__pcsamp_sample_count"),
                0);
    assert_int_not_equal(
        intern_find(&sites->files, slice_of("/usr/local/cuda/targets/x86_64-linux/include/"
                                            "sm_20_atomic_functions.hpp")),
        NO_ID);
    capture_free(capture);
}

TEST(inlined_code_has_its_call_and_its_text)
{
    struct capture *capture = capture_import(RANGES "nvtx.ncu-rep.zst", NULL);
    const struct sites *sites = &capture->run.sites;
    size_t from_header = 0, from_library = 0;
    VEC_EACH (site, &sites->list) {
        const char *place = place_text(sites, site->place);
        if (!strcmp(place, "filters.cuh:8")) {
            assert_contains(sites_text(sites, site->place), "sum += sin(x * k) / k;");
            from_header++;
        } else if (!strcmp(place, "cmath:401")) {
            from_library++;
        } else {
            continue;
        }
        assert_string_equal(place_text(sites, site->call), "ranges.cu:10");
    }
    assert_true(from_header && from_library);
    assert_int_equal(compare_with_source_page(sites, RANGES "nvtx.source.csv.zst"), 1);
    // The closing brace gives the division routine's samples to the line that divides.
    double on_brace = sum_at_line(sites, "samples", "ranges.cu:11");
    blame_producers(&capture->run.sites);
    assert_true(sum_at_line(sites, "samples", "ranges.cu:11") < on_brace / 2);
    assert_string_equal(ranges_of(capture, 3), "refine\nstep");
    capture_free(capture);
}

static void compare_opcodes(struct capture *capture)
{
    const struct sites *sites = &capture->run.sites;
    uint32_t executed = intern_find(&sites->columns, slice_of("executed"));
    struct intern mnemonics = {0};
    VEC(double) totals = {0};
    for (uint32_t i = 0; i < sites->list.count; i++) {
        uint32_t id = intern_add(&mnemonics, slice_of(sites->list.items[i].machine.mnemonic));
        VEC_EXTEND(&totals, (size_t)id + 1);
        totals.items[id] += sites_value(sites, i, executed);
    }
    assert_true(totals.count > 20);
    for (uint32_t id = 0; id < totals.count; id++) {
        const char *name = intern_text(&mnemonics, id);
        if (name[0])
            assert_near(totals.items[id],
                        total_of(capture, format_text("sass__inst_executed_per_opcode[%s]", name)),
                        0);
    }
    intern_free(&mnemonics);
    VEC_FREE(&totals);
    capture_free(capture);
}

TEST(decoded_opcodes_agree_with_the_counts_by_opcode)
{
    compare_opcodes(capture_import(PLANTED "before.ncu-rep.zst", NULL));
}

TEST(decoded_opcodes_of_library_kernels_agree_too)
{
    compare_opcodes(capture_import(shared_path("corpus/nvidia/pytorch/step.ncu-rep.zst"), NULL));
}

// Returns the share of long scoreboard stalls that ends up on global or local accesses.
static double check_blame(struct sites *sites)
{
    static const char *const reasons[] = {"long_scoreboard", "short_scoreboard", "wait", "barrier",
                                          "membar"};
    blame_producers(sites);
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        assert_near(sum_at_line(sites, format_text("blamed_%s", reasons[i]), NULL),
                    sum_at_line(sites, format_text("stall_%s", reasons[i]), NULL), 1e-9);
    return (sum_of_product(sites, "blamed_long_scoreboard", "is_global") +
            sum_of_product(sites, "blamed_long_scoreboard", "is_local")) /
           sum_at_line(sites, "stall_long_scoreboard", NULL);
}

TEST(scoreboards_lead_to_the_producers)
{
    struct capture *capture = capture_import(PLANTED "before.ncu-rep.zst", NULL);
    struct sites *sites = &capture->run.sites;
    assert_near(check_blame(sites), 1, 0.001);
    assert_near(sum_of_product(sites, "blamed_barrier", "is_barrier"),
                sum_at_line(sites, "stall_barrier", NULL), 0.001);
    assert_near(sum_of_product(sites, "blamed_membar", "is_fence"),
                sum_at_line(sites, "stall_membar", NULL), 0.001);
    capture_free(capture);
}

TEST(registers_in_the_export_lead_where_the_scoreboards_do)
{
    struct capture *report = capture_import(PLANTED "before.ncu-rep.zst", NULL);
    struct capture *page = capture_import(PLANTED "before.source.csv.zst", NULL);
    check_blame(&report->run.sites);
    assert_near(check_blame(&page->run.sites), 1, 0.01);
    static const char *const products[][2] = {{"blamed_long_scoreboard", "is_local"},
                                              {"blamed_long_scoreboard", "is_atomic"},
                                              {"blamed_barrier", "is_barrier"},
                                              {"executed", "is_fp64"},
                                              {"executed", "is_special"},
                                              {"wavefronts", "is_shared"},
                                              {"sectors", "is_store"}};
    for (size_t i = 0; i < COUNT_OF(products); i++)
        assert_near(sum_of_product(&page->run.sites, products[i][0], products[i][1]),
                    sum_of_product(&report->run.sites, products[i][0], products[i][1]), 0.02);
    capture_free(report);
    capture_free(page);
}

TEST(reports_from_2020_on_are_read)
{
    static const struct {
        const char *name, *arch;
        double samples;
    } reports[] = {{"2020_3", "sm_86", 22505},
                   {"2022_1", "sm_86", 294127},
                   {"2022_4", "sm_86", 1230525},
                   {"default_set", "sm_75", 0}};
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        struct capture *capture = capture_import(
            shared_path(format_text("corpus/nvidia/public/report_%s.ncu-rep", reports[i].name)),
            NULL);
        struct sites *sites = &capture->run.sites;
        assert_int_equal(capture->run.diagnostics.list.count, 0);
        assert_string_equal(capture->run.devices.items[0].arch, reports[i].arch);
        assert_near(sum_at_line(sites, "samples", NULL), reports[i].samples, 0);
        if (reports[i].samples > 0)
            assert_near(check_blame(sites), 1, 0.001);
        if (!strcmp(reports[i].name, "2022_1"))
            assert_int_equal(
                compare_with_source_page(
                    sites, shared_path("corpus/nvidia/public/reexport_source_cuda_sass.csv")),
                0);
        capture_free(capture);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_ranges_and_graphs_equal_the_raw_page),
        cmocka_unit_test(the_pytorch_report_equals_its_raw_page_names_included),
        cmocka_unit_test(samples_by_line_equal_the_source_page),
        cmocka_unit_test(inlined_code_has_its_call_and_its_text),
        cmocka_unit_test(decoded_opcodes_agree_with_the_counts_by_opcode),
        cmocka_unit_test(decoded_opcodes_of_library_kernels_agree_too),
        cmocka_unit_test(scoreboards_lead_to_the_producers),
        cmocka_unit_test(registers_in_the_export_lead_where_the_scoreboards_do),
        cmocka_unit_test(reports_from_2020_on_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
