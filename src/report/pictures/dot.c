// Top-down trees for Graphviz.
#include <inttypes.h>

#include "base/quantity.h"
#include "base/utf8.h"
#include "report/pictures/tree.h"
#include "report/report.h"

enum { LABEL_COLUMNS = 48, MOST_NAME_BYTES = 240 };

// Graphviz reads escapes after a backslash, and HTML entities, inside quoted strings.
static void add_escaped(struct buffer *out, struct slice text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (text.text[i] == '"' || text.text[i] == '\\')
            buffer_add_char(out, '\\');
        buffer_add_char(out, text.text[i]);
        if (text.text[i] == '&')
            buffer_add(out, "amp;");
    }
}

// Adds a node whose label is the paragraphs, wrapped and set flush left, and frees them.
static void add_node(struct buffer *out, char kind, int64_t id, const char *attributes,
                     struct buffer *paragraphs)
{
    buffer_printf(out, "  %c%" PRId64 " [%slabel=\"", kind, id, attributes);
    for (struct slice rest = buffer_slice(paragraphs); rest.length;)
        for (struct slice paragraph = slice_take_until(&rest, '\n'); paragraph.length;) {
            add_escaped(out, take_wrapped_line(&paragraph, LABEL_COLUMNS));
            buffer_add(out, "\\l");
        }
    buffer_add(out, "\"];\n");
    buffer_free(paragraphs);
}

static void add_edge(struct buffer *out, char from_kind, int64_t from, char to_kind, int64_t to)
{
    buffer_printf(out, "  %c%" PRId64 " -> %c%" PRId64 ";\n", from_kind, from, to_kind, to);
}

static void add_breakdown(struct buffer *out, struct db *db, int64_t kernel)
{
    sqlite3_stmt *nodes = db_select(db, PICTURE_TREE_SQL, "i", kernel);
    while (db_next(db, nodes)) {
        int64_t id = row_integer(nodes, "id"), parent = row_integer(nodes, "parent_id");
        struct buffer label = {0};
        utf8_add_printable(&label, slice_of(row_text(nodes, "title")));
        buffer_printf(&label, ": %s\n", quantity_share(row_number(nodes, "share")).text);
        describe_node(db, kernel, nodes, &label);
        add_node(out, 'n', id, row_integer(nodes, "is_heaviest") ? "penwidth=2.5, " : "", &label);
        bool is_top = parent == INT64_MIN;
        add_edge(out, is_top ? 'k' : 'n', is_top ? kernel : parent, 'n', id);
    }
}

static void add_kernel(struct buffer *out, struct db *db, sqlite3_stmt *kernel)
{
    int64_t id = row_integer(kernel, "id");
    struct buffer label = {0};
    struct slice name = slice_of(row_text(kernel, "short_name"));
    utf8_add_printable(&label, slice_first(name, MOST_NAME_BYTES));
    buffer_add(&label, name.length > MOST_NAME_BYTES ? "…\n" : "\n");
    describe_kernel(kernel, &label);
    add_node(out, 'k', id, "style=\"rounded,filled\", ", &label);
    add_breakdown(out, db, id);

    sqlite3_stmt *findings = db_select(db, PICTURE_FINDINGS_SQL, "i", id);
    while (db_next(db, findings)) {
        describe_finding(findings, &label);
        add_node(out, 'f', row_integer(findings, "id"), "shape=note, style=solid, ", &label);
        add_edge(out, 'k', id, 'f', row_integer(findings, "id"));
    }
}

void write_report_dot(struct db *db, const struct report_options *options, FILE *out)
{
    struct buffer graph = {0};
    sqlite3_stmt *kernels = db_select(db, PICTURE_KERNELS_SQL, "i", report_limit(options, 1));
    while (db_next(db, kernels))
        add_kernel(&graph, db, kernels);
    fprintf(out,
            "// %s\n"
            "digraph breakdown {\n"
            "  rankdir=LR;\n"
            "  node [shape=box, style=rounded, fontname=Helvetica, fontsize=11];\n"
            "  edge [arrowhead=none];\n"
            "%s}\n",
            PICTURE_TREE_CAPTION, buffer_text(&graph));
    buffer_free(&graph);
}
