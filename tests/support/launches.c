#include "support/launches.h"

#include "support/support.h"

#include "base/number.h"

const char *launches_file(const char *name, const char *launches)
{
    struct buffer table = {0};
    buffer_add(&table, "Index,KernelName,gpu-id,grd,wgr,BeginNs,EndNs\n");
    struct slice rest = slice_of(launches);
    double clock = 1e9;
    int index = 0;
    for (struct slice word; (word = slice_take_word(&rest)).length; index++) {
        struct slice kernel = slice_take_until(&word, '=');
        double microseconds = 0;
        assert_true(parse_number(word, &microseconds));
        buffer_printf(&table, "%d,\"%.*s\",0,1048576,256,%.0f,%.0f\n", index, SLICE_ARGS(kernel),
                      clock, clock + 1000 * microseconds);
        clock += 2000 * microseconds;
    }
    const char *path = scratch_file(name, buffer_text(&table));
    buffer_free(&table);
    return path;
}
