// Reports that we write: old, odd, damaged and cut off.
#include "analyze/source/blame.h"
#include "base/limits.h"
#include "support/capture.h"
#include "support/perfetto_writer.h"
#include "support/site_sums.h"
#include "support/support.h"

#define START ((struct slice){"NVR\0\2\0\0\0\x08\x07", 10})
#define STRING(text) pb_text(1, text)

static struct slice framed(struct slice message)
{
    uint32_t length = (uint32_t)message.length;
    return PB_JOIN(KEY_OF(length), message);
}

static struct slice metric(uint64_t name, uint64_t value)
{
    return PB_MESSAGE(13, pb_varint(1, name), PB_MESSAGE(2, pb_varint(5, value)));
}

static struct slice metric_at(uint64_t name, uint64_t address, uint64_t value)
{
    return PB_MESSAGE(
        13, pb_varint(1, name),
        PB_MESSAGE(3, PB_MESSAGE(1, pb_varint(5, address)), PB_MESSAGE(2, pb_varint(5, value))));
}

// One kernel result of a process, after these additions to the string table.
static struct slice block(uint64_t process, struct slice strings, const char *name,
                          struct slice fields)
{
    struct slice result = framed(PB_JOIN(pb_text(7, name), fields));
    return PB_JOIN(
        framed(PB_JOIN(pb_varint(2, 1), pb_bytes(4, strings), pb_varint(5, result.length),
                       PB_MESSAGE(6, pb_varint(1, process)))),
        result);
}

static struct slice timed(uint64_t process, uint64_t duration)
{
    return block(process, STRING("gpu__time_duration.sum"), "k()", metric(0, duration));
}

static struct capture *import(struct slice bytes)
{
    return capture_import(scratch_bytes("report", bytes), NULL);
}

TEST(a_report_from_before_volta_gives_time_shape_and_samples)
{
    struct slice strings =
        PB_JOIN(STRING("gpu__time_duration"), STRING("inst_executed"), STRING("memory_type"),
                STRING("memory_access_type"), STRING("smsp__pcsamp_warp_stall_long_scoreboard"));
    struct capture *capture = import(PB_JOIN(
        START, block(1, strings, "k()",
                     PB_JOIN(PB_MESSAGE(10, pb_varint(1, 4), pb_varint(2, 3), pb_varint(3, 1)),
                             metric(0, 1500), metric_at(1, 0x1000, 8), metric_at(1, 0x1008, 8),
                             metric_at(2, 0x1008, 4), metric_at(3, 0x1008, 2),
                             metric_at(4, 0x1018, 70)))));
    struct sites *sites = &capture->run.sites;
    assert_near(capture->dispatches.items[0].dispatch.duration_ns, 1500, 0);
    assert_near(capture->dispatches.items[0].dispatch.blocks, 12, 0);
    assert_true(isnan(capture->dispatches.items[0].dispatch.block_size));
    assert_int_equal(sites->list.items[2].address, 0x18);
    assert_near(sum_at_line(sites, "samples", NULL), 70, 0);
    blame_producers(sites);
    assert_near(sum_of_product(sites, "blamed_long_scoreboard", "is_global"), 70, 0);
    capture_free(capture);
}

TEST(a_later_string_table_continues_or_replaces_the_first)
{
    struct capture *capture = import(PB_JOIN(START, block(1, STRING("a__x"), "k()", metric(0, 1)),
                                             block(1, STRING("a__y"), "k()", metric(1, 2)),
                                             block(2, PB_JOIN(STRING("a__y"), STRING("a__z")),
                                                   "k()", PB_JOIN(metric(1, 3), metric(2, 4)))));
    assert_near(capture_value(capture, 1, "a__y"), 2, 0);
    assert_near(capture_value(capture, 2, "a__z"), 3, 0);
    assert_contains(capture_message(capture, "malformed"), "1 metric value with no name");
    assert_int_equal(capture->dispatches.items[2].dispatch.rank, 2);
    capture_free(capture);
}

TEST(names_lose_casts_and_namespaces_but_stay_distinct)
{
    struct capture *capture = import(PB_JOIN(
        START, block(1, PB_NOTHING, "void a::b::k<(int)-4, (a::mode)1>(void (*)(int))", PB_NOTHING),
        block(1, PB_NOTHING, "a::c::k(a::c::d::t, a::u)", PB_NOTHING)));
    assert_string_equal(capture_kernel_name(capture, 0), "void b::k<-4, 1>(void (*)(int))");
    assert_string_equal(capture_kernel_name(capture, 1), "c::k(d::t, a::u)");
    assert_int_equal(run_kernel(&capture->run, slice_of("c::k(d::t, a::u)")), 1);
    assert_int_equal(run_kernel(&capture->run, slice_of("a::c::k(a::c::d::t, a::u)")), 1);
    capture_free(capture);
}

TEST(a_cut_off_report_keeps_what_came_before)
{
    struct slice first = PB_JOIN(START, timed(1, 100)), whole = PB_JOIN(first, timed(1, 200));
    for (size_t length = START.length + 1; length < whole.length; length++) {
        struct capture *capture = import(slice_first(whole, length));
        assert_int_equal(capture->dispatches.count, length >= first.length);
        assert_int_equal(capture->succeeded, length >= first.length);
        assert_int_equal(capture_message(capture, "truncated") != NULL, length != first.length);
        capture_free(capture);
    }
}

