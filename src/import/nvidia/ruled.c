#include "import/nvidia/ruled.h"

bool ruler_read(struct ruler *ruler, struct slice line)
{
    struct ruler found = {0};
    for (size_t i = 0; i < line.length; i++) {
        if (line.text[i] == ' ' || line.text[i] == '\t')
            continue;
        if (line.text[i] != '-')
            return false;
        if (!i || line.text[i - 1] != '-') {
            if (found.count == MOST_RULED_COLUMNS)
                return false;
            found.starts[found.count++] = i;
        }
        found.length = i + 1;
    }
    if (found.count < 3)
        return false;
    *ruler = found;
    return true;
}

bool ruler_split(const struct ruler *ruler, struct slice line,
                 struct slice cells[static MOST_RULED_COLUMNS])
{
    for (size_t i = ruler->count; i-- > 0;) {
        size_t start = i ? ruler->starts[i] : 0;
        if (start && start <= line.length && line.text[start - 1] != ' ')
            return false;
        cells[i] = slice_trim(slice_after(line, start));
        line = slice_first(line, start);
    }
    return true;
}

struct slice take_last_word(struct slice *text)
{
    *text = slice_trim(*text);
    const char *end = slice_end(*text);
    while (text->length && slice_end(*text)[-1] != ' ' && slice_end(*text)[-1] != '\t')
        text->length--;
    struct slice word = slice_between(slice_end(*text), end);
    *text = slice_trim(*text);
    return word;
}
