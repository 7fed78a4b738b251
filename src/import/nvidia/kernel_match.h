// Nsight Compute spells one kernel differently on different pages: `ns::f<(int)4>(T1 *)` on the
// source page is `f<4>(T1 *)` on the others. This finds the kernel that the run already has.
#pragma once

#include "model/run.h"

// A zeroed matcher is ready.
struct kernel_matcher {
    struct intern keys;
    VEC(uint32_t) kernels; // by key; NO_ID where several share it
    size_t known;          // how many kernels the run had when the matcher was first asked
    bool is_built;
};

// The earlier kernel that alone fits this name, or else the run's kernel of exactly this name.
uint32_t kernel_match(struct kernel_matcher *matcher, struct run *run, struct slice name);
void kernel_matcher_free(struct kernel_matcher *matcher);

// The length of a cast such as "(unsigned long)" that starts the text before a literal, or 0.
size_t cast_length(struct slice text);
