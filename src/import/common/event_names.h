// What the name of an event says about it, in every format.
#pragma once

#include "model/run.h"

// The direction and the kind of host memory, from "Memcpy HtoD (Pageable -> Device)",
// "CopyHostToDevice", "MEMORY_COPY_HOST_TO_DEVICE" and the like.
uint8_t copy_flags(struct slice name);
// For a record on a GPU that has no category: EVENT_KERNEL, EVENT_COPY or EVENT_FILL. False for a
// barrier, which is no work.
bool device_event_kind(struct slice name, uint8_t *kind);
// For a host slice that has no category.
uint8_t host_event_kind(struct slice name);
// For a host slice of rocprofv3 or rocprof-sys, from "HIP_RUNTIME_API_EXT" or "rocm_marker_api".
uint8_t rocm_category_kind(struct slice category);

// Sets the event's name, by its kind, and a copy's flags.
void name_event(struct run *run, struct event *event, struct slice name);
// The grid counts work-items, as in all of AMD's tools.
struct event_detail amd_launch_detail(const double grid[static 3], const double block[static 3],
                                      double lds_bytes, double scratch_bytes, double registers);
// 7 from "7", "stream 7" and "Agent 7"; else NO_NUMBER.
int64_t last_word_number(struct slice text);
// For an AMD GPU that the profile shows to be RDNA without naming it. The rules for gfx1* apply.
#define SOME_RDNA_ARCH "gfx10+"
// "sm_90", lasting as long as the run; NULL unless both numbers are known.
const char *nvidia_arch(struct run *run, int64_t major, int64_t minor);
