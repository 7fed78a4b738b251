// What a comparison adds to the views of its two runs.

/** @param {Maybe<string>} verdict */
function verdictTag(verdict) {
  return verdict && html("span", `tag ${verdict}`, verdict);
}

/** @param {TimeChange} row */
function changeOf({ before_ns, after_ns }) {
  return before_ns && after_ns !== null ? after_ns / before_ns - 1 : null;
}

/** Nothing where a side has no time. @param {TimeChange} row */
function changeText(row) {
  const change = changeOf(row);
  return change === null ? "" : formatChange(change);
}

/** @param {string} title @param {TimeChange & {verdict: Maybe<string>}} row */
function changeHeadline(title, row) {
  return html(
    "p",
    "change",
    html("small", "", capitalised(title)),
    html("b", "", `${formatTime(row.before_ns)} → ${formatTime(row.after_ns)}`),
    html("span", "", changeText(row)),
    verdictTag(row.verdict),
  );
}

/** @type {Column<TimeChange>[]} */
const CHANGE_COLUMNS = [
  {
    title: "Before",
    style: "number optional",
    key: (row) => row.before_ns,
    cell: (row) => formatTime(row.before_ns),
  },
  {
    title: "After",
    style: "number optional",
    key: (row) => row.after_ns,
    cell: (row) => formatTime(row.after_ns),
  },
  { title: "Change", style: "number", key: changeOf, cell: changeText },
];

/** @param {Pair} pair @param {PairDetail | undefined} detail */
function pairCard(pair, detail) {
  const noise = `${pair.is_noise_assumed ? "an assumed" : "a measured"} ${formatShare(pair.noise)} of noise`;
  return card(
    "change",
    pair.cause ? `What changed: ${pair.cause}` : "What changed",
    changeHeadline("Time", pair),
    pair.launch_change !== null &&
      hint(`${formatChange(pair.launch_change)} a launch, against ${noise}.`),
    pair.match && pair.match !== "exact" && hint(`The names differ (${pair.match} match).`),
    !detail &&
      hint("To stay small, this page leaves out the metrics that moved most, and the roofline."),
    !!detail?.metrics.length &&
      table(
        [
          { title: "Moved most", style: "wide", cell: (row) => row.name },
          { title: "Before", style: "value", cell: (row) => formatValue(row.before, row.unit) },
          { title: "After", style: "value", cell: (row) => formatValue(row.after, row.unit) },
          {
            title: "Which is",
            style: "word optional",
            cell: (row) => row.is_better !== null && (row.is_better ? "better" : "worse"),
          },
        ],
        detail.metrics,
      ),
  );
}

/** @param {Comparison} comparison */
function pairsCard({ pairs, counts }) {
  return (
    pairs.length > 0 &&
    card(
      "changes",
      "Kernels",
      table(
        [
          {
            title: "Kernel",
            style: "name wide",
            key: (pair) => pair.name,
            cell: (pair) => clipped(pair.name, `#kernel-${pair.link}`),
          },
          ...CHANGE_COLUMNS,
          {
            title: "Verdict",
            style: "word",
            key: (pair) => pair.verdict,
            cell: (pair) => verdictTag(pair.verdict),
          },
          {
            title: "What changed",
            style: "wide optional",
            key: (pair) => pair.cause,
            cell: (pair) => pair.cause,
          },
        ],
        pairs,
        {
          search: {
            label: "Filter by name or verdict",
            text: (pair) => `${pair.name} ${pair.verdict} ${pair.cause ?? ""}`,
          },
        },
      ),
      counts[0].pairs > pairs.length &&
        hint(
          `The page holds the ${formatCount(pairs.length)} largest changes of ${formatCount(counts[0].pairs)}.`,
        ),
    )
  );
}

/** @param {Comparison} comparison @param {string} kind @param {string} title */
function partsCard({ parts }, kind, title) {
  const rows = parts.filter((part) => part.kind === kind);
  return (
    rows.length > 0 &&
    card(
      kind,
      title,
      table(
        [{ title: "Part", style: "wide", cell: (row) => clipped(row.name) }, ...CHANGE_COLUMNS],
        rows,
      ),
    )
  );
}

/** @param {Report} report */
function comparisonPage({ runs, comparison }) {
  if (!comparison) return null;
  const warnings = diagnosticsView(comparison);
  return [
    html(
      "div",
      "heading",
      html("h1", "", "Before and after"),
      sideBySide(runs, (run) => [html("b", "", runTitle(run)), runFacts(run)]),
      warningsNotice(comparison, "warnings"),
    ),
    comparison.totals.length + comparison.gates.length > 0 &&
      html(
        "section",
        { class: "card hero", "data-card": "totals" },
        comparison.totals.map((total) => changeHeadline(total.title, total)),
        comparison.gates.map(({ gate, result, message }) =>
          hint(`Gate ${gate} ${spoken(result)}: ${message}`),
        ),
      ),
    pairsCard(comparison),
    partsCard(comparison, "timeline", "Timeline"),
    partsCard(comparison, "function", "Host functions, by self time"),
    sidesCard("bottlenecks", "Bottlenecks", runs, bottlenecksView),
    sidesCard("time", "Where the time goes", runs, timeView),
    sidesCard("roofline", "Roofline", runs, runRooflineView),
    warnings && card("warnings", "Warnings, and notes on the comparison", warnings),
    sidesCard("not-checked", NOTES_TITLE, runs, ({ diagnostics, diagnostic_items }) =>
      diagnosticsView({
        diagnostics: diagnostics.filter((row) => row.severity === "note"),
        diagnostic_items,
      }),
    ),
    sidesCard("summarised", SUMMARISED_TITLE, runs, summarisedView),
  ];
}
