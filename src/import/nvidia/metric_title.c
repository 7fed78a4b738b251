#include "import/nvidia/metric_title.h"

#include <ctype.h>

#include "base/memory.h"

bool is_metric_name(struct slice title)
{
    return slice_find(title, "_") && !slice_find(title, " ") &&
           !slice_starts_with(title, "breakdown:") && !slice_starts_with(title, "group:");
}

static bool matches_any(struct slice name, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (slice_matches(name, patterns[i]))
            return true;
    return false;
}

// The profiler starts a name with capitals only for its group: "TPC.TriageCompute.sm__x.avg".
static bool is_as_printed(struct slice title)
{
    return is_metric_name(title) &&
           (islower((unsigned char)title.text[0]) || slice_matches(title, "*.*__*"));
}

// In lower case, with one underscore between them.
static void add_words(struct buffer *name, struct slice words)
{
    for (size_t i = 0; i < words.length; i++) {
        int c = (unsigned char)words.text[i];
        if (c != ' ' && c != '_')
            buffer_add_char(name, (char)tolower(c));
        else if (!slice_ends_with(buffer_slice(name), "_"))
            buffer_add_char(name, '_');
    }
}

struct slice metric_title_restore(struct slice title, struct buffer *scratch)
{
    // Two underscores follow the first word of these, which names a part of the GPU.
    static const char *const with_part[] = {
        "*_*.sum*", "*_*.avg*",  "*_*.min*", "*_*.max*",           "*_*.pct*",     "*_*.ratio",
        "launch_*", "derived_*", "sass_*",   "device_attribute_*", "smsp_pcsamp_*"};
    static const char *const without_part[] = {"memory_l1_*", "memory_l2_*", "inst_executed",
                                               "thread_inst_executed*"};
    if (is_as_printed(title))
        return title;
    buffer_truncate(scratch, 0);
    add_words(scratch, title);
    struct slice words = buffer_slice(scratch);
    if (matches_any(words, without_part, COUNT_OF(without_part)))
        return words;
    if (!matches_any(words, with_part, COUNT_OF(with_part)) && !slice_matches(title, "*__*"))
        return title;
    size_t part_length = slice_take_until(&words, '_').length;
    buffer_add_char(scratch, '_');
    memmove(scratch->bytes + part_length + 1, scratch->bytes + part_length,
            scratch->length - part_length - 1);
    return buffer_slice(scratch);
}
