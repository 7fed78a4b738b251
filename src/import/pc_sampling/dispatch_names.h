// A PC sample names only its dispatch. The kernel trace of the same process names the kernel.
#pragma once

#include "model/run.h"

// A zeroed table is empty.
struct dispatch_names {
    struct intern ids;
    VEC(uint32_t) kernels;
    const char *path; // of the file that they came from, or NULL
};

// Reads the run's table of dispatches whose path is most like that of the samples, if it has one.
void dispatch_names_read(struct dispatch_names *names, struct run *run, const char *samples_path);
// The kernel, or NO_ID.
uint32_t dispatch_names_find(const struct dispatch_names *names, int64_t dispatch);
void dispatch_names_free(struct dispatch_names *names);
