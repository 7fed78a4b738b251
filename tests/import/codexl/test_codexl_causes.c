// From Radeon Compute Profiler's files to causes.
#include "support/command.h"
#include "support/support.h"

static const char *occupancy(void)
{
    return scratch_file(
        "run.occupancy",
        "# ListSeparator=;\n# KernelCount=2\nThread ID,Kernel Name,Device Name,Compute units\n"
        "5;a;Hawaii;44;40;16;256;104;65536;20;16;0;64;256;4;256;4;16777216;1;40;40;40;40;100;7;4\n"
        "5;b;Hawaii;44;40;16;256;104;65536;42;68;7040;64;256;4;256;4;16777216;1;20;28;36;40;50;7;"
        "4\n");
}

// Of kernel b, with these values of VALUBusy, VALUUtilization, MemUnitBusy, CacheHit and
// LDSBankConflict.
static const char *counters(const char *values)
{
    return scratch_file(
        "run.csv",
        format_text("#ListSeparator=;\nMethod; ExecutionOrder; ThreadID; Time; VALUBusy; "
                    "VALUUtilization; MemUnitBusy; CacheHit; LDSBankConflict\n"
                    "b__k2_Hawaii1; 1; 5; 10.00000; %s\n",
                    values));
}

static void assert_limited_by_registers(const cJSON *kernel)
{
    const cJSON *finding = element_with(kernel, "findings", "cause", "low_occupancy");
    assert_non_null(finding);
    assert_near(number_at(finding, "evidence.0.value"), 50, 0);
    assert_contains(text_at(finding, "why"), "42 vector registers");
    assert_contains(text_at(finding, "fix"), "at most 40");
}

TEST(occupancy_belongs_to_the_kernel_that_was_profiled)
{
    const cJSON *report = run_json("%s %s", counters("30; 100; 20; 50; 0"), occupancy());
    assert_int_equal(cJSON_GetArraySize(item_at(report, "kernels")), 1);
    assert_limited_by_registers(item_at(report, "kernels.0"));
}

TEST(occupancy_alone_names_the_limit_with_low_confidence)
{
    const cJSON *report = run_json("%s", occupancy());
    const cJSON *b = element_with(report, "kernels", "name", "b");
    assert_limited_by_registers(b);
    assert_string_equal(text_at(b, "findings.0.confidence"), "low");
    assert_null(item_at(element_with(report, "kernels", "name", "a"), "findings.0"));
}

TEST(counters_give_their_causes)
{
    static const char *const cases[][2] = {
        {"92; 100; 10; 50; 0", "compute_throughput"}, {"92; 30; 10; 50; 0", "divergence"},
        {"10; 100; 95; 20; 0", "dram_bandwidth"},     {"10; 100; 95; 97; 0", "cache_bandwidth"},
        {"10; 100; 60; 50; 0", "memory_latency"},     {"20; 100; 10; 50; 60", "bank_conflicts"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *cause = text_at(run_json("%s", counters(cases[i][0])), "bottlenecks.0.cause");
        assert_string_equal(cause ? cause : "none", cases[i][1]);
    }
}

TEST(corpus_kernels_are_bound_by_arithmetic_or_registers)
{
    const cJSON *report =
        run_json("%s", shared_path("corpus/traces/rcp/rcp-5.2-opencl-hawaii-large.csv"));
    assert_string_equal(text_at(report, "kernels.0.findings.0.cause"), "compute_throughput");
    assert_lacks(text_at(report, "kernels.0.findings.0.fix"), "matrix cores");
    assert_near(number_at(report, "kernels.0.breakdown.0.share"), 0.791, 0.001);
    assert_string_equal(text_at(report, "kernels.1.name"), "removeEdges");
    assert_string_equal(text_at(report, "kernels.1.findings.0.cause"), "low_occupancy");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(occupancy_belongs_to_the_kernel_that_was_profiled),
        cmocka_unit_test(occupancy_alone_names_the_limit_with_low_confidence),
        cmocka_unit_test(counters_give_their_causes),
        cmocka_unit_test(corpus_kernels_are_bound_by_arithmetic_or_registers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
