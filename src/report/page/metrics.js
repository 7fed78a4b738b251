// Every metric, in panels, with its meaning and formula.

/** @typedef {Metric | undefined | null} Side undefined if not collected; null if the page lacks the kernel */

/** @param {Side} metric */
function metricValue(metric) {
  if (metric === null) return UNKNOWN;
  if (!metric) return html("em", "", "not collected");
  return metric.avg === null ? html("em", "", "undefined") : formatValue(metric.avg, metric.unit);
}

/** @param {Metric} metric @param {Side[]} sides */
function metricRow(metric, sides) {
  /** @param {Side} side @param {number} i */
  const range = (side, i) => {
    const text =
      side &&
      dotted([
        side.min !== side.max &&
          `from ${formatValue(side.min, side.unit)} to ${formatValue(side.max, side.unit)}`,
        side.peak !== null && `peak ${formatValue(side.peak, side.unit)}`,
      ]);
    return !!text?.length && hint(sides.length > 1 && `${SIDE_NAMES[i]}: `, text);
  };
  return html(
    "details",
    { class: "metric", "data-metric": metric.metric },
    html(
      "summary",
      "",
      html("span", "", metric.name),
      sides.map((side) => html("span", "number", metricValue(side))),
    ),
    metric.about &&
      html("p", "", metric.about, metric.better && ` ${capitalised(metric.better)} is better.`),
    sides.map(range),
    html("pre", "", metric.metric, metric.formula && ` = ${metric.formula}`),
  );
}

/** @param {Maybe<Subject>[]} subjects */
function metricsView(subjects) {
  const sides = subjects.map(
    (subject) => new Map(subject?.metrics.map((metric) => [metric.metric, metric])),
  );
  const all = [...new Map(sides.flatMap((side) => [...side])).values()];
  if (!all.length) return null;
  const panels = html("div", "panels");

  /** @param {Metric[]} metrics */
  function show(metrics) {
    refill(
      panels,
      !metrics.length && hint("Nothing matches."),
      [...grouped(metrics, (metric) => metric.panel_name)].map(([name, members]) =>
        html(
          "details",
          { class: "panel", open: metrics.length < all.length },
          html("summary", "", html("h3", "", name), html("span", "hint", String(members.length))),
          sides.length > 1 &&
            html(
              "div",
              "metric-heads",
              SIDE_NAMES.map((side) => html("span", "number", side)),
            ),
          members.map((metric) =>
            metricRow(
              metric,
              sides.map((side, i) => (subjects[i]?.measurements ? side.get(metric.metric) : null)),
            ),
          ),
        ),
      ),
    );
  }

  show(all);
  const filter = searchBox("Filter metrics", (matches) =>
    show(
      all.filter((metric) =>
        matches(`${metric.name} ${metric.metric} ${metric.panel_name} ${metric.formula}`),
      ),
    ),
  );
  return [filter, panels];
}
