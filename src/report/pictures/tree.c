#include "report/pictures/tree.h"

#include <math.h>

#include "base/quantity.h"
#include "base/utf8.h"
#include "report/rows.h"

enum { BOX_WIDTH = 176, BOX_PADDING = 8, GAP = 24, REMARK_WIDTH = 440 };

// Text from a profile must not start a paragraph of its own.
__attribute__((format(printf, 2, 3))) static void add_paragraph(struct buffer *out,
                                                                const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    utf8_add_printable(out, buffer_slice(&text));
    buffer_add_char(out, '\n');
    buffer_free(&text);
}

void describe_kernel(sqlite3_stmt *kernel, struct buffer *out)
{
    double launches = row_number(kernel, "dispatches"), time = row_number(kernel, "time_ns");
    if (launches > 0)
        add_paragraph(out, "%s%s%s %s", isnan(time) ? "" : quantity_time(time).text,
                      isnan(time) ? "" : " in ", quantity_count(launches).text,
                      launches == 1 ? "launch" : "launches");
    if (row_text(kernel, "remark"))
        add_paragraph(out, "%s", row_text(kernel, "remark"));
}

void describe_node(struct db *db, int64_t kernel, sqlite3_stmt *node, struct buffer *out)
{
    sqlite3_stmt *advice =
        db_select(db,
                  "SELECT 'Fix' || coalesce(' at ' || place, '') || ': ' || fix AS text"
                  " FROM finding WHERE id = ?",
                  "i", row_integer(node, "finding_id"));
    while (db_next(db, advice))
        add_paragraph(out, "%s", row_text(advice, "text"));
    if (!row_integer(node, "is_notable"))
        return;
    if (row_text(node, "note"))
        add_paragraph(out, "%s", row_text(node, "note"));
    sqlite3_stmt *lines = db_select(
        db,
        "SELECT share, file, line, address,"
        " substr(trim(coalesce(text, '')), 1, 100) AS text FROM blamed_line"
        " WHERE kernel_id = ?1 AND breakdown_id = ?2 AND NOT EXISTS (SELECT 1 FROM breakdown"
        " WHERE kernel_id = ?1 AND parent_id = ?2) ORDER BY share DESC LIMIT 2",
        "ii", kernel, row_integer(node, "id"));
    struct arena arena = {0};
    while (db_next(db, lines)) {
        const char *place = place_of_line(lines, &arena);
        add_paragraph(out, "%s (%s) %s", place ? place : "no line",
                      quantity_share(row_number(lines, "share")).text, row_text(lines, "text"));
    }
    arena_free(&arena);
}

void describe_finding(sqlite3_stmt *finding, struct buffer *out)
{
    const char *place = row_text(finding, "place");
    double saved = row_number(finding, "saved_ns");
    struct quantity gain =
        isnan(saved) ? quantity_share(row_number(finding, "saved_share")) : quantity_time(saved);
    add_paragraph(out, "%s%s%s: could save %s (%s confidence)", row_text(finding, "title"),
                  place ? " at " : "", place ? place : "", gain.text,
                  row_text(finding, "confidence"));
    add_paragraph(out, "Why: %s", row_text(finding, "why"));
    add_paragraph(out, "Fix: %s", row_text(finding, "fix"));
}

static void add_paragraphs(struct svg *svg, const char *classes, double x, struct buffer *text)
{
    for (struct slice rest = buffer_slice(text); rest.length;)
        svg_add_paragraph(svg, classes, x, slice_take_until(&rest, '\n'));
    buffer_free(text);
}

// Returns its height.
static double draw_box(struct svg *svg, sqlite3_stmt *node, double x, double y)
{
    const double room = BOX_WIDTH - 2 * BOX_PADDING, share_room = 6 * SVG_COLUMN_WIDTH;
    double share = row_number(node, "share");
    bool is_hot = row_integer(node, "is_heaviest");
    struct svg title = {.width = x + BOX_PADDING + room - share_room + 6, .height = y + 4};
    svg_add_paragraph(&title, "", x + BOX_PADDING, slice_of(row_text(node, "title")));
    double bottom = fmax(title.height, y + 4 + SVG_LINE_HEIGHT) + 11;

    svg_rect(svg, is_hot ? "box-hot" : "box", x, y, BOX_WIDTH, bottom - y);
    buffer_add_slice(&svg->shapes, buffer_slice(&title.shapes));
    buffer_free(&title.shapes);
    svg_text(svg, "strong end", x + BOX_PADDING + room, y + SVG_LINE_HEIGHT, share_room,
             quantity_share(share).text);
    svg_rect(svg, is_hot ? "fill-hot" : "fill-quiet", x + BOX_PADDING, bottom - 9,
             room * fmin(1, share), 4);
    return bottom - y;
}

// The tree grows to the right. A node's first child stands level with it, unless remarks do.
static void draw_nodes(struct svg *svg, struct db *db, int64_t kernel)
{
    const double link_offset = 13, spacing = 8;
    VEC(double) tops = {0}; // of the latest box at each depth
    double beside = NAN;    // where the latest node's first child would go
    sqlite3_stmt *nodes = db_select(db, PICTURE_TREE_SQL, "i", kernel);
    while (db_next(db, nodes)) {
        size_t depth = (size_t)row_integer(nodes, "depth");
        if (depth > tops.count)
            continue;
        double x = (double)depth * (BOX_WIDTH + GAP);
        double y = depth == tops.count && !isnan(beside) ? beside : svg->height + spacing;
        tops.count = depth;
        VEC_PUSH(&tops, y);
        if (depth)
            svg_path(svg, "link", "M%.0f %.0fh%dV%.0fH%.0f", x - GAP,
                     tops.items[depth - 1] + link_offset, GAP / 2, y + link_offset, x);
        double bottom = fmax(svg->height, y + draw_box(svg, nodes, x, y));

        struct buffer remarks = {0};
        describe_node(db, kernel, nodes, &remarks);
        svg->height = y;
        add_paragraphs(svg, "soft", x + BOX_WIDTH + GAP, &remarks);
        beside = svg->height > y ? svg->height + spacing : y;
        svg->height = fmax(svg->height, bottom);
    }
    svg->height += spacing;
    svg_add_line(svg, "soft", 0, tops.count ? PICTURE_TREE_CAPTION : NO_TREE_CAPTION);
    VEC_FREE(&tops);
}

void draw_tree(struct svg *svg, struct db *db, sqlite3_stmt *kernel)
{
    int64_t id = row_integer(kernel, "id");
    double levels =
        db_number(db, "SELECT coalesce(max(depth), 0) + 1 FROM (" PICTURE_TREE_SQL ")", "i", id);
    svg->width = fmax(svg->width, levels * (BOX_WIDTH + GAP) + REMARK_WIDTH);
    svg_add_heading(svg, row_text(kernel, "short_name"));
    struct buffer text = {0};
    describe_kernel(kernel, &text);
    add_paragraphs(svg, "soft", 0, &text);
    draw_nodes(svg, db, id);

    sqlite3_stmt *findings = db_select(db, PICTURE_FINDINGS_SQL, "i", id);
    while (db_next(db, findings)) {
        describe_finding(findings, &text);
        struct slice rest = buffer_slice(&text);
        svg->height += SVG_LINE_HEIGHT / 2;
        for (const char *classes = "strong"; rest.length; classes = "")
            svg_add_paragraph(svg, classes, 0, slice_take_until(&rest, '\n'));
        buffer_free(&text);
    }
}
