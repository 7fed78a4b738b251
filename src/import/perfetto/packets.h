// Splits a Perfetto file into its packets, unpacking those that hold more.
#pragma once

#include "read/source.h"

struct packet_sink {
    // Returns false if the packet is damaged.
    bool (*take)(void *context, struct slice packet);
    void *context;
};

// Whether a file with these first bytes is a Perfetto trace.
bool perfetto_recognises(struct slice head);
// Keeps what precedes a cut or damage, with a warning; fails the source if nothing does.
void perfetto_read_packets(struct source *source, struct packet_sink sink);
