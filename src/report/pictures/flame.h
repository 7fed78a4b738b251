// The flame graph, and its layout for the HTML page too.
#pragma once

#include "report/pictures/svg.h"
#include "store/db.h"

// A frame's `start` and `share` are parts of its thread's width. Larger frames come first, so
// leaving out the narrow ones moves no other.
#define FLAME_SQL                                                                                  \
    "WITH RECURSIVE wide AS MATERIALIZED (SELECT id, parent_id, total(total_share)"                \
    " OVER (PARTITION BY thread_id, parent_id ORDER BY id) - total_share AS indent"                \
    " FROM stack_frame WHERE total_share >= 0.0005 AND depth < 200),"                              \
    " placed AS (SELECT id, indent AS start FROM wide WHERE parent_id IS NULL UNION ALL"           \
    " SELECT wide.id, start + indent FROM placed JOIN wide ON parent_id = placed.id)"              \
    " SELECT thread_id, depth, name, start, total_share AS share, total_ns, total_samples,"        \
    " on_hot_path FROM placed JOIN stack_frame USING (id) ORDER BY thread_id, depth, id"

// Draws the first threads below what the picture holds. False if the run has no call stacks.
bool draw_flame_graphs(struct svg *svg, struct db *db, int64_t thread_count);
