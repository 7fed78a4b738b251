// Sorts a trace's device work into timelines.
#include <inttypes.h>

#include "analyze/timeline/state.h"
#include "base/memory.h"

static void view_lane(struct timelines *timelines, uint32_t lane, struct process_view *process)
{
    size_t markers, most_markers = 0;
    host_events(&timelines->index, lane, EVENT_MARKER, &markers);
    if (process->marker_lane != NO_ID)
        host_events(&timelines->index, process->marker_lane, EVENT_MARKER, &most_markers);
    if (markers > most_markers)
        process->marker_lane = lane;
    if (timelines->run->trace.lanes.items[lane].number == ANY_THREAD)
        process->wide_lane = lane;
}

static void view_processes(struct timelines *timelines)
{
    const struct trace *trace = &timelines->run->trace;
    timelines->processes = xcalloc(trace->processes.count, sizeof *timelines->processes);
    timelines->lane_processes = xcalloc(trace->lanes.count, sizeof *timelines->lane_processes);
    for (size_t i = 0; i < trace->processes.count; i++)
        timelines->processes[i] = (struct process_view){NO_ID, NO_ID, INT64_MAX, INT64_MIN};
    for (uint32_t lane = 0; lane < trace->lanes.count; lane++) {
        uint32_t process = trace_process_index(trace, trace->lanes.items[lane].process);
        timelines->lane_processes[lane] = process;
        if (trace->lanes.items[lane].device == NO_ID)
            view_lane(timelines, lane, &timelines->processes[process]);
    }
    VEC_EACH (event, &trace->events) {
        struct process_view *process =
            &timelines->processes[timelines->lane_processes[event->lane]];
        if (!event_is_on_device(event) && event_is_timed(event) && event->end_ns) {
            process->first_ns = earlier(process->first_ns, event->start_ns);
            process->last_ns = later(process->last_ns, event->end_ns);
        }
    }
}

static uint32_t timeline_of_lane(struct timelines *timelines, struct intern *keys, uint32_t id)
{
    const struct trace *trace = &timelines->run->trace;
    const struct lane *lane = &trace->lanes.items[id];
    if (lane->leader != NO_ID)
        lane = &trace->lanes.items[lane->leader];
    int64_t key[] = {lane->process, lane->device};
    uint32_t timeline = intern_add(keys, KEY_OF(key));
    if (timeline == timelines->list.count)
        VEC_PUSH(&timelines->list,
                 (struct timeline){.device = lane->device, .process = lane->process});
    return timeline;
}

static void gather_work(struct timelines *timelines)
{
    const struct trace *trace = &timelines->run->trace;
    struct intern keys = {0};
    uint32_t *lane_timelines = xcalloc(trace->lanes.count, sizeof *lane_timelines); // plus one
    for (uint32_t id = 0; id < trace->events.count; id++) {
        const struct event *event = &trace->events.items[id];
        if (!event_is_on_device(event))
            continue;
        timelines->has_copies |= event->kind == EVENT_COPY;
        if (!lane_timelines[event->lane])
            lane_timelines[event->lane] = timeline_of_lane(timelines, &keys, event->lane) + 1;
        const struct event *launch = host_launch_of(&timelines->index, event);
        struct work work = {id, launch ? (uint32_t)(launch - trace->events.items) : NO_ID, true};
        if (event_is_timed(event) && event->end_ns)
            VEC_PUSH(&timelines->list.items[lane_timelines[event->lane] - 1].work, work);
        else
            VEC_PUSH(&timelines->untimed, work);
    }
    free(lane_timelines);
    intern_free(&keys);
}

int work_by_start(const void *left, const void *right, void *timelines)
{
    const struct event *a = timelines_event(timelines, ((const struct work *)left)->event);
    const struct event *b = timelines_event(timelines, ((const struct work *)right)->event);
    if (a->start_ns != b->start_ns)
        return COMPARE(a->start_ns, b->start_ns);
    return a->correlation != b->correlation ? COMPARE(a->correlation, b->correlation)
                                            : COMPARE(a, b);
}

// A start of 0 is a placeholder where the clock counts from the epoch or from boot.
static void set_aside_placeholders(struct timelines *timelines, struct timeline *timeline)
{
    const int64_t hour_ns = (int64_t)3600 * 1000 * 1000 * 1000;
    struct work *work = timeline->work.items;
    size_t zeros = 0, count = timeline->work.count;
    while (zeros < count && !timelines_event(timelines, work[zeros].event)->start_ns)
        zeros++;
    if (!zeros || zeros == count ||
        timelines_event(timelines, work[zeros].event)->start_ns < hour_ns)
        return;
    for (size_t i = 0; i < zeros; i++)
        VEC_PUSH(&timelines->untimed, work[i]);
    timeline->work.count -= zeros;
    memmove(work, work + zeros, timeline->work.count * sizeof *work);
}

