// Host call stacks, sampled or instrumented, as one tree for each thread. A zeroed set is empty.
#pragma once

#include "base/intern.h"

struct frame {
    uint32_t parent; // NO_ID for a root; always an earlier frame
    uint32_t lane;   // the thread, from trace_lane
    uint32_t name;   // in run.names
    double self_ns;  // time in this frame and in none of its children; NaN if only counted
    double self_samples;
};

// When a stack was seen, for naming what the host did during a gap on the device.
struct stack_sample {
    int64_t start_ns, end_ns;
    uint32_t leaf;
};

struct stacks {
    VEC(struct frame) frames;
    VEC(struct stack_sample) samples;
    struct intern frame_keys;
};

// Finds or adds a frame and returns its index.
uint32_t stacks_frame(struct stacks *stacks, uint32_t lane, uint32_t parent, uint32_t name);
// Whether this frame and those below it are a sampler's own, whose time belongs to the one above.
bool frame_is_signal_handler(struct slice name);
void stacks_free(struct stacks *stacks);
