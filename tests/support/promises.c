#include "support/promises.h"

#include "support/support.h"

#include <cjson/cJSON.h>
#include <ctype.h>

#include "base/utf8.h"
#include "report/report.h"

static const struct {
    const char *fault, *rows;
} result_faults[] = {
    {"a share of the breakdown is outside 0 to 1",
     "breakdown WHERE share NOT BETWEEN 0 AND 1 + 1e-9"},
    {"a level of the breakdown does not add up",
     "(SELECT total(c.share) AS sum, coalesce(p.share, 1) AS whole FROM breakdown AS c"
     " LEFT JOIN breakdown AS p ON p.id = c.parent_id GROUP BY c.kernel_id, c.parent_id)"
     " WHERE abs(sum - whole) > 1e-6"},
    {"a time is negative", "kernel WHERE time_ns < 0 OR min_ns < 0"},
    {"a kernel's share is outside 0 to 1", "kernel WHERE time_share NOT BETWEEN 0 AND 1 + 1e-9"},
    {"a saving is negative or exceeds the time",
     "finding WHERE saved_ns < 0 OR saved_share NOT BETWEEN 0 AND 1 + 1e-9"},
    {"a kernel's savings together exceed its time",
     "kernel AS k WHERE time_ns * (1 + 1e-9) + 1 <"
     " (SELECT total(saved_ns) FROM finding WHERE kernel_id = k.id)"},
    {"a line's share is outside 0 to 1", "blamed_line WHERE share NOT BETWEEN 0 AND 1 + 1e-9"},
    {"a timeline's parts do not add up to its window",
     "timeline WHERE min(compute_ns, communication_ns, transfer_ns, idle_ns) < 0 OR"
     " abs(0.0 + compute_ns + communication_ns + transfer_ns + idle_ns - window_ns) >"
     " 1e-9 * window_ns"},
};

const char *broken_result(struct db *db)
{
    const char *fault = NULL;
    struct buffer sql = {0};
    for (size_t i = 0; i < COUNT_OF(result_faults) && !fault; i++) {
        buffer_truncate(&sql, 0);
        buffer_printf(&sql, "SELECT count(*) FROM %s", result_faults[i].rows);
        if (db_number(db, buffer_text(&sql), "") != 0)
            fault = db_error(db) ? format_text("%s", db_error(db)) : result_faults[i].fault;
    }
    buffer_free(&sql);
    return fault;
}

// The loops over every byte written would drown the fuzzer's feedback, and take most of its time.
#ifdef __clang__
#define UNWATCHED __attribute__((no_sanitize("coverage", "address", "undefined")))
#else
#define UNWATCHED
#endif

UNWATCHED bool is_printable(struct slice text)
{
    for (size_t at = 0; at < text.length;) {
        char c = text.text[at];
        if ((c >= ' ' && c <= '~') || c == '\n' || c == '\t') {
            at++;
            continue;
        }
        struct slice rest = slice_after(text, at);
        uint32_t code_point = utf8_take(&rest);
        size_t length = text.length - at - rest.length;
        if (length == 1 || utf8_steers_terminal(code_point))
            return false;
        at += length;
    }
    return true;
}

// A name that is cut to fit may start or end with any letters.
static bool is_beside_cut(struct slice before, struct slice after)
{
    return slice_ends_with(before, "…") || slice_ends_with(before, "..") ||
           slice_starts_with(after, "…") || slice_starts_with(after, "..");
}

static const char *find_word(struct slice text, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = text.text, *end = slice_end(text);
         (at = memmem(at, (size_t)(end - at), word, length)); at += length)
        if ((at == text.text || !isalpha((unsigned char)at[-1])) &&
            (at + length == end || !isalpha((unsigned char)at[length])) &&
            !is_beside_cut(slice_between(text.text, at), slice_between(at + length, end)))
            return at;
    return NULL;
}

static const char *broken_text(struct slice text, const char *format, struct slice input)
{
    static const char *const words[] = {"nan", "inf", "Inf"};
    if (!is_printable(text))
        return "holds a control character or invalid UTF-8";
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *word = find_word(text, words[i]);
        if (word && !find_word(input, words[i]))
            return format_text("holds a number that is not finite: %.120s",
                               word - text.text > 80 ? word - 80 : text.text);
    }
    if (strcmp(format, "json") != 0)
        return NULL;
    cJSON *json = cJSON_ParseWithOpts(text.text, NULL, true);
    bool is_valid = json != NULL;
    cJSON_Delete(json);
    return is_valid ? NULL : "is not valid JSON";
}

static const char *broken_writer(struct db *db, const struct report_writer *writer,
                                 const char *picture, struct slice input)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    writer->write(db, &(struct report_options){.picture = picture}, out);
    fclose(out);
    const char *fault = db_error(db);
    fault = fault ? fault : broken_text((struct slice){text, length}, writer->format, input);
    free(text);
    return fault ? format_text("%s as %s: %s", writer->document, writer->format, fault) : NULL;
}

const char *broken_document(struct db *db, struct slice input)
{
    static const char *const documents[] = {"report", "metrics", "check"};
    static const char *const formats[] = {"text", "json", "csv", "markdown",
                                          "html", "svg",  "dot", "folded"};
    static const char *const pictures[] = {"roofline", "flame"};
    const char *fault = NULL;
    for (size_t i = 0; i < COUNT_OF(documents) * COUNT_OF(formats) && !fault; i++) {
        const struct report_writer *writer =
            report_writer_for(documents[i / COUNT_OF(formats)], formats[i % COUNT_OF(formats)]);
        fault = writer ? broken_writer(db, writer, NULL, input) : NULL;
    }
    for (size_t i = 0; i < COUNT_OF(pictures) && !fault; i++)
        fault = broken_writer(db, report_writer_for("report", "svg"), pictures[i], input);
    return fault;
}
