// Decides which causes hold, folds symptoms into them, and adds them up over a kernel's launch
// groups. docs/estimates.md explains the model. A zeroed set is empty.
#pragma once

#include "analyze/checks.h"
#include "analyze/lines.h"

struct finding {
    // From the group where the cause saves the most.
    const struct rule *rule;
    double confidence, largest_saving;
    const char *doubt, *why, *fix, *symptoms;
    const double *evidence; // one for each of the rule's

    double saving, weight; // over the groups where it holds, in the unit of their weights
    bool has_saving, leads;
};

struct findings {
    VEC(struct finding) list;
    double weight;
    struct arena arena;
};

// engine.diagnosis has been run on one group. `weight` is the group's time or, with none, its
// number of launches. `kernel` is NO_ID for the whole run.
void findings_add_group(struct findings *findings, struct engine *engine, uint32_t kernel,
                        double weight, struct trust trust);
// Savings are shares of `time_ns`, which may be NaN. `lines` may be NULL. Also frees the set.
void findings_write(struct findings *findings, struct db *db, uint32_t kernel, uint32_t device,
                    double time_ns, const struct kernel_lines *lines);
