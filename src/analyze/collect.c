#include "analyze/collect.h"

#include "base/memory.h"
#include "base/number.h"

static const size_t NO_PASS = SIZE_MAX;

void name_list_add(struct name_list *names, const struct graph_input *input, struct arena *arena)
{
    struct slice spelling = slice_of(input->spelling);
    VEC_PUSH(names, arena_copy(arena, slice_take_until(&spelling, '[')));
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void name_list_settle(struct name_list *names)
{
    VEC_SORT(names, compare_names);
    size_t kept = 0;
    VEC_EACH (name, names)
        if (!kept || strcmp(*name, names->items[kept - 1]) != 0)
            names->items[kept++] = *name;
    names->count = kept;
}

const char *collector_field(const struct program *program, const char *key, struct arena *arena)
{
    const struct definition *collector = scope_find(&program->scope, BLOCK_COLLECTOR, slice_of(""));
    return collector ? definition_prose(collector, key, arena) : NULL;
}

// Gives each counter that matches one of the PATTERN=COUNT limits the first pass with room in that
// hardware block. Any other gets a pass to itself. Returns the number of passes.
static size_t plan_passes(struct slice limits, const char *const *counters, size_t count,
                          size_t *passes)
{
    size_t pass_count = 0;
    struct buffer pattern = {0};
    for (size_t i = 0; i < count; i++)
        passes[i] = NO_PASS;
    for (struct slice limit; (limit = slice_take_word(&limits)).length;) {
        buffer_truncate(&pattern, 0);
        buffer_add_slice(&pattern, slice_take_until(&limit, '='));
        int64_t room;
        if (!parse_integer(limit, &room) || room < 1)
            room = 1;
        for (size_t i = 0, placed = 0; i < count; i++) {
            if (passes[i] != NO_PASS ||
                !slice_matches(slice_of(counters[i]), buffer_text(&pattern)))
                continue;
            passes[i] = placed++ / (size_t)room;
            pass_count = passes[i] < pass_count ? pass_count : passes[i] + 1;
        }
    }
    for (size_t i = 0; i < count; i++)
        if (passes[i] == NO_PASS)
            passes[i] = pass_count++;
    buffer_free(&pattern);
    return pass_count;
}

static void add_counters(struct buffer *out, const struct program *program,
                         const char *const *counters, size_t count, struct arena *arena)
{
    const char *separator = collector_field(program, "separator", arena);
    const char *limits = collector_field(program, "per_pass", arena);
    const char *between = collector_field(program, "between_passes", arena);
    size_t *passes = xcalloc(count + 1, sizeof *passes);
    size_t pass_count = limits ? plan_passes(slice_of(limits), counters, count, passes) : 1;
    for (size_t pass = 0; pass < pass_count; pass++) {
        const char *before = pass == 0 ? "" : between ? between : " ";
        for (size_t i = 0; i < count; i++) {
            if (passes[i] != pass)
                continue;
            buffer_printf(out, "%s%s", before, counters[i]);
            before = separator ? separator : " ";
        }
    }
    free(passes);
}

void add_collect_command(struct buffer *out, const struct program *program,
                         const struct name_list *counters)
{
    struct arena arena = {0};
    const char *command = collector_field(program, "command", &arena);
    struct slice rest = slice_of(command ? command : "");
    const char *hole = slice_find(rest, "{counters}");
    if (hole) {
        buffer_add_slice(out, slice_between(rest.text, hole));
        add_counters(out, program, counters->items, counters->count, &arena);
        rest = slice_of(hole + strlen("{counters}"));
    }
    buffer_add_slice(out, rest);
    arena_free(&arena);
}
