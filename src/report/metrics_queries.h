// The rows behind `gpuanalyze metrics`, in every format.
#pragma once

#include "report/report.h"

// _id, name, short_name, dispatches, time_ns, time_share
sqlite3_stmt *select_metric_kernels(struct db *db, int64_t limit);
// id, name, panel, unit, avg, min, max, peak, _panel_name
sqlite3_stmt *select_kernel_metrics(struct db *db, const struct report_options *options,
                                    int64_t kernel);
// _id, dispatch, kernel, gpu, rank, duration_ns
sqlite3_stmt *select_dispatches(struct db *db, const struct report_options *options);
// id, value
sqlite3_stmt *select_dispatch_metrics(struct db *db, const struct report_options *options,
                                      int64_t dispatch);

// A condition on `metric AS m`, with --panel as parameter 1.
#define IN_CHOSEN_PANEL "(?1 IS NULL OR instr(',' || ?1 || ',', ',' || m.panel || ','))"
