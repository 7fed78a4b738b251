// Unpacks a source on a second thread while what came before is parsed. Internal to source.c.
#pragma once

#include "read/source.h"

struct read_ahead;

// Takes over the source, which must report to what the next two functions give.
struct read_ahead *read_ahead_open(struct source *source);
struct diagnostics *read_ahead_diagnostics(struct read_ahead *ahead);
struct read_meter read_ahead_meter(struct read_ahead *ahead);

// Lets the thread unpack the next part. That ends the life of the last one.
void read_ahead_continue(struct read_ahead *ahead);

struct unpacked_part {
    struct slice bytes;  // empty at the end
    size_t stored_bytes; // read from the file for it
    bool failed;         // an error ended the stream
};

// Waits for that part. What the source had to say is added to `diagnostics` with the last, empty
// one, so that damage is reported only to a reader that gets as far.
struct unpacked_part read_ahead_take(struct read_ahead *ahead, struct diagnostics *diagnostics);
// `ahead` may be NULL.
void read_ahead_close(struct read_ahead *ahead);
