// What a Perfetto writer says once and later packets rely on: interned text, defaults and clocks.
#pragma once

#include "base/intern.h"
#include "read/protobuf.h"

struct sequence {
    uint32_t id;
    uint64_t epoch; // names the state; a new one when the writer clears it
    uint64_t default_clock, default_track;
    bool has_events;
};

struct trace_clock {
    uint64_t multiplier, offset; // boot time = reading * multiplier + offset, modulo 2^64
    uint64_t reading;            // the latest, of an incremental clock
    bool is_incremental;
};

// A zeroed set is empty.
struct sequences {
    VEC(struct sequence) list;
    VEC(uint32_t) entry_texts;
    VEC(struct trace_clock) clocks;
    struct intern keys, entry_keys, clock_keys, texts;
    uint64_t epochs;
    uint64_t first_wall_ns; // by the first snapshot that has the time of day, or 0
};

// Valid until the next call.
struct sequence *sequences_find(struct sequences *all, uint64_t number, bool is_cleared);
void sequence_set_defaults(struct sequence *sequence, struct slice defaults);
void sequence_intern(struct sequences *all, const struct sequence *sequence, struct slice data);
// An id in all->texts, or NO_ID.
uint32_t sequence_text(const struct sequences *all, const struct sequence *sequence, uint32_t kind,
                       uint64_t id);
void sequence_set_clocks(struct sequences *all, const struct sequence *sequence,
                         struct slice snapshot);
// Boot time. Clock 0 is the sequence's default. Negative if the time cannot be told.
int64_t sequence_time(struct sequences *all, const struct sequence *sequence, uint64_t clock,
                      uint64_t timestamp);
void sequences_free(struct sequences *all);

// The last field with this number; zeroed if there is none.
static inline struct protobuf_field message_field(struct slice message, uint32_t number)
{
    struct protobuf_field field, found = {.bytes = {"", 0}};
    while (protobuf_next(&message, &field))
        if (field.number == number)
            found = field;
    return found;
}
