// Parses the command line, and prints help.
#include "cli/cli.h"

#include <getopt.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/similar.h"
#include "report/layout/terminal.h"

static const struct command commands[] = {
#define COMMAND(name, operands, summary, least, most)                                              \
    {#name, operands, summary, least, most, run_##name},
#include "cli/commands.def"
#undef COMMAND
};

static const struct option_entry {
    const char *name;
    const char *value;
    size_t offset;
    char letter;
    enum { TEXT, LIST, FLAG } type;
    const char *commands, *help;
} entries[] = {
#define OPTION(name, letter, value, member, type, commands, help)                                  \
    {name, value, offsetof(struct arguments, member), letter, type, commands, help},
#include "cli/options.def"
#undef OPTION
};

enum { FIRST_LONG_CODE = 256 };

enum exit_status usage_error(const char *format, ...)
{
    struct buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    struct terminal terminal = {.out = stderr};
    terminal_printf(&terminal, STYLE_PLAIN, "gpuanalyze: %s", buffer_text(&message));
    fputs("\nTry 'gpuanalyze --help'.\n", stderr);
    buffer_free(&message);
    return EXIT_UNUSABLE;
}

static bool takes(const struct command *command, const struct option_entry *entry)
{
    return !entry->commands || strstr(entry->commands, command->name);
}

// The file of `import` is the stored run, and its summary goes to standard output.
static bool writes_document_to_file(const struct command *command)
{
    return command->run != run_import;
}

static void print_formats(FILE *out, const struct command *command)
{
    struct buffer formats = {0};
    report_list_formats(&formats, command->name);
    fprintf(out, "\nFormats: %s.\n", buffer_text(&formats));
    if (writes_document_to_file(command))
        fputs("Without --format, the extension of -o chooses one.\n", out);
    buffer_free(&formats);
}

void print_help(FILE *out, const struct command *command)
{
    bool is_default = command == commands;
    fprintf(out, "Usage: gpuanalyze %s [OPTION...] %s\n%s.\n",
            is_default ? "[COMMAND]" : command->name, command->operands, command->summary);
    if (is_default) {
        fputs("\nA PATH is a profile from an AMD or NVIDIA tool: a file, a directory or "
              "-.\n\nCommands:\n",
              out);
        for (size_t i = 0; i < COUNT_OF(commands); i++)
            fprintf(out, "  %-8s %-13s %s\n", commands[i].name, commands[i].operands,
                    commands[i].summary);
    }
    fputs("\nOptions:\n", out);
    for (const struct option_entry *entry = entries; entry < entries + COUNT_OF(entries); entry++) {
        if (!takes(command, entry))
            continue;
        int width = entry->letter ? fprintf(out, "  -%c, ", entry->letter) : fprintf(out, "      ");
        width += fprintf(out, "--%s %s", entry->name, entry->value ? entry->value : "");
        fprintf(out, "%*s%s\n", width < 27 ? 27 - width : 1, "", entry->help);
    }
    print_formats(out, command);
    fputs("\nExit status: 0 an answer, 1 a gate tripped, 2 wrong usage or unusable input.\n"
          "See 'gpuanalyze COMMAND --help' and 'man gpuanalyze'.\n",
          out);
}

static void store(struct arguments *arguments, const struct option_entry *entry, const char *value)
{
    void *member = (char *)arguments + entry->offset;
    if (entry->type == TEXT)
        *(const char **)member = value;
    else if (entry->type == LIST)
        VEC_PUSH((struct string_list *)member, value);
    else
        *(bool *)member = true;
}

static void reject_option(const char *word, bool lacks_value)
{
    struct slice rest = slice_after(slice_of(word), strspn(word, "-"));
    struct similar search = {.wanted = slice_take_until(&rest, '=')};
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        similar_consider(&search, entries[i].name);
    if (lacks_value)
        usage_error("%s needs a value", word);
    else if (search.best && !search.distance && strchr(word, '='))
        usage_error("--%s takes no value", search.best);
    else if (search.best && search.distance)
        usage_error("unknown option %s; did you mean --%s?", word, search.best);
    else
        usage_error("unknown option %s", word);
}

// Sets given[i] for each entry that appears.
static bool read_options(struct arguments *arguments, int argc, char **argv, bool *given)
{
    struct option longs[COUNT_OF(entries) + 1] = {0};
    struct buffer letters = {0};
    buffer_add(&letters, "-:");
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        longs[i] = (struct option){entries[i].name, entries[i].value != NULL, NULL,
                                   FIRST_LONG_CODE + (int)i};
        if (entries[i].letter)
            buffer_printf(&letters, "%c%s", entries[i].letter, entries[i].value ? ":" : "");
    }
    bool valid = true;
    for (int word = optind, code;
         valid && (code = getopt_long(argc, argv, letters.bytes, longs, NULL)) != -1;
         word = optind) {
        size_t i = 0;
        while (i < COUNT_OF(entries) && code != entries[i].letter && code != longs[i].val)
            i++;
        if (i < COUNT_OF(entries)) {
            store(arguments, &entries[i], optarg);
            given[i] = true;
        } else if (code == 1) {
            VEC_PUSH(&arguments->operands, optarg);
        } else {
            reject_option(argv[word], code == ':');
            valid = false;
        }
    }
    for (; optind < argc; optind++)
        VEC_PUSH(&arguments->operands, argv[optind]);
    buffer_free(&letters);
    return valid;
}

