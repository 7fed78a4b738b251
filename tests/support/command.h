// Runs the built program. Results last until the test program ends.
#pragma once

#include <cjson/cJSON.h>

struct outcome {
    int status; // 128 + the signal, if one ended it
    const char *out, *err;
};

// A shell command line, in which `gpuanalyze` is the program under test.
__attribute__((format(printf, 1, 2))) struct outcome shell(const char *format, ...);
// Runs `gpuanalyze ARGUMENTS --format json`, which must exit with 0 and print valid JSON.
__attribute__((format(printf, 1, 2))) const cJSON *run_json(const char *format, ...);

// Follows a path such as "kernels.0.findings.0.cause". Absent and null give NULL and NaN.
const cJSON *item_at(const cJSON *json, const char *path);
const char *text_at(const cJSON *json, const char *path);
double number_at(const cJSON *json, const char *path);
// The first element of the array at `path` whose member `key` holds `part`, or NULL.
const cJSON *element_with(const cJSON *json, const char *path, const char *key, const char *part);
