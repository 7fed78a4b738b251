#include "import/perfetto/packets.h"

#define ZLIB_CONST
#include <inttypes.h>
#include <zlib.h>

#include "base/buffer.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/quantity.h"
#include "import/perfetto/fields.h"
#include "read/protobuf.h"

enum { PACKET_TAG = 0x0A, LONGEST_HEADER = 11 };
enum outcome { MORE, ENDED, CUT_OFF, DAMAGED, TOO_LONG };

struct reader {
    struct source *file;
    struct packet_sink sink;
    struct buffer inflated;
    uint64_t whole_count, damaged_count, unpacked_bytes;
};

// Omnitrace 1.8.1 and later leave a zero byte between two packets.
static struct slice after_zeros(struct slice bytes)
{
    while (bytes.length && !bytes.text[0])
        bytes = slice_after(bytes, 1);
    return bytes;
}

static bool is_telling(const struct protobuf_field *field)
{
    switch (field->number) {
    case PACKET_CLOCK_SNAPSHOT:
    case PACKET_TRACK_EVENT:
    case PACKET_CONFIG:
    case PACKET_ZLIB:
    case PACKET_TRACK_DESCRIPTOR:
    case PACKET_ZSTD:
        return field->wire == WIRE_BYTES;
    default:
        return false;
    }
}

// A compressed packet can be longer than what a probe sees.
static bool starts_compressed(struct slice packet)
{
    uint64_t key, length;
    if (!protobuf_take_varint(&packet, &key) || !protobuf_take_varint(&packet, &length))
        return false;
    return (key == (PACKET_ZLIB << 3 | WIRE_BYTES) && slice_starts_with(packet, "\x78")) ||
           (key == (PACKET_ZSTD << 3 | WIRE_BYTES) && slice_starts_with(packet, "\x28\xb5"));
}

bool perfetto_recognises(struct slice head)
{
    // There is no signature, and text may start with 0x0A too. Text lacks the control bytes that
    // stand between the fields of a packet.
    enum { ENOUGH_PACKETS = 4 };
    bool told = false, is_binary = false;
    for (int count = 0; !(told && count >= ENOUGH_PACKETS); count++) {
        struct protobuf_field packet, field;
        uint64_t length;
        if (count)
            head = after_zeros(head);
        if (head.length && head.text[0] != PACKET_TAG)
            return false;
        if (!protobuf_next(&head, &packet)) {
            head = slice_after(head, 1);
            return (told && is_binary) ||
                   (protobuf_take_varint(&head, &length) && starts_compressed(head));
        }
        for (size_t i = 0; i < packet.bytes.length && !is_binary; i++)
            is_binary = (unsigned char)packet.bytes.text[i] < '\t';
        while (protobuf_next(&packet.bytes, &field))
            told |= is_telling(&field);
        if (packet.bytes.length)
            return false;
    }
    return is_binary;
}

static enum outcome next_packet(struct source *source, struct slice *packet)
{
    struct slice window = source_peek(source, LONGEST_HEADER);
    while (window.length && !window.text[0]) {
        source_consume(source, window.length - after_zeros(window).length);
        window = source_peek(source, LONGEST_HEADER);
    }
    if (!window.length)
        return ENDED;
    struct slice rest = slice_after(window, 1);
    uint64_t length;
    if (window.text[0] != PACKET_TAG)
        return DAMAGED;
    if (!protobuf_take_varint(&rest, &length))
        return window.length < LONGEST_HEADER ? CUT_OFF : DAMAGED;
    if (length > LIMIT_MESSAGE_BYTES)
        return TOO_LONG;
    size_t header = window.length - rest.length, size = header + (size_t)length;
    window = source_peek(source, size);
    if (window.length < size)
        return CUT_OFF;
    *packet = slice_after(slice_first(window, size), header);
    source_consume(source, size);
    return MORE;
}

