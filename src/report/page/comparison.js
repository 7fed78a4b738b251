// The overview of a comparison.

/** @param {Pair} pair */
function verdictTag({ verdict }) {
  return html("span", `tag ${verdict}`, verdict);
}

/** @param {Pair} pair */
function pairVerdict(pair) {
  return html(
    "p",
    "subject",
    verdictTag(pair),
    `${formatTime(pair.before_ns)} → ${formatTime(pair.after_ns)}`,
    pair.cause && html("small", "", pair.cause),
  );
}

/** @param {Report} report */
function pairTable({ runs, comparison }) {
  const kernel = (/** @type {Pair} */ pair) =>
    runs[1].kernelById.get(pair.after_id) ?? runs[0].kernelById.get(pair.before_id);
  const name = (/** @type {Pair} */ pair) => kernel(pair)?.short_name ?? "An unlisted kernel";
  return table(
    [
      {
        title: "Kernel",
        style: "name wide",
        key: name,
        cell: (pair) => clipped(name(pair), `#kernel-${pair.link}`),
      },
      {
        title: "Before",
        style: "number optional",
        key: (pair) => pair.before_ns,
        cell: (pair) => formatTime(pair.before_ns),
      },
      {
        title: "After",
        style: "number",
        key: (pair) => pair.after_ns,
        cell: (pair) => formatTime(pair.after_ns),
      },
      { title: "Verdict", style: "word", key: (pair) => pair.verdict, cell: verdictTag },
      {
        title: "What changed",
        style: "wide optional",
        key: (pair) => pair.cause,
        cell: (pair) => pair.cause,
      },
    ],
    comparison?.pairs ?? [],
    {
      search: {
        label: "Filter by name or verdict",
        text: (pair) => `${kernel(pair)?.name} ${pair.verdict} ${pair.cause ?? ""}`,
      },
    },
  );
}

/** @param {Report} report */
function comparisonPage(report) {
  const { runs } = report;
  return [
    html(
      "div",
      "heading",
      html("h1", "", "Before and after"),
      sideBySide(runs, (run) => [html("b", "", runTitle(run)), runFacts(run)]),
    ),
    card("changes", "What changed", pairTable(report)),
    sidesCard("bottlenecks", "Bottlenecks", runs, bottlenecksView),
    sidesCard("time", "Where the time goes", runs, timeView),
    caveatCards(runs),
  ];
}
