// A comparison's part of the page's data, as page/types.d.ts describes it.
#pragma once

#include "report/html/data.h"

// Adds the member "comparison", of about `budget` bytes at most.
void html_add_comparison(struct html_data *data, struct db *diff, struct db *const runs[static 2],
                         size_t budget);
