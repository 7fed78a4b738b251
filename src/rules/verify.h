// Checks a rule set: links it for each target, and runs its examples.
#pragma once

#include "rules/rule_set.h"

// With `only_users`, checks just the targets and examples of the user's files. Returns false after
// reporting an error. Adds the number of examples that ran to *example_count.
bool rule_set_verify(const struct rule_set *rules, bool only_users, size_t *example_count,
                     struct diagnostics *diagnostics);
