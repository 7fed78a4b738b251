#include "support/command.h"

#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <sys/wait.h>

#include "base/vec.h"

static VEC(cJSON *) documents;

static struct outcome run_line(const char *line)
{
    const char *program = getenv("GPUANALYZE");
    char *path = realpath(program ? program : "build/gpuanalyze", NULL);
    assert_non_null(path);
    const char *out = scratch_path(".out"), *err = scratch_path(".err");
    int status =
        system(format_text("PATH='%.*s':$PATH; unset COLUMNS NO_COLOR; {\n%s\n} >'%s' 2>'%s'",
                           (int)(path_base_name(path) - path), path, line, out, err));
    free(path);
    return (struct outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                            file_content(out).text, file_content(err).text};
}

struct outcome shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *line = vformat_text(format, arguments);
    va_end(arguments);
    return run_line(line);
}

const cJSON *run_json(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *line = vformat_text(format, arguments);
    va_end(arguments);
    struct outcome outcome = shell("gpuanalyze %s --format json", line);
    if (outcome.status != 0)
        fail_msg("gpuanalyze %s exited with %d: %s", line, outcome.status, outcome.err);
    cJSON *json = cJSON_ParseWithOpts(outcome.out, NULL, true);
    assert_non_null(json);
    VEC_PUSH(&documents, json);
    return json;
}

const cJSON *item_at(const cJSON *json, const char *path)
{
    for (struct slice rest = slice_of(path); json && rest.length;) {
        struct slice step = slice_take_until(&rest, '.');
        char key[128];
        snprintf(key, sizeof key, "%.*s", SLICE_ARGS(step));
        json = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, (int)strtol(key, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(json, key);
    }
    return cJSON_IsNull(json) ? NULL : json;
}

const char *text_at(const cJSON *json, const char *path)
{
    return cJSON_GetStringValue(item_at(json, path));
}

double number_at(const cJSON *json, const char *path)
{
    const cJSON *item = item_at(json, path);
    return cJSON_IsNumber(item) ? item->valuedouble : NAN;
}

const cJSON *element_with(const cJSON *json, const char *path, const char *key, const char *part)
{
    const cJSON *array = item_at(json, path);
    for (const cJSON *element = array ? array->child : NULL; element; element = element->next) {
        const char *text = text_at(element, key);
        if (text && strstr(text, part))
            return element;
    }
    return NULL;
}
