#include "import/perfetto/decoder.h"

#include "base/limits.h"
#include "base/memory.h"
#include "import/perfetto/fields.h"

struct packet {
    uint64_t sequence, timestamp, clock;
    bool has_timestamp, is_cleared, follows_loss;
    struct slice event;
};

struct track_event {
    uint64_t type, track, flow;
    uint32_t name, category;
    double value;
    bool has_annotations, has_extra_counters;
};

// Events that name no track, on a sequence with no default, get one for that sequence.
static uint32_t find_track(struct perfetto_decoder *decoder, uint64_t uuid, uint32_t sequence)
{
    uint64_t key[] = {uuid, uuid ? 0 : sequence};
    uint32_t track = intern_add(&decoder->track_keys, KEY_OF(key));
    if (track == decoder->tracks.count)
        VEC_PUSH(&decoder->tracks, (struct perfetto_track){.parent = NO_ID,
                                                           .name = NO_ID,
                                                           .unit = NO_ID,
                                                           .pid = NO_NUMBER,
                                                           .tid = NO_NUMBER,
                                                           .multiplier = 1});
    return track;
}

static uint32_t add_text(struct perfetto_decoder *decoder, struct slice text)
{
    return intern_add(&decoder->sequences.texts, text);
}

static void describe_counter(struct perfetto_decoder *decoder, struct perfetto_track *track,
                             struct slice counter)
{
    static const char *const units[] = {"", "ns", "count", "bytes"};
    uint64_t unit = message_field(counter, COUNTER_UNIT).value;
    struct slice unit_name = message_field(counter, COUNTER_UNIT_NAME).bytes;
    if (!unit_name.length && unit < COUNT_OF(units))
        unit_name = slice_of(units[unit]);
    int64_t multiplier = (int64_t)message_field(counter, COUNTER_MULTIPLIER).value;
    track->is_counter = true;
    track->unit = unit_name.length ? add_text(decoder, unit_name) : NO_ID;
    track->multiplier = multiplier ? (double)multiplier : 1;
    track->is_incremental = message_field(counter, COUNTER_INCREMENTAL).value != 0;
}

static void describe_track(struct perfetto_decoder *decoder, const struct sequence *sequence,
                           struct slice descriptor)
{
    uint64_t parent_uuid = message_field(descriptor, TRACK_PARENT).value;
    uint32_t parent = parent_uuid ? find_track(decoder, parent_uuid, 0) : NO_ID;
    uint32_t id = find_track(decoder, message_field(descriptor, TRACK_UUID).value, sequence->id);
    struct perfetto_track *track = &decoder->tracks.items[id];
    if (parent != NO_ID)
        track->parent = parent;
    struct protobuf_field field;
    while (protobuf_next(&descriptor, &field)) {
        if (field.number == TRACK_NAME || field.number == TRACK_STATIC_NAME)
            track->name = add_text(decoder, field.bytes);
        if (field.number == TRACK_PROCESS || field.number == TRACK_THREAD)
            track->pid = (int32_t)message_field(field.bytes, OWNER_PID).value;
        if (field.number == TRACK_THREAD)
            track->tid = (int32_t)message_field(field.bytes, OWNER_TID).value;
        if (field.number == TRACK_COUNTER)
            describe_counter(decoder, track, field.bytes);
    }
}

int64_t decoder_process(const struct perfetto_decoder *decoder, uint32_t track)
{
    for (int depth = 0; track != NO_ID && depth < LIMIT_NESTING; depth++) {
        if (decoder->tracks.items[track].pid != NO_NUMBER)
            return decoder->tracks.items[track].pid;
        track = decoder->tracks.items[track].parent;
    }
    return NO_NUMBER;
}

// The values of a repeated field, packed or not.
struct repeated {
    struct slice message, packed;
    uint32_t number;
    enum protobuf_wire wire;
};

static struct repeated repeated_in(struct slice message, uint32_t number, enum protobuf_wire wire)
{
    return (struct repeated){message, {"", 0}, number, wire};
}

