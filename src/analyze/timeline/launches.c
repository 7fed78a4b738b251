// Hands a trace's kernel launches to the analysis of kernels.
#include "analyze/timeline/state.h"

struct handover {
    void (*take)(void *context, const struct dispatch *dispatch);
    void *context;
    int64_t next_id;
    struct buffer path;
};

static void hand_on(struct timelines *timelines, struct handover *handover, const struct work *work,
                    bool is_timed)
{
    const struct trace *trace = &timelines->run->trace;
    const struct event *event = timelines_event(timelines, work->event);
    if (event->kind != EVENT_KERNEL)
        return;
    const struct lane *lane = &trace->lanes.items[event->lane];
    struct dispatch dispatch = dispatch_of(event->name, lane->device);
    dispatch.id = handover->next_id++;
    dispatch.rank = has_several_processes(timelines) ? lane->process : NO_NUMBER;
    if (is_timed) {
        dispatch.start_ns = event->start_ns;
        dispatch.duration_ns = (double)event_duration(event);
    }
    if (event->detail != NO_ID) {
        const struct event_detail *detail = &trace->details.items[event->detail];
        dispatch.blocks = detail->blocks;
        dispatch.block_size = detail->block_size;
        dispatch.shared_bytes = detail->shared_bytes;
        dispatch.scratch_bytes = detail->scratch_bytes;
        dispatch.registers = detail->registers;
    }
    struct enclosing found;
    ranges_of_work(timelines, work, &found);
    dispatch.ranges = ranges_path(timelines->run, &found, &handover->path);
    if (filter_takes(timelines->filter, &dispatch))
        handover->take(handover->context, &dispatch);
}

// `first` up to `end` are the timelines of one process.
static void hand_on_process(struct timelines *timelines, struct handover *handover,
                            const struct timeline *first, const struct timeline *end)
{
    VEC(struct work) merged = {0};
    for (const struct timeline *timeline = first; timeline < end; timeline++)
        VEC_EACH (work, &timeline->work)
            VEC_PUSH(&merged, *work);
    sort_unless_sorted(merged.items, merged.count, sizeof *merged.items, work_by_start, timelines);
    handover->next_id = 0;
    VEC_EACH (work, &merged)
        hand_on(timelines, handover, work, true);
    VEC_FREE(&merged);
}

void timelines_each_launch(struct timelines *timelines,
                           void (*take)(void *context, const struct dispatch *dispatch),
                           void *context)
{
    if (!timelines)
        return;
    struct handover handover = {.take = take, .context = context};
    const struct timeline *list = timelines->list.items;
    int64_t unused_id = 0;
    for (size_t first = 0, end = 0; first < timelines->list.count; first = end) {
        while (end < timelines->list.count && list[end].process == list[first].process)
            end++;
        hand_on_process(timelines, &handover, list + first, list + end);
        unused_id = later(unused_id, handover.next_id);
    }
    handover.next_id = unused_id;
    VEC_EACH (work, &timelines->untimed)
        hand_on(timelines, &handover, work, false);
    buffer_free(&handover.path);
}
