#include "support/results.h"

static const cJSON *element_named(const cJSON *json, const char *path, const char *key,
                                  const char *name)
{
    const cJSON *list = item_at(json, path);
    for (const cJSON *element = list ? list->child : NULL; element; element = element->next) {
        const char *text = text_at(element, key);
        if (text && !strcmp(text, name))
            return element;
    }
    return NULL;
}

static const char *text_or_empty(const cJSON *json, const char *path)
{
    const char *text = text_at(json, path);
    return text ? text : "";
}

const cJSON *kernel_named(const cJSON *results, const char *part)
{
    const cJSON *kernel = element_with(results, "kernels", "name", part);
    if (!kernel)
        fail_msg("no kernel's name holds \"%s\"", part);
    return kernel;
}

const char *diagnostic_message(const cJSON *results, const char *code)
{
    return text_at(element_named(results, "diagnostics", "code", code), "message");
}

const char *first_cause(const cJSON *kernel)
{
    return text_or_empty(kernel, "findings.0.cause");
}

const cJSON *finding_of(const cJSON *kernel, const char *cause)
{
    return element_named(kernel, "findings", "cause", cause);
}

const char *advice_of(const cJSON *kernel, const char *cause)
{
    return text_or_empty(finding_of(kernel, cause), "advice");
}

double saved_share(const cJSON *kernel, const char *cause)
{
    const cJSON *finding = finding_of(kernel, cause);
    return finding ? number_at(finding, "saved_ns") / number_at(kernel, "time_ns") : 0;
}

const cJSON *metric_of(const cJSON *kernel, const char *id)
{
    return element_named(kernel, "metrics", "id", id);
}

double metric_average(const cJSON *kernel, const char *id)
{
    return number_at(metric_of(kernel, id), "avg");
}
