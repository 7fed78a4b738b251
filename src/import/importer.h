// What an importer is. A new format is one of these and a line in importers.def.
#pragma once

#include <sqlite3.h>

#include "model/run.h"
#include "read/source.h"

// Program output may precede a header, so probes see this much.
enum { PROBE_BYTES = 1 << 20 };

struct input {
    const char *path;
    const char *argument; // the PATH that the user gave: the file itself or a directory above it
    struct slice head;    // the first bytes, unpacked; only during probes
    sqlite3 *database;    // open, read-only, if the file is an SQLite database

    // The AMD GPUs that a file of this run describes, for formats that do not. The AMD importer
    // fills it in.
    struct machine *machine;

    struct source *open_source;
    const struct read_meter *meter;
    const struct importer *importer;
};

struct importer {
    const char *format; // as `check` names it
    // Decides by content; the first importer to accept a file gets it.
    bool (*probe)(const struct input *input);
    // Either of these. They report problems to run->diagnostics; an error fails the whole import.
    void (*read_file)(struct run *run, struct input *input);
    // Gets all of its files at once, in natural order of their paths (pmc_2 before pmc_10).
    void (*read_files)(struct run *run, struct input *inputs, size_t count);
};

// The input's bytes from the start; NULL, with an error reported, if it cannot be opened. The
// caller closes it. A pipe can be opened only once.
struct source *input_open(struct input *input, struct run *run);
