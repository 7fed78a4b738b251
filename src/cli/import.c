#include "cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/replacement.h"
#include "store/format.h"

// For the signal handler.
static const char *volatile unfinished_path;

static void remove_unfinished(int number)
{
    if (unfinished_path)
        unlink(unfinished_path);
    raise(number);
}

static void remove_on_interruption(const char *path)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    unfinished_path = path;
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction old,
            action = {.sa_handler = remove_unfinished, .sa_flags = (int)SA_RESETHAND};
        if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
}

static enum exit_status fail_to_write(struct arguments *arguments, const char *path,
                                      const char *reason)
{
    struct diagnostics diagnostics = {0};
    diagnose(&diagnostics, SEVERITY_ERROR, "write_failed", path, 0, "cannot write: %s", reason);
    fail_with(arguments, "import", &diagnostics);
    diagnostics_free(&diagnostics);
    return EXIT_UNUSABLE;
}

// An empty file is what mktemp leaves.
static bool is_replaceable(const char *path)
{
    struct stat status;
    return stat(path, &status) != 0 ||
           (S_ISREG(status.st_mode) && (!status.st_size || file_is_stored_run(path)));
}

// Returns why not, or NULL.
static const char *commit(struct analysis *analysis, struct replacement *replacement)
{
    if (run_reads_file(&analysis->run, replacement->path))
        return "it is one of the inputs";
    db_commit(&analysis->db);
    if (db_error(&analysis->db))
        return db_error(&analysis->db);
    unfinished_path = NULL;
    return replacement_commit(replacement) ? NULL : strerror(errno);
}

static enum exit_status store(struct arguments *arguments, const struct report_writer *writer,
                              const char *path, const int64_t *rank)
{
    struct replacement replacement;
    if (!is_replaceable(path))
        return fail_to_write(arguments, path, "it exists, and is not a stored run");
    if (!replacement_begin(&replacement, path))
        return fail_to_write(arguments, path, strerror(errno));
    remove_on_interruption(replacement.temporary_path);
    struct analysis_options options = arguments->analysis;
    options.with_panels = options.with_detail = true;
    options.with_each_dispatch = arguments->report.each_dispatch;
    options.full_database = replacement.temporary_path;
    options.rank = rank;
    struct analysis analysis;
    bool analysed = analyse_with_progress(&analysis, arguments->operands.items,
                                          arguments->operands.count, options);
    const char *fault = analysed ? commit(&analysis, &replacement) : db_error(&analysis.db);
    enum exit_status status = fault ? fail_to_write(arguments, path, fault)
                              : analysed
                                  ? write_document(arguments, &analysis, writer)
                                  : fail_with(arguments, "import", &analysis.run.diagnostics);
    analysis_close(&analysis);
    unfinished_path = NULL;
    replacement_abandon(&replacement);
    return status;
}

enum exit_status run_import(struct arguments *arguments)
{
    const char *path = arguments->output_path;
    int64_t rank = 0;
    if (!path || !*path || !strcmp(path, "-"))
        return usage_error("'import' needs a file to write: -o run.db");
    if (arguments->rank && (!parse_integer(slice_of(arguments->rank), &rank) || rank < 0))
        return usage_error("--rank takes a number from 0 up, not '%s'", arguments->rank);
    const struct report_writer *writer = writer_or_usage_error(arguments);
    arguments->output_path = NULL; // the summary goes to standard output
    return writer ? store(arguments, writer, path, arguments->rank ? &rank : NULL) : EXIT_UNUSABLE;
}
