// Errors in rules files, with the line and a caret.
#pragma once

#include "rules/rule_set.h"

// `at` points into the file's text.
__attribute__((format(printf, 4, 0))) void rule_verror(struct diagnostics *diagnostics,
                                                       const struct rules_file *file,
                                                       const char *at, const char *format,
                                                       va_list arguments);
__attribute__((format(printf, 4, 5))) void rule_error(struct diagnostics *diagnostics,
                                                      const struct rules_file *file, const char *at,
                                                      const char *format, ...);
uint64_t rules_line_of(const struct rules_file *file, const char *at);