static bool choose_command(struct arguments *arguments)
{
    struct string_list *operands = &arguments->operands;
    arguments->command = commands;
    if (!operands->count)
        return true;
    const char *first = operands->items[0];
    struct similar search = {.wanted = slice_of(first)};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        similar_consider(&search, commands[i].name);
        if (!strcmp(first, commands[i].name)) {
            arguments->command = &commands[i];
            memmove(operands->items, operands->items + 1,
                    --operands->count * sizeof *operands->items);
            return true;
        }
    }
    if (!strcmp(first, "help"))
        search.best = "--help";
    if (!search.best || access(first, F_OK) == 0)
        return true;
    usage_error("'%s' is neither a file nor a command; did you mean '%s'?", first, search.best);
    return false;
}

static const char *format_of_path(const char *path)
{
    static const char *const extensions[][2] = {
        {".json", "json"}, {".csv", "csv"},  {".md", "markdown"},
        {".html", "html"}, {".htm", "html"}, {".svg", "svg"},
        {".dot", "dot"},   {".gv", "dot"},   {".folded", "folded"}};
    const char *dot = path ? strrchr(path, '.') : NULL;
    for (size_t i = 0; dot && i < COUNT_OF(extensions); i++)
        if (slice_is_ignoring_case(slice_of(dot), extensions[i][0]))
            return extensions[i][1];
    return "text";
}

static bool is_one_of(const char *option, const char *value, const char *choices)
{
    struct slice rest = slice_of(choices);
    while (value && rest.length)
        if (slice_is(slice_trim(slice_take_until(&rest, ',')), value))
            return true;
    if (value)
        usage_error("%s takes one of %s; not '%s'", option, choices, value);
    return !value;
}

static bool interpret_values(struct arguments *arguments)
{
    int64_t top = 0;
    if (arguments->top && (!parse_integer(slice_of(arguments->top), &top) || top < 1)) {
        usage_error("--top takes a number from 1 up, not '%s'", arguments->top);
        return false;
    }
    struct analysis_options *analysis = &arguments->analysis;
    if (!is_one_of("--color", arguments->color, "auto, always, never") ||
        !is_one_of("--per", analysis->per, "kernel, wave, cycle, second"))
        return false;
    arguments->report.top = (size_t)top;
    if (!arguments->format)
        arguments->format = format_of_path(
            writes_document_to_file(arguments->command) ? arguments->output_path : NULL);
    if (analysis->per && !strcmp(analysis->per, "kernel"))
        analysis->per = NULL;
    analysis->rule_directories = arguments->rule_directories.items;
    analysis->rule_directory_count = arguments->rule_directories.count;
    analysis->settings = arguments->settings.items;
    analysis->setting_count = arguments->settings.count;
    const char **panels = &arguments->report.panels;
    VEC_EACH (panel, &arguments->panels)
        *panels = *panels ? arena_printf(&arguments->arena, "%s,%s", *panels, *panel) : *panel;
    return true;
}

bool arguments_parse(struct arguments *arguments, int argc, char **argv)
{
    bool given[COUNT_OF(entries)] = {0};
    *arguments = (struct arguments){0};
    if (!read_options(arguments, argc, argv, given) || !choose_command(arguments))
        return false;
    if (arguments->wants_help || arguments->wants_version)
        return true;
    const struct command *command = arguments->command;
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        if (given[i] && !takes(command, &entries[i])) {
            usage_error("--%s is not an option of '%s'", entries[i].name, command->name);
            return false;
        }
    }
    if (arguments->operands.count < command->least_operands ||
        arguments->operands.count > command->most_operands) {
        usage_error("expected: gpuanalyze %s %s", command == commands ? "[COMMAND]" : command->name,
                    command->operands);
        return false;
    }
    return interpret_values(arguments);
}

void arguments_free(struct arguments *arguments)
{
    VEC_FREE(&arguments->operands);
    VEC_FREE(&arguments->rule_directories);
    VEC_FREE(&arguments->settings);
    VEC_FREE(&arguments->panels);
    VEC_FREE(&arguments->pairs);
    VEC_FREE(&arguments->fail_on);
    arena_free(&arguments->arena);
}
