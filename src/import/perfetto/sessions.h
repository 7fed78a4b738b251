// The ranks of a job are traced at the same time of day, which tells them from other runs.
#pragma once

#include "base/diagnostics.h"

// When one file was recorded.
struct session {
    const char *path;
    double wall_ns; // at one of its ends; 0 if it does not say
    double length_ns;
};

// Reports an error if the files of this argument were recorded at different times.
void check_sessions(struct diagnostics *diagnostics, const char *argument, struct session *sessions,
                    size_t count);
