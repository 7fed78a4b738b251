// Traces written here, after the writers' source, for what no public trace shows.
#include <zlib.h>
#include <zstd.h>

#include "support/captured_stacks.h"
#include "support/perfetto_writer.h"
#include "support/support.h"

enum { PID = 100, QUEUE = 7, OTHER = 8, THIRD = 9 };

static struct capture *import(struct slice trace)
{
    struct capture *capture = capture_import(scratch_bytes("trace.proto", trace), NULL);
    assert_true(capture->succeeded);
    return capture;
}

static struct slice with_queue(uint64_t pid, uint64_t uuid)
{
    return PB_JOIN(pb_process(pid),
                   pb_track(uuid, pid, "GPU Kernel Dispatch [2] Queue 1", PB_NOTHING));
}

static struct slice kernel(uint64_t track, uint64_t start, uint64_t end, const char *name)
{
    return pb_slice(track, start, end, "rocm_kernel_dispatch", name, pb_note("node_id", 6));
}

static const struct event *event_at(const struct capture *capture, size_t index)
{
    assert_in_range(index + 1, 1, capture->run.trace.events.count);
    return &capture->run.trace.events.items[index];
}

static const struct lane *lane_at(const struct capture *capture, size_t index)
{
    return &capture->run.trace.lanes.items[event_at(capture, index)->lane];
}

static void assert_span(const struct capture *capture, size_t index, int64_t start, int64_t end)
{
    assert_int_equal(event_at(capture, index)->start_ns, start);
    assert_int_equal(event_at(capture, index)->end_ns, end);
}

TEST(overlapping_kernels_keep_their_recorded_times)
{
    struct capture *capture =
        import(PB_JOIN(with_queue(PID, QUEUE), kernel(QUEUE, 1000, 2000, "a [clone .kd]"),
                       kernel(QUEUE, 1900, 3000, "a.kd"), kernel(QUEUE, 2100, 2200, "b")));
    assert_span(capture, 0, 1000, 2000);
    assert_span(capture, 1, 1900, 3000);
    assert_span(capture, 2, 2100, 2200);
    assert_int_equal(capture->run.kernel_names.count, 2);
    assert_string_equal(capture->run.kernel_names.items[0], "a");
    assert_int_equal(capture->run.devices.items[0].number, 2);
    assert_string_equal(capture->run.devices.items[0].vendor, "amd");
    assert_int_equal(capture->run.diagnostics.list.count, 0);
    assert_int_equal(capture->dispatches.count, 0);
    capture_free(capture);
}

TEST(categories_decide_the_kind)
{
    static const struct {
        const char *category, *name;
        enum event_kind kind;
    } cases[] = {{"rocm_roctx", "step", EVENT_MARKER},
                 {"rocm_marker_api", "step", EVENT_MARKER},
                 {"user", "step", EVENT_MARKER},
                 {"kokkos", "axpy", EVENT_MARKER},
                 {"mpi", "MPI_Wait", EVENT_COMMUNICATION},
                 {"rocm_rccl_api", "ncclAllReduce", EVENT_COMMUNICATION},
                 {"rocm_hsa", "hsa_init", EVENT_LOW_LEVEL_API},
                 {"ompt", "ompt_parallel", EVENT_HOST_FUNCTION},
                 {"new_category", "f", EVENT_HOST_FUNCTION},
                 {"device_hip", "CopyDeviceToHost", EVENT_COPY},
                 {"device_hip", "FillBuffer", EVENT_FILL},
                 {"device_hip", "CopyRowsToDevice(int*)", EVENT_KERNEL}};
    struct slice trace = pb_process(PID);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        trace = PB_JOIN(trace, pb_slice(0, 1, 2, cases[i].category, cases[i].name, PB_NOTHING));
    struct capture *capture =
        import(PB_JOIN(trace, pb_slice(0, 1, 2, "device_hip", "Marker", PB_NOTHING),
                       pb_slice(0, 1, 2, "device_hsa", "COPY", PB_NOTHING)));
    assert_int_equal(capture->run.trace.events.count, COUNT_OF(cases));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(event_at(capture, i)->kind, cases[i].kind);
    capture_free(capture);
}

