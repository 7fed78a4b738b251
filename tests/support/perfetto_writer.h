// Writes small Perfetto traces. Messages are slices that last until the program ends.
#pragma once

#include <stdint.h>

#include "base/slice.h"

struct slice pb_varint(uint32_t field, uint64_t value);
struct slice pb_fixed(uint32_t field, uint64_t value);
struct slice pb_real(uint32_t field, double value);
struct slice pb_text(uint32_t field, const char *text);
struct slice pb_bytes(uint32_t field, struct slice bytes);
struct slice pb_join(const struct slice *parts, size_t count);

#define PB_JOIN(...)                                                                               \
    pb_join((struct slice[]){__VA_ARGS__},                                                         \
            sizeof((struct slice[]){__VA_ARGS__}) / sizeof(struct slice))
#define PB_MESSAGE(field, ...) pb_bytes(field, PB_JOIN(__VA_ARGS__))
#define PB_NOTHING ((struct slice){"", 0})
// A packet of sequence 2.
#define PB_PACKET(...) PB_MESSAGE(1, pb_varint(10, 2), __VA_ARGS__)

// The packets that start a file: a process, whose uuid is its pid, and its main thread, which is
// the default track and has the next uuid.
struct slice pb_process(uint64_t pid);
// `more` is further fields of the descriptor or the event.
struct slice pb_track(uint64_t uuid, uint64_t parent, const char *name, struct slice more);
// Track 0 is the default.
struct slice pb_begin(uint64_t track, uint64_t time, const char *category, const char *name,
                      struct slice more);
struct slice pb_end(uint64_t track, uint64_t time);
struct slice pb_slice(uint64_t track, uint64_t start, uint64_t end, const char *category,
                      const char *name, struct slice more);
struct slice pb_counter(uint64_t track, uint64_t time, double value);
struct slice pb_note(const char *name, uint64_t value);
struct slice pb_text_note(const char *name, const char *value);
