// Past each limit comes a clear refusal, and it comes under a cap on memory and processor time.
#include "support/support.h"

#include <sqlite3.h>

#include "base/intern.h"
#include "support/command.h"
#include "support/perfetto_writer.h"

#define HEADER "Index,KernelName,gpu-id,BeginNs,EndNs"
#define NCU_HEADER "ID,Process ID,Kernel Name,CC,gpu__time_duration.sum"
#define ONE_LAUNCH HEADER "\n0,k,0,1,5\n"

// The sanitizers reserve terabytes of addresses, and run several times slower.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define CAPS "ulimit -t 120; "
#define SKIP_UNLESS_MEMORY_CAN_BE_CAPPED() skip()
#else
#define CAPS "ulimit -t 20; ulimit -v 400000; "
#define SKIP_UNLESS_MEMORY_CAN_BE_CAPPED() (void)0
#endif

static void assert_refused(const char *command, const char *reason)
{
    struct outcome outcome = shell(CAPS "%s", command);
    assert_contains(outcome.err, reason);
    assert_int_equal(outcome.status, 2);
}

// The input never ends, so only a limit can end the command.
static void assert_endless_input_refused(const char *start, const char *repeated,
                                         const char *reason)
{
    assert_refused(format_text("{ cat %s; yes '%s' | tr -d '\\n'; } 2>/dev/null | gpuanalyze -",
                               scratch_file("start", start), repeated),
                   reason);
}

TEST(an_endless_line_is_refused)
{
    assert_endless_input_refused(ONE_LAUNCH, "aaaaaaaaaaaaaaaa", "16 MiB");
    assert_endless_input_refused(ONE_LAUNCH "1,\"", "aaaaaaaaaaaaaaaa", "16 MiB");
    assert_endless_input_refused("==PROF== Connected to process 1\n", "aaaaaaaaaaaaaaaa", "16 MiB");
}

TEST(endless_columns_are_refused)
{
    assert_endless_input_refused(ONE_LAUNCH, ",,,,,,,,,,,,,,,,", "100000 columns");
}

TEST(endless_nesting_is_refused)
{
    const char *trace =
        "{\"traceEvents\":[{\"ph\":\"X\",\"name\":\"a\",\"ts\":1,\"dur\":1}],\"x\":";
    assert_endless_input_refused(trace, "[[[[[[[[", "200");
    const char *rules = scratch_path("deep.rules");
    assert_refused(
        format_text("{ printf 'let deep = '; yes '(' | head -n 100000 | tr -d '\\n'; } >%s;"
                    "gpuanalyze explain deep --rules %s",
                    rules, rules),
        "too deep");
}

TEST(a_message_that_claims_gigabytes_is_refused_unread)
{
    static const char report[] = "NVR\0\2\0\0\0\x08\x07\xff\xff\xff\xff";
    const char *path = scratch_bytes("report", (struct slice){report, sizeof report - 1});
    assert_refused(format_text("cat %s /dev/zero | gpuanalyze -", path), "damaged");
    path = scratch_bytes("trace", PB_JOIN(pb_process(7), slice_of("\x0a\xff\xff\xff\xff\x07")));
    assert_contains(shell(CAPS "cat %s /dev/zero | gpuanalyze check - 2>&1", path).out, "damaged");
}

TEST(a_compression_bomb_is_refused)
{
    // One zstd frame of blocks that each stand for 128 KiB of spaces.
    struct buffer bomb = {0};
    buffer_add_slice(&bomb, (struct slice){"\x28\xb5\x2f\xfd\x00\x58", 6});
    const char *start = "{\"traceEvents\":[{\"ph\":\"X\",\"name\":\"a\",\"ts\":1,\"dur\":1},";
    uint32_t raw_block = (uint32_t)strlen(start) << 3;
    buffer_add_slice(&bomb, slice_first(KEY_OF(raw_block), 3));
    buffer_add(&bomb, start);
    for (int i = 0; i < 400000; i++)
        buffer_add_slice(&bomb, (struct slice){"\x02\x00\x10 ", 4});
    assert_refused(format_text("gpuanalyze %s", scratch_bytes("bomb", buffer_slice(&bomb))),
                   "unpacks to over 1000 times its size");
    buffer_free(&bomb);
}

