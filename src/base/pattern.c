#include "base/pattern.h"

#include "base/memory.h"

bool pattern_compile(struct pattern *pattern, struct slice text, uint32_t options,
                     struct pattern_error *error)
{
    int code;
    *pattern = (struct pattern){
        pcre2_compile((PCRE2_SPTR)text.text, text.length, options, &code, &error->offset, NULL),
        NULL};
    if (!pattern->code) {
        if (code == PCRE2_ERROR_HEAP_FAILED)
            memory_exhausted();
        pcre2_get_error_message(code, (PCRE2_UCHAR *)error->reason, sizeof error->reason);
        return false;
    }
    pattern->match = pcre2_match_data_create(1, NULL);
    if (!pattern->match)
        memory_exhausted();
    return true;
}

bool pattern_matches(const struct pattern *pattern, struct slice text)
{
    if (!pattern->code)
        return false;
    int result =
        pcre2_match(pattern->code, (PCRE2_SPTR)text.text, text.length, 0, 0, pattern->match, NULL);
    if (result == PCRE2_ERROR_NOMEMORY)
        memory_exhausted();
    return result >= 0;
}

void pattern_free(struct pattern *pattern)
{
    pcre2_code_free(pattern->code);
    pcre2_match_data_free(pattern->match);
    *pattern = (struct pattern){0};
}
