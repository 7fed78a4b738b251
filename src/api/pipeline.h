// Joins importing to analysis, and analysis to what is written.
#pragma once

#include "analyze/analysis.h"
#include "report/report.h"

// `options`, with as much worked out as the writer shows.
struct analysis_options options_for_writer(struct analysis_options options,
                                           const struct report_writer *writer);

// False if analysis.run.diagnostics then holds an error. Close the analysis either way.
bool analyse_paths(struct analysis *analysis, const char *const *paths, size_t count,
                   const struct analysis_options *options);
