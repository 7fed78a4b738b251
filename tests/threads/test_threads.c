#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/worker.h"
#include "read/source.h"
#include "support/command.h"

static const char *const THREAD_COUNTS[] = {"1", "2"};

static void count_up(void *number)
{
    ++*(int *)number;
}

TEST(each_job_is_done_once)
{
    for (size_t i = 0; i < COUNT_OF(THREAD_COUNTS); i++) {
        setenv("GPUANALYZE_THREADS", THREAD_COUNTS[i], 1);
        struct worker *worker = worker_open();
        int done = 0;
        for (int job = 1; job <= 100; job++) {
            worker_start(worker, count_up, &done);
            worker_wait(worker);
            assert_int_equal(done, job);
        }
        worker_start(worker, count_up, &done);
        worker_close(worker);
        assert_int_equal(done, 101);
    }
}

static void run_out(void *context)
{
    (void)context;
    memory_exhausted();
}

static void give_job_that_runs_out(void *worker)
{
    worker_start(worker, run_out, NULL);
    worker_wait(worker);
}

TEST(a_job_that_runs_out_of_memory_unwinds_the_caller)
{
    for (size_t i = 0; i < COUNT_OF(THREAD_COUNTS); i++) {
        setenv("GPUANALYZE_THREADS", THREAD_COUNTS[i], 1);
        struct worker *worker = worker_open();
        assert_false(memory_guard(give_job_that_runs_out, worker));
        worker_close(worker);
    }
}

enum { LINES = 500000 }; // over 3 MB, so that several parts are read ahead

static struct buffer gzipped_lines(void)
{
    const char *path = scratch_path("lines.gz");
    gzFile file = gzopen(path, "wb1");
    for (int line = 0; line < LINES; line++)
        gzprintf(file, "%d\n", line);
    gzclose(file);
    struct buffer packed = {0};
    FILE *stored = fopen(path, "rb");
    assert_non_null(stored);
    for (int c; (c = fgetc(stored)) != EOF;)
        buffer_add_char(&packed, (char)c);
    fclose(stored);
    return packed;
}

struct reading {
    int lines; // that were right, from the first on
    size_t stored_bytes;
    bool failed;
    const char *code;
};

static void add_bytes(void *total, size_t bytes)
{
    *(size_t *)total += bytes;
}

static struct reading read_lines(const char *path, int most, const char *threads)
{
    setenv("GPUANALYZE_THREADS", threads, 1);
    struct reading reading = {0};
    struct diagnostics diagnostics = {0};
    struct source *source =
        source_open(path, &diagnostics, &(struct read_meter){add_bytes, &reading.stored_bytes});
    for (struct slice line; reading.lines < most && source_take_line(source, &line) &&
                            strtol(line.text, NULL, 10) == reading.lines;)
        reading.lines++;
    assert_true(source_is_decoded(source));
    reading.failed = source_failed(source);
    reading.code = format_text("%s", diagnostics.list.count ? diagnostics.list.items[0]->code : "");
    source_close(source);
    diagnostics_free(&diagnostics);
    return reading;
}

static struct reading read_alike(struct slice packed, int most)
{
    const char *path = scratch_bytes("input.gz", packed);
    struct reading alone = read_lines(path, most, "1"), helped = read_lines(path, most, "2");
    assert_int_equal(alone.lines, helped.lines);
    assert_int_equal(alone.stored_bytes, helped.stored_bytes);
    assert_int_equal(alone.failed, helped.failed);
    assert_string_equal(alone.code, helped.code);
    return helped;
}

TEST(reading_ahead_gives_every_byte_and_every_fault)
{
    struct buffer packed = gzipped_lines();
    struct reading whole = read_alike(buffer_slice(&packed), INT32_MAX);
    assert_int_equal(whole.lines, LINES);
    assert_int_equal(whole.stored_bytes, packed.length);
    assert_string_equal(whole.code, "");

    struct reading cut =
        read_alike(slice_first(buffer_slice(&packed), packed.length * 9 / 10), INT32_MAX);
    assert_in_range(cut.lines, LINES * 85 / 100, LINES * 95 / 100);
    assert_string_equal(cut.code, "truncated");
    assert_false(cut.failed);

    packed.bytes[packed.length - 6] ^= 1; // in the checksum
    struct reading damaged = read_alike(buffer_slice(&packed), INT32_MAX);
    assert_string_equal(damaged.code, "malformed");
    assert_true(damaged.failed);

    struct reading left_early = read_alike(buffer_slice(&packed), LINES / 2);
    assert_int_equal(left_early.lines, LINES / 2);
    assert_false(left_early.failed);
    buffer_free(&packed);
}

#define PLANTED "testdata/nvidia/planted/"

TEST(output_does_not_depend_on_the_threads)
{
    static const char *const commands[] = {
        "report " PLANTED "before.ncu-rep.zst",
        "report " PLANTED "before.raw.csv.zst " PLANTED "before.source.csv.zst",
        "diff " PLANTED "before.ncu-rep.zst " PLANTED "after.raw.csv.zst",
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct outcome alone =
            shell("export GPUANALYZE_THREADS=1; gpuanalyze %s --format json", commands[i]);
        struct outcome helped =
            shell("export GPUANALYZE_THREADS=2; gpuanalyze %s --format json", commands[i]);
        assert_string_equal(helped.err, "");
        assert_int_equal(helped.status, 0);
        assert_string_equal(alone.out, helped.out);
    }
}

TEST(a_stored_run_does_not_depend_on_the_threads)
{
    enum { DISPATCHES = 10000 }; // several batches
    struct buffer table = {0};
    buffer_add(&table, "Index,KernelName,BeginNs,EndNs,SQ_WAVES\n");
    for (int i = 0; i < DISPATCHES; i++)
        buffer_printf(&table, "%d,k%d,%d,%d,%d\n", i, i % 3, 1000 * i, 1000 * i + 900, i);
    const char *path = scratch_bytes("run/pmc_perf.csv", buffer_slice(&table));
    buffer_free(&table);
    for (size_t i = 0; i < COUNT_OF(THREAD_COUNTS); i++) {
        struct outcome import =
            shell("export GPUANALYZE_THREADS=%s; gpuanalyze import %s -o %s.%zu", THREAD_COUNTS[i],
                  path, path, i);
        assert_int_equal(import.status, 0);
    }
    assert_int_equal(shell("cmp %s.0 %s.1", path, path).status, 0);
    struct outcome query = shell(
        "gpuanalyze query 'SELECT count(*) FROM counters WHERE SQ_WAVES = number' %s --format csv",
        path);
    assert_contains(query.out, format_text("%d", DISPATCHES));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_job_is_done_once),
        cmocka_unit_test(a_job_that_runs_out_of_memory_unwinds_the_caller),
        cmocka_unit_test(reading_ahead_gives_every_byte_and_every_fault),
        cmocka_unit_test(output_does_not_depend_on_the_threads),
        cmocka_unit_test(a_stored_run_does_not_depend_on_the_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
