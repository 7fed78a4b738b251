// Kernels, findings and metrics in the program's JSON. Absent ones give NULL, NaN or "".
#pragma once

#include <math.h>

#include "support/command.h"
#include "support/support.h"

// The slowest kernel whose name holds `part`. Fails the test if there is none.
const cJSON *kernel_named(const cJSON *results, const char *part);
const char *diagnostic_message(const cJSON *results, const char *code);

const char *first_cause(const cJSON *kernel);
const cJSON *finding_of(const cJSON *kernel, const char *cause);
const char *advice_of(const cJSON *kernel, const char *cause);
// Of the kernel's time; 0 without that finding.
double saved_share(const cJSON *kernel, const char *cause);

const cJSON *metric_of(const cJSON *kernel, const char *id);
double metric_average(const cJSON *kernel, const char *id);
