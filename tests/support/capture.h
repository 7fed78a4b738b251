// Imports files and keeps every dispatch with all its counters, for testing importers alone.
#pragma once

#include "model/run.h"

struct captured_dispatch {
    struct dispatch dispatch;
    const double *values;
    size_t count;
};

struct capture {
    struct run run;
    bool succeeded;
    VEC(struct captured_dispatch) dispatches;
};

// The paths end with NULL.
__attribute__((sentinel)) struct capture *capture_import(const char *path, ...);
// NaN if that dispatch lacks the counter.
double capture_value(const struct capture *capture, size_t index, const char *counter);
const char *capture_kernel_name(const struct capture *capture, size_t index);
// The message of the first diagnostic with this code, or NULL.
const char *capture_message(const struct capture *capture, const char *code);
void capture_free(struct capture *capture);
