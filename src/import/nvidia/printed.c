// The importer for everything that Nsight Compute, nvprof and `nsys stats` print.
#include "base/memory.h"
#include "import/importer.h"
#include "import/nvidia/forms.h"
#include "read/csv_rows.h"

// In the order of reading: the richer form of a capture first, and launches before their source.
static const struct printed_form *const forms[] = {
    &raw_csv_form,           &gui_raw_form,        &raw_text_form,
    &details_csv_form,       &details_text_form,   &time_summary_form,
    &time_summary_text_form, &nvprof_metrics_form, &nvprof_metrics_text_form,
    &gpu_trace_form,         &sampled_source_form, &unsampled_source_form,
    &messages_form,
};

// An index in `forms`, or their count.
static size_t form_of(struct slice head, struct slice *proof)
{
    size_t form = 0;
    while (form < COUNT_OF(forms) && !(*proof = forms[form]->find(head)).length)
        form++;
    return form;
}

static bool probe(const struct input *input)
{
    struct slice proof;
    // Every form is text; this spares the search in binary files.
    return !memchr(input->head.text, '\0', slice_first(input->head, 64).length) &&
           form_of(input->head, &proof) < COUNT_OF(forms);
}

static void rehearse(struct page *page, const struct printed_form *form, struct slice head)
{
    const char *last_line_end = memrchr(head.text, '\n', head.length);
    if (head.length >= PROBE_BYTES && last_line_end)
        head = slice_between(head.text, last_line_end + 1);
    struct run scratch = {.reading = page->run->reading};
    struct page rehearsal = *page;
    rehearsal.run = &scratch;
    rehearsal.is_rehearsal = true;
    rehearsal.held = NULL;
    rehearsal.source = source_open_memory(page->path, head, &scratch.diagnostics);
    if (rehearsal.source)
        form->read(&rehearsal);
    page->style = rehearsal.style;
    page->has_several_processes = rehearsal.has_several_processes;
    page->has_scattered_rows = rehearsal.has_scattered_rows;
    captures_find_original(page->run, &scratch, &page->repeats);
    if (rehearsal.source)
        page_finish(&rehearsal, SEVERITY_NOTE);
    source_close(rehearsal.source);
    run_free(&scratch);
}

static void read_file(struct run *run, struct input *input, const struct printed_form *form,
                      struct held_times *held)
{
    struct page page = {.run = run,
                        .held = held,
                        .source = input_open(input, run),
                        .path = input->path,
                        .process = NO_NUMBER};
    if (!page.source)
        return;
    struct slice head = source_peek(page.source, PROBE_BYTES), proof = form->find(head);
    page.separator = csv_guess_separator(proof);
    page.style.never_three_decimals = slice_starts_with(proof, "\"");
    if (form->kind != FORM_MESSAGES)
        rehearse(&page, form, head);
    form->read(&page);
    struct run_input *noted = run_note_input(run, input->path, NULL);
    noted->format = form->name;
    noted->has_counters = page.has_counters;
    noted->has_sites = page.has_sites;
    // A log found beside a profile, or given with one, must not stop the analysis.
    bool is_alone = run->inputs.count == 1;
    page_finish(&page, is_alone ? SEVERITY_ERROR
                       : form->kind == FORM_MESSAGES && !intern_count(&page.errors)
                           ? SEVERITY_NOTE
                           : SEVERITY_WARNING);
    source_close(page.source);
}

static size_t classify(struct run *run, struct input *input)
{
    bool is_pipe = input->open_source != NULL;
    struct source *source =
        is_pipe ? input->open_source : source_open(input->path, &run->diagnostics, NULL);
    if (!source)
        return COUNT_OF(forms);
    struct slice proof;
    size_t form = form_of(source_peek(source, PROBE_BYTES), &proof);
    if (!is_pipe)
        source_close(source);
    return form;
}

// Kernels that were timed but have no metrics ran on the GPU that the others name.
static void add_unclaimed(struct run *run, struct held_times *held)
{
    run->reading.path = NULL;
    VEC_EACH (dispatch, &held->by_kernel) {
        if (dispatch->launches > 0) {
            dispatch->device =
                run->devices.count == 1 ? 0 : run_device(run, NO_NUMBER, "nvidia", NULL, NULL);
            run_add_dispatch(run, dispatch, NULL, 0);
        }
    }
    VEC_FREE(&held->by_kernel);
}

static void read_files(struct run *run, struct input *inputs, size_t count)
{
    size_t *input_forms = xcalloc(count, sizeof *input_forms);
    struct held_times held = {0};
    bool wants_times = false;
    for (size_t i = 0; i < count; i++) {
        input_forms[i] = classify(run, &inputs[i]);
        wants_times |=
            input_forms[i] < COUNT_OF(forms) && forms[input_forms[i]]->kind == FORM_UNTIMED;
    }
    for (size_t form = 0; form < COUNT_OF(forms); form++)
        for (size_t i = 0; i < count; i++)
            if (input_forms[i] == form && !diagnostics_count(&run->diagnostics, SEVERITY_ERROR))
                read_file(run, &inputs[i], forms[form], wants_times ? &held : NULL);
    add_unclaimed(run, &held);
    free(input_forms);
}

const struct importer nvidia_printed_importer = {"NVIDIA profiler output", probe, NULL, read_files};
