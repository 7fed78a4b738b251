// The importer for everything that Nsight Compute, nvprof and `nsys stats` print.
#include "base/memory.h"
#include "import/importer.h"
#include "import/nvidia/forms.h"
#include "read/csv_rows.h"

static const struct printed_form *const forms[] = {&raw_csv_form};

static const struct printed_form *form_of(struct slice head, struct slice *proof)
{
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        *proof = forms[i]->find(head);
        if (proof->length)
            return forms[i];
    }
    return NULL;
}

static bool probe(const struct input *input)
{
    struct slice proof;
    return form_of(input->head, &proof);
}

static void rehearse(struct page *page, const struct printed_form *form, struct slice head)
{
    const char *last_line_end = memrchr(head.text, '\n', head.length);
    if (head.length >= PROBE_BYTES && last_line_end)
        head = slice_between(head.text, last_line_end + 1);
    struct run scratch = {0};
    struct page rehearsal = *page;
    rehearsal.run = &scratch;
    rehearsal.is_rehearsal = true;
    rehearsal.source = source_open_memory(page->path, head, &scratch.diagnostics);
    if (rehearsal.source)
        form->read(&rehearsal);
    page->style = rehearsal.style;
    page->has_several_processes = rehearsal.has_several_processes;
    page_finish(&rehearsal, true);
    source_close(rehearsal.source);
    run_free(&scratch);
}

static void read_file(struct run *run, struct input *input)
{
    struct page page = {.run = run, .source = input_open(input, run), .path = input->path};
    if (!page.source)
        return;
    struct slice proof, head = source_peek(page.source, PROBE_BYTES);
    const struct printed_form *form = form_of(head, &proof);
    if (form) {
        page.separator = csv_guess_separator(proof);
        page.style.never_three_decimals = slice_starts_with(proof, "\"");
        rehearse(&page, form, head);
        form->read(&page);
        struct run_input *noted = run_note_input(run, input->path, NULL);
        noted->format = form->name;
        noted->has_counters = page.launches > 0;
        page_finish(&page, page.launches > 0);
    }
    source_close(page.source);
}

const struct importer nvidia_printed_importer = {"NVIDIA profiler output", probe, read_file, NULL};
