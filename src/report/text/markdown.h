// Sections that the Markdown documents share. Each block begins with a blank line.
#pragma once

#include "report/layout/table.h"

void markdown_put_heading(FILE *out, int level, const char *text);
void markdown_put_run_summary(FILE *out, struct db *db);
void markdown_put_how_many_more(FILE *out, double count, int64_t shown);
void markdown_put_diagnostics(FILE *out, struct db *db);
