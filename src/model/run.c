#include "model/run.h"

#include <sys/stat.h>

#include "base/limits.h"
#include "base/memory.h"
#include "base/utf8.h"
#include "model/kernel_name.h"

uint32_t run_kernel(struct run *run, struct slice name)
{
    uint32_t spelling = intern_add(&run->spellings, name);
    if (spelling == run->spelling_kernels.count) {
        struct buffer readable = {0};
        kernel_name_demangle(&readable, name);
        uint32_t kernel =
            intern_add(&run->kernel_keys, kernel_name_without_suffix(buffer_slice(&readable)));
        if (kernel == run->kernel_names.count)
            VEC_PUSH(&run->kernel_names, arena_copy(&run->arena, buffer_slice(&readable)));
        VEC_PUSH(&run->spelling_kernels, kernel);
        buffer_free(&readable);
    }
    return run->spelling_kernels.items[spelling];
}

uint32_t run_name(struct run *run, struct slice text)
{
    uint32_t id = intern_find(&run->names, text);
    if (id != NO_ID)
        return id;
    struct buffer valid = {0};
    utf8_add_valid(&valid, text);
    id = intern_add(&run->names, buffer_slice(&valid));
    buffer_free(&valid);
    return id;
}

bool run_alias_kernel(struct run *run, uint32_t kernel, struct slice spelling)
{
    uint32_t id = intern_add(&run->spellings, spelling);
    if (id == run->spelling_kernels.count)
        VEC_PUSH(&run->spelling_kernels, kernel);
    return run->spelling_kernels.items[id] == kernel;
}

static bool agree(const char *known, const char *given)
{
    return !known || !given || !strcmp(known, given);
}

static void fill_in(struct run *run, const char **known, const char *given)
{
    if (!*known)
        *known = arena_strdup(&run->arena, given);
}

static void refuse(struct run *run, int limit, const char *things)
{
    diagnose(&run->diagnostics, SEVERITY_ERROR, "limit_exceeded", NULL, 0,
             "the profile has more than %d %s", limit, things);
}

uint32_t run_device(struct run *run, int64_t number, const char *vendor, const char *arch,
                    const char *name)
{
    uint32_t id = 0;
    for (; id < run->devices.count; id++) {
        const struct device *known = &run->devices.items[id];
        if (known->number == number && agree(known->vendor, vendor) && agree(known->arch, arch) &&
            agree(known->name, name))
            break;
    }
    if (id == LIMIT_DEVICES) {
        refuse(run, LIMIT_DEVICES, "different GPUs");
        return 0;
    }
    if (id == run->devices.count)
        VEC_PUSH(&run->devices, (struct device){.number = number});
    struct device *device = &run->devices.items[id];
    fill_in(run, &device->vendor, vendor);
    fill_in(run, &device->arch, arch);
    fill_in(run, &device->name, name);
    return id;
}

static struct property *find_property(const struct device *device, const char *name)
{
    VEC_EACH (property, &device->properties)
        if (!strcmp(property->name, name))
            return property;
    return NULL;
}

void run_set_property(struct run *run, uint32_t device, const char *name, double value)
{
    if (isnan(value))
        return;
    struct property *existing = find_property(&run->devices.items[device], name);
    if (existing)
        existing->value = value;
    else if (run->devices.items[device].properties.count == LIMIT_DEVICE_PROPERTIES)
        refuse(run, LIMIT_DEVICE_PROPERTIES, "properties of one GPU");
    else
        VEC_PUSH(&run->devices.items[device].properties,
                 (struct property){arena_strdup(&run->arena, name), value});
}

double device_property(const struct device *device, const char *name)
{
    const struct property *property = find_property(device, name);
    return property ? property->value : NAN;
}

uint32_t run_counter(struct run *run, struct slice name, const char *unit)
{
    uint32_t id = intern_add(&run->counter_names, name);
    if (id == run->counters.count)
        VEC_PUSH(&run->counters, (struct counter){arena_strdup(&run->arena, unit), NO_ID});
    struct counter *counter = &run->counters.items[id];
    if (counter->slot == NO_ID &&
        (!run->consumer.wants ||
         run->consumer.wants(run->consumer.context, intern_text(&run->counter_names, id)))) {
        counter->slot = (uint32_t)run->slot_counters.count;
        VEC_PUSH(&run->slot_counters, id);
    }
    return counter->slot;
}

