// The units that NVIDIA's tools print, in every spelling and with any prefix.
#pragma once

#include "base/slice.h"

struct unit {
    double scale;  // turns a printed value into the base unit
    char base[48]; // "ns", "hz", "byte/s", ...; empty if there is no unit
};

// An unknown unit is its own base.
struct unit unit_of(struct slice printed);
// Takes the unit off "gpu__time_duration.sum [us]" or "Total Time (ns)"; empty if there is none.
struct slice unit_take_from_title(struct slice *title, const char brackets[static 2]);
