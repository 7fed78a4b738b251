#include "model/kernel_name.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/utf8.h"

// The Itanium C++ ABI's demangler, from libsupc++. Its header is C++ only.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

struct slice kernel_name_without_suffix(struct slice name)
{
    name = slice_trim(name);
    if (!slice_drop_suffix(&name, " [clone .kd]") && !slice_drop_suffix(&name, " (.kd)"))
        slice_drop_suffix(&name, ".kd");
    return name;
}

// Text that was copied from a web page has no-break spaces.
static void add_with_plain_spaces(struct buffer *out, struct slice name)
{
    static const char no_break[] = "\u00a0";
    for (const char *space; (space = slice_find(name, no_break));) {
        utf8_add_valid(out, slice_between(name.text, space));
        buffer_add_char(out, ' ');
        name = slice_between(space + strlen(no_break), slice_end(name));
    }
    utf8_add_valid(out, name);
}

void kernel_name_demangle(struct buffer *out, struct slice name)
{
    char *demangled = NULL;
    while (name.length && !slice_end(name)[-1])
        name.length--;
    name = slice_trim(name);
    if (slice_starts_with(name, "_Z")) {
        struct buffer mangled = {0};
        buffer_add_slice(&mangled, kernel_name_without_suffix(name));
        demangled = __cxa_demangle(buffer_text(&mangled), NULL, NULL, NULL);
        buffer_free(&mangled);
    }
    add_with_plain_spaces(out, demangled ? slice_of(demangled) : name);
    free(demangled);
}

static bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

// If the text ends with a bracketed part, removes that and returns what is inside.
static struct slice take_bracketed_end(struct slice *text, char open, char close)
{
    int depth = 0;
    for (size_t i = text->length; i-- > 0 && text->text[text->length - 1] == close;) {
        depth += (text->text[i] == close) - (text->text[i] == open);
        if (depth == 0 && i > 0) {
            struct slice inside = slice_between(text->text + i + 1, slice_end(*text) - 1);
            *text = slice_trim(slice_first(*text, i));
            return inside;
        }
        if (depth == 0)
            break;
    }
    return (struct slice){slice_end(*text), 0};
}

struct name_parts kernel_name_parts(struct slice name)
{
    struct slice rest = kernel_name_without_suffix(name);
    const char *clone = slice_find(rest, " [clone ");
    rest = clone ? slice_between(rest.text, clone) : rest;
    struct name_parts parts;
    parts.parameters = take_bracketed_end(&rest, '(', ')');
    take_bracketed_end(&rest, '[', ']');
    parts.arguments = take_bracketed_end(&rest, '<', '>');
    size_t start = rest.length;
    while (start > 0 && rest.text[start - 1] != ':' && rest.text[start - 1] != ' ')
        start--;
    // A name with spaces and no C++ around it, such as a range's, is kept whole.
    bool is_cxx = parts.arguments.length || parts.parameters.length || slice_find(rest, "::") ||
                  slice_starts_with(rest, "void ");
    parts.function = is_cxx && start < rest.length ? slice_after(rest, start) : rest;
    return parts;
}

struct slice kernel_name_take_word(struct slice *rest)
{
    while (rest->length) {
        if (slice_drop_prefix(rest, "(anonymous namespace)") ||
            slice_drop_prefix(rest, "<unnamed>") || slice_drop_prefix(rest, "unnamed>"))
            continue;
        size_t length = 0;
        while (length < rest->length && is_word_char(rest->text[length]))
            length++;
        struct slice word = slice_first(*rest, length);
        bool in_parentheses = rest->text[0] == '(';
        *rest = slice_after(*rest, length ? length : 1);
        if (length && !slice_starts_with(*rest, "::"))
            return word;
        const char *close = in_parentheses ? slice_find(slice_first(*rest, 100), ")") : NULL;
        if (close && close + 1 < slice_end(*rest) &&
            (isdigit((unsigned char)close[1]) || close[1] == '-'))
            *rest = slice_between(close + 1, slice_end(*rest));
    }
    return *rest;
}

// A lambda's type names the function around it, whose parameters one demangler prints as T1 and
// another as their types.
static void add_without_parameter_lists(struct buffer *out, struct slice text)
{
    int depth = 0;
    for (size_t i = 0; i < text.length; i++) {
        char c = text.text[i];
        bool follows_name = i && (is_word_char(text.text[i - 1]) || text.text[i - 1] == '>');
        depth += c == '(' && (depth || follows_name);
        buffer_add_slice(out, depth ? slice_of(" ") : (struct slice){text.text + i, 1});
        depth -= depth && c == ')';
    }
}

void kernel_name_match_key(struct buffer *out, struct slice name)
{
    struct name_parts parts = kernel_name_parts(name);
    struct buffer plain = {0};
    bool has_lambda = slice_find(parts.arguments, "lambda(") != NULL;
    if (has_lambda) {
        add_without_parameter_lists(&plain, parts.arguments);
        parts.arguments = buffer_slice(&plain);
    }
    buffer_add_slice(out, parts.function);
    for (struct slice word; (word = kernel_name_take_word(&parts.arguments)).length;) {
        while (isdigit((unsigned char)word.text[0]) && strchr("uUlL", word.text[word.length - 1]))
            word.length--;
        if (slice_is(word, "true") || slice_is(word, "false"))
            word = slice_of(word.text[0] == 't' ? "1" : "0");
        bool is_one_demanglers =
            has_lambda && (slice_is(word, "void") || slice_is(word, "instance"));
        if (!slice_is(word, "const") && !is_one_demanglers)
            buffer_printf(out, ",%.*s", SLICE_ARGS(word));
    }
    buffer_free(&plain);
}
