// Runs that `gpuanalyze import` stored. Their results are ignored and worked out again.
#include "import/stored/reader.h"

#include <inttypes.h>

#include "base/memory.h"
#include "store/format.h"

static const char FORMAT[] = "stored run";

static int64_t pragma_value(sqlite3 *database, const char *sql)
{
    sqlite3_stmt *row = NULL;
    sqlite3_prepare_v2(database, sql, -1, &row, NULL);
    int64_t value = row && sqlite3_step(row) == SQLITE_ROW ? sqlite3_column_int64(row, 0) : 0;
    sqlite3_finalize(row);
    return value;
}

static bool probe(const struct input *input)
{
    return input->database &&
           pragma_value(input->database, "PRAGMA application_id") == STORED_APPLICATION_ID;
}

static void open_reader(struct stored_reader *reader, struct run *run, struct input *input)
{
    *reader = (struct stored_reader){
        .database = {.run = run, .input = input}, .run = run, .spare_rank = NO_NUMBER};
    int64_t version = pragma_value(input->database, "PRAGMA user_version");
    reader->failed = version != STORED_FORMAT_VERSION;
    if (reader->failed)
        diagnostic_set_fix(
            &run->diagnostics,
            diagnose(&run->diagnostics, SEVERITY_ERROR, "unknown_format", input->path, 0,
                     "is a stored run of %s format (%" PRId64 "); this gpuanalyze reads format %d",
                     version > STORED_FORMAT_VERSION ? "a newer" : "an unknown", version,
                     STORED_FORMAT_VERSION),
            "update gpuanalyze, or import the profile again");
}

static void close_reader(struct stored_reader *reader)
{
    struct id_map *maps[] = {&reader->devices, &reader->kernels, &reader->names,
                             &reader->files,   &reader->sites,   &reader->processes,
                             &reader->lanes,   &reader->tracks,  &reader->frames};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        VEC_FREE(maps[i]);
}

// The stored file stands for its inputs, which may be gone.
static void read_inputs(struct stored_reader *reader)
{
    struct run_input *own = run_note_input(reader->run, reader->database.input->path, FORMAT);
    sqlite3_stmt *rows = stored_rows(reader, "input", "has_counters has_sites");
    while (stored_next(reader, rows)) {
        own->has_counters |= cell_integer(rows, 0) > 0;
        own->has_sites |= cell_integer(rows, 1) > 0;
    }
}

static void read_devices(struct stored_reader *reader)
{
    sqlite3_stmt *rows = stored_rows(reader, "device", "id number vendor arch recorded_name");
    while (stored_next(reader, rows))
        stored_define(reader, &reader->devices, rows,
                      run_device(reader->run, cell_integer(rows, 1), stored_text(rows, 2),
                                 stored_text(rows, 3), stored_text(rows, 4)));
    rows = stored_rows(reader, "device_property", "device_id name value");
    while (stored_next(reader, rows)) {
        uint32_t device = stored_id(reader, &reader->devices, rows, 0);
        if (!reader->failed)
            run_set_property(reader->run, device, cell_text(rows, 1).text, cell_number(rows, 2));
    }
}

static void read_names(struct stored_reader *reader)
{
    sqlite3_stmt *rows = stored_rows(reader, "kernel_name", "id name");
    while (stored_next(reader, rows))
        stored_define(reader, &reader->kernels, rows, run_kernel(reader->run, cell_text(rows, 1)));
    rows = stored_rows(reader, "kernel_spelling", "kernel_id spelling");
    while (stored_next(reader, rows)) {
        uint32_t kernel = stored_id(reader, &reader->kernels, rows, 0);
        if (!reader->failed)
            run_alias_kernel(reader->run, kernel, cell_text(rows, 1));
    }
    rows = stored_rows(reader, "name", "id text");
    while (stored_next(reader, rows))
        stored_define(reader, &reader->names, rows, run_name(reader->run, cell_text(rows, 1)));
}

static struct diagnostic *add_diagnostic(struct stored_reader *reader, sqlite3_stmt *row)
{
    struct diagnostics *diagnostics = &reader->run->diagnostics;
    bool is_note = slice_is(cell_text(row, 2), severity_name(SEVERITY_NOTE));
    struct diagnostic *added =
        diagnose(diagnostics, is_note ? SEVERITY_NOTE : SEVERITY_WARNING, cell_text(row, 3).text,
                 stored_text(row, 4), (uint64_t)stored_integer(reader, row, 5, 0, INT64_MAX), "%s",
                 cell_text(row, 6).text);
    if (stored_text(row, 7))
        diagnostic_set_fix(diagnostics, added, "%s", stored_text(row, 7));
    return added;
}

