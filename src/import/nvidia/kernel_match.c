#include "import/nvidia/kernel_match.h"

#include <ctype.h>

#include "base/buffer.h"

enum likeness { EXACT, SAME_SIGNATURE, SAME_FUNCTION, LIKENESS_COUNT };

static bool is_name_part(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

size_t cast_length(struct slice text)
{
    if (!slice_starts_with(text, "("))
        return 0;
    size_t length = 1;
    while (length < text.length && text.text[length] != ')' && text.text[length] != '(')
        length++;
    struct slice after = slice_after(text, length);
    bool is_cast = after.length > 1 && after.text[0] == ')' &&
                   (isdigit((unsigned char)after.text[1]) || after.text[1] == '-');
    return is_cast ? length + 1 : 0;
}

// The name without casts, namespaces and blanks; or only the function's own name.
static void add_simplified(struct buffer *key, struct slice name, bool function_only)
{
    size_t start = key->length, word = start;
    while (name.length) {
        char c = name.text[0];
        size_t cast = cast_length(name);
        if (cast) {
            name = slice_after(name, cast);
        } else if (slice_drop_prefix(&name, "::") || slice_drop_prefix(&name, "<unnamed>::") ||
                   slice_drop_prefix(&name, "unnamed>::") ||
                   slice_drop_prefix(&name, "(anonymous namespace)::")) {
            buffer_truncate(key, word);
        } else if (function_only && (c == '<' || c == '(')) {
            return;
        } else {
            if (c != ' ')
                buffer_add_char(key, c);
            else if (function_only)
                buffer_truncate(key, start); // that was the return type
            if (!is_name_part(c))
                word = key->length;
            name = slice_after(name, 1);
        }
    }
}

static struct slice key_of(struct buffer *key, struct slice name, enum likeness likeness)
{
    buffer_truncate(key, 0);
    buffer_add_char(key, (char)('0' + likeness));
    if (likeness == EXACT)
        buffer_add_slice(key, name);
    else
        add_simplified(key, name, likeness == SAME_FUNCTION);
    return buffer_slice(key);
}

static bool has_signature(struct slice name)
{
    return slice_find(name, "(") != NULL;
}

static void build(struct kernel_matcher *matcher, const struct run *run, struct buffer *key)
{
    matcher->is_built = true;
    matcher->known = run->kernel_names.count;
    for (uint32_t kernel = 0; kernel < matcher->known; kernel++) {
        for (enum likeness likeness = EXACT; likeness < LIKENESS_COUNT; likeness++) {
            uint32_t id = intern_add(
                &matcher->keys, key_of(key, slice_of(run->kernel_names.items[kernel]), likeness));
            if (id == matcher->kernels.count)
                VEC_PUSH(&matcher->kernels, kernel);
            else
                matcher->kernels.items[id] = NO_ID;
        }
    }
}

uint32_t kernel_match(struct kernel_matcher *matcher, struct run *run, struct slice name)
{
    struct buffer key = {0};
    if (!matcher->is_built)
        build(matcher, run, &key);
    uint32_t kernel = NO_ID;
    for (enum likeness likeness = EXACT; likeness < LIKENESS_COUNT && kernel == NO_ID; likeness++) {
        uint32_t id = intern_find(&matcher->keys, key_of(&key, name, likeness));
        kernel = id < matcher->kernels.count ? matcher->kernels.items[id] : NO_ID;
        // Two signatures that differ are two kernels, whatever the function is called.
        if (kernel != NO_ID && likeness == SAME_FUNCTION && has_signature(name) &&
            has_signature(slice_of(run->kernel_names.items[kernel])))
            kernel = NO_ID;
    }
    buffer_free(&key);
    return kernel != NO_ID ? kernel : run_kernel(run, name);
}

void kernel_matcher_free(struct kernel_matcher *matcher)
{
    intern_free(&matcher->keys);
    VEC_FREE(&matcher->kernels);
}
