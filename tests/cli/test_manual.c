// The manual's examples run, and the lists in it are complete.
#include "support/support.h"

#include <glob.h>
#include <stdlib.h>

#include "support/command.h"

// Runs in a scratch directory that sees testdata/, so that examples may write files.
static const char *run_example(const char *page, struct slice command)
{
    char *testdata = realpath("testdata", NULL);
    struct outcome outcome = shell("cd %s && ln -sfn '%s' testdata && %.*s",
                                   scratch_path("examples/"), testdata, SLICE_ARGS(command));
    free(testdata);
    if (outcome.status != 0)
        fail_msg("%s: `%.*s` exited with %d: %s", page, SLICE_ARGS(command), outcome.status,
                 outcome.err);
    return outcome.out;
}

// In a ```console block, the lines after a command must appear in its output in order. "..."
// stands for lines left out. Returns the number of commands.
static int run_console_blocks(const char *page)
{
    int commands = 0;
    bool in_block = false;
    const char *output = "";
    for (struct slice rest = file_content(page); rest.length;) {
        struct slice line = slice_take_until(&rest, '\n');
        if (slice_starts_with(line, "```")) {
            in_block = slice_is(line, "```console");
        } else if (in_block && slice_drop_prefix(&line, "$ ")) {
            output = run_example(page, line);
            commands++;
        } else if (in_block && !slice_is(slice_trim(line), "...")) {
            const char *shown = format_text("%.*s\n", SLICE_ARGS(line));
            assert_contains(output, shown);
            output = strstr(output, shown) + strlen(shown);
        }
    }
    return commands;
}

TEST(examples_in_the_readme_and_docs_print_what_they_show)
{
    glob_t pages;
    assert_int_equal(glob("{README.md,docs/*.md}", GLOB_BRACE, NULL, &pages), 0);
    int commands = 0;
    for (size_t i = 0; i < pages.gl_pathc; i++)
        commands += run_console_blocks(pages.gl_pathv[i]);
    globfree(&pages);
    assert_true(commands >= 4);
}

static const char *manual_page(void)
{
    return shell("sed 's/\\\\-/-/g' man/gpuanalyze.1").out;
}

TEST(examples_in_the_man_page_run)
{
    int commands = 0;
    for (struct slice rest = slice_of(manual_page()); rest.length;) {
        struct slice line = slice_take_until(&rest, '\n');
        if (slice_drop_prefix(&line, "$ "))
            commands += *run_example("man/gpuanalyze.1", line) != '\0';
    }
    assert_int_equal(commands, 5);
}

TEST(the_man_page_has_every_command_and_option)
{
    const char *page = manual_page();
#define COMMAND(name, ...) assert_contains(page, " " #name " \"");
#include "cli/commands.def"
#define OPTION(name, ...) assert_contains(page, "--" name);
#include "cli/options.def"
}

static void assert_lists_each(const char *page, const char *finder)
{
    const char *text = file_content(page).text;
    struct slice names = slice_of(shell("%s", finder).out);
    assert_true(names.length > 0);
    for (struct slice name; (name = slice_take_word(&names)).length;)
        if (!strstr(text, format_text("`%.*s`", SLICE_ARGS(name))))
            fail_msg("%s lacks `%.*s`", page, SLICE_ARGS(name));
}

TEST(every_cause_and_diagnostic_code_is_documented)
{
    assert_lists_each("docs/causes.md",
                      "gpuanalyze explain --format json | jq -r '.entries[].name'");
    assert_lists_each("docs/diagnostics.md",
                      "find rules -name '*.rules' -exec awk '/^check / {print $2}' {} +");
    assert_lists_each(
        "docs/diagnostics.md",
        "find src -name '*.c' -exec cat {} + | tr -s ' \\n' ' ' |"
        " grep -oE '(SEVERITY_[A-Z]+|severity|source_fail\\([^,]+), \"[a-z_]+\"' | cut -d'\"' -f2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(examples_in_the_readme_and_docs_print_what_they_show),
        cmocka_unit_test(examples_in_the_man_page_run),
        cmocka_unit_test(the_man_page_has_every_command_and_option),
        cmocka_unit_test(every_cause_and_diagnostic_code_is_documented),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
