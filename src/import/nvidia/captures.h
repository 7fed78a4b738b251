// Tells another form of a capture already read (report, raw page, details page) from another
// capture, so that no launch is counted twice and no two runs are mixed unasked.
#pragma once

#include "model/run.h"

// The launches of the file in hand that an earlier one gave. Zeroed, there are none.
struct repeats {
    const char *original; // the earlier file's path
    struct intern ids;
    uint64_t count;
};

// `rehearsal` holds the first launches of the file that the run is about to read.
void captures_find_original(struct run *run, const struct run *rehearsal, struct repeats *repeats);
// Counts the launch if it is one.
bool captures_is_repeat(struct repeats *repeats, const struct dispatch *dispatch);
// Records which metrics the file in hand has, once its launches are read.
void captures_note_metrics(struct run *run, const struct intern *metrics);
// Reports an error for each directory in which several captures were found.
void captures_check_directories(struct run *run);
