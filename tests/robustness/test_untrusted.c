// A profile cannot steer the terminal, read other files or give away where it was made.
#include "support/support.h"

#include <unistd.h>

#include "support/command.h"
#include "support/promises.h"

// An escape sequence, a bell, an 8-bit CSI, a change of direction and invalid UTF-8.
#define HOSTILE "\033]0;x\a\302\233\342\200\256\377"
#define SECRET "s3cret"

static const char *const commands[] = {
    "report",
    "report --format json",
    "report --format csv",
    "report --format markdown",
    "report --format html",
    "report --format svg",
    "report --format dot",
    "metrics",
    "metrics --format csv --each-dispatch",
    "check",
    "query 'SELECT * FROM kernel, device, input'",
    "query 'SELECT * FROM kernel, device, input' --format markdown",
    "diff \"$profile\"",
};

static void assert_harmless(struct outcome outcome)
{
    assert_true(is_printable(slice_of(outcome.out)));
    assert_true(is_printable(slice_of(outcome.err)));
    assert_lacks(outcome.out, SECRET);
    assert_lacks(outcome.err, SECRET);
}

static void assert_every_command_harmless(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct outcome outcome =
            shell("profile='%s'; gpuanalyze %s \"$profile\"", path, commands[i]);
        if (outcome.status > 1)
            fail_msg("%s: %s", commands[i], outcome.err);
        assert_harmless(outcome);
    }
    const char *stored = scratch_path("run.db");
    assert_harmless(shell("rm -f %s; gpuanalyze import '%s' -o %s", stored, path, stored));
    assert_null(slice_find(file_content(stored), SECRET));
}

TEST(an_amd_workload_is_harmless)
{
    scratch_file("amd" HOSTILE "/sysinfo.csv",
                 "workload_name,command,host_name,hostname,gpu_model,gpu_arch,cu_per_gpu\n"
                 "w,./app --key " SECRET "," SECRET "," SECRET ",MI" HOSTILE ",gfx90a,104\n");
    scratch_file("amd" HOSTILE "/pmc_perf.csv",
                 "Index,KernelName,gpu-id,grd,wgr,BeginNs,EndNs,SQ_WAVES,SQ_" HOSTILE "\n"
                 "0,k" HOSTILE ",0,64,64,1,900000,1," HOSTILE "\n");
    assert_every_command_harmless(scratch_path("amd" HOSTILE));
}

TEST(an_nvidia_export_is_harmless)
{
    assert_every_command_harmless(scratch_file(
        "raw.csv", "==PROF== Connected to process 1 (/" SECRET "/app)\n==WARNING== " HOSTILE "\n"
                   "ID,Process ID,Host Name,Kernel Name,CC,gpu__time_duration.sum\n,,,,,ns\n"
                   "0,1," SECRET ",k" HOSTILE ",9.0,900000\n"));
}

TEST(a_trace_is_harmless)
{
    assert_every_command_harmless(scratch_file(
        "trace.json",
        "{\"host_name\":\"" SECRET "\",\"traceEvents\":[{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":"
        "\"k\\u001b[2J\\u0000\\ud800\377\",\"pid\":0,\"tid\":7,\"ts\":1,\"dur\":900,"
        "\"args\":{\"device\":0,\"stream\":7}}]}"));
}

TEST(errors_are_harmless)
{
    const char *rules = scratch_file("bad.rules", "let " HOSTILE " = " HOSTILE "\n");
    const char *const arguments[] = {"'" HOSTILE "'",
                                     "'--" HOSTILE "'",
                                     "explain '" HOSTILE "'",
                                     "recipe '" HOSTILE "'",
                                     "query 'SELECT " HOSTILE
                                     "' testdata/amd/workloads/copy_and_fma",
                                     "-k '(" HOSTILE "' testdata/amd/workloads/copy_and_fma",
                                     format_text("explain fp64 --rules %s", rules)};
    for (size_t i = 0; i < COUNT_OF(arguments); i++) {
        struct outcome outcome = shell("gpuanalyze %s", arguments[i]);
        assert_int_equal(outcome.status, 2);
        assert_harmless(outcome);
    }
}

TEST(source_comes_only_from_below_the_source_directory)
{
    const char *outside = scratch_file("outside/a.cpp", SECRET "\n");
    scratch_file("src/inside.cpp", "shown" HOSTILE "\n");
    assert_int_equal(symlink(outside, scratch_path("src/a.cpp")), 0);
    assert_int_equal(symlink(scratch_path("outside"), scratch_path("src/link")), 0);
    const char *const paths[] = {outside, "../outside/a.cpp", "a.cpp", "link/a.cpp", "inside.cpp"};
    struct buffer samples = {0};
    buffer_add(&samples,
               "Sample_Timestamp,Exec_Mask,Dispatch_Id,Instruction,Instruction_Comment\n");
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        buffer_printf(&samples, "%zu,1,1,s_nop %zu,%s:1\n", i + 1, i, paths[i]);
    const char *profile = scratch_file("samples.csv", buffer_text(&samples));
    buffer_free(&samples);
    struct outcome outcome = shell("gpuanalyze query 'SELECT * FROM source_line' %s --source %s",
                                   profile, scratch_path("src"));
    assert_contains(outcome.out, "shown");
    assert_harmless(outcome);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_amd_workload_is_harmless),
        cmocka_unit_test(an_nvidia_export_is_harmless),
        cmocka_unit_test(a_trace_is_harmless),
        cmocka_unit_test(errors_are_harmless),
        cmocka_unit_test(source_comes_only_from_below_the_source_directory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
