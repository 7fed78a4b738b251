#include "support/stored.h"

#include <glob.h>

const char *stored(const char *name, const char *arguments)
{
    const char *path = scratch_path(name);
    struct outcome outcome = shell("gpuanalyze import %s -o %s", arguments, path);
    if (outcome.status != 0)
        fail_msg("cannot import %s: %s", arguments, outcome.err);
    return path;
}

// Diagnostics come last, and name the file that was read.
static const char *results_of(const char *command, const char *paths)
{
    struct outcome outcome = shell("gpuanalyze %s --format json %s", command, paths);
    const char *end = strstr(outcome.out, "\n  \"diagnostics\"");
    if (outcome.status != 0 || !end)
        fail_msg("%s %s: %s", command, paths, outcome.err);
    return format_text("%.*s", (int)(end - outcome.out), outcome.out);
}

void assert_same_results(const char *command, const char *original, const char *copy)
{
    if (strcmp(results_of(command, original), results_of(command, copy)) != 0)
        fail_msg("`%s` differs once %s is stored", command, original);
}

size_t compare_when_stored(const char *pattern)
{
    glob_t found;
    size_t compared = 0;
    assert_int_equal(glob(pattern, GLOB_BRACE, NULL, &found), 0);
    const char *copy = scratch_path("copy.db");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = format_text("'%s'", found.gl_pathv[i]);
        if (shell("gpuanalyze import %s -o %s", path, copy).status != 0) {
            assert_int_equal(shell("gpuanalyze %s", path).status, 2);
            continue;
        }
        assert_same_results("report", path, copy);
        assert_same_results("metrics", path, copy);
        compared++;
    }
    globfree(&found);
    return compared;
}