static bool take_packed(struct slice *packed, enum protobuf_wire wire, uint64_t *value)
{
    return wire == WIRE_VARINT ? protobuf_take_varint(packed, value)
                               : take_little_endian(packed, sizeof *value, value);
}

static bool repeated_next(struct repeated *list, uint64_t *value)
{
    struct protobuf_field field;
    while (!take_packed(&list->packed, list->wire, value)) {
        do {
            if (!protobuf_next(&list->message, &field))
                return false;
        } while (field.number != list->number);
        list->packed = field.bytes;
        *value = field.value;
        if (field.wire != WIRE_BYTES)
            break;
    }
    return true;
}

static uint64_t first_value(struct protobuf_field field, enum protobuf_wire wire)
{
    take_packed(&field.bytes, wire, &field.value);
    return field.value;
}

static void read_event_field(struct perfetto_decoder *decoder, const struct sequence *sequence,
                             const struct protobuf_field *field, struct track_event *event)
{
    switch (field->number) {
    case FIELD_TYPE:
        event->type = field->value;
        break;
    case FIELD_TRACK:
        event->track = field->value;
        break;
    case FIELD_NAME:
        event->name = add_text(decoder, field->bytes);
        break;
    case FIELD_NAME_ID:
        event->name = sequence_text(&decoder->sequences, sequence, INTERNED_NAME, field->value);
        decoder->unnamed += event->name == NO_ID;
        break;
    case FIELD_CATEGORY:
        if (event->category == NO_ID)
            event->category = add_text(decoder, field->bytes);
        break;
    case FIELD_CATEGORY_ID:
        if (event->category == NO_ID)
            event->category = sequence_text(&decoder->sequences, sequence, INTERNED_CATEGORY,
                                            first_value(*field, WIRE_VARINT));
        break;
    case FIELD_VALUE:
        event->value = (double)(int64_t)field->value;
        break;
    case FIELD_REAL_VALUE:
        event->value = protobuf_real(field);
        break;
    case FIELD_FLOWS:
    case FIELD_ENDING_FLOWS:
        event->flow = event->flow ? event->flow : first_value(*field, WIRE_FIXED64);
        break;
    case FIELD_OLD_FLOWS:
    case FIELD_OLD_ENDING_FLOWS:
        event->flow = event->flow ? event->flow : first_value(*field, WIRE_VARINT);
        break;
    case FIELD_ANNOTATION:
        event->has_annotations = true;
        break;
    case FIELD_EXTRA_TRACKS:
    case FIELD_EXTRA_REAL_TRACKS:
        event->has_extra_counters = true;
        break;
    default:
        break;
    }
}

static void add_point(struct perfetto_decoder *decoder, uint32_t track, int64_t time, double value)
{
    decoder->tracks.items[track].is_counter = true;
    VEC_PUSH(&decoder->tracks.items[track].points,
             (struct track_point){time, isfinite(value) ? value : NAN});
}

static void add_extra_counters(struct perfetto_decoder *decoder, struct slice event, int64_t time,
                               bool are_real)
{
    struct repeated tracks =
        repeated_in(event, are_real ? FIELD_EXTRA_REAL_TRACKS : FIELD_EXTRA_TRACKS, WIRE_VARINT);
    struct repeated values = are_real ? repeated_in(event, FIELD_EXTRA_REAL_VALUES, WIRE_FIXED64)
                                      : repeated_in(event, FIELD_EXTRA_VALUES, WIRE_VARINT);
    struct protobuf_field value = {.wire = values.wire};
    uint64_t uuid;
    while (repeated_next(&tracks, &uuid) && repeated_next(&values, &value.value))
        add_point(decoder, find_track(decoder, uuid, 0), time,
                  are_real ? protobuf_real(&value) : (double)(int64_t)value.value);
}

