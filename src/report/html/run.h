// One run's part of the page's data, as page/types.d.ts describes it.
#pragma once

#include "report/html/data.h"

// Adds an object of about `budget` bytes at most, which says what was left out to keep to that.
void html_add_run(struct html_data *data, struct db *db, size_t budget);
