#include "model/trace.h"

uint32_t trace_lane(struct trace *trace, int64_t process, int64_t number, uint32_t device)
{
    int64_t key[] = {process, number, device};
    uint32_t lane = intern_add(&trace->lane_keys, KEY_OF(key));
    if (lane == trace->lanes.count)
        VEC_PUSH(&trace->lanes, (struct lane){process, number, device});
    return lane;
}

uint32_t trace_detail(struct trace *trace, struct event_detail detail)
{
    uint32_t id = intern_add(&trace->detail_keys, KEY_OF(detail));
    if (id == trace->details.count)
        VEC_PUSH(&trace->details, detail);
    return id;
}

uint32_t trace_track(struct trace *trace, int64_t process, uint32_t name, uint32_t unit)
{
    int64_t key[] = {process, name};
    uint32_t track = intern_add(&trace->track_keys, KEY_OF(key));
    if (track == trace->tracks.count)
        VEC_PUSH(&trace->tracks, (struct track){.name = name, .unit = unit, .process = process});
    return track;
}

void trace_free(struct trace *trace)
{
    VEC_EACH (track, &trace->tracks)
        VEC_FREE(&track->points);
    VEC_FREE(&trace->events);
    VEC_FREE(&trace->lanes);
    VEC_FREE(&trace->details);
    VEC_FREE(&trace->tracks);
    intern_free(&trace->lane_keys);
    intern_free(&trace->detail_keys);
    intern_free(&trace->track_keys);
}
