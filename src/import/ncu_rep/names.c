#include "import/ncu_rep/names.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "import/nvidia/kernel_match.h"

static size_t word_length(struct slice text)
{
    size_t length = 0;
    while (length < text.length &&
           (isalnum((unsigned char)text.text[length]) || text.text[length] == '_'))
        length++;
    return length;
}

// Takes "a::b::", else one word, else one byte.
static struct slice take_token(struct slice *text, bool *is_scope)
{
    size_t length = 0, word;
    while ((word = word_length(slice_after(*text, length))) &&
           slice_starts_with(slice_after(*text, length + word), "::"))
        length += word + 2;
    *is_scope = length > 0;
    struct slice token = slice_first(*text, length ? length : word ? word : 1);
    *text = slice_after(*text, token.length);
    return token;
}

// Drops the type of each literal argument: "(unsigned int)32" becomes "32".
static void add_without_casts(struct buffer *out, struct slice name)
{
    while (name.length) {
        size_t cast = cast_length(name);
        if (!cast)
            buffer_add_char(out, name.text[0]);
        name = slice_after(name, cast ? cast : 1);
    }
}

uint32_t kernel_names_add(struct kernel_names *names, struct run *run, struct slice stored)
{
    struct buffer plain = {0};
    add_without_casts(&plain, stored);
    uint32_t kernel = run_kernel(run, buffer_slice(&plain));
    buffer_free(&plain);
    run_alias_kernel(run, kernel, stored); // the source page prints this one
    uint32_t known = intern_count(&names->kernels);
    if (intern_add(&names->kernels, KEY_OF(kernel)) < known)
        return kernel;
    for (struct slice rest = slice_of(run->kernel_names.items[kernel]); rest.length;) {
        bool is_scope;
        struct slice token = take_token(&rest, &is_scope);
        if (is_scope)
            intern_add(&names->scopes, token);
    }
    return kernel;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// In alphabetical order, each scope is cut to its first part that no earlier scope was cut to.
static struct slice *shorten_scopes(const struct intern *scopes)
{
    struct slice *shortened = xcalloc(intern_count(scopes) + 1, sizeof *shortened);
    VEC(const char *) sorted = {0};
    struct intern taken = {0};
    VEC_EACH (scope, &scopes->keys)
        VEC_PUSH(&sorted, scope->text);
    VEC_SORT(&sorted, compare_texts);
    VEC_EACH (text, &sorted) {
        struct slice scope = slice_of(*text), choice = scope;
        for (struct slice rest = scope; rest.length;) {
            struct slice part = slice_first(rest, word_length(rest) + 2);
            rest = slice_after(rest, part.length);
            if (intern_find(&taken, part) == NO_ID) {
                choice = part;
                break;
            }
        }
        intern_add(&taken, choice);
        shortened[intern_find(scopes, scope)] = choice;
    }
    intern_free(&taken);
    VEC_FREE(&sorted);
    return shortened;
}

void kernel_names_finish(struct kernel_names *names, struct run *run)
{
    struct slice *shortened = shorten_scopes(&names->scopes);
    struct buffer name = {0};
    VEC_EACH (key, &names->kernels.keys) {
        uint32_t kernel;
        memcpy(&kernel, key->text, sizeof kernel);
        buffer_truncate(&name, 0);
        for (struct slice rest = slice_of(run->kernel_names.items[kernel]); rest.length;) {
            bool is_scope;
            struct slice token = take_token(&rest, &is_scope);
            buffer_add_slice(&name,
                             is_scope ? shortened[intern_find(&names->scopes, token)] : token);
        }
        if (run_alias_kernel(run, kernel, buffer_slice(&name)))
            run->kernel_names.items[kernel] = arena_copy(&run->arena, buffer_slice(&name));
    }
    buffer_free(&name);
    free(shortened);
    intern_free(&names->scopes);
    intern_free(&names->kernels);
}
