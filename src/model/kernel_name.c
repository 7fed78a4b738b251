#include "model/kernel_name.h"

#include <ctype.h>
#include <setjmp.h>

#include "base/limits.h"
#include "base/utf8.h"

// The Itanium C++ ABI's demangler, from libsupc++, in the form that hands over its result in pieces
// and holds no memory. It has no header for C.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
int __gcclibcxx_demangle_callback(const char *mangled, void (*take)(const char *, size_t, void *),
                                  void *context);

struct demangling {
    struct buffer mangled, result;
    jmp_buf too_long;
};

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

static void take_piece(const char *text, size_t length, void *context)
{
    struct demangling *demangling = context;
    if (demangling->result.length + length > LIMIT_DEMANGLED_BYTES)
        longjmp(demangling->too_long, 1);
    buffer_add_slice(&demangling->result, (struct slice){text, length});
}

static bool demangle(struct demangling *demangling)
{
    if (setjmp(demangling->too_long))
        return false;
    return __gcclibcxx_demangle_callback(buffer_text(&demangling->mangled), take_piece,
                                         demangling) == 0;
}

void kernel_name_demangle(struct buffer *out, struct slice name)
{
    struct demangling demangling = {0};
    while (name.length && !slice_end(name)[-1])
        name.length--;
    name = slice_trim(name);
    if (slice_starts_with(name, "_Z")) {
        buffer_add_slice(&demangling.mangled, kernel_name_without_suffix(name));
        name = demangle(&demangling) ? buffer_slice(&demangling.result) : name;
    }
    add_with_plain_spaces(out, name);
    buffer_free(&demangling.mangled);
    buffer_free(&demangling.result);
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
