// Writes small profiles that hold only kernel names and durations.
#pragma once

// `launches` is like "a=10 a=12 b=50": a kernel and its duration in microseconds, in launch order.
// Returns the path of a rocprof table in the scratch directory.
const char *launches_file(const char *name, const char *launches);
