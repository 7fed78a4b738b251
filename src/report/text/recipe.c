// `gpuanalyze recipe` as text: the command alone, so that a shell can run it.
#include "report/report.h"

void write_recipe_text(struct db *db, const struct report_options *options, FILE *out)
{
    (void)db;
    fprintf(out, "%s\n", options->recipe->command);
}
