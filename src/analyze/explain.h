// Looks a name up in the rules, and writes what it means to two temporary tables:
//   explanation (id, kind, name, title, targets, unit, about, formula, saves, fix)
//   explanation_item (explanation_id, kind, name, value), of kind "counter", "definition" or "aka"
#pragma once

#include "rules/rule_set.h"
#include "store/db.h"

// With NULL, lists the causes. False after reporting that nothing has that name.
bool explain_name(struct db *db, const struct rule_set *rules, const char *name,
                  struct diagnostics *diagnostics);