static bool inflate_into(struct buffer *out, struct slice packed)
{
    z_stream stream = {.next_in = (const Bytef *)packed.text, .avail_in = (uInt)packed.length};
    if (inflateInit(&stream) != Z_OK)
        memory_exhausted();
    buffer_truncate(out, 0);
    int status = Z_OK;
    while (status == Z_OK && out->length <= LIMIT_MESSAGE_BYTES) {
        char chunk[16 * 1024];
        stream.next_out = (Bytef *)chunk;
        stream.avail_out = sizeof chunk;
        status = inflate(&stream, Z_NO_FLUSH);
        buffer_add_slice(out, (struct slice){chunk, sizeof chunk - stream.avail_out});
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

static void deliver(struct reader *reader, struct slice packet)
{
    if (reader->sink.take(reader->sink.context, packet))
        reader->whole_count++;
    else
        reader->damaged_count++;
}

static bool unpacks_too_far(const struct reader *reader, const struct source *inner)
{
    uint64_t bytes = reader->unpacked_bytes + source_offset(inner);
    return bytes > LIMIT_UNPACK_ANY_RATIO_BYTES &&
           bytes / LIMIT_UNPACK_RATIO > source_offset(reader->file);
}

static void read_compressed(struct reader *reader, const struct protobuf_field *field)
{
    bool is_zlib = field->number == PACKET_ZLIB;
    bool whole = !is_zlib || inflate_into(&reader->inflated, field->bytes);
    // A source unpacks zstd itself. Damage here spoils one packet, and is not the file's error.
    struct diagnostics problems = {0};
    struct source *inner =
        source_open_memory("", is_zlib ? buffer_slice(&reader->inflated) : field->bytes, &problems);
    struct slice packet;
    enum outcome outcome;
    while ((outcome = next_packet(inner, &packet)) == MORE && !unpacks_too_far(reader, inner))
        deliver(reader, packet);
    if (unpacks_too_far(reader, inner))
        source_fail(reader->file, "limit_exceeded", 0,
                    "its compressed packets unpack to over %d times their size",
                    LIMIT_UNPACK_RATIO);
    reader->unpacked_bytes += source_offset(inner);
    reader->damaged_count += !whole || outcome != ENDED || problems.list.count;
    source_close(inner);
    diagnostics_free(&problems);
}

static void read_packet(struct reader *reader, struct slice packet)
{
    struct protobuf_field field;
    for (struct slice rest = packet; protobuf_next(&rest, &field);)
        if (field.number == PACKET_ZLIB || field.number == PACKET_ZSTD) {
            read_compressed(reader, &field);
            return;
        }
    deliver(reader, packet);
}

static void report(const struct reader *reader, enum outcome outcome)
{
    struct diagnostics *diagnostics = source_diagnostics(reader->file);
    const char *path = source_name(reader->file);
    uint64_t offset = source_offset(reader->file);
    const char *code = outcome == CUT_OFF ? "truncated" : "malformed";
    const char *fault = outcome == CUT_OFF    ? "cut off"
                        : outcome == TOO_LONG ? "damaged, or has a packet over the size limit,"
                                              : "damaged";
    if (!reader->whole_count)
        source_fail(reader->file, code, 0, "the trace is %s before its first whole packet", fault);
    else if (outcome != ENDED)
        diagnose(diagnostics, SEVERITY_WARNING, code, path, 0,
                 "the trace is %s at byte %" PRIu64 "; only the %" PRIu64
                 " packets before it were read",
                 fault, offset, reader->whole_count);
    if (reader->whole_count && reader->damaged_count)
        diagnose(diagnostics, SEVERITY_WARNING, "malformed", path, 0,
                 "passed over %" PRIu64 " damaged packet%s", reader->damaged_count,
                 plural((double)reader->damaged_count));
}

void perfetto_read_packets(struct source *source, struct packet_sink sink)
{
    struct reader reader = {.file = source, .sink = sink};
    struct slice packet;
    enum outcome outcome;
    while ((outcome = next_packet(source, &packet)) == MORE)
        read_packet(&reader, packet);
    if (!source_failed(source))
        report(&reader, outcome);
    buffer_free(&reader.inflated);
}
