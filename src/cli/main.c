#include <stdio.h>

#include "import/import.h"

int main(int argc, char **argv)
{
    struct run run = {0};
    bool read = import_paths(&run, (const char *const *)argv + 1, (size_t)argc - 1, NULL);
    VEC_EACH (diagnostic, &run.diagnostics.list)
        fprintf(stderr, "%s: %s\n", (*diagnostic)->code, (*diagnostic)->message);
    run_free(&run);
    return read ? 0 : 2;
}
