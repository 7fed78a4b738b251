// The printed forms, each read by the file of its name.
#pragma once

#include "import/nvidia/page.h"

extern const struct printed_form raw_csv_form, gui_raw_form, details_csv_form, raw_text_form,
    details_text_form, nvprof_metrics_form, nvprof_metrics_text_form, time_summary_form,
    time_summary_text_form, gpu_trace_form, sampled_source_form, unsampled_source_form,
    messages_form;
