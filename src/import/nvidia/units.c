#include "import/nvidia/units.h"

#include <stdio.h>

#include "base/memory.h"

struct factor {
    const char *name;
    double scale;
};

static const struct factor times[] = {
    {"ns", 1},        {"nsecond", 1},   {"us", 1e3},  {"\u00B5s", 1e3},
    {"\u03BCs", 1e3}, {"usecond", 1e3}, {"ms", 1e6},  {"s", 1e9},
    {"msecond", 1e6}, {"second", 1e9},  {"sec", 1e9}, {"seconds", 1e9},
};

// nvprof's sizes, unlike Nsight Compute's, go up in powers of 1024.
static const struct factor binary_sizes[] = {{"B", 1},        {"KB", 0x1p10}, {"MB", 0x1p20},
                                             {"GB", 0x1p30},  {"TB", 0x1p40}, {"KiB", 0x1p10},
                                             {"MiB", 0x1p20}, {"GiB", 0x1p30}};

static const struct factor prefixes[] = {
    {"K", 1e3}, {"M", 1e6}, {"G", 1e9}, {"T", 1e12}, {"P", 1e15}};

static const char *const prefixed[] = {"byte", "hz",     "cycle",  "inst",
                                       "warp", "sector", "thread", "request"};

// No unit has the prefix milli but that of time, so case says nothing, and a script may change it.
static double find_factor(const struct factor *factors, size_t count, struct slice name)
{
    for (size_t i = 0; i < count; i++)
        if (slice_is_ignoring_case(name, factors[i].name))
            return factors[i].scale;
    return 0;
}

// Replaces one side of a unit with its base, and returns the scale.
static double reduce(struct slice *part)
{
    double scale = find_factor(times, COUNT_OF(times), *part);
    if (scale != 0) {
        *part = slice_of("ns");
        return scale;
    }
    scale = find_factor(binary_sizes, COUNT_OF(binary_sizes), *part);
    if (scale != 0) {
        *part = slice_of("byte");
        return scale;
    }
    scale = find_factor(prefixes, COUNT_OF(prefixes), slice_first(*part, 1));
    for (size_t i = 0; scale != 0 && i < COUNT_OF(prefixed); i++) {
        if (slice_is_ignoring_case(slice_after(*part, 1), prefixed[i])) {
            *part = slice_of(prefixed[i]);
            return scale;
        }
    }
    return 1;
}

struct unit unit_of(struct slice printed)
{
    struct slice below = slice_first(slice_trim(printed), sizeof(struct unit));
    struct slice above = slice_take_until(&below, '/');
    struct unit unit = {.scale = reduce(&above)};
    double below_scale = reduce(&below);
    if (slice_is(below, "ns")) {
        unit.scale *= 1e9 / below_scale;
        below = slice_of("s");
    } else {
        // Nsight Compute prints 2614 %/byte as 2.614 %/Kbyte: the prefix scales the whole value.
        unit.scale *= below_scale;
    }
    if (slice_is(above, "cycle") && slice_is(below, "s"))
        snprintf(unit.base, sizeof unit.base, "hz");
    else
        snprintf(unit.base, sizeof unit.base, "%.*s%s%.*s", SLICE_ARGS(above),
                 below.length ? "/" : "", SLICE_ARGS(below));
    return unit;
}

struct slice unit_take_from_title(struct slice *title, const char brackets[static 2])
{
    if (!title->length || slice_end(*title)[-1] != brackets[1])
        return slice_of("");
    const char *opening = memrchr(title->text, brackets[0], title->length);
    if (!opening)
        return slice_of("");
    struct slice unit = slice_between(opening + 1, slice_end(*title) - 1);
    *title = slice_trim(slice_between(title->text, opening));
    return unit;
}
