#include "import/nvidia/log.h"

#include <ctype.h>

#include "import/nvidia/line_tag.h"

// The last byte of a no-break space in UTF-8, and the whole of one in Windows-1252.
#define NO_BREAK_BYTE '\xA0'

bool log_has_tags(struct slice head)
{
    while (head.length)
        if (line_tag_of(slice_take_until(&head, '\n')).length)
            return true;
    return false;
}

// Whether a no-break space follows the text, which then loses that space's first byte.
static bool ends_before_no_break_space(struct slice *text)
{
    return slice_drop_suffix(text, "\xC2") || !text->length || isascii(slice_end(*text)[-1]);
}

bool log_has_no_break_spaces(struct slice head)
{
    while (head.length) {
        struct slice before = slice_take_until(&head, NO_BREAK_BYTE);
        if (head.length && ends_before_no_break_space(&before) &&
            !(before.length && isdigit((unsigned char)slice_end(before)[-1]) &&
              isdigit((unsigned char)*head.text)))
            return true;
    }
    return false;
}

static struct slice with_plain_spaces(struct slice line, struct buffer *plain)
{
    buffer_truncate(plain, 0);
    for (const char *found; (found = memchr(line.text, NO_BREAK_BYTE, line.length));) {
        buffer_add_slice(plain, slice_between(line.text, found));
        struct slice before = buffer_slice(plain);
        bool is_space = ends_before_no_break_space(&before);
        buffer_truncate(plain, before.length);
        buffer_add_char(plain, is_space ? ' ' : NO_BREAK_BYTE);
        line = slice_between(found + 1, slice_end(line));
    }
    buffer_add_slice(plain, line);
    return buffer_slice(plain);
}

static struct buffer *text_for(struct log *log, struct intern *keys, struct line_tag tag)
{
    int64_t key[] = {tag.rank, tag.is_stderr};
    uint32_t id = intern_add(keys, KEY_OF(key));
    if (id == log->parts.count)
        VEC_PUSH(&log->parts, (struct log_part){.rank = tag.rank, .is_stderr = tag.is_stderr});
    return &log->parts.items[id].text;
}

// Returns the text that got the end of the line.
static struct buffer *add_line(struct log *log, struct intern *keys, struct slice line)
{
    struct buffer *text;
    do {
        struct line_tag tag = line_tag_of(line);
        text = text_for(log, keys, tag);
        line = slice_after(line, tag.length);
        if (tag.length && (!text->length || slice_ends_with(buffer_slice(text), "\n")))
            slice_drop_prefix(&line, " ");
        size_t length = tag.length ? line_tag_find_next(line) : line.length;
        buffer_add_slice(text, slice_first(line, length));
        line = slice_after(line, length);
    } while (line.length);
    return text;
}

static int by_rank(const void *left, const void *right)
{
    const struct log_part *a = left, *b = right;
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(a->is_stderr, b->is_stderr);
}

void log_read(struct log *log, struct source *source)
{
    struct intern keys = {0};
    struct buffer plain = {0};
    uint64_t start = source_offset(source);
    for (struct slice line; source_take_line(source, &line); start = source_offset(source)) {
        struct buffer *text = add_line(log, &keys, with_plain_spaces(line, &plain));
        if (source_offset(source) - start > line.length)
            buffer_add_char(text, '\n');
    }
    VEC_SORT(&log->parts, by_rank);
    buffer_free(&plain);
    intern_free(&keys);
}

void log_free(struct log *log)
{
    VEC_EACH (part, &log->parts)
        buffer_free(&part->text);
    VEC_FREE(&log->parts);
}
