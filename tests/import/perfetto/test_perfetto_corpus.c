// The corpus's Perfetto traces against its EXPECTED.tsv.
#include "base/number.h"
#include "support/capture.h"
#include "support/support.h"

struct totals {
    double count, ns;
};

// Of the events of one kind, and with this name unless it is empty.
static struct totals totals_of(const struct run *run, enum event_kind kind, struct slice name)
{
    struct totals totals = {0};
    VEC_EACH (event, &run->trace.events) {
        if (event->kind != kind)
            continue;
        const char *own = kind == EVENT_KERNEL ? run->kernel_names.items[event->name]
                                               : intern_text(&run->names, event->name);
        if (!name.length || slice_is(name, own)) {
            totals.count++;
            totals.ns += (double)(event->end_ns - event->start_ns);
        }
    }
    return totals;
}

static double linked_to_calls(const struct run *run)
{
    struct intern calls = {0};
    double linked = 0;
    VEC_EACH (event, &run->trace.events)
        if (event->correlation && (event->kind == EVENT_API || event->kind == EVENT_LOW_LEVEL_API))
            intern_add(&calls, KEY_OF(event->correlation));
    VEC_EACH (event, &run->trace.events)
        linked +=
            event->kind <= EVENT_FILL && intern_find(&calls, KEY_OF(event->correlation)) != NO_ID;
    intern_free(&calls);
    return linked;
}

static double track_fact(const struct run *run, struct slice fact)
{
    double points = 0, clocks = 0;
    VEC_EACH (track, &run->trace.tracks) {
        const char *name = intern_text(&run->names, track->name);
        double largest = 0;
        // The table gives the stored value where the power sensor had no reading.
        VEC_EACH (point, &track->points)
            largest = fmax(largest, isnan(point->value) ? 65535 : point->value);
        if (slice_is(fact, format_text("counter_max[%s]", name)))
            return largest;
        points += (double)track->points.count;
        clocks += slice_starts_with(slice_of(name), "CPU Frequency");
    }
    if (slice_is(fact, "counter_samples"))
        return points;
    if (slice_is(fact, "cpu_frequency_tracks"))
        return clocks;
    return slice_starts_with(fact, "counter_max") ? -1 : NAN;
}

// NaN for a fact that belongs to the analysis. `top` is the name that the table gave last.
static double measure(const struct run *run, struct slice fact, struct slice top)
{
    struct slice any = slice_of("");
    const struct {
        const char *fact;
        double value;
    } facts[] = {
        {"slices", (double)run->trace.events.count},
        {"counter_tracks", (double)run->trace.tracks.count},
        {"gpu_slices_with_flow_to_an_api_call", linked_to_calls(run)},
        {"kernel_dispatches", totals_of(run, EVENT_KERNEL, any).count},
        {"distinct_kernels", (double)run->kernel_names.count},
        {"kernel_total_ns", totals_of(run, EVENT_KERNEL, any).ns},
        {"top_kernel_calls", totals_of(run, EVENT_KERNEL, top).count},
        {"top_kernel_total_ns", totals_of(run, EVENT_KERNEL, top).ns},
        {"copies_and_fills", totals_of(run, EVENT_COPY, any).count},
        {"copy_total_ns", totals_of(run, EVENT_COPY, any).ns},
        {"api_calls", totals_of(run, EVENT_API, any).count},
        {"top_api_total_ns", totals_of(run, EVENT_API, top).ns},
    };
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (slice_is(fact, facts[i].fact))
            return facts[i].value;
    return track_fact(run, fact);
}

static void check_file(const char *file, size_t devices)
{
    struct slice table = file_content(shared_path("corpus/traces/EXPECTED.tsv")), top = {"", 0};
    struct capture *capture =
        capture_import(shared_path(format_text("corpus/traces/%s", file)), NULL);
    assert_true(capture->succeeded);
    assert_int_equal(diagnostics_count(&capture->run.diagnostics, SEVERITY_WARNING), 0);
    assert_int_equal(capture->run.devices.count, devices);
    int checked = 0;
    while (table.length) {
        struct slice row = slice_take_until(&table, '\n');
        if (!slice_is(slice_take_until(&row, '\t'), file))
            continue;
        struct slice fact = slice_take_until(&row, '\t');
        double expected, actual = measure(&capture->run, fact, top);
        if (!parse_number(row, &expected))
            top = row;
        else if (fabs(actual - expected) > 1e-9)
            fail_msg("%s: %.*s is %f, not %f", file, SLICE_ARGS(fact), actual, expected);
        checked += !isnan(actual);
    }
    assert_true(checked >= 12);
    capture_free(capture);
}

TEST(expected_facts_hold)
{
    check_file("omnitrace/omnitrace-1.8.0-matmul.proto", 1);
    check_file("omnitrace/omnitrace-1.10.0-no-gpu-records.proto", 0);
    check_file("omnitrace/omnitrace-1.11.2-matmul-stray-nul.proto", 1);
    check_file("omnitrace/rocprofsys-1.0.1-matmul-counters.proto", 1);
    check_file("omnitrace/rocprofsys-1.1.0-transpose.proto.gz", 1);
    check_file("rocprofv3/matmul/output_results.pftrace", 1);
}

TEST(hardware_counters_reach_their_kernel)
{
    struct capture *capture = capture_import(
        shared_path("corpus/traces/omnitrace/rocprofsys-1.0.1-matmul-counters.proto"), NULL);
    assert_int_equal(capture->dispatches.count, 1);
    assert_near(capture_value(capture, 0, "VALUBusy"), 18.783265404593884, 1e-12);
    assert_near(capture_value(capture, 0, "L2CacheHit"), 99.65956003784791, 1e-12);
    assert_near(capture->dispatches.items[0].dispatch.blocks, 129 * 65, 0);
    capture_free(capture);
}

TEST(real_traces_joined_end_to_end_count_once_each)
{
    struct slice once = file_content(
        shared_path("corpus/traces/omnitrace/omnitrace-1.11.2-matmul-stray-nul.proto"));
    struct buffer twice = {0};
    buffer_add_slice(&twice, once);
    buffer_add_slice(&twice, file_content(shared_path(
                                 "corpus/traces/omnitrace/omnitrace-1.10.0-no-gpu-records.proto")));
    buffer_add_slice(&twice, once);
    struct capture *capture = capture_import(scratch_bytes("joined", buffer_slice(&twice)), NULL);
    assert_near(totals_of(&capture->run, EVENT_KERNEL, slice_of("")).ns, 599520, 0);
    assert_int_equal(capture->run.trace.processes.count, 3);
    assert_int_equal(capture->run.diagnostics.list.count, 1);
    assert_contains(capture_message(capture, "repeated_run"), "twice");
    capture_free(capture);
    buffer_free(&twice);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expected_facts_hold),
        cmocka_unit_test(hardware_counters_reach_their_kernel),
        cmocka_unit_test(real_traces_joined_end_to_end_count_once_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