TEST(too_many_gpus_are_refused)
{
    assert_refused("{ echo " HEADER "; seq 100000 | sed 's/.*/&,k,&,1,5/'; } | gpuanalyze -",
                   "more than 1024 different GPUs");
    assert_refused("{ echo " NCU_HEADER "; echo ,,,,ns; seq 1000 | sed 's/.*/&,1,k,&.0,5/'; } |"
                   "gpuanalyze -",
                   "more than 64 architectures");
}

TEST(a_name_that_demangles_without_end_stays_mangled)
{
    // Each argument is a template of the one before it, twice.
    struct buffer name = {0};
    buffer_add(&name, "_Z1f1AIiiE");
    for (const char *id = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *id; id++)
        buffer_printf(&name, "S_IS%c_S%c_E", *id, *id);
    struct outcome outcome =
        shell(CAPS "printf '" HEADER "\\n0,%s,0,1,5\\n' | gpuanalyze - --format json",
              buffer_text(&name));
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, buffer_text(&name));
    buffer_free(&name);
}

static const char *nsys_database(const char *name, const char *sql)
{
    sqlite3 *database;
    assert_int_equal(sqlite3_open(scratch_path(name), &database), SQLITE_OK);
    const char *script =
        format_text("PRAGMA page_size = 512; PRAGMA synchronous = OFF; BEGIN; %s;"
                    "CREATE TABLE IF NOT EXISTS CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, "
                    "demangledName);"
                    "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (1, 5, 0, 1); COMMIT",
                    sql);
    assert_int_equal(sqlite3_exec(database, script, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
    return scratch_path(name);
}

#define COUNT_TO(last)                                                                             \
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < " last ") "

TEST(a_database_cannot_make_us_run_its_sql)
{
    const char *view = nsys_database(
        "view", "CREATE VIEW StringIds AS " COUNT_TO("1e18") "SELECT i AS id, 'k' AS value FROM n");
    assert_true(shell(CAPS "gpuanalyze %s", view).status <= 2);
    const char *computed = nsys_database(
        "computed",
        "CREATE TABLE StringIds (id, padding);" COUNT_TO(
            "3000") "INSERT INTO StringIds SELECT i, zeroblob(400) FROM n;"
                    "ALTER TABLE StringIds ADD value AS"
                    " (instr(printf('%.*c', 1000000, 'a'), printf('%.*cb', 500000 + id, 'a')))");
    assert_true(shell(CAPS "gpuanalyze %s", computed).status <= 2);
}

// Makes this page of a table an inner node whose children are all the next page.
static void link_many_times(unsigned char *file, int page)
{
    enum { PAGE = 512, CELLS = 60, CELL_BYTES = 5, FIRST_CELL = PAGE - CELLS * CELL_BYTES };
    unsigned char *node = memset(file + (size_t)(page - 1) * PAGE, 0, PAGE);
    node[0] = 5;
    node[4] = CELLS;
    node[6] = FIRST_CELL;
    node[11] = (unsigned char)(page + 1);
    for (int i = 0; i < CELLS; i++) {
        int cell = FIRST_CELL + i * CELL_BYTES;
        node[12 + 2 * i] = (unsigned char)(cell >> 8);
        node[13 + 2 * i] = (unsigned char)cell;
        node[cell + 3] = (unsigned char)(page + 1);
        node[cell + 4] = (unsigned char)i;
    }
}

TEST(a_table_whose_pages_are_linked_many_times_is_refused)
{
    struct slice file = file_content(
        nsys_database("linked", "CREATE TABLE StringIds (id, value);" COUNT_TO(
                                    "20") "INSERT INTO StringIds SELECT i, zeroblob(400) FROM n"));
    for (int page = 2; page < 12; page++)
        link_many_times((unsigned char *)file.text, page);
    assert_refused(format_text("gpuanalyze %s", scratch_bytes("linked", file)),
                   "takes more work to read than its size explains");
}

TEST(running_out_of_memory_is_an_error)
{
    SKIP_UNLESS_MEMORY_CAN_BE_CAPPED();
    const char *const commands[] = {
        "testdata/nvidia/planted/before.ncu-rep.zst --format html",
        "testdata/timelines/gpu-bound.json.gz",
        "query 'SELECT count(*) FROM event' tests/fuzz/seeds/databases/rocpd1.db",
        "diff testdata/nvidia/planted/before.raw.csv.zst testdata/nvidia/planted/after.raw.csv.zst",
        "metrics testdata/amd/workloads/copy_and_fma -k '.*'"};
    int least = 4000; // below it, the program is not even loaded
    while (shell("ulimit -v %d; gpuanalyze --version", least).status != 0)
        least += 500;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *whole = shell("gpuanalyze %s", commands[i]).out;
        struct outcome outcome;
        int extra = 0;
        for (; (outcome = shell("ulimit -v %d; gpuanalyze %s", least + extra, commands[i])).status;
             extra += extra / 3 + 100) {
            assert_contains(outcome.err, "memory");
            assert_int_equal(outcome.status, 2);
        }
        assert_true(extra > 0);
        assert_string_equal(outcome.out, whole);
    }
}

