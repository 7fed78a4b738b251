// Sampled call stacks. Each frame is a slice, and a sample is a run of slices with one interval.
#include "base/memory.h"
#include "import/perfetto/conversion.h"

static int by_order(const void *a, const void *b)
{
    return COMPARE(((const struct sampled_frame *)a)->order,
                   ((const struct sampled_frame *)b)->order);
}

static uint32_t descend(struct conversion *conversion, uint32_t track, uint32_t parent,
                        struct slice name)
{
    return stacks_frame(&conversion->sampled, track, parent,
                        run_name(conversion->run, name.length ? name : slice_of("(unknown)")));
}

static void end_sample(struct conversion *conversion, uint32_t id)
{
    struct sampled_track *track = &conversion->sampled_tracks.items[id];
    VEC_SORT(&track->frames, by_order);
    uint32_t leaf = NO_ID;
    VEC_EACH (frame, &track->frames) {
        struct slice name = decoder_text(&conversion->decoder, frame->name);
        if (leaf != NO_ID && frame_is_signal_handler(name))
            break;
        leaf = descend(conversion, id, leaf, name);
        for (struct slice rest = decoder_text(&conversion->decoder, frame->inlined); rest.length;)
            leaf = descend(conversion, id, leaf, slice_take_until(&rest, '\n'));
    }
    if (leaf != NO_ID)
        VEC_PUSH(&track->samples, (struct stack_sample){track->start_ns, track->end_ns, leaf});
    track->frames.count = 0;
}

void add_sampled_frame(struct conversion *conversion, const struct perfetto_slice *slice,
                       bool is_overflow)
{
    // One slice, which is no function, spans all of a thread's samples.
    if (slice->is_unfinished ||
        slice_matches(decoder_text(&conversion->decoder, slice->name), "*samples [*]"))
        return;
    VEC_EXTEND(&conversion->sampled_tracks, (size_t)slice->track + 1);
    struct sampled_track *track = &conversion->sampled_tracks.items[slice->track];
    if (track->start_ns != slice->start_ns || track->end_ns != slice->end_ns)
        end_sample(conversion, slice->track);
    track->start_ns = slice->start_ns;
    track->end_ns = slice->end_ns;
    track->is_overflow = is_overflow;
    VEC_PUSH(&track->frames,
             (struct sampled_frame){slice->order, slice->name, slice->annotations.inlined});
}

// The lane of each track, or NO_ID. A thread that was sampled in two ways counts once, by timer.
static uint32_t *choose_lanes(struct conversion *conversion)
{
    size_t count = conversion->sampled_tracks.count;
    uint32_t *lanes = xcalloc(count, sizeof *lanes);
    struct intern timed = {0};
    for (int overflow = 0; overflow <= 1; overflow++)
        for (uint32_t id = 0; id < count; id++) {
            const struct sampled_track *track = &conversion->sampled_tracks.items[id];
            if (track->is_overflow != overflow || !track->samples.count)
                continue;
            lanes[id] = track_lane(conversion, id, NO_NUMBER);
            if (!overflow)
                intern_add(&timed, KEY_OF(lanes[id]));
            else if (intern_find(&timed, KEY_OF(lanes[id])) != NO_ID)
                lanes[id] = NO_ID;
        }
    intern_free(&timed);
    return lanes;
}

void finish_samples(struct conversion *conversion)
{
    struct stacks *stacks = &conversion->run->stacks;
    for (uint32_t id = 0; id < conversion->sampled_tracks.count; id++)
        end_sample(conversion, id);
    uint32_t *lanes = choose_lanes(conversion);
    uint32_t *frames = xcalloc(conversion->sampled.frames.count, sizeof *frames);
    for (size_t i = 0; i < conversion->sampled.frames.count; i++) {
        const struct frame *frame = &conversion->sampled.frames.items[i];
        uint32_t parent = frame->parent == NO_ID ? NO_ID : frames[frame->parent];
        uint32_t lane = lanes[frame->lane];
        frames[i] = lane == NO_ID ? NO_ID : stacks_frame(stacks, lane, parent, frame->name);
    }
    VEC_EACH (track, &conversion->sampled_tracks) {
        VEC_EACH (sample, &track->samples) {
            sample->leaf = frames[sample->leaf];
            if (sample->leaf == NO_ID)
                continue;
            struct frame *leaf = &stacks->frames.items[sample->leaf];
            leaf->self_ns += (double)(sample->end_ns - sample->start_ns);
            leaf->self_samples++;
            VEC_PUSH(&stacks->samples, *sample);
        }
        VEC_FREE(&track->frames);
        VEC_FREE(&track->samples);
    }
    VEC_FREE(&conversion->sampled_tracks);
    stacks_free(&conversion->sampled);
    free(frames);
    free(lanes);
}