TEST(copies_find_their_gpu_through_later_kernels)
{
    struct capture *capture = import(PB_JOIN(
        with_queue(PID, QUEUE), pb_track(OTHER, PID, "GPU Kernel Dispatch [0] Queue 1", PB_NOTHING),
        pb_track(THIRD, PID, "GPU Memory Copy to Agent [0] Thread 0", PB_NOTHING),
        pb_slice(THIRD, 50, 60, "rocm_memory_copy", "MEMORY_COPY_DEVICE_TO_HOST",
                 PB_JOIN(pb_note("src_agent", 6), pb_note("dst_agent", 0), pb_fixed(47, 77))),
        pb_slice(OTHER, 1, 2, "rocm_kernel_dispatch", "a", pb_note("node_id", 4)),
        kernel(QUEUE, 10, 20, "b")));
    assert_int_equal(capture->run.devices.count, 2);
    assert_int_equal(lane_at(capture, 0)->device, lane_at(capture, 2)->device);
    assert_int_equal(event_at(capture, 0)->flags, COPY_TO_HOST);
    assert_int_equal(event_at(capture, 0)->correlation, 77);
    capture_free(capture);
}

static struct slice interned_slice(const char *name)
{
    return PB_JOIN(PB_PACKET(pb_varint(8, 5), PB_MESSAGE(11, pb_varint(9, 1), pb_varint(10, 1)),
                             PB_MESSAGE(12, PB_MESSAGE(2, pb_varint(1, 1), pb_text(2, name)))),
                   pb_end(0, 9));
}

TEST(joined_files_with_stray_zeros_keep_their_ranks_apart)
{
    struct slice zero = {"", 1};
    struct capture *capture = import(PB_JOIN(pb_process(PID), zero, interned_slice("first"), zero,
                                             pb_process(200), interned_slice("sec\xffond"), zero));
    assert_int_equal(lane_at(capture, 0)->process, PID);
    assert_int_equal(lane_at(capture, 1)->process, 200);
    assert_string_equal(intern_text(&capture->run.names, event_at(capture, 1)->name),
                        "sec\xef\xbf\xbdond");
    assert_int_equal(capture->run.diagnostics.list.count, 0);
    capture_free(capture);
}

TEST(a_cut_keeps_what_came_before)
{
    struct slice whole = PB_JOIN(with_queue(PID, QUEUE), pb_begin(0, 1, "host", "main", PB_NOTHING),
                                 kernel(QUEUE, 10, 20, "a"));
    struct slice trace = PB_JOIN(whole, kernel(QUEUE, 30, 40, "b"));
    struct capture *capture = import(slice_first(trace, trace.length - 2));
    assert_contains(capture_message(capture, "truncated"), "cut off at byte");
    assert_contains(capture_message(capture, "profiler_warning"), "slices that never end: 2");
    assert_int_equal(capture->run.trace.events.count, 2);
    assert_span(capture, 0, 10, 20);
    assert_span(capture, 1, 1, 30);
    capture_free(capture);

    capture = import(PB_JOIN(whole, slice_of("rubbish")));
    assert_contains(capture_message(capture, "malformed"), "damaged at byte");
    capture_free(capture);
}

TEST(loss_is_reported)
{
    struct capture *capture = import(
        PB_JOIN(pb_process(PID), pb_slice(0, 1, 2, "host", "f", PB_NOTHING),
                PB_PACKET(pb_varint(42, 1), pb_varint(8, 3), PB_MESSAGE(11, pb_varint(9, 2))),
                PB_PACKET(PB_MESSAGE(35, PB_MESSAGE(1, pb_varint(18, 3)))),
                PB_PACKET(PB_MESSAGE(35, PB_MESSAGE(1, pb_varint(18, 5))))));
    assert_contains(
        capture_message(capture, "profiler_warning"),
        "dropped: 5; gaps between packets: 1; events with no begin or no valid time: 1");
    assert_contains(capture->run.diagnostics.list.items[0]->fix, "BUFFER_SIZE_KB");
    capture_free(capture);
}

TEST(compressed_packets_are_unpacked)
{
    struct slice first = PB_JOIN(with_queue(PID, QUEUE), kernel(QUEUE, 10, 20, "a"));
    struct slice second = kernel(QUEUE, 30, 40, "b");
    char zlib[1024], zstd[1024];
    uLongf zlib_length = sizeof zlib;
    assert_int_equal(compress((Bytef *)zlib, &zlib_length, (const Bytef *)first.text, first.length),
                     Z_OK);
    size_t zstd_length = ZSTD_compress(zstd, sizeof zstd, second.text, second.length, 1);
    struct capture *capture =
        import(PB_JOIN(PB_MESSAGE(1, pb_bytes(50, (struct slice){zlib, zlib_length})),
                       PB_MESSAGE(1, pb_text(50, "not zlib")),
                       PB_MESSAGE(1, pb_bytes(133, (struct slice){zstd, zstd_length}))));
    assert_span(capture, 0, 10, 20);
    assert_span(capture, 1, 30, 40);
    assert_contains(capture_message(capture, "malformed"), "1 damaged packet");
    capture_free(capture);
}

