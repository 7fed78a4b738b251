// The timeline's share of the report, in each format.
#pragma once

#include "report/json_writer.h"
#include "report/table.h"

// The members "timelines", "ranges", "api_calls" and "counter_tracks". `limit` is an SQL LIMIT.
void json_put_timelines(struct json_writer *json, struct db *db, int64_t limit);

// Each GPU's breakdown and the largest marker ranges; nothing for a run without a trace.
void text_put_timelines(struct terminal *terminal, struct db *db, int64_t limit);
void fill_timeline_table(struct table *table, struct db *db, int64_t limit);
void fill_range_table(struct table *table, struct db *db, int64_t limit);

// Every column of marker_range, the ranges that hold the most GPU time or idling first.
sqlite3_stmt *select_marker_ranges(struct db *db, int64_t limit);
