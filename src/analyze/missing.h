// Says, in a few grouped diagnostics, what the input lacks and which conclusions that cost.
#pragma once

#include "analyze/analysis.h"

void report_missing_data(struct analysis *analysis);
