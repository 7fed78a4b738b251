// Files that the build compiles in: rules, the SQL schema and the HTML page's sources.
#pragma once

#include <stddef.h>

struct embedded_file {
    const char *path; // from the top of the source tree
    const char *text; // NUL-terminated
    size_t length;
};

// Sorted by path.
extern const struct embedded_file embedded_files[];
extern const size_t embedded_file_count;

// NULL if the build did not embed that path.
const char *embedded_text(const char *path);
