#include "analyze/collect.h"

void add_collect_command(struct buffer *out, const struct program *program,
                         const char *const *counters, size_t count)
{
    const struct definition *collector = scope_find(&program->scope, BLOCK_COLLECTOR, slice_of(""));
    if (!collector)
        return;
    struct arena arena = {0};
    const char *command = definition_prose(collector, "command", &arena);
    const char *separator = definition_prose(collector, "separator", &arena);
    struct slice rest = slice_of(command ? command : "");
    const char *hole = slice_find(rest, "{counters}");
    if (hole) {
        buffer_add_slice(out, slice_between(rest.text, hole));
        for (size_t i = 0; i < count; i++)
            buffer_printf(out, "%s%s", i == 0 ? "" : separator ? separator : " ", counters[i]);
        rest = slice_of(hole + strlen("{counters}"));
    }
    buffer_add_slice(out, rest);
    arena_free(&arena);
}
