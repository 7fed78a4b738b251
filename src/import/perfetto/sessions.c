#include "import/perfetto/sessions.h"

#include <math.h>

#include "import/common/several_runs.h"

// Omnitrace reads the wall clock as it starts and rocprofv3 as it ends. Hosts' clocks differ too.
static double reach_ns(const struct session *session)
{
    const double slack_ns = 5e9;
    return session->length_ns + slack_ns;
}

static int by_earliest_start(const void *left, const void *right)
{
    const struct session *a = left, *b = right;
    return COMPARE(a->wall_ns - reach_ns(a), b->wall_ns - reach_ns(b));
}

void check_sessions(struct diagnostics *diagnostics, const char *argument, struct session *sessions,
                    size_t count)
{
    VEC(const char *) runs = {0};
    double latest_end = -INFINITY;
    vec_sort(sessions, count, sizeof *sessions, by_earliest_start);
    for (const struct session *session = sessions; session < sessions + count; session++) {
        if (session->wall_ns == 0)
            continue;
        if (session->wall_ns - reach_ns(session) > latest_end)
            VEC_PUSH(&runs, session->path);
        latest_end = fmax(latest_end, session->wall_ns + reach_ns(session));
    }
    report_several_runs(diagnostics, argument, "runs that were traced at different times",
                        runs.items, runs.count);
    VEC_FREE(&runs);
}
