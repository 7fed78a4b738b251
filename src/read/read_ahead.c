#include "read/read_ahead.h"

#include "base/memory.h"
#include "base/worker.h"

// Large enough that waking a thread is a small part of the work.
enum { PART_BYTES = 512 * 1024 };

struct read_ahead {
    struct worker *worker;
    struct source *source;
    struct diagnostics diagnostics;
    struct unpacked_part part;
};

struct read_ahead *read_ahead_open(struct source *source)
{
    struct read_ahead *ahead = xcalloc(1, sizeof *ahead);
    ahead->source = source;
    ahead->worker = worker_open();
    return ahead;
}

struct diagnostics *read_ahead_diagnostics(struct read_ahead *ahead)
{
    return &ahead->diagnostics;
}

static void count_stored(void *ahead, size_t bytes)
{
    ((struct read_ahead *)ahead)->part.stored_bytes += bytes;
}

struct read_meter read_ahead_meter(struct read_ahead *ahead)
{
    return (struct read_meter){count_stored, ahead};
}

static void unpack_part(void *context)
{
    struct read_ahead *ahead = context;
    ahead->part.stored_bytes = 0;
    ahead->part.bytes = source_peek(ahead->source, PART_BYTES);
    ahead->part.failed = !ahead->part.bytes.length && source_failed(ahead->source);
    source_consume(ahead->source, ahead->part.bytes.length);
}

void read_ahead_continue(struct read_ahead *ahead)
{
    worker_start(ahead->worker, unpack_part, ahead);
}

struct unpacked_part read_ahead_take(struct read_ahead *ahead, struct diagnostics *diagnostics)
{
    worker_wait(ahead->worker);
    if (!ahead->part.bytes.length)
        VEC_EACH (diagnostic, &ahead->diagnostics.list)
            diagnostics_copy(diagnostics, *diagnostic);
    return ahead->part;
}

void read_ahead_close(struct read_ahead *ahead)
{
    if (!ahead)
        return;
    worker_close(ahead->worker);
    source_close(ahead->source);
    diagnostics_free(&ahead->diagnostics);
    free(ahead);
}
