// What is left when a profiler printed no table: its own messages, perhaps among program output.
#include "import/nvidia/forms.h"
#include "import/nvidia/source_columns.h"
#include "import/nvidia/table.h"

static bool is_message(struct slice line)
{
    slice_drop_prefix(&line, "\"");
    return slice_starts_with(line, "==ERROR==") || slice_starts_with(line, "==WARNING==") ||
           slice_starts_with(line, "==PROF==") || slice_matches(line, "==*== NVPROF *") ||
           slice_matches(line, "========*: *nvprof*");
}

static struct slice find(struct slice head)
{
    return find_line(head, "==", is_message);
}

static void read_page(struct page *page)
{
    bool lacks_line_table = false;
    for (struct slice line; source_take_line(page->source, &line);) {
        if (slice_find(line, "==WARNING== No lineinfo"))
            lacks_line_table = true;
        else
            page_take_message(page, line);
    }
    if (lacks_line_table) {
        source_report_gap(page, GAP_NO_LINE_TABLE);
        page->is_explained = true;
    }
}

const struct printed_form messages_form = {"NVIDIA profiler messages", FORM_MESSAGES, find,
                                           read_page};
