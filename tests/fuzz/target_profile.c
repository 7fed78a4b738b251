// Any profile, from its files to every document.
#include "fuzz/targets.h"

#include "support/support.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/stat.h>

#include "api/pipeline.h"
#include "import/import.h"
#include "support/promises.h"

enum { MOST_FILES = 16, LONGEST_NAME = 80 };

struct files {
    VEC(char *) made; // directories before their files
    struct arena arena;
};

static void write_file(struct files *files, const char *directory, struct slice name,
                       struct slice content)
{
    char *path = arena_printf(&files->arena, "%s/%.*s", directory,
                              SLICE_ARGS(slice_first(name, LONGEST_NAME)));
    for (char *at = path + strlen(directory) + 1; *at; at++) {
        if (*at == '/') {
            char *parent = arena_copy(&files->arena, slice_between(path, at));
            if (mkdir(parent, 0700) == 0)
                VEC_PUSH(&files->made, parent);
        } else if (!isalnum((unsigned char)*at) && *at != '-' && (*at != '.' || at[-1] == '/')) {
            *at = '_'; // so that no name leads out of the directory
        }
    }
    FILE *file = fopen(path, "wb");
    if (!file)
        return;
    fwrite(content.text, 1, content.length, file);
    fclose(file);
    VEC_PUSH(&files->made, path);
}

// Returns the path to read.
static const char *write_files(struct files *files, struct slice input)
{
    static const char *directory;
    if (!directory)
        mkdir(directory = scratch_path("run"), 0700);
    if (!slice_starts_with(input, "#file ")) {
        write_file(files, directory, slice_of("profile"), input);
        return files->made.items[0];
    }
    for (int i = 0; i < MOST_FILES && slice_drop_prefix(&input, "#file "); i++) {
        struct slice name = slice_take_until(&input, '\n');
        const char *next = slice_find(input, "\n#file ");
        struct slice content = next ? slice_between(input.text, next) : input;
        write_file(files, directory, name, content);
        input = slice_after(input, content.length + 1);
    }
    return directory;
}

static void take(void *context, const struct dispatch *dispatch, const double *values, size_t count)
{
    const struct run *run = context;
    if (dispatch->kernel >= run->kernel_names.count || count > run->slot_counters.count)
        abort();
    // Reading them lets the sanitizer see a row that is too short.
    for (volatile double value = 0; count--; (void)value)
        value = values[count];
}

static bool imports(const char *path)
{
    struct run run = {.consumer = {.take = take, .context = &run}};
    bool succeeded = import_paths(&run, &path, 1, NULL);
    run_free(&run);
    return succeeded;
}

static const char *analyse(const char *path, struct slice input)
{
    struct analysis analysis;
    struct analysis_options options = {.with_panels = true, .with_detail = true};
    const char *fault = NULL;
    if (analyse_paths(&analysis, &path, 1, &options)) {
        fault = broken_result(&analysis.db);
        fault = fault ? fault : broken_document(&analysis.db, input);
    } else if (db_error(&analysis.db)) {
        fault = format_text("the results cannot be stored: %s", db_error(&analysis.db));
    } else if (!diagnostics_count(&analysis.run.diagnostics, SEVERITY_ERROR)) {
        fault = "it failed with no error";
    }
    analysis_close(&analysis);
    return fault;
}

const char *fuzz_profile(struct slice input, bool is_thorough)
{
    struct files files = {0};
    const char *path = write_files(&files, input);
    const char *fault = imports(path) && is_thorough ? analyse(path, input) : NULL;
    while (files.made.count)
        remove(files.made.items[--files.made.count]);
    VEC_FREE(&files.made);
    arena_free(&files.arena);
    return fault;
}
