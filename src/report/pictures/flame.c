#include "report/pictures/flame.h"

#include <math.h>

#include "base/quantity.h"

enum { WIDTH = 1100, ROW_HEIGHT = 20, PADDING = 4, NARROWEST_LABEL = 40 };

static void draw_frame(struct svg *svg, sqlite3_stmt *frame, double top)
{
    double x = WIDTH * fmin(1, row_number(frame, "start"));
    double width = fmin(WIDTH - x, WIDTH * row_number(frame, "share"));
    double y = top + ROW_HEIGHT * row_number(frame, "depth"), time = row_number(frame, "total_ns");
    struct buffer tooltip = {0};
    buffer_printf(&tooltip, "%s (%s) · %s",
                  isnan(time)
                      ? quantity_with_unit(row_number(frame, "total_samples"), "samples").text
                      : quantity_time(time).text,
                  quantity_share(row_number(frame, "share")).text, row_text(frame, "name"));
    svg_begin_tooltip(svg, buffer_text(&tooltip));
    buffer_free(&tooltip);
    svg_rect(svg, row_integer(frame, "on_hot_path") ? "tint-1" : "tint-0", x, y,
             width > 2 ? width - 1 : width, ROW_HEIGHT - 1);
    if (width >= NARROWEST_LABEL)
        svg_text(svg, "", x + PADDING, y + 14, width - 2 * PADDING, row_text(frame, "name"));
    svg_end_tooltip(svg);
    svg->height = fmax(svg->height, y + ROW_HEIGHT);
}

bool draw_flame_graphs(struct svg *svg, struct db *db, int64_t thread_count)
{
    sqlite3_stmt *frames =
        db_select(db,
                  "SELECT label, f.* FROM (" FLAME_SQL ") AS f JOIN stack_thread AS t"
                  " ON t.id = thread_id WHERE t.id <= ? ORDER BY t.id, depth, start",
                  "i", thread_count);
    int64_t thread = INT64_MIN;
    double top = 0;
    while (db_next(db, frames)) {
        if (row_integer(frames, "thread_id") != thread) {
            thread = row_integer(frames, "thread_id");
            svg->width = WIDTH;
            svg_add_heading(svg, row_text(frames, "label"));
            top = svg->height + PADDING;
        }
        draw_frame(svg, frames, top);
    }
    return thread != INT64_MIN;
}
