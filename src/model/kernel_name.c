#include "model/kernel_name.h"

#include <stdlib.h>

#include "base/utf8.h"

// The Itanium C++ ABI's demangler, from libsupc++. Its header is C++ only.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

struct slice kernel_name_without_suffix(struct slice name)
{
    name = slice_trim(name);
    if (!slice_drop_suffix(&name, " [clone .kd]") && !slice_drop_suffix(&name, " (.kd)"))
        slice_drop_suffix(&name, ".kd");
    return name;
}

void kernel_name_demangle(struct buffer *out, struct slice name)
{
    char *demangled = NULL;
    name = slice_trim(name);
    if (slice_starts_with(name, "_Z")) {
        struct buffer mangled = {0};
        buffer_add_slice(&mangled, kernel_name_without_suffix(name));
        demangled = __cxa_demangle(buffer_text(&mangled), NULL, NULL, NULL);
        buffer_free(&mangled);
    }
    utf8_add_valid(out, demangled ? slice_of(demangled) : name);
    free(demangled);
}
