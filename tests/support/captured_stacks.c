#include "support/captured_stacks.h"

#include "support/support.h"

static const char *path_of(const struct run *run, const struct frame *frame)
{
    const char *name = intern_text(&run->names, frame->name);
    if (frame->parent == NO_ID)
        return name;
    return format_text("%s;%s", path_of(run, &run->stacks.frames.items[frame->parent]), name);
}

const struct frame *captured_frame(const struct capture *capture, int64_t thread, const char *path)
{
    const struct run *run = &capture->run;
    VEC_EACH (frame, &run->stacks.frames)
        if (run->trace.lanes.items[frame->lane].number == thread &&
            !strcmp(path_of(run, frame), path))
            return frame;
    fail_msg("no frame %s", path);
    abort();
}