TEST(damage_and_emptiness_are_named)
{
    struct capture *capture =
        import(PB_JOIN(START, block(1, PB_NOTHING, "bad()", slice_of("\x6A\x7F")), timed(1, 100),
                       slice_of("junk")));
    assert_true(capture->succeeded);
    assert_int_equal(capture->dispatches.count, 1);
    assert_contains(capture_message(capture, "skipped_rows"), "1 damaged");
    assert_contains(capture_message(capture, "malformed"), "after 1 whole result");
    capture_free(capture);
    capture = import(START);
    assert_false(capture->succeeded);
    assert_non_null(capture_message(capture, "no_dispatches"));
    capture_free(capture);
}

TEST(a_directory_holds_one_report_but_ranks_may_be_named)
{
    const char *first = scratch_bytes("runs/a.ncu-rep", PB_JOIN(START, timed(1, 100)));
    scratch_bytes("runs/copy.ncu-rep", PB_JOIN(START, timed(1, 100)));
    struct capture *capture = capture_import(scratch_path("runs"), NULL);
    assert_true(capture->succeeded);
    assert_int_equal(capture->dispatches.count, 1);
    capture_free(capture);

    const char *second = scratch_bytes("runs/b.ncu-rep", PB_JOIN(START, timed(2, 200)));
    capture = capture_import(scratch_path("runs"), NULL);
    assert_false(capture->succeeded);
    assert_contains(capture_message(capture, "several_runs"), "a.ncu-rep and ");
    capture_free(capture);

    capture = capture_import(first, second, NULL);
    assert_int_equal(capture->dispatches.count, 2);
    assert_int_equal(capture->dispatches.items[0].dispatch.rank, 1);
    capture_free(capture);
}

// Unpacked, its cubin is read in place; and wherever that is damaged, the metrics still count.
TEST(a_damaged_cubin_costs_only_lines)
{
    enum { FIRST_RESULT_END = 1600000, LINE_TABLE = 0xD20, SECTION_HEADERS = 0x1CBD8 };
    struct buffer report = {0};
    buffer_add_slice(&report, slice_first(file_content("testdata/nvidia/ranges/nvtx.ncu-rep.zst"),
                                          FIRST_RESULT_END));
    char *cubin = memmem(report.bytes, report.length, "\177ELF", 4);
    assert_non_null(cubin);
    size_t with_lines = 0, reported = 0;
    for (size_t step = 0; step < 80; step++) {
        char *byte = cubin + (step % 2 ? SECTION_HEADERS + step * 21 : LINE_TABLE + step * 2);
        *byte = (char)~*byte;
        struct capture *capture = import(buffer_slice(&report));
        *byte = (char)~*byte;
        blame_producers(&capture->run.sites);
        assert_int_equal(capture->dispatches.count, 1);
        assert_near(sum_at_line(&capture->run.sites, "samples", NULL), 63, 0);
        with_lines += intern_count(&capture->run.sites.files) > 0;
        reported += capture_message(capture, "malformed") != NULL;
        capture_free(capture);
    }
    assert_true(with_lines > 40 && reported > 0);
    buffer_free(&report);
}

TEST(a_message_past_the_limit_is_not_called_damaged)
{
    uint32_t length = LIMIT_MESSAGE_BYTES + 1;
    struct slice header = framed(PB_JOIN(pb_varint(2, 1), pb_varint(5, sizeof length + length)));
    struct capture *capture = import(PB_JOIN(START, timed(1, 100), header, KEY_OF(length)));
    assert_false(capture->succeeded);
    assert_contains(capture_message(capture, "limit_exceeded"), "longer than 1024 MiB");
    assert_null(capture_message(capture, "malformed"));
    capture_free(capture);
}

TEST(the_first_of_several_processes_has_a_rank_too)
{
    struct capture *capture = import(PB_JOIN(START, timed(7, 100), timed(7, 100), timed(9, 200)));
    assert_int_equal(capture->dispatches.items[0].dispatch.rank, 7);
    assert_int_equal(capture->dispatches.items[2].dispatch.rank, 9);
    capture_free(capture);
    capture = import(PB_JOIN(START, timed(7, 100), timed(7, 100)));
    assert_true(capture->dispatches.items[0].dispatch.rank == NO_NUMBER);
    capture_free(capture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_report_from_before_volta_gives_time_shape_and_samples),
        cmocka_unit_test(a_later_string_table_continues_or_replaces_the_first),
        cmocka_unit_test(names_lose_casts_and_namespaces_but_stay_distinct),
        cmocka_unit_test(a_cut_off_report_keeps_what_came_before),
        cmocka_unit_test(damage_and_emptiness_are_named),
        cmocka_unit_test(a_directory_holds_one_report_but_ranks_may_be_named),
        cmocka_unit_test(a_damaged_cubin_costs_only_lines),
        cmocka_unit_test(a_message_past_the_limit_is_not_called_damaged),
        cmocka_unit_test(the_first_of_several_processes_has_a_rank_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
