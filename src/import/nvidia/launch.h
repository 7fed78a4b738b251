// Gathers one launch at a time from its printed facts and metrics, and hands it to the run.
#pragma once

#include "import/nvidia/page.h"
#include "import/nvidia/units.h"

// Metrics that also describe the launch or its device.
enum metric_role {
    ROLE_DURATION,
    ROLE_MEAN_DURATION,
    ROLE_GRID_SIZE,
    ROLE_BLOCK_SIZE,
    ROLE_REGISTERS,
    ROLE_STATIC_SHARED,
    ROLE_DYNAMIC_SHARED,
    ROLE_DEVICE_INDEX,
    ROLE_MAJOR,
    ROLE_MINOR,
    ROLE_DEVICE_NAME,
    ROLE_NONE,
};

struct metric {
    const char *unit;
    enum metric_role role;
    uint32_t slot;
    size_t devices_asked; // how many devices the run had when the slot was asked for
};

struct metric_value {
    uint32_t metric;
    double value;
};

struct launch {
    struct page *page;
    bool is_open;
    struct dispatch dispatch;
    int64_t process, first_process; // or NO_NUMBER
    double roles[ROLE_NONE];
    struct buffer device_name, ranges;

    struct intern metric_names;
    VEC(struct metric) metrics;
    VEC(struct metric_value) values;
    VEC(double) row;
};

void launch_init(struct launch *launch, struct page *page);
// Ends the launch in hand, if any, and starts another.
void launch_begin(struct launch *launch, struct slice kernel, int64_t id, int64_t process);
void launch_end(struct launch *launch);
// Ends the launch in hand too.
void launch_free(struct launch *launch);

// These take text as printed, and ignore what they cannot read: "(32, 8, 1)", "0", "8.6".
void launch_set_shape(struct launch *launch, struct slice grid, struct slice block);
void launch_set_device(struct launch *launch, struct slice index, struct slice capability);
// Adds an NVTX range inside those added before.
void launch_add_range(struct launch *launch, struct slice name);

// Whether a title is a metric's name, as opposed to a label or a list of other metrics.
bool is_metric_name(struct slice title);
// The metric's id in this file.
uint32_t launch_metric(struct launch *launch, struct slice name, const struct unit *unit);
void launch_read_value(struct launch *launch, uint32_t metric, struct slice cell, double scale);
void launch_set_value(struct launch *launch, uint32_t metric, double value);
// The launch's device. Call it once the metrics that have a role are read.
uint32_t launch_device(struct launch *launch);
// Whether anything reads the metric, on the devices added so far.
bool launch_wants(struct launch *launch, uint32_t metric);
