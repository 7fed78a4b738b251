#include "cli/cli.h"

#include <signal.h>

#include "base/memory.h"

struct invocation {
    int argc;
    char **argv;
    enum exit_status status;
};

static enum exit_status print_about(struct arguments *arguments)
{
    arguments->output_path = NULL;
    struct output *output = output_open(arguments, NULL);
    if (arguments->wants_help)
        print_help(output_file(output), arguments->command);
    else
        fputs("gpuanalyze " GPUANALYZE_VERSION "\n", output_file(output));
    return output_close(output, EXIT_ANSWERED);
}

static void run(void *context)
{
    struct invocation *invocation = context;
    struct arguments arguments;
    if (arguments_parse(&arguments, invocation->argc, invocation->argv))
        invocation->status = arguments.wants_help || arguments.wants_version
                                 ? print_about(&arguments)
                                 : arguments.command->run(&arguments);
    arguments_free(&arguments);
}

int main(int argc, char **argv)
{
    // A closed pipe and a full quota then show as failed writes, which output_close handles.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    struct invocation invocation = {argc, argv, EXIT_UNUSABLE};
    if (!memory_guard(run, &invocation)) {
        fputs("error: out of memory\n", stderr);
        return EXIT_UNUSABLE;
    }
    return (int)invocation.status;
}
