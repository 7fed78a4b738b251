#include "rules/rule_error.h"

#include "base/utf8.h"

uint64_t rules_line_of(const struct rules_file *file, const char *at)
{
    uint64_t line = 1;
    for (const char *c = file->text.text; c < at; c++)
        line += *c == '\n';
    return line;
}

void rule_verror(struct diagnostics *diagnostics, const struct rules_file *file, const char *at,
                 const char *format, va_list arguments)
{
    enum { LONGEST_EXCERPT = 200 };
    const char *start = at;
    while (start > file->text.text && start[-1] != '\n' && at - start < LONGEST_EXCERPT / 2)
        start--;
    struct slice rest = slice_between(start, slice_end(file->text));
    struct buffer message = {0};
    buffer_vprintf(&message, format, arguments);
    buffer_add(&message, "\n    ");
    utf8_add_printable(&message, slice_first(slice_take_until(&rest, '\n'), LONGEST_EXCERPT));
    buffer_add(&message, "\n    ");
    for (struct slice before = slice_between(start, at); before.length; utf8_take(&before))
        buffer_add_char(&message, ' ');
    diagnose(diagnostics, SEVERITY_ERROR, "rule_error", file->path, rules_line_of(file, at), "%s^",
             buffer_text(&message));
    buffer_free(&message);
}

void rule_error(struct diagnostics *diagnostics, const struct rules_file *file, const char *at,
                const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    rule_verror(diagnostics, file, at, format, arguments);
    va_end(arguments);
}
