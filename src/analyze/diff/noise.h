// Decides whether a difference in time is beyond noise.
#pragma once

#include "store/db.h"

// Two runs of one program differ by about this much where the input cannot show it.
#define ASSUMED_NOISE 0.05

// A sum of durations and how far it may be off. A zeroed one is empty.
struct timing {
    double total_ns, launches, timed_launches;
    double variance;    // of the total, at about 95% confidence
    double rounding_ns; // the most that rounding in the input shifts the total
    bool is_assumed;    // most of the time is in launches with none like them
};

struct timing timing_of_kernel(struct db *db, int64_t kernel);
void timing_add(struct timing *sum, struct timing part);
// The smallest difference between the two totals that counts, as a share of the smaller.
double timing_noise(struct timing before, struct timing after);
// "faster", "slower" or "same"; NULL if either is unknown.
const char *verdict_of(double before, double after, double noise);
