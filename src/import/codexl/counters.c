// The counter CSV of Radeon Compute Profiler and CodeXL, and the .occupancy files beside it.
#include <ctype.h>

#include "base/limits.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/quantity.h"
#include "import/codexl/occupancy.h"
#include "import/common/several_runs.h"

enum role {
    METHOD,
    ORDER,
    THREAD,
    GLOBAL_SIZE,
    GROUP_SIZE,
    TIME,
    LDS,
    VGPRS,
    SGPRS,
    SCRATCH,
    IGNORED,
    COUNTER
};

static const struct {
    const char *name;
    enum role role;
} spellings[] = {
    {"Method", METHOD},
    {"ExecutionOrder", ORDER},
    {"ThreadID", THREAD},
    {"GlobalWorkSize", GLOBAL_SIZE},
    {"WorkGroupSize", GROUP_SIZE},
    {"GroupWorkSize", GROUP_SIZE},
    {"Time", TIME},
    {"KernelTime", TIME},
    {"LocalMemSize", LDS},
    {"LocalMem", LDS},
    {"VGPRs", VGPRS},
    {"SGPRs", SGPRS},
    {"ScratchRegs", SCRATCH},
    {"CallIndex", IGNORED},
    {"", IGNORED},
};

struct column {
    enum role role;
    uint32_t name, slot;
};

struct counter_file {
    struct lines lines;
    const char *argument;
    struct occupancy *occupancy;
    char separator;
    VEC(struct column) columns;
    size_t needed_fields;
    size_t asked_devices; // how many the run had when slots were last asked for
    struct intern methods;
    VEC(struct dispatch) blank_dispatches; // by method: its kernel and device
    struct slot_values values;
    size_t copies, unmatched;
};

struct method {
    struct slice kernel, device;
    int64_t instance;
};

static bool is_counter_header(struct slice line)
{
    return slice_matches(line, "Method*ExecutionOrder*");
}

static bool probe(const struct input *input)
{
    return is_counter_header(rcp_first_line(input->head)) || occupancy_recognises(input->head);
}

static void read_header(struct counter_file *file, struct slice header)
{
    struct slice after = slice_after(header, strlen("Method"));
    while (slice_drop_prefix(&after, " "))
        continue;
    file->separator = after.text[0];
    lines_split(&file->lines, header, file->separator);
    if (file->lines.fields.count > LIMIT_COLUMNS) {
        source_fail(file->lines.source, "limit_exceeded", file->lines.number,
                    "has over %zu columns", LIMIT_COLUMNS);
        return;
    }
    VEC_EACH (name, &file->lines.fields) {
        struct column column = {COUNTER, run_name(file->lines.run, *name), NO_ID};
        for (size_t i = 0; i < COUNT_OF(spellings); i++)
            if (slice_is(*name, spellings[i].name))
                column.role = spellings[i].role;
        VEC_PUSH(&file->columns, column);
        if (name->length)
            file->needed_fields = file->columns.count;
    }
}

// OpenCL writes <kernel>__k<id>_<device><instance>, and HSA <symbol>_<agent>.
static struct method split_method(struct slice text)
{
    struct method method = {text, {"", 0}, NO_NUMBER};
    for (size_t i = text.length; i-- > 1;) {
        struct slice rest = slice_after(text, i);
        if (!slice_drop_prefix(&rest, "__k"))
            continue;
        size_t digits = 0;
        while (digits < rest.length && isdigit((unsigned char)rest.text[digits]))
            digits++;
        rest = slice_after(rest, digits);
        if (!digits || !slice_drop_prefix(&rest, "_"))
            continue;
        if (rest.length && isdigit((unsigned char)rest.text[rest.length - 1]))
            method.instance = rest.text[--rest.length] - '0';
        return (struct method){slice_first(text, i), rest, method.instance};
    }
    const char *last = memrchr(text.text, '_', text.length);
    if (last && last > text.text) {
        method.kernel = slice_between(text.text, last);
        method.device = slice_between(last + 1, slice_end(text));
    }
    return method;
}

static struct dispatch dispatch_of_method(struct counter_file *file, struct slice cell)
{
    struct run *run = file->lines.run;
    uint32_t id = intern_add(&file->methods, cell);
    if (id == file->blank_dispatches.count) {
        struct method method = split_method(lines_unescape(&file->lines, cell));
        VEC_PUSH(&file->blank_dispatches,
                 dispatch_of(run_kernel(run, method.kernel),
                             rcp_device(run, method.device, method.instance)));
    }
    return file->blank_dispatches.items[id];
}

static void ask_for_slots(struct counter_file *file)
{
    struct run *run = file->lines.run;
    if (file->asked_devices == run->devices.count)
        return;
    file->asked_devices = run->devices.count;
    VEC_EACH (column, &file->columns)
        if (column->role == COUNTER)
            column->slot = run_counter(run, run->names.keys.items[column->name], NULL);
}

static double amount(struct slice cell, double unit)
{
    double value = rcp_number(cell) * unit;
    return value >= 0 && isfinite(value) ? value : NAN;
}

