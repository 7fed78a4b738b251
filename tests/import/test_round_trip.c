#include "support/stored.h"

TEST(the_corpus_gives_the_same_results_when_stored)
{
    assert_true(
        compare_when_stored(format_text("%s/{timelines-planted/*,*/*/*,*/*/*/*/,nvidia/*/*/*}",
                                        shared_path("corpus"))) > 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_corpus_gives_the_same_results_when_stored)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