TEST(clocks_become_boot_time)
{
    const int64_t boot = INT64_C(1712867402348700123);
    struct slice snapshot = PB_MESSAGE(
        6, PB_MESSAGE(1, pb_varint(1, 6), pb_varint(2, (uint64_t)boot)),
        PB_MESSAGE(1, pb_varint(1, 3), pb_varint(2, 500)),
        PB_MESSAGE(1, pb_varint(1, 64), pb_varint(2, 7), pb_varint(3, 1), pb_varint(4, 1000)));
    struct capture *capture = import(
        PB_JOIN(PB_PACKET(pb_varint(13, 1), PB_MESSAGE(59, pb_varint(58, 64)), snapshot),
                pb_slice(0, 2, 3, "host", "incremental", PB_NOTHING),
                PB_PACKET(pb_varint(8, 510), pb_varint(58, 3), PB_MESSAGE(11, pb_varint(9, 3))),
                PB_PACKET(pb_varint(8, 42), pb_varint(58, 6), PB_MESSAGE(11, pb_varint(9, 3)))));
    assert_span(capture, 0, boot + 2000, boot + 5000);
    assert_span(capture, 1, boot + 10, boot + 10);
    assert_span(capture, 2, 42, 42);
    capture_free(capture);
}

TEST(counters_are_sorted_summed_and_scaled)
{
    struct capture *capture = import(PB_JOIN(
        pb_process(PID), pb_counter(OTHER, 20, 3), pb_counter(OTHER, 10, 2),
        PB_PACKET(pb_varint(8, 30), PB_MESSAGE(11, pb_varint(31, OTHER), pb_text(12, "\x04"))),
        pb_track(OTHER, PID, "Allocated",
                 PB_MESSAGE(8, pb_varint(3, 3), pb_varint(4, 1024), pb_varint(5, 1))),
        pb_track(THIRD, PID, "GPU Power [0] (S)", PB_MESSAGE(8, pb_text(6, "watts"))),
        pb_counter(THIRD, 1, 65535), pb_counter(THIRD, 2, 90)));
    const struct track *tracks = capture->run.trace.tracks.items;
    assert_string_equal(intern_text(&capture->run.names, tracks[0].unit), "bytes");
    assert_near(tracks[0].points.items[0].value, 2048, 0);
    assert_near(tracks[0].points.items[1].value, 5120, 0);
    assert_near(tracks[0].points.items[2].value, 9216, 0);
    assert_string_equal(intern_text(&capture->run.names, tracks[1].unit), "watts");
    assert_true(isnan(tracks[1].points.items[0].value));
    assert_near(tracks[1].points.items[1].value, 90, 0);
    capture_free(capture);
}

TEST(hardware_counters_join_kernels_that_touch)
{
    struct capture *capture = import(
        PB_JOIN(with_queue(PID, QUEUE), pb_track(OTHER, PID, "GPU VALUBusy [2]", pb_text(8, "")),
                kernel(QUEUE, 10, 20, "a"), kernel(QUEUE, 20, 35, "b"), pb_counter(OTHER, 20, 75),
                pb_counter(OTHER, 35, 0), pb_counter(OTHER, 10, 40), pb_counter(OTHER, 20, 0),
                pb_counter(OTHER, 99, 1)));
    assert_int_equal(capture->dispatches.count, 2);
    assert_near(capture_value(capture, 0, "VALUBusy"), 40, 0);
    assert_near(capture_value(capture, 1, "VALUBusy"), 75, 0);
    assert_near(capture->dispatches.items[1].dispatch.duration_ns, 15, 0);
    assert_contains(capture_message(capture, "unmatched_dispatches"), "1 hardware counter value ");
    capture_free(capture);
}

static struct slice frame(uint64_t start, uint64_t end, const char *name, struct slice more)
{
    return pb_slice(OTHER, start, end, "timer_sampling", name, more);
}

