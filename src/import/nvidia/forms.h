// The printed forms, each read by the file of its name.
#pragma once

#include "import/nvidia/page.h"

extern const struct printed_form raw_csv_form;
