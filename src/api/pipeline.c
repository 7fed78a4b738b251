#include "api/pipeline.h"

#include "import/import.h"

bool analyse_paths(struct analysis *analysis, const char *const *paths, size_t count,
                   const struct analysis_options *options)
{
    return analysis_open(analysis, options, NULL) &&
           import_paths(&analysis->run, paths, count, &options->progress) &&
           analysis_finish(analysis);
}
