#include "support/perfetto_writer.h"

#include "base/arena.h"

static struct arena messages;

struct slice pb_join(const struct slice *parts, size_t count)
{
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        length += parts[i].length;
    char *bytes = arena_alloc(&messages, length + 1, 1), *end = bytes;
    for (size_t i = 0; i < count; i++)
        end = mempcpy(end, parts[i].text, parts[i].length);
    return (struct slice){bytes, length};
}

static struct slice varint(uint64_t value)
{
    char *bytes = arena_alloc(&messages, 10, 1);
    size_t length = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[length++] = (char)(value | 0x80);
    bytes[length++] = (char)value;
    return (struct slice){bytes, length};
}

struct slice pb_varint(uint32_t field, uint64_t value)
{
    return PB_JOIN(varint(field << 3), varint(value));
}

struct slice pb_fixed(uint32_t field, uint64_t value)
{
    char bytes[sizeof value];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)(value >> 8 * i);
    return PB_JOIN(varint(field << 3 | 1), {bytes, sizeof bytes});
}

struct slice pb_real(uint32_t field, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return pb_fixed(field, bits);
}

struct slice pb_bytes(uint32_t field, struct slice bytes)
{
    return PB_JOIN(varint(field << 3 | 2), varint(bytes.length), bytes);
}

struct slice pb_text(uint32_t field, const char *text)
{
    return pb_bytes(field, slice_of(text));
}

struct slice pb_process(uint64_t pid)
{
    return PB_JOIN(PB_PACKET(pb_varint(13, 1), pb_varint(42, 1),
                             PB_MESSAGE(59, PB_MESSAGE(11, pb_varint(11, pid + 1)))),
                   PB_PACKET(PB_MESSAGE(60, pb_varint(1, pid + 1), pb_varint(5, pid),
                                        PB_MESSAGE(4, pb_varint(1, pid), pb_varint(2, pid)))),
                   PB_PACKET(PB_MESSAGE(60, pb_varint(1, pid), PB_MESSAGE(3, pb_varint(1, pid)))));
}

struct slice pb_track(uint64_t uuid, uint64_t parent, const char *name, struct slice more)
{
    return PB_PACKET(
        PB_MESSAGE(60, pb_varint(1, uuid), pb_varint(5, parent), pb_text(2, name), more));
}

static struct slice event(uint64_t type, uint64_t track, uint64_t time, struct slice more)
{
    return PB_PACKET(
        pb_varint(8, time),
        PB_MESSAGE(11, pb_varint(9, type), track ? pb_varint(11, track) : PB_NOTHING, more));
}

struct slice pb_begin(uint64_t track, uint64_t time, const char *category, const char *name,
                      struct slice more)
{
    return event(1, track, time, PB_JOIN(pb_text(22, category), pb_text(23, name), more));
}

struct slice pb_end(uint64_t track, uint64_t time)
{
    return event(2, track, time, PB_NOTHING);
}

struct slice pb_slice(uint64_t track, uint64_t start, uint64_t end, const char *category,
                      const char *name, struct slice more)
{
    return PB_JOIN(pb_begin(track, start, category, name, more), pb_end(track, end));
}

struct slice pb_counter(uint64_t track, uint64_t time, double value)
{
    return event(4, track, time, pb_real(44, value));
}

struct slice pb_note(const char *name, uint64_t value)
{
    return PB_MESSAGE(4, pb_text(10, name), pb_varint(3, value));
}

struct slice pb_text_note(const char *name, const char *value)
{
    return PB_MESSAGE(4, pb_text(10, name), pb_text(6, value));
}
