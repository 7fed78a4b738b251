#include "import/nvidia/captures.h"

#include "base/buffer.h"

// Short kernels often take the same time in two runs, but not this many in a row.
enum { LAUNCHES_COMPARED = 32, CAPTURES_LISTED = 8 };

enum likeness { ABSENT, DIFFERENT, SAME };

// Unknown values agree with any.
static bool marks_agree(const struct launch_mark *a, const struct launch_mark *b)
{
    return !(a->shortest_ns > b->longest_ns) && !(b->shortest_ns > a->longest_ns) &&
           !islessgreater(a->blocks, b->blocks);
}

// Forms may spell a kernel differently, so the name counts only where nothing better is known.
static enum likeness find_launch(const struct run *run, const struct capture_file *file,
                                 const struct launch_mark *launch, const char *name)
{
    enum likeness likeness = ABSENT;
    VEC_EACH (mark, &file->marks) {
        bool has_ids = launch->id != NO_NUMBER && mark->id != NO_NUMBER;
        if (has_ids && mark->id != launch->id)
            continue;
        bool is_timed = !isnan(launch->longest_ns + mark->longest_ns);
        bool has_name = !strcmp(run->kernel_names.items[mark->kernel], name);
        if (marks_agree(mark, launch) && (has_name || (has_ids && is_timed)))
            return SAME;
        if (has_ids || has_name)
            likeness = DIFFERENT;
    }
    return likeness;
}

static bool is_same_capture(const struct run *run, const struct capture_file *earlier,
                            const struct run *rehearsal)
{
    const struct capture_file *file = rehearsal->capture_files.items;
    int64_t process = file->process;
    if (process != NO_NUMBER && earlier->process != NO_NUMBER && process != earlier->process)
        return false;
    bool shares_launch = false;
    for (size_t i = 0; i < file->marks.count && i < LAUNCHES_COMPARED; i++) {
        const struct launch_mark *launch = &file->marks.items[i];
        enum likeness likeness =
            find_launch(run, earlier, launch, rehearsal->kernel_names.items[launch->kernel]);
        if (likeness == DIFFERENT)
            return false;
        shares_launch |= likeness == SAME;
    }
    return shares_launch;
}

static bool is_measured(struct slice metric)
{
    return slice_find(metric, "__") && !slice_starts_with(metric, "launch__");
}

// One command gives ranks a few different metrics, by their links and the opcodes that they ran.
static bool are_alike(const struct intern *a, const struct intern *b)
{
    const double least_shared = 0.9;
    uint32_t shared = 0;
    VEC_EACH (name, &a->keys)
        shared += intern_find(b, *name) != NO_ID;
    return shared >= least_shared * fmax(intern_count(a), intern_count(b));
}

void captures_note_metrics(struct run *run, const struct intern *metrics)
{
    if (!run->capture_files.count || VEC_LAST(&run->capture_files)->path != run->reading.path)
        return;
    struct intern measured = {0};
    VEC_EACH (name, &metrics->keys)
        if (is_measured(*name) && !slice_find(*name, "["))
            intern_add(&measured, *name);
    if (!intern_count(&measured))
        return;
    uint32_t set = 0;
    while (set < run->metric_sets.count && !are_alike(&measured, &run->metric_sets.items[set]))
        set++;
    if (set == run->metric_sets.count)
        VEC_PUSH(&run->metric_sets, measured);
    else
        intern_free(&measured);
    VEC_LAST(&run->capture_files)->metric_set = set + 1;
}

// A poorer form of a capture has hardly a metric that the richer lacks; a second pass has many.
static bool has_mostly_new_metrics(const struct run *run, const struct run *rehearsal)
{
    size_t known = 0, unknown = 0;
    VEC_EACH (name, &rehearsal->counter_names.keys) {
        if (!is_measured(*name))
            continue;
        if (intern_find(&run->counter_names, *name) == NO_ID)
            unknown++;
        else
            known++;
    }
    return unknown > known;
}

void captures_find_original(struct run *run, const struct run *rehearsal, struct repeats *repeats)
{
    if (!rehearsal->capture_files.count || has_mostly_new_metrics(run, rehearsal))
        return;
    VEC_EACH (earlier, &run->capture_files) {
        if (!is_same_capture(run, earlier, rehearsal))
            continue;
        run->reading.is_repeat = true;
        if (!repeats->original)
            repeats->original = earlier->path;
        VEC_EACH (mark, &earlier->marks)
            intern_add(&repeats->ids, KEY_OF(mark->id));
    }
}

bool captures_is_repeat(struct repeats *repeats, const struct dispatch *dispatch)
{
    // Summary rows have no ids, and stand for all of a capture's launches.
    static const int64_t summary = NO_NUMBER;
    bool is_repeat =
        repeats->original &&
        (dispatch->id == NO_NUMBER || intern_find(&repeats->ids, KEY_OF(summary)) != NO_ID ||
         intern_find(&repeats->ids, KEY_OF(dispatch->id)) != NO_ID);
    repeats->count += is_repeat;
    return is_repeat;
}

static void check_directory(struct run *run, const char *directory)
{
    VEC(const char *) paths = {0};
    VEC_EACH (file, &run->capture_files)
        if (file->argument == directory && !file->is_repeat)
            VEC_PUSH(&paths, file->path);
    if (paths.count > 1) {
        struct buffer list = {0};
        buffer_add_list(&list, paths.items, paths.count, CAPTURES_LISTED);
        diagnostic_set_fix(&run->diagnostics,
                           diagnose(&run->diagnostics, SEVERITY_ERROR, "several_runs", directory, 0,
                                    "holds %zu different captures: %s", paths.count,
                                    buffer_text(&list)),
                           "name one file; name several if they are parts of one run (ranks, "
                           "passes); or compare two with `gpuanalyze diff`");
        buffer_free(&list);
    }
    VEC_FREE(&paths);
}

void captures_check_directories(struct run *run)
{
    struct intern checked = {0};
    VEC_EACH (file, &run->capture_files) {
        uint32_t count = intern_count(&checked);
        if (file->argument != file->path && intern_add(&checked, slice_of(file->argument)) == count)
            check_directory(run, file->argument);
    }
    intern_free(&checked);
}
