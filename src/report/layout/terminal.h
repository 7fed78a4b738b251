// Text for a terminal. Everything written here is made printable first, so a profile cannot steer
// it.
#pragma once

#include "report/report.h"

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
    STYLE_ACCENT
};

struct terminal {
    FILE *out;
    bool color;
    size_t width;
    size_t column; // where the next character goes
    size_t blanks; // before that column, written only if something follows them
};

struct terminal terminal_on(FILE *out, const struct report_options *options);

void terminal_put(struct terminal *terminal, enum style style, const char *text);
__attribute__((format(printf, 3, 4))) void
terminal_printf(struct terminal *terminal, enum style style, const char *format, ...);
// At most `columns` wide; the middle of longer text gives way to an ellipsis.
void terminal_put_clipped(struct terminal *terminal, enum style style, const char *text,
                          size_t columns);
// The same, but the end gives way.
void terminal_put_start(struct terminal *terminal, enum style style, const char *text,
                        size_t columns);
// Breaks between words, indenting further lines to `indent`, and ends the line.
void terminal_put_wrapped(struct terminal *terminal, enum style style, const char *text,
                          size_t indent);
// A bar for a share, `columns` wide at 100%.
void terminal_put_bar(struct terminal *terminal, enum style style, double share, size_t columns);
void terminal_move_to(struct terminal *terminal, size_t column);
void terminal_end_line(struct terminal *terminal);
// A blank line and a bold line.
__attribute__((format(printf, 2, 3))) void terminal_heading(struct terminal *terminal,
                                                            const char *format, ...);

// Columns left in this line.
size_t terminal_room(const struct terminal *terminal);
size_t text_width(const char *text);
