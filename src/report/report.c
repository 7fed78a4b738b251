#include "report/report.h"

#include "base/memory.h"

static const struct report_writer writers[] = {
#define WRITER(document, format, function, needs) {document, format, function, needs},
#include "report/writers.def"
#undef WRITER
};

const struct report_writer *report_writer_for(const char *document, const char *format)
{
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        if (!strcmp(writers[i].document, document) && !strcmp(writers[i].format, format))
            return &writers[i];
    return NULL;
}

void report_list_formats(struct buffer *out, const char *document)
{
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        if (!strcmp(writers[i].document, document))
            buffer_add_item(out, ", ", writers[i].format);
}