// Pairs in file order: sorting by time would mispair kernels that overlap on one track.
static void add_slice_event(struct perfetto_decoder *decoder, const struct sequence *sequence,
                            const struct track_event *event, struct slice message, int64_t time)
{
    uint32_t id = find_track(decoder, event->track, sequence->id);
    struct perfetto_track *track = &decoder->tracks.items[id];
    if (event->type != TYPE_END)
        VEC_PUSH(&track->open, (struct perfetto_slice){.start_ns = time,
                                                       .order = decoder->begin_count++,
                                                       .track = id,
                                                       .name = event->name,
                                                       .category = event->category,
                                                       .annotations = annotations_none()});
    if (!track->open.count) {
        decoder->unplaced++;
        return;
    }
    struct perfetto_slice *slice = VEC_LAST(&track->open);
    slice->flow = slice->flow ? slice->flow : event->flow;
    slice->end_ns = time;
    if (event->has_annotations)
        annotations_read(&slice->annotations, message, &decoder->sequences, sequence,
                         &decoder->scratch);
    if (event->type == TYPE_BEGIN)
        return;
    track->open.count--;
    if (time >= slice->start_ns)
        decoder->take(decoder->context, slice);
    else
        decoder->unplaced++;
}

static bool read_event(struct perfetto_decoder *decoder, const struct sequence *sequence,
                       struct slice message, int64_t time)
{
    struct track_event event = {.track = sequence->default_track, .name = NO_ID, .category = NO_ID};
    struct protobuf_field field;
    struct slice rest = message;
    while (protobuf_next(&rest, &field))
        read_event_field(decoder, sequence, &field, &event);
    if (rest.length)
        return false;
    if (time < 0 || !trace_time_is_sane(time)) {
        decoder->unplaced++;
        return true;
    }
    if (!decoder->earliest_ns || time < decoder->earliest_ns)
        decoder->earliest_ns = time;
    decoder->latest_ns = time > decoder->latest_ns ? time : decoder->latest_ns;
    if (event.has_extra_counters) {
        add_extra_counters(decoder, message, time, false);
        add_extra_counters(decoder, message, time, true);
    }
    if (event.type == TYPE_COUNTER)
        add_point(decoder, find_track(decoder, event.track, sequence->id), time, event.value);
    else if (event.type >= TYPE_BEGIN && event.type <= TYPE_INSTANT)
        add_slice_event(decoder, sequence, &event, message, time);
    return true;
}

// The counts are totals so far, and start again with each file of a joined trace.
static void read_statistics(struct perfetto_decoder *decoder, struct slice statistics)
{
    struct protobuf_field buffer, field;
    uint64_t total = 0;
    while (protobuf_next(&statistics, &buffer))
        while (buffer.number == STATS_BUFFER && protobuf_next(&buffer.bytes, &field))
            if (field.number == BUFFER_OVERWRITTEN || field.number == BUFFER_DISCARDED ||
                field.number == BUFFER_PACKET_LOSS)
                total += field.value;
    if (total > decoder->reported_chunks)
        decoder->lost_chunks += total - decoder->reported_chunks;
    decoder->reported_chunks = total;
}

// Each trace has one configuration, ahead of its tracks.
static void begin_trace(struct perfetto_decoder *decoder)
{
    if (decoder->has_config)
        decoder->end_trace(decoder->context);
    decoder->has_config = true;
    decoder->reported_chunks = 0;
}

static bool read_header(struct slice bytes, struct packet *packet)
{
    struct protobuf_field field;
    while (protobuf_next(&bytes, &field)) {
        if (field.number == PACKET_SEQUENCE)
            packet->sequence = field.value;
        else if (field.number == PACKET_CLOCK)
            packet->clock = field.value;
        else if (field.number == PACKET_TRACK_EVENT)
            packet->event = field.bytes;
        else if (field.number == PACKET_PREVIOUS_DROPPED)
            packet->follows_loss = field.value != 0;
        else if (field.number == PACKET_FLAGS || field.number == PACKET_STATE_CLEARED)
            packet->is_cleared |= field.value & FLAG_STATE_CLEARED;
        if (field.number == PACKET_TIMESTAMP) {
            packet->timestamp = field.value;
            packet->has_timestamp = true;
        }
    }
    return !bytes.length;
}

