#include "support/support.h"

#include "support/command.h"

static struct outcome maintainer(const char *variables)
{
    return shell("env -u DEBFULLNAME -u DEBEMAIL %s .ci/packaging/maintainer.sh", variables);
}

TEST(the_packager_names_the_maintainer)
{
    assert_string_equal(maintainer("DEBFULLNAME=\"A O'B\" DEBEMAIL=a@example.org").out,
                        "A O'B <a@example.org>\n");
    assert_string_equal(maintainer("DEBEMAIL='A B <a@example.org>'").out, "A B <a@example.org>\n");
    assert_string_equal(maintainer("").out, "The gpuanalyze authors\n");
    assert_contains(maintainer("").err, "no maintainer address");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_packager_names_the_maintainer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
