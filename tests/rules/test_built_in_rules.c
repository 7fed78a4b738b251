#include "support/support.h"

#include "rules/verify.h"

TEST(they_link_for_every_target_and_their_examples_hold)
{
    struct rule_set rules = {0};
    struct diagnostics diagnostics = {0};
    size_t examples = 0;
    bool passed = rule_set_add_built_in(&rules, &diagnostics) &&
                  rule_set_verify(&rules, false, &examples, &diagnostics);
    VEC_EACH (entry, &diagnostics.list)
        print_error("%s:%d: %s\n", (*entry)->file ? (*entry)->file : "", (int)(*entry)->line,
                    (*entry)->message);
    assert_true(passed);
    assert_true(examples > 0);
    diagnostics_free(&diagnostics);
    rule_set_free(&rules);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_link_for_every_target_and_their_examples_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
