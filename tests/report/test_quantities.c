// The page formats numbers itself, as it zooms and sums, and must agree with the text report.
#include "support/support.h"

#include <stdlib.h>

#include "base/quantity.h"
#include "support/command.h"

#define CASES "tests/report/quantities.tsv"

static struct quantity formatted(const char *kind, double value)
{
    static const struct {
        const char *kind;
        struct quantity (*format)(double value);
    } plain[] = {{"count", quantity_count},
                 {"time", quantity_time},
                 {"share", quantity_share},
                 {"change", quantity_change}};
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        if (!strcmp(kind, plain[i].kind))
            return plain[i].format(value);
    return quantity_with_unit(strcmp(kind, "%") != 0 ? value : value / 100, kind);
}

TEST(the_program_prints_every_case)
{
    size_t count = 0;
    for (struct slice rest = file_content(CASES); rest.length;) {
        struct slice line = slice_take_until(&rest, '\n');
        if (slice_starts_with(line, "#"))
            continue;
        struct slice kind = slice_take_until(&line, '\t'), value = slice_take_until(&line, '\t');
        assert_string_equal(
            formatted(format_text("%.*s", SLICE_ARGS(kind)), strtod(value.text, NULL)).text,
            format_text("%.*s", SLICE_ARGS(line)));
        count++;
    }
    assert_true(count > 50);
}

TEST(the_page_prints_every_case)
{
    if (shell("command -v node").status != 0) {
        print_message("needs node\n");
        skip();
    }
    assert_string_equal(shell("node tests/report/quantities.cjs | diff " CASES " -").out, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_program_prints_every_case),
        cmocka_unit_test(the_page_prints_every_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
