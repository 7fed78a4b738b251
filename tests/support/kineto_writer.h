// Writes small PyTorch traces. Times are microseconds; the host is thread 100, the GPU device 0.
#pragma once

#include "base/buffer.h"

struct kineto {
    struct buffer events;
    int correlation;
};

// Any record, as written.
__attribute__((format(printf, 2, 3))) void kineto_add(struct kineto *trace, const char *format,
                                                      ...);
void kineto_host(struct kineto *trace, const char *category, const char *name, double ts,
                 double dur);
// Work on stream 7 whose name starts with "Memcpy" is a copy; a collective runs on stream 20.
void kineto_work(struct kineto *trace, const char *name, double ts, double dur);
// The same with its launch call, which starts at `launch` and takes 3 us.
void kineto_launch(struct kineto *trace, const char *name, double launch, double ts, double dur);
// Writes a scratch file, returns its path and empties the trace. A negative rank is left out.
const char *kineto_save(struct kineto *trace, const char *name, int rank);
