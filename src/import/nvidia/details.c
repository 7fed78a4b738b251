#include "import/nvidia/details.h"

#include "base/memory.h"

static struct label_binding binding_of(struct details *details, const struct labelled_row *row)
{
    bool is_repeat = slices_equal(row->label, buffer_slice(&details->previous_label));
    details->repeat = is_repeat && details->repeat < 9 ? details->repeat + 1 : 0;
    buffer_truncate(&details->previous_label, 0);
    buffer_add_slice(&details->previous_label, row->label);

    struct buffer *key = &details->key;
    const struct slice parts[] = {row->section, row->table, row->label, row->unit};
    buffer_truncate(key, 0);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_add_slice(key, parts[i]);
        buffer_add_char(key, (char)('0' + details->repeat));
    }
    uint32_t id = intern_add(&details->rows, buffer_slice(key));
    if (id == details->bindings.count) {
        struct unit unit = unit_of(row->unit);
        details->has_busy_labels |= slice_is(row->label, "Issue Slots Busy");
        label_metric_name(row, details->repeat, key);
        VEC_PUSH(&details->bindings,
                 (struct label_binding){launch_metric(&details->launch, buffer_slice(key), &unit),
                                        unit.scale});
    }
    return details->bindings.items[id];
}

void details_add(struct details *details, const struct labelled_row *row, struct slice value,
                 struct slice least, struct slice most)
{
    if (slice_starts_with(row->label, "breakdown:") || slice_starts_with(row->label, "group:"))
        return;
    struct launch *launch = &details->launch;
    struct label_binding binding = binding_of(details, row);
    launch_read_value(launch, binding.metric, value, binding.scale);
    if (launch->metrics.items[binding.metric].role == ROLE_DURATION && least.length) {
        struct dispatch *dispatch = &launch->now.dispatch;
        dispatch->shortest_ns = page_number(launch->page, least, true).value * binding.scale;
        dispatch->longest_ns = page_number(launch->page, most, true).value * binding.scale;
    }
}

// "Issue Slots Busy" and "SM Busy" are shares of elapsed cycles in new versions and of active
// cycles in old ones. There the first equals the issue rate over an SM's four slots.
static void settle_busy_shares(struct details *details)
{
    static const char *const names[][2] = {
        {"sm__inst_issued" OF_ELAPSED, "sm__inst_issued" OF_ACTIVE},
        {"sm__instruction_throughput" OF_ELAPSED, "sm__instruction_throughput" OF_ACTIVE}};
    static const struct unit percent = {1, "%"};
    const double percent_per_slot = 25, rounding = 0.005 * percent_per_slot + 0.005;
    struct launch *launch = &details->launch;
    const struct metric_value *busy = launch_find(launch, names[0][0]);
    const struct metric_value *active = launch_find(launch, "sm__inst_issued.avg.per_cycle_active");
    const struct metric_value *elapsed =
        launch_find(launch, "sm__inst_executed.avg.per_cycle_elapsed");
    if (!details->has_busy_labels || !busy || !active || !elapsed)
        return;
    double from_active = fabs(active->value * percent_per_slot - busy->value);
    double from_elapsed = fabs(elapsed->value * percent_per_slot - busy->value);
    if (from_active > rounding || from_active >= from_elapsed)
        return;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct metric_value *share = launch_find(launch, names[i][0]);
        if (share)
            share->metric = launch_metric(launch, slice_of(names[i][1]), &percent);
    }
}

void details_end_launch(struct details *details)
{
    if (details->launch.now.is_open)
        settle_busy_shares(details);
    launch_end(&details->launch);
    buffer_truncate(&details->previous_label, 0);
}

void details_free(struct details *details)
{
    details_end_launch(details);
    launch_free(&details->launch);
    intern_free(&details->rows);
    VEC_FREE(&details->bindings);
    buffer_free(&details->key);
    buffer_free(&details->previous_label);
}
