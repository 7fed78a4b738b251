// The host's hot functions and hot paths, as a section of the report.
#pragma once

#include "report/json_writer.h"
#include "report/terminal.h"

// Writes nothing if the run has no call stacks.
void text_put_stacks(struct terminal *terminal, struct db *db,
                     const struct report_options *options);
// The member "host"; null if the run has no call stacks.
void json_put_stacks(struct json_writer *json, struct db *db, const struct report_options *options);
