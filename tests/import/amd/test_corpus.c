// Real profiles, where the shared corpus is present.
#include "support/capture.h"
#include "support/support.h"

static struct capture *import_item(const char *item)
{
    return capture_import(shared_path(format_text("corpus/amd/%s", item)), NULL);
}

static const char *first_warning(const struct capture *capture)
{
    VEC_EACH (diagnostic, &capture->run.diagnostics.list)
        if ((*diagnostic)->severity != SEVERITY_NOTE)
            return (*diagnostic)->message;
    return "";
}

TEST(whole_profiles_import_without_a_warning)
{
    static const struct {
        const char *item, *arch;
        size_t dispatches;
    } cases[] = {
        {"omniperf-1.0/mixbench/mi100", "gfx908", 167},
        {"omniperf-1.0/mixbench/mi200", "gfx90a", 167},
        {"omniperf-1.0/mat_mult", "gfx90a", 1},
        {"omniperf-2.x/vcopy/MI100", "gfx908", 3},
        {"omniperf-2.x/vcopy/MI200", "gfx90a", 3},
        {"omniperf-2.x/vcopy/MI300X_A1/pmc_perf.csv", "gfx942", 3},
        {"omniperf-2.x/vcopy/MI300X_A1", "gfx942", 3},
        {"compute-3.x/vcopy/MI350", "gfx950", 3},
        {"compute-3.x/vcopy_rocpd", "gfx942", 3},
        {"compute-3.x/gemm_swizzle", "gfx942", 270},
        {"compute-3.x/ubench/coalesced", "gfx942", 1},
        {"unmerged/vcopy/mi100", "gfx908", 1},
        {"unmerged/vcopy/MI350", "gfx950", 3},
        {"constructed/results_gz", "gfx942", 3},
        {"rocprof-v1/laplacian_kernel1", "gfx90a", 1004},
        {"rocprof-v2/vcopy", NULL, 3},
        {"rocprof-v3/mat_mult_12_passes", "gfx90a", 1},
        {"compute-3.x/newest_samples/results_pmc_perf_12.csv", NULL, 3},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct capture *capture = import_item(cases[i].item);
        assert_string_equal(format_text("%s %zu %s", cases[i].item, capture->dispatches.count,
                                        first_warning(capture)),
                            format_text("%s %zu ", cases[i].item, cases[i].dispatches));
        assert_int_equal(capture->run.devices.count, 1);
        if (cases[i].arch)
            assert_string_equal(capture->run.devices.items[0].arch, cases[i].arch);
        VEC_EACH (each, &capture->dispatches)
            assert_true(each->dispatch.duration_ns > 0 && each->dispatch.rank == NO_NUMBER);
        capture_free(capture);
    }
}

static void assert_same_counters(const char *ours, const char *theirs, bool with_times)
{
    struct capture *joined = import_item(ours), *merged = import_item(theirs);
    assert_int_equal(joined->dispatches.count, merged->dispatches.count);
    assert_true(intern_count(&merged->run.counter_names) > 900);
    for (size_t i = 0; i < merged->dispatches.count; i++) {
        for (uint32_t id = 0; id < intern_count(&merged->run.counter_names); id++) {
            const char *name = intern_text(&merged->run.counter_names, id);
            assert_near(capture_value(joined, i, name), capture_value(merged, i, name), 0);
        }
        if (with_times)
            assert_near(joined->dispatches.items[i].dispatch.duration_ns,
                        merged->dispatches.items[i].dispatch.duration_ns, 0);
    }
    capture_free(joined);
    capture_free(merged);
}

TEST(our_join_equals_the_profilers)
{
    assert_same_counters("unmerged/vcopy/mi100", "expected/merged/mi100", true);
    assert_same_counters("unmerged/vcopy/MI350", "compute-3.x/vcopy/MI350", false);
    assert_same_counters("constructed/results_gz", "compute-3.x/vcopy_rocpd", true);
}

TEST(each_incomplete_case_has_its_own_message)
{
    static const struct {
        const char *item, *code, *message;
        size_t dispatches;
    } cases[] = {
        {"incomplete/perfmon-only", "missing_pass", "no pass has run", 0},
        {"incomplete/empty-passes", "no_dispatches", "\"range: 6:8\" matched nothing", 0},
        {"incomplete/header-only", "no_dispatches", "no filter was set", 0},
        {"incomplete/stale-passes", "several_runs", "17 pass files", 3},
        {"incomplete/rounded-timestamps", "missing_time", "rounded", 3},
        {"omniperf-2.x", "several_runs", "holds 4 workloads", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct capture *capture = import_item(cases[i].item);
        assert_contains(capture_message(capture, cases[i].code), cases[i].message);
        assert_non_null(diagnostics_find(&capture->run.diagnostics, cases[i].code)->fix);
        assert_int_equal(capture->dispatches.count, cases[i].dispatches);
        assert_int_equal(capture->succeeded, cases[i].dispatches > 0);
        capture_free(capture);
    }
}

TEST(mixbench_has_its_times_levels_and_ceilings)
{
    struct capture *capture = import_item("omniperf-1.0/mixbench/mi200");
    assert_near(capture->dispatches.items[164].dispatch.duration_ns, 1714726, 0);
    assert_near(capture_value(capture, 0, "SQ_LEVEL_WAVES_ACCUM"), 994394308, 0);
    assert_near(capture_value(capture, 0, "SQ_LEVEL_WAVES_BASE"), 385763, 0);
    assert_near(capture_value(capture, 0, "GRBM_GUI_ACTIVE"), 386177, 0);
    const struct device *device = &capture->run.devices.items[0];
    assert_near(device_property(device, "cu_count"), 104, 0);
    assert_near(device_property(device, "measured_hbmbw"), 1406.8727, 0);
    capture_free(capture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_profiles_import_without_a_warning),
        cmocka_unit_test(our_join_equals_the_profilers),
        cmocka_unit_test(each_incomplete_case_has_its_own_message),
        cmocka_unit_test(mixbench_has_its_times_levels_and_ceilings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
