// Titles that are the names of metrics, as the profiler printed them or as a script respelled them.
#pragma once

#include "base/buffer.h"

// Whether a title is a metric's name, as opposed to a label or a list of other metrics.
bool is_metric_name(struct slice title);
// The name behind "GPU__TIME_DURATION.SUM" or "Gpu Time Duration.Sum", written to `scratch`. Any
// other title is returned as it is.
struct slice metric_title_restore(struct slice title, struct buffer *scratch);
