// Builds an SVG picture. Shapes take their look from classes in page/picture.css, so one drawing
// serves as a file and inside the HTML page. A zeroed picture is empty.
#pragma once

#include "base/buffer.h"

// Text is not measured, so layout allows each column this width, which common 12 px fonts keep to.
#define SVG_COLUMN_WIDTH 7.4
#define SVG_LINE_HEIGHT 17.0

struct svg {
    struct buffer shapes;
    double width, height; // what is drawn next goes below `height`, and extends it
};

void svg_rect(struct svg *svg, const char *classes, double x, double y, double width,
              double height);
void svg_circle(struct svg *svg, const char *classes, double x, double y, double radius);
// `format` gives the path's commands.
__attribute__((format(printf, 3, 4))) void svg_path(struct svg *svg, const char *classes,
                                                    const char *format, ...);
// `text` is any bytes; it ends in an ellipsis where it would be wider than `room`.
void svg_text(struct svg *svg, const char *classes, double x, double y, double room,
              const char *text);
// Adds a line of text, or a wrapped paragraph, at the bottom.
void svg_add_line(struct svg *svg, const char *classes, double x, const char *text);
void svg_add_paragraph(struct svg *svg, const char *classes, double x, struct slice text);
void svg_add_heading(struct svg *svg, const char *text);
// What is drawn between these shows `text` under the pointer.
void svg_begin_tooltip(struct svg *svg, const char *text);
void svg_end_tooltip(struct svg *svg);

// These add the finished picture to `out` and free it. A file carries its own styles.
void svg_finish_element(struct svg *svg, const char *title, struct buffer *out);
void svg_finish_file(struct svg *svg, const char *title, struct buffer *out);

// Takes the words that fit in `columns` from `rest`, or the start of a word that is longer.
struct slice take_wrapped_line(struct slice *rest, size_t columns);