static void read_state(struct perfetto_decoder *decoder, struct sequence *sequence,
                       struct slice packet)
{
    struct protobuf_field field;
    while (protobuf_next(&packet, &field)) {
        if (field.number == PACKET_INTERNED)
            sequence_intern(&decoder->sequences, sequence, field.bytes);
        else if (field.number == PACKET_DEFAULTS)
            sequence_set_defaults(sequence, field.bytes);
        else if (field.number == PACKET_CLOCK_SNAPSHOT)
            sequence_set_clocks(&decoder->sequences, sequence, field.bytes);
        else if (field.number == PACKET_TRACK_DESCRIPTOR)
            describe_track(decoder, sequence, field.bytes);
        else if (field.number == PACKET_STATS)
            read_statistics(decoder, field.bytes);
        else if (field.number == PACKET_CONFIG)
            begin_trace(decoder);
    }
}

bool decoder_take_packet(void *context, struct slice bytes)
{
    struct perfetto_decoder *decoder = context;
    struct packet packet = {0};
    if (!read_header(bytes, &packet))
        return false;
    struct sequence *sequence =
        sequences_find(&decoder->sequences, packet.sequence, packet.is_cleared);
    read_state(decoder, sequence, bytes);
    int64_t time = packet.has_timestamp ? sequence_time(&decoder->sequences, sequence, packet.clock,
                                                        packet.timestamp)
                                        : -1;
    if (!packet.event.length)
        return true;
    // Every sequence starts with this mark, so it means loss only later on.
    decoder->gaps += packet.follows_loss && sequence->has_events;
    sequence->has_events = true;
    return read_event(decoder, sequence, packet.event, time);
}

struct ordered_point {
    struct track_point point;
    size_t order;
};

static int by_time(const void *left, const void *right)
{
    const struct ordered_point *a = left, *b = right;
    return a->point.time_ns != b->point.time_ns ? COMPARE(a->point.time_ns, b->point.time_ns)
                                                : COMPARE(a->order, b->order);
}

static void complete_points(struct perfetto_track *track)
{
    VEC(struct ordered_point) sorted = {0};
    VEC_EACH (point, &track->points)
        VEC_PUSH(&sorted, (struct ordered_point){*point, sorted.count});
    VEC_SORT(&sorted, by_time);
    double value = 0;
    for (size_t i = 0; i < sorted.count; i++) {
        struct track_point point = sorted.items[i].point;
        value = track->is_incremental ? value + point.value : point.value;
        track->points.items[i] = (struct track_point){point.time_ns, value * track->multiplier};
    }
    VEC_FREE(&sorted);
}

void decoder_finish(struct perfetto_decoder *decoder)
{
    if (decoder->latest_ns - decoder->earliest_ns > decoder->longest_trace_ns)
        decoder->longest_trace_ns = decoder->latest_ns - decoder->earliest_ns;
    VEC_EACH (track, &decoder->tracks) {
        complete_points(track);
        VEC_EACH (slice, &track->open) {
            slice->end_ns = decoder->latest_ns;
            slice->is_unfinished = true;
            decoder->unfinished++;
            decoder->take(decoder->context, slice);
        }
    }
}

void decoder_clear_tracks(struct perfetto_decoder *decoder)
{
    VEC_EACH (track, &decoder->tracks) {
        VEC_FREE(&track->open);
        VEC_FREE(&track->points);
    }
    VEC_FREE(&decoder->tracks);
    intern_free(&decoder->track_keys);
    decoder->earliest_ns = decoder->latest_ns = 0;
}

void decoder_free(struct perfetto_decoder *decoder)
{
    decoder_clear_tracks(decoder);
    sequences_free(&decoder->sequences);
    buffer_free(&decoder->scratch);
}
