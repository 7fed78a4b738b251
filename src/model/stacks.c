#include "model/stacks.h"

uint32_t stacks_frame(struct stacks *stacks, uint32_t lane, uint32_t parent, uint32_t name)
{
    uint32_t key[] = {lane, parent, name};
    uint32_t frame = intern_add(&stacks->frame_keys, KEY_OF(key));
    if (frame == stacks->frames.count)
        VEC_PUSH(&stacks->frames, (struct frame){.parent = parent, .lane = lane, .name = name});
    return frame;
}

bool frame_is_signal_handler(struct slice name)
{
    return slice_is(name, "__restore_rt");
}

void stacks_free(struct stacks *stacks)
{
    VEC_FREE(&stacks->frames);
    VEC_FREE(&stacks->samples);
    intern_free(&stacks->frame_keys);
}
