// Turns the labelled rows of a details page, in CSV or text, into a launch's metrics.
#pragma once

#include "import/nvidia/labels.h"
#include "import/nvidia/launch.h"

struct label_binding {
    uint32_t metric;
    double scale;
};

// Zeroed, then launch_init on its launch.
struct details {
    struct launch launch;
    struct intern rows; // each distinct row is named once
    VEC(struct label_binding) bindings;
    struct buffer key, previous_label;
    size_t repeat;
    bool has_busy_labels;
};

// `least` and `most` are the Minimum and Maximum of a summary, else empty.
void details_add(struct details *details, const struct labelled_row *row, struct slice value,
                 struct slice least, struct slice most);
// Ends the launch in hand, if any.
void details_end_launch(struct details *details);
void details_free(struct details *details);