static void add_row(struct counter_file *file, const struct slice *cells)
{
    enum { NS_PER_MS = 1000000, REGISTER_BYTES = 4 };
    struct run *run = file->lines.run;
    struct dispatch dispatch = dispatch_of_method(file, cells[METHOD]);
    int64_t thread = NO_NUMBER, order;
    parse_integer(cells[THREAD], &thread);
    dispatch.id = parse_integer(cells[ORDER], &order) ? order : NO_NUMBER;
    dispatch.duration_ns = round(amount(cells[TIME], NS_PER_MS));
    dispatch.block_size = rcp_work_size(cells[GROUP_SIZE]);
    dispatch.blocks = ceil(rcp_work_size(cells[GLOBAL_SIZE]) / dispatch.block_size);
    dispatch.shared_bytes = amount(cells[LDS], 1);
    dispatch.registers = amount(cells[VGPRS], 1);
    dispatch.scalar_registers = amount(cells[SGPRS], 1);
    dispatch.scratch_bytes = amount(cells[SCRATCH], REGISTER_BYTES);

    ask_for_slots(file);
    for (size_t i = 0; i < file->needed_fields; i++)
        if (file->columns.items[i].slot != NO_ID)
            slot_values_set(&file->values, file->columns.items[i].slot,
                            rcp_number(file->lines.fields.items[i]));
    const struct occupancy_row *row = occupancy_take(file->occupancy, thread, dispatch.kernel);
    file->unmatched += !row && file->occupancy->rows.count;
    add_dispatch_with_occupancy(run, dispatch, row, &file->values);
}

static void read_row(struct counter_file *file, struct slice line)
{
    struct lines *lines = &file->lines;
    lines_split(lines, line, file->separator);
    while (lines->fields.count > file->needed_fields && !VEC_LAST(&lines->fields)->length)
        lines->fields.count--;
    struct slice cells[COUNTER + 1];
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        cells[i] = slice_of("");
    for (size_t i = 0; i < file->needed_fields && i < lines->fields.count; i++)
        cells[file->columns.items[i].role] = lines->fields.items[i];
    // The oldest version lists copies too, with no work size and no device after the name.
    bool is_copy =
        cells[ORDER].length && !cells[GLOBAL_SIZE].length && !slice_find(cells[METHOD], "_");
    if (is_copy)
        file->copies++;
    else if (lines->fields.count != file->needed_fields || !cells[METHOD].length)
        lines_skip(lines);
    else
        add_row(file, cells);
}

static void read_counters(struct counter_file *file)
{
    struct diagnostics *diagnostics = &file->lines.run->diagnostics;
    const char *path = source_name(file->lines.source);
    for (struct slice line; lines_next(&file->lines, &line);)
        if (line.text[0] != '#' && !is_counter_header(line))
            read_row(file, line);
    if (file->copies)
        diagnose(diagnostics, SEVERITY_NOTE, "skipped_rows", path, 0,
                 "passed over %zu row%s for copies, which are not kernels", file->copies,
                 plural((double)file->copies));
    if (file->unmatched)
        diagnose(diagnostics, SEVERITY_WARNING, "unmatched_dispatches", path, 0,
                 "the .occupancy file has no row for %zu of these dispatches", file->unmatched);
    lines_close(&file->lines);
    intern_free(&file->methods);
    VEC_FREE(&file->blank_dispatches);
    VEC_FREE(&file->columns);
    VEC_FREE(&file->values.list);
}

// A run has one counter file.
static void check_arguments(struct run *run, const struct counter_file *files, size_t count)
{
    VEC(const char *) paths = {0};
    for (size_t i = 0; i < count; i++) {
        VEC_PUSH(&paths, source_name(files[i].lines.source));
        if (i + 1 < count && files[i + 1].argument == files[i].argument)
            continue;
        report_several_runs(&run->diagnostics, files[i].argument, "counter files", paths.items,
                            paths.count);
        paths.count = 0;
    }
    VEC_FREE(&paths);
}

// Occupancy must be known before counters stream through, and a pipe can be opened only once, so
// counter files wait open after their header.
static void read_files(struct run *run, struct input *inputs, size_t count)
{
    struct occupancy occupancy = {0};
    VEC(struct counter_file) waiting = {0};
    for (size_t i = 0; i < count; i++) {
        struct counter_file file = {
            .argument = inputs[i].argument, .occupancy = &occupancy, .asked_devices = SIZE_MAX};
        if (!lines_open(&file.lines, run, &inputs[i]))
            break;
        struct slice header = {"", 0};
        while (lines_next(&file.lines, &header) && header.text[0] == '#')
            continue;
        struct run_input *noted = run_note_input(run, inputs[i].path, NULL);
        noted->has_counters = true;
        if (is_counter_header(header)) {
            read_header(&file, header);
            VEC_PUSH(&waiting, file);
        } else {
            noted->format = "rcp-occupancy";
            occupancy_read(&occupancy, &file.lines, inputs[i].path);
            lines_close(&file.lines);
        }
    }
    check_arguments(run, waiting.items, waiting.count);
    VEC_EACH (file, &waiting)
        read_counters(file);
    VEC_FREE(&waiting);
    occupancy_finish(&occupancy, run);
}

const struct importer rcp_counters_importer = {"rcp-counters", probe, NULL, read_files};
