// Joins importing to analysis.
#pragma once

#include "analyze/analysis.h"

// False if analysis.run.diagnostics then holds an error. Close the analysis either way.
bool analyse_paths(struct analysis *analysis, const char *const *paths, size_t count,
                   const struct analysis_options *options);