TEST(a_full_disk_is_an_error_and_spoils_nothing)
{
    const char *input = "testdata/nvidia/planted/before.raw.csv.zst";
    assert_refused(format_text("gpuanalyze %s >/dev/full", input), "No space left");
    const char *kept = scratch_file("disk/kept", "old");
    static const char *const commands[] = {"import", "metrics --format json"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        assert_refused(
            format_text("ulimit -f 16; gpuanalyze %s %s -o %s", commands[i], input, kept),
            "cannot write");
        assert_string_equal(file_content(kept).text, "old");
        assert_string_equal(shell("ls -A %s", scratch_path("disk")).out, "kept\n");
    }
    assert_refused("ulimit -f 2; cat tests/fuzz/seeds/databases/rocpd1.db | gpuanalyze -",
                   "TMPDIR");
}

TEST(a_damaged_length_in_a_database_is_not_just_out_of_memory)
{
    assert_refused("gpuanalyze tests/fuzz/findings/databases/length-that-cannot-be-allocated",
                   "damaged");
}

TEST(only_a_long_zstd_stream_may_ask_for_a_large_window)
{
    assert_refused("gpuanalyze tests/fuzz/findings/json/zstd-window-of-2-gib", "zstd window");
    const char *pack = "zstd -dc testdata/nvidia/planted/before.ncu-rep.zst | zstd -q --long=28";
    assert_int_equal(shell("%s | gpuanalyze -", pack).status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_endless_line_is_refused),
        cmocka_unit_test(endless_columns_are_refused),
        cmocka_unit_test(endless_nesting_is_refused),
        cmocka_unit_test(a_message_that_claims_gigabytes_is_refused_unread),
        cmocka_unit_test(a_compression_bomb_is_refused),
        cmocka_unit_test(too_many_gpus_are_refused),
        cmocka_unit_test(a_name_that_demangles_without_end_stays_mangled),
        cmocka_unit_test(a_database_cannot_make_us_run_its_sql),
        cmocka_unit_test(a_table_whose_pages_are_linked_many_times_is_refused),
        cmocka_unit_test(running_out_of_memory_is_an_error),
        cmocka_unit_test(a_full_disk_is_an_error_and_spoils_nothing),
        cmocka_unit_test(a_damaged_length_in_a_database_is_not_just_out_of_memory),
        cmocka_unit_test(only_a_long_zstd_stream_may_ask_for_a_large_window),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
