#include "report/metrics_queries.h"

sqlite3_stmt *select_metric_kernels(struct db *db, int64_t limit)
{
    return db_select(
        db,
        "SELECT id AS _id, name, short_name, dispatches, time_ns, time_share FROM kernel"
        " ORDER BY position LIMIT ?",
        "i", limit);
}

sqlite3_stmt *select_kernel_metrics(struct db *db, const struct report_options *options,
                                    int64_t kernel)
{
    return db_select(
        db,
        "SELECT m.metric AS id, m.name, m.panel, m.unit, avg, min, max, peak,"
        " m.panel_name AS _panel_name FROM kernel_metric JOIN metric AS m ON m.id = metric_id"
        " WHERE kernel_id = ?2 AND " IN_CHOSEN_PANEL " ORDER BY metric_id",
        "ti", options->panels, kernel);
}

sqlite3_stmt *select_dispatches(struct db *db, const struct report_options *options)
{
    return db_select(
        db,
        "SELECT d.id AS _id, d.number AS dispatch, k.name AS kernel, g.number AS gpu, rank,"
        " duration_ns FROM measured_dispatch AS d JOIN kernel AS k ON k.id = d.kernel_id"
        " LEFT JOIN device AS g ON g.id = d.device_id WHERE ?1 < 0 OR k.position <= ?1"
        " ORDER BY rank, d.number, d.id",
        "i", report_limit(options, -1));
}

sqlite3_stmt *select_dispatch_metrics(struct db *db, const struct report_options *options,
                                      int64_t dispatch)
{
    return db_select(
        db,
        "SELECT m.metric AS id, value FROM dispatch_metric"
        " JOIN metric AS m ON m.id = metric_id WHERE dispatch_id = ?2 AND " IN_CHOSEN_PANEL
        " ORDER BY metric_id",
        "ti", options->panels, dispatch);
}
