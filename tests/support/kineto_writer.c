#include "support/kineto_writer.h"

#include "support/support.h"

void kineto_add(struct kineto *trace, const char *format, ...)
{
    buffer_add_item(&trace->events, ",\n", "");
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&trace->events, format, arguments);
    va_end(arguments);
}

static void add_slice(struct kineto *trace, const char *category, const char *name, int pid,
                      int tid, double ts, double dur, int correlation)
{
    kineto_add(trace,
               "{\"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\", \"pid\": %d, \"tid\": %d,"
               " \"ts\": %.3f, \"dur\": %.3f, \"args\": {\"correlation\": %d}}",
               category, name, pid, tid, ts, dur, correlation);
}

void kineto_host(struct kineto *trace, const char *category, const char *name, double ts,
                 double dur)
{
    add_slice(trace, category, name, 100, 100, ts, dur, ++trace->correlation);
}

static bool is_copy(const char *name)
{
    return slice_starts_with(slice_of(name), "Memcpy");
}

void kineto_work(struct kineto *trace, const char *name, double ts, double dur)
{
    add_slice(trace, is_copy(name) ? "gpu_memcpy" : "kernel", name, 0, strstr(name, "ccl") ? 20 : 7,
              ts, dur, ++trace->correlation);
}

void kineto_launch(struct kineto *trace, const char *name, double launch, double ts, double dur)
{
    kineto_work(trace, name, ts, dur);
    add_slice(trace, "cuda_runtime", is_copy(name) ? "cudaMemcpyAsync" : "cudaLaunchKernel", 100,
              100, launch, 3, trace->correlation);
}

const char *kineto_save(struct kineto *trace, const char *name, int rank)
{
    const char *ranked = rank < 0 ? "" : format_text(", \"distributedInfo\": {\"rank\": %d}", rank);
    const char *path =
        scratch_file(name, format_text("{\"schemaVersion\": 1, \"traceEvents\": [\n%s\n]%s}",
                                       buffer_text(&trace->events), ranked));
    buffer_free(&trace->events);
    trace->correlation = 0;
    return path;
}