// What the importers said still holds; what the analysis said may not.
static void read_diagnostics(struct stored_reader *reader)
{
    struct diagnostics *diagnostics = &reader->run->diagnostics;
    VEC(struct diagnostic *) added = {0}; // by id, which counts from 1
    sqlite3_stmt *rows =
        stored_rows(reader, "diagnostic", "id stage severity code file line message fix");
    while (stored_next(reader, rows))
        if (cell_integer(rows, 0) == (int64_t)added.count + 1 &&
            slice_is(cell_text(rows, 1), "import"))
            VEC_PUSH(&added, add_diagnostic(reader, rows));
    rows = stored_rows(reader, "diagnostic_item", "diagnostic_id kind item");
    while (stored_next(reader, rows)) {
        int64_t id = cell_integer(rows, 0);
        if (id < 1 || (uint64_t)id > added.count)
            continue;
        if (slice_is(cell_text(rows, 1), "missing"))
            diagnostic_add_missing(diagnostics, added.items[id - 1], cell_text(rows, 2).text);
        else
            diagnostic_add_skipped(diagnostics, added.items[id - 1], cell_text(rows, 2).text);
    }
    VEC_FREE(&added);
}

// Where several files have dispatches, those that have no rank get the lowest that are free.
static void assign_ranks(struct stored_reader *readers, size_t count)
{
    struct intern taken = {0};
    size_t with_dispatches = 0;
    for (struct stored_reader *reader = readers; reader < readers + count; reader++) {
        bool has_dispatches = false;
        sqlite3_stmt *rows = stored_rows(reader, "dispatch", "rank");
        while (stored_next(reader, rows)) {
            int64_t rank = cell_integer(rows, 0);
            intern_add(&taken, KEY_OF(rank));
            has_dispatches = true;
            reader->spare_rank = rank == NO_NUMBER ? 0 : reader->spare_rank;
        }
        with_dispatches += has_dispatches;
    }
    int64_t next = 0;
    for (struct stored_reader *reader = readers; reader < readers + count; reader++) {
        while (intern_find(&taken, KEY_OF(next)) != NO_ID)
            next++;
        if (reader->spare_rank != NO_NUMBER)
            reader->spare_rank = with_dispatches > 1 ? next++ : NO_NUMBER;
    }
    intern_free(&taken);
}

static bool lies_in(const char *path, const char *directory)
{
    struct slice rest = slice_of(path);
    return slice_drop_prefix(&rest, directory) &&
           (slice_starts_with(rest, "/") || slice_ends_with(slice_of(directory), "/"));
}

// A run stored into its profile's directory must not be counted on top of that profile.
static bool skip_if_beside_profile(struct run *run, const struct input *input)
{
    bool is_beside = false;
    VEC_EACH (other, &run->inputs)
        is_beside |= input->path != input->argument && other->format &&
                     strcmp(other->format, FORMAT) != 0 && lies_in(other->path, input->argument);
    if (!is_beside)
        return false;
    run_note_input(run, input->path, NULL)->format = NULL;
    diagnostic_set_fix(&run->diagnostics,
                       diagnose(&run->diagnostics, SEVERITY_NOTE, "repeated_run", input->path, 0,
                                "is a stored run in a profile's directory, and was left out"),
                       "to read it, give it as a PATH");
    return true;
}

static void read_files(struct run *run, struct input *inputs, size_t count)
{
    struct stored_reader *readers = xcalloc(count, sizeof *readers);
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        if (!skip_if_beside_profile(run, &inputs[i]))
            open_reader(&readers[used++], run, &inputs[i]);
    if (used > 1)
        assign_ranks(readers, used);
    for (struct stored_reader *reader = readers; reader < readers + used; reader++) {
        read_inputs(reader);
        read_diagnostics(reader);
        read_devices(reader);
        read_names(reader);
        stored_read_dispatches(reader);
        stored_read_sites(reader);
        stored_read_trace(reader);
        close_reader(reader);
        sqlite3_db_release_memory(reader->database.input->database);
    }
    free(readers);
}

const struct importer stored_importer = {
    .format = FORMAT, .probe = probe, .read_files = read_files};
