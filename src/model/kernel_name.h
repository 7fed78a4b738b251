// Kernel names: demangled, and stripped of what profilers append.
#pragma once

#include "base/buffer.h"

// Without a trailing ".kd", " [clone .kd]" or " (.kd)".
struct slice kernel_name_without_suffix(struct slice name);
// Adds the name as valid UTF-8, demangled if it is a mangled C++ name.
void kernel_name_demangle(struct buffer *out, struct slice name);