static void mark_launch(struct run *run, const struct dispatch *dispatch)
{
    const char *vendor =
        dispatch->device < run->devices.count ? run->devices.items[dispatch->device].vendor : NULL;
    if (!run->reading.path || !vendor || strcmp(vendor, "nvidia") != 0)
        return;
    if (!run->capture_files.count || VEC_LAST(&run->capture_files)->path != run->reading.path)
        VEC_PUSH(&run->capture_files, run->reading);
    double slack = fmax(dispatch->resolution_ns, 1) / 2;
    VEC_PUSH(&VEC_LAST(&run->capture_files)->marks,
             (struct launch_mark){dispatch->id, dispatch->kernel, dispatch->blocks,
                                  fmin(dispatch->shortest_ns, dispatch->duration_ns) - slack,
                                  fmax(dispatch->longest_ns, dispatch->duration_ns) + slack});
}

void run_forget_captures(struct run *run)
{
    VEC_EACH (file, &run->capture_files)
        VEC_FREE(&file->marks);
    VEC_FREE(&run->capture_files);
    VEC_EACH (set, &run->metric_sets)
        intern_free(set);
    VEC_FREE(&run->metric_sets);
    run->reading = (struct capture_file){0};
}

static struct dispatch without_negative_times(struct run *run, struct dispatch dispatch)
{
    diagnose(&run->diagnostics, SEVERITY_WARNING, "missing_time", run->reading.path, 0,
             "has negative durations, which count as unknown");
    double *times[] = {&dispatch.duration_ns, &dispatch.shortest_ns, &dispatch.longest_ns};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        *times[i] = *times[i] < 0 ? NAN : *times[i];
    return dispatch;
}

void run_add_dispatch(struct run *run, const struct dispatch *dispatch, const double *values,
                      size_t count)
{
    run->dispatch_count++;
    if (diagnostics_count(&run->diagnostics, SEVERITY_ERROR))
        return; // the import has failed, so its launches are not worth analysing
    struct dispatch mended;
    if (dispatch->duration_ns < 0 || dispatch->shortest_ns < 0 || dispatch->longest_ns < 0) {
        mended = without_negative_times(run, *dispatch);
        dispatch = &mended;
    }
    mark_launch(run, dispatch);
    if (run->consumer.take)
        run->consumer.take(run->consumer.context, dispatch, values, count);
}

struct run_input *run_note_input(struct run *run, const char *path, const char *format)
{
    uint32_t id = intern_add(&run->input_paths, slice_of(path));
    if (id == run->inputs.count)
        VEC_PUSH(&run->inputs, (struct run_input){.path = intern_text(&run->input_paths, id),
                                                  .format = arena_strdup(&run->arena, format)});
    return &run->inputs.items[id];
}

bool run_reads_file(const struct run *run, const char *path)
{
    struct stat target, own;
    if (stat(path, &target) != 0)
        return false;
    VEC_EACH (input, &run->inputs)
        if (input->format &&
            (strcmp(input->path, "-") != 0 ? stat(input->path, &own) : fstat(0, &own)) == 0 &&
            own.st_dev == target.st_dev && own.st_ino == target.st_ino)
            return true;
    return false;
}

void run_free(struct run *run)
{
    run_forget_captures(run);
    VEC_EACH (device, &run->devices)
        VEC_FREE(&device->properties);
    VEC_FREE(&run->devices);
    VEC_FREE(&run->inputs);
    VEC_FREE(&run->kernel_names);
    VEC_FREE(&run->spelling_kernels);
    VEC_FREE(&run->counters);
    VEC_FREE(&run->slot_counters);
    intern_free(&run->input_paths);
    intern_free(&run->kernel_keys);
    intern_free(&run->spellings);
    intern_free(&run->counter_names);
    intern_free(&run->names);
    sites_free(&run->sites);
    trace_free(&run->trace);
    stacks_free(&run->stacks);
    diagnostics_free(&run->diagnostics);
    arena_free(&run->arena);
    *run = (struct run){0};
}