static bool select_work(struct timelines *timelines, struct work *work)
{
    struct enclosing found;
    if (timelines->filter->ranges.text) {
        ranges_of_work(timelines, work, &found);
        work->is_selected = selected_range(timelines, &found) != NULL;
    }
    return work->is_selected;
}

static int by_rank_and_gpu(const void *left, const void *right, void *context)
{
    const struct timeline *a = left, *b = right;
    const struct run *run = context;
    int64_t a_number = run->devices.items[a->device].number;
    int64_t b_number = run->devices.items[b->device].number;
    if (a->process != b->process)
        return COMPARE(a->process, b->process);
    return a_number != b_number ? COMPARE(a_number, b_number) : COMPARE(a->device, b->device);
}

static void select_timelines(struct timelines *timelines)
{
    size_t kept = 0;
    VEC_EACH (timeline, &timelines->list) {
        sort_unless_sorted(timeline->work.items, timeline->work.count, sizeof(struct work),
                           work_by_start, timelines);
        set_aside_placeholders(timelines, timeline);
        bool has_selected = false;
        VEC_EACH (work, &timeline->work)
            has_selected |= select_work(timelines, work);
        if (filter_takes_device(timelines->filter, timeline->device) && has_selected)
            timelines->list.items[kept++] = *timeline;
        else
            VEC_FREE(&timeline->work);
    }
    timelines->list.count = kept;
    sort_unless_sorted(timelines->list.items, kept, sizeof(struct timeline), by_rank_and_gpu,
                       timelines->run);
}

static void add_process_label(struct buffer *label, struct trace_process process)
{
    if (process.rank != NO_NUMBER && process.rank == process.number)
        buffer_printf(label, "rank %" PRId64 ", ", process.rank);
    else if (process.file && process.number != process.pid)
        buffer_printf(label, "%s, ", path_base_name(process.file));
    else if (process.number != NO_NUMBER)
        buffer_printf(label, "process %" PRId64 ", ", process.number);
}

static void label_timelines(struct timelines *timelines)
{
    struct run *run = timelines->run;
    struct intern labels = {0};
    struct buffer label = {0};
    VEC_EACH (timeline, &timelines->list) {
        int64_t number = run->devices.items[timeline->device].number;
        timeline->id = (uint32_t)(timeline - timelines->list.items);
        buffer_truncate(&label, 0);
        if (has_several_processes(timelines))
            add_process_label(&label, trace_process(&run->trace, timeline->process));
        buffer_printf(&label, number != NO_NUMBER ? "GPU %" PRId64 : "GPU", number);
        if (intern_find(&labels, buffer_slice(&label)) != NO_ID)
            buffer_printf(&label, " (timeline %" PRIu32 ")", timeline->id);
        intern_add(&labels, buffer_slice(&label));
        timeline->label = intern_text(&run->names, run_name(run, buffer_slice(&label)));
    }
    buffer_free(&label);
    intern_free(&labels);
}

struct timelines *timelines_open(struct run *run, struct filter *filter, struct engines *engines)
{
    if (!run->trace.present)
        return NULL;
    struct timelines *timelines = xcalloc(1, sizeof *timelines);
    timelines->run = run;
    timelines->filter = filter;
    timelines->engine = engine_for_target(engines, (struct target){"timeline", NULL});
    meanings_open(&timelines->meanings, run, &timelines->engine->program);
    host_index_open(&timelines->index, run);
    view_processes(timelines);
    gather_work(timelines);
    select_timelines(timelines);
    label_timelines(timelines);
    total_host_events(timelines);
    return timelines;
}

void timelines_close(struct timelines *timelines)
{
    if (!timelines)
        return;
    VEC_EACH (timeline, &timelines->list) {
        VEC_FREE(&timeline->work);
        VEC_FREE(&timeline->gaps);
    }
    VEC_FREE(&timelines->list);
    VEC_FREE(&timelines->untimed);
    VEC_FREE(&timelines->blames);
    VEC_FREE(&timelines->markers);
    VEC_FREE(&timelines->calls);
    intern_free(&timelines->blame_keys);
    meanings_close(&timelines->meanings);
    host_index_close(&timelines->index);
    free(timelines->processes);
    free(timelines->lane_processes);
    free(timelines);
}
