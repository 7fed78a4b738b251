// The fuzzer's seeds, and every input with which it has found a fault.
#include "support/support.h"

#include <glob.h>

#include "fuzz/targets.h"

static void replay(const char *pattern)
{
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    size_t faults = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        const char *directory = format_text("%.*s", (int)(path_base_name(path) - 1 - path), path);
        print_message("%s\n", path);
        const char *fault = fuzz_target_named(path_base_name(directory))(file_content(path), true);
        if (fault)
            print_error("%s: %s\n", path, fault);
        faults += fault != NULL;
    }
    globfree(&found);
    assert_int_equal(faults, 0);
}

TEST(seeds_break_no_promise)
{
    replay("tests/fuzz/seeds/*/*");
}

TEST(findings_stay_fixed)
{
    replay("tests/fuzz/findings/*/*");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(seeds_break_no_promise),
        cmocka_unit_test(findings_stay_fixed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
