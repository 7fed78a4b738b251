#include "cli/cli.h"

#include "analyze/recipe.h"
#include "report/json/writer.h"

static void report_unknown(struct analysis *analysis, const struct target_list *list,
                           const char *name)
{
    struct buffer known = {0};
    VEC_EACH (target, &list->targets)
        if (strcmp(target->vendor, "timeline") != 0)
            buffer_add_item(&known, ", ", target->arch ? target->arch : target->vendor);
    diagnose(&analysis->run.diagnostics, SEVERITY_ERROR, "usage", NULL, 0,
             "there is no recipe for '%s'; the targets are: %s", name, buffer_text(&known));
    buffer_free(&known);
}

// NULL after reporting an error. The program borrows from `list`.
static const struct program *program_called(struct analysis *analysis,
                                            const struct target_list *list, const char *name)
{
    struct target target;
    if (target_list_find(list, name, &target)) {
        const struct program *program = &engine_for_target(&analysis->engines, target)->program;
        if (analysis->engines.failed)
            return NULL;
        if (collector_field(program, "command", &analysis->run.arena))
            return program;
    }
    report_unknown(analysis, list, name);
    return NULL;
}

static void put_json(FILE *file, const struct program *program, const char *command,
                     const struct name_list *counters)
{
    struct json_writer json = {.out = file};
    json_open_document(&json, "recipe");
    json_put_text(&json, "vendor", program->target.vendor);
    json_put_text(&json, "arch", program->target.arch);
    json_put_text(&json, "command", command);
    json_open(&json, "counters", '[');
    VEC_EACH (counter, counters)
        json_put_text(&json, NULL, *counter);
    json_close(&json, ']');
    json_open(&json, "diagnostics", '[');
    json_close(&json, ']');
    json_close(&json, '}');
}

static enum exit_status write_recipe(struct arguments *arguments, const struct program *program)
{
    struct output *output = output_open(arguments, NULL);
    if (!output)
        return EXIT_UNUSABLE;
    struct name_list counters = {0};
    struct buffer command = {0};
    recipe_counters(&counters, program, &arguments->arena);
    add_collect_command(&command, program, &counters);
    if (!strcmp(arguments->format, "json"))
        put_json(output_file(output), program, buffer_text(&command), &counters);
    else
        fprintf(output_file(output), "%s\n", buffer_text(&command));
    buffer_free(&command);
    VEC_FREE(&counters);
    return output_close(output, EXIT_ANSWERED);
}

enum exit_status run_recipe(struct arguments *arguments)
{
    if (strcmp(arguments->format, "text") != 0 && strcmp(arguments->format, "json") != 0)
        return usage_error("'recipe' has no format '%s'; it has: text, json", arguments->format);
    struct analysis analysis;
    struct target_list targets = {0};
    const struct program *program = NULL;
    if (analysis_open(&analysis, &arguments->analysis, NULL)) {
        target_list_all(&targets, &analysis.rules);
        program = program_called(&analysis, &targets, arguments->operands.items[0]);
    }
    enum exit_status status = program ? write_recipe(arguments, program)
                                      : fail_with(arguments, "recipe", &analysis.run.diagnostics);
    analysis_close(&analysis);
    target_list_free(&targets);
    return status;
}