TEST(samples_become_stacks_with_inlined_frames)
{
    struct slice inlined = PB_JOIN(pb_text_note("lineinfo-0", "solve@a.cpp:3"),
                                   pb_text_note("lineinfo-1", "dot@/opt/x@1.2/b.h:9"));
    struct capture *capture = import(
        PB_JOIN(pb_process(PID), pb_track(OTHER, PID, "Thread 0 (S) 100", PB_NOTHING),
                pb_track(THIRD, PID, "Thread 0 Overflow (S) 100", PB_NOTHING),
                pb_slice(THIRD, 0, 60, "overflow_sampling", "main", PB_NOTHING),
                pb_begin(OTHER, 0, "timer_sampling", "samples [omnitrace]", PB_NOTHING),
                frame(0, 10, "main", PB_NOTHING), frame(0, 10, "solve", inlined),
                frame(10, 30, "main", PB_NOTHING), frame(10, 30, "solve", PB_NOTHING),
                frame(10, 30, "__restore_rt", PB_NOTHING), frame(10, 30, "handler", PB_NOTHING),
                pb_begin(OTHER, 30, "timer_sampling", "main", PB_NOTHING),
                frame(30, 60, "solve", inlined), pb_end(OTHER, 60), pb_end(OTHER, 60)));
    assert_int_equal(capture->run.stacks.frames.count, 3);
    assert_int_equal(capture->run.stacks.samples.count, 3);
    assert_int_equal(capture->run.trace.events.count, 0);
    assert_near(captured_frame(capture, PID, "main")->self_ns, 0, 0);
    assert_near(captured_frame(capture, PID, "main;solve")->self_ns, 20, 0);
    assert_near(captured_frame(capture, PID, "main;solve;dot")->self_ns, 40, 0);
    assert_near(captured_frame(capture, PID, "main;solve;dot")->self_samples, 2, 0);
    capture_free(capture);
}

TEST(text_that_starts_with_a_blank_line_is_no_trace)
{
    struct capture *capture = capture_import(scratch_file("notes", "\n\n2\aHello, world\n"), NULL);
    assert_non_null(capture_message(capture, "unknown_format"));
    capture_free(capture);
}

TEST(joined_ranks_that_share_a_pid_stay_apart)
{
    struct slice start = PB_JOIN(PB_PACKET(pb_text(33, "")), with_queue(PID, QUEUE));
    struct capture *capture =
        import(PB_JOIN(start, pb_begin(0, 1, "host", "main", PB_NOTHING),
                       kernel(QUEUE, 10, 20, "a"), start, kernel(QUEUE, 5000, 6000, "a")));
    assert_int_equal(capture->run.trace.processes.count, 2);
    assert_int_equal(capture->run.trace.processes.items[1].pid, PID);
    assert_int_not_equal(lane_at(capture, 0)->process, lane_at(capture, 2)->process);
    assert_span(capture, 1, 1, 20);
    capture_free(capture);
}

static const char *trace_at(const char *name, uint64_t second)
{
    struct slice wall_clock = PB_MESSAGE(1, pb_varint(1, 1), pb_varint(2, second * 1000000000));
    return scratch_bytes(name, PB_JOIN(PB_PACKET(PB_MESSAGE(6, wall_clock)),
                                       with_queue(second, QUEUE), kernel(QUEUE, 10, 20, "a")));
}

TEST(traces_of_different_times_are_not_ranks)
{
    const char *first = trace_at("job/a", 1000), *directory = scratch_path("job");
    trace_at("job/b", 1002);
    struct capture *capture = capture_import(directory, NULL);
    assert_true(capture->succeeded);
    capture_free(capture);

    const char *later = trace_at("job/c", 1060);
    capture = capture_import(directory, NULL);
    assert_false(capture->succeeded);
    assert_contains(capture_message(capture, "several_runs"), "holds 2 runs");
    capture_free(capture);

    capture = capture_import(first, later, NULL);
    assert_true(capture->succeeded);
    capture_free(capture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlapping_kernels_keep_their_recorded_times),
        cmocka_unit_test(categories_decide_the_kind),
        cmocka_unit_test(copies_find_their_gpu_through_later_kernels),
        cmocka_unit_test(joined_files_with_stray_zeros_keep_their_ranks_apart),
        cmocka_unit_test(a_cut_keeps_what_came_before),
        cmocka_unit_test(loss_is_reported),
        cmocka_unit_test(compressed_packets_are_unpacked),
        cmocka_unit_test(clocks_become_boot_time),
        cmocka_unit_test(counters_are_sorted_summed_and_scaled),
        cmocka_unit_test(hardware_counters_join_kernels_that_touch),
        cmocka_unit_test(samples_become_stacks_with_inlined_frames),
        cmocka_unit_test(text_that_starts_with_a_blank_line_is_no_trace),
        cmocka_unit_test(joined_ranks_that_share_a_pid_stay_apart),
        cmocka_unit_test(traces_of_different_times_are_not_ranks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
