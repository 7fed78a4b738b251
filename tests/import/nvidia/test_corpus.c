// The public files in ../shared against the values listed with them.
#include "base/number.h"
#include "support/capture.h"
#include "support/site_sums.h"
#include "support/support.h"

#define PUBLIC "corpus/nvidia/public/"

static double number_in(struct slice text)
{
    double number;
    assert_true(parse_number(text, &number));
    return number;
}

static double number_after(struct slice note, const char *words)
{
    const char *found = slice_find(note, words);
    assert_non_null(found);
    struct slice rest = slice_between(found + strlen(words), slice_end(note));
    return number_in(slice_take_until(&rest, ';'));
}

static void check_source(const struct capture *capture, struct slice note)
{
    const struct sites *sites = &capture->run.sites;
    if (slice_find(note, "no samples")) {
        assert_non_null(capture_message(capture, "missing_column"));
        return;
    }
    double stalls = 0;
    VEC_EACH (column, &sites->columns.keys)
        if (slice_starts_with(*column, "stall_"))
            stalls += sum_at_line(sites, column->text, NULL);
    assert_near(sum_at_line(sites, "samples", NULL), number_after(note, "; samples "), 0);
    assert_near(stalls, number_after(note, "sum to "), 0);
}

static void check_launches(const struct capture *capture, double expected, struct slice top,
                           struct slice top_ns)
{
    const struct run *run = &capture->run;
    double launches = 0, total = 0;
    VEC_EACH (row, &capture->dispatches) {
        launches += row->dispatch.launches;
        if (slice_is(top, run->kernel_names.items[row->dispatch.kernel]) &&
            !isnan(row->dispatch.duration_ns))
            total += row->dispatch.launches * row->dispatch.duration_ns;
    }
    VEC_EACH (event, &run->trace.events) {
        launches += event->kind == EVENT_KERNEL;
        if (event->kind == EVENT_KERNEL && slice_is(top, run->kernel_names.items[event->name]))
            total += (double)(event->end_ns - event->start_ns);
    }
    assert_near(launches, expected, 0);
    if (!slice_is(top, "-"))
        assert_near(total, number_in(top_ns), 1e-9);
}

static void check_device(const struct device *device, struct slice gpu)
{
    if (slice_drop_prefix(&gpu, "CC ")) {
        struct slice major = slice_take_until(&gpu, '.');
        assert_string_equal(device->arch,
                            format_text("sm_%.*s%.*s", SLICE_ARGS(major), SLICE_ARGS(gpu)));
    } else if (!slice_is(gpu, "-")) {
        assert_true(slice_is(gpu, device->name));
    }
}

TEST(every_printed_file_gives_its_expected_values)
{
    struct slice rows = file_content(shared_path(PUBLIC "EXPECTED.tsv"));
    size_t checked = 0;
    for (slice_take_until(&rows, '\n'); rows.length;) {
        struct slice row = slice_take_until(&rows, '\n'), cells[6];
        for (size_t i = 0; i < COUNT_OF(cells); i++)
            cells[i] = slice_take_until(&row, '\t');
        if (slice_ends_with(cells[0], ".ncu-rep"))
            continue;
        struct capture *capture =
            capture_import(shared_path(format_text(PUBLIC "%.*s", SLICE_ARGS(cells[0]))), NULL);
        assert_true(capture->succeeded);
        assert_null(capture_message(capture, "skipped_rows"));
        if (slice_is(cells[1], "-")) {
            check_source(capture, cells[5]);
        } else {
            check_launches(capture, number_in(cells[1]), cells[2], cells[3]);
            check_device(capture->run.devices.items, cells[4]);
        }
        capture_free(capture);
        checked++;
    }
    assert_true(checked >= 21);
}

TEST(all_forms_of_the_planted_capture_are_one)
{
    struct capture *capture = capture_import(shared_path("corpus/nvidia/planted/forms"), NULL);
    assert_int_equal(diagnostics_count(&capture->run.diagnostics, SEVERITY_WARNING), 0);
    assert_int_equal(capture->dispatches.count, 18);
    assert_near(sum_at_line(&capture->run.sites, "samples", NULL), 750942, 0);
    capture_free(capture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_printed_file_gives_its_expected_values),
        cmocka_unit_test(all_forms_of_the_planted_capture_are_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
