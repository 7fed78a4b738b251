#include "analyze/diff/noise.h"

#include <math.h>

// Clocks and temperature shift all launches of a run together, which their spread cannot show.
static const double DRIFT_BETWEEN_RUNS = 0.02;

// Close to Student's t at 95% for two samples of this size.
static double t_factor(double launches)
{
    return 2 + 3 / (2 * launches - 2);
}

// Spread is taken within launch groups: a kernel launched at two sizes is not noisy for that.
struct timing timing_of_kernel(struct db *db, int64_t kernel)
{
    struct timing timing = {.total_ns = NAN};
    sqlite3_stmt *row = db_select(db, "SELECT * FROM kernel WHERE id = ?", "i", kernel);
    if (db_next(db, row))
        timing = (struct timing){.total_ns = row_number(row, "time_ns"),
                                 .launches = row_number(row, "dispatches"),
                                 .timed_launches = row_number(row, "timed_dispatches"),
                                 .rounding_ns = fmax(row_number(row, "resolution_ns"), 0) / 2 *
                                                row_number(row, "timed_dispatches")};
    double assumed_ns = 0;
    row = db_select(db, "SELECT * FROM launch_group WHERE kernel_id = ? AND time_ns IS NOT NULL",
                    "i", kernel);
    while (db_next(db, row)) {
        double launches = row_number(row, "dispatches"), deviation = row_number(row, "stddev_ns");
        double error = isnan(deviation) ? ASSUMED_NOISE * row_number(row, "time_ns") / sqrt(2)
                                        : t_factor(launches) * deviation * sqrt(launches);
        timing.variance += error * error;
        assumed_ns += isnan(deviation) ? row_number(row, "time_ns") : 0;
    }
    timing.is_assumed = 2 * assumed_ns > timing.total_ns;
    return timing;
}

void timing_add(struct timing *sum, struct timing part)
{
    if (isnan(part.total_ns))
        return;
    sum->total_ns += part.total_ns;
    sum->launches += part.launches;
    sum->timed_launches += part.timed_launches;
    sum->variance += part.variance;
    sum->rounding_ns += part.rounding_ns;
}

static double relative(double amount, struct timing timing)
{
    return timing.total_ns > 0 ? amount / timing.total_ns : 0;
}

double timing_noise(struct timing before, struct timing after)
{
    double spread =
        hypot(relative(sqrt(before.variance), before), relative(sqrt(after.variance), after));
    return fmax(spread, DRIFT_BETWEEN_RUNS) + relative(before.rounding_ns, before) +
           relative(after.rounding_ns, after);
}

const char *verdict_of(double before, double after, double noise)
{
    if (isunordered(before, after))
        return NULL;
    return fabs(after - before) <= noise * fmin(before, after) * (1 + 1e-9) ? "same"
           : after < before                                                 ? "faster"
                                                                            : "slower";
}
