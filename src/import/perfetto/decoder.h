// Turns Perfetto packets into whole slices and the points of counter tracks.
#pragma once

#include "import/perfetto/annotations.h"
#include "model/trace.h"

struct perfetto_slice {
    int64_t start_ns, end_ns;
    uint64_t flow;           // or 0
    uint64_t order;          // of its begin in the file
    uint32_t track;          // in decoder.tracks
    uint32_t name, category; // for decoder_text
    bool is_unfinished;      // it was still open at the end of the trace, which is its end_ns
    struct annotations annotations;
};

struct perfetto_track {
    uint32_t parent;     // or NO_ID
    uint32_t name, unit; // for decoder_text
    int64_t pid, tid;    // or NO_NUMBER
    double multiplier;
    bool is_counter, is_incremental;
    VEC(struct perfetto_slice) open;
    VEC(struct track_point) points; // after decoder_finish: in time order, summed and scaled
};

struct perfetto_decoder {
    void (*take)(void *context, const struct perfetto_slice *slice);
    // Called where a file that joins traces end to end starts another. It must finish the decoder
    // and clear its tracks.
    void (*end_trace)(void *context);
    void *context;

    VEC(struct perfetto_track) tracks;
    struct intern track_keys;
    struct sequences sequences;
    struct buffer scratch;
    int64_t earliest_ns, latest_ns; // of the current trace's events; 0 before the first
    int64_t longest_trace_ns;
    uint64_t begin_count;
    bool has_config;

    // Signs of lost data.
    uint64_t lost_chunks, reported_chunks, gaps, unfinished, unplaced, unnamed;
};

// A packet_sink.
bool decoder_take_packet(void *context, struct slice packet);
// Hands over the slices left open and completes the counter tracks.
void decoder_finish(struct perfetto_decoder *decoder);
void decoder_clear_tracks(struct perfetto_decoder *decoder);
void decoder_free(struct perfetto_decoder *decoder);

// The process that owns the track, or NO_NUMBER.
int64_t decoder_process(const struct perfetto_decoder *decoder, uint32_t track);

// Empty for NO_ID.
static inline struct slice decoder_text(const struct perfetto_decoder *decoder, uint32_t text)
{
    return text == NO_ID ? slice_of("") : decoder->sequences.texts.keys.items[text];
}
