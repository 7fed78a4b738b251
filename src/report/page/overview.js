// The first screen: what to fix, where the time goes, and what was not checked.

/** The summary is the text report's first line, which starts with the devices. @param {Run} run */
function runTitle(run) {
  return run.summary.split(" · ")[0];
}

/** @param {Run} run */
function runFacts({ summary, inputs, totals }) {
  const more = totals[0].files - inputs.length;
  return [
    html("p", "", summary.split(" · ").slice(1).join(" · ")),
    hint(clipped(inputs.join(", ") + (more > 0 ? ` and ${formatCount(more)} more` : ""))),
  ];
}

/** @param {Run} run @param {Maybe<number>} id */
function kernelLink(run, id) {
  const kernel = run.kernelById.get(id);
  if (kernel) return clipped(kernel.short_name, `#kernel-${run.links.get(id)}`);
  return html("span", "", id === null ? "Whole run" : "An unlisted kernel");
}

/** @param {Run} run */
function fixFirstCard(run) {
  const [first] = run.bottlenecks;
  if (!first) return null;
  const diagnosis = first.kernel_id === null ? run.whole : run.diagnoses[first.kernel_id];
  const finding = diagnosis?.findings.find((other) => other.id === first.id);
  return html(
    "section",
    { class: "card hero", "data-card": "first" },
    html(
      "header",
      "",
      html(
        "div",
        "",
        html("p", "eyebrow", first.at_limit ? "Largest remaining gain" : "Fix first"),
        html("h2", "", first.title),
        html("p", "subject", kernelLink(run, first.kernel_id), confidenceTag(first)),
      ),
      first.saved_ns !== null &&
        html(
          "p",
          "gain",
          html("small", "", "could save about"),
          html("b", "", formatTime(first.saved_ns)),
          first.run_share !== null &&
            html("small", "", `${formatShare(first.run_share)} of the run`),
        ),
    ),
    finding && explainedFinding(finding, diagnosis),
  );
}

/** @param {Run} run */
function bottlenecksView(run) {
  if (!run.bottlenecks.length)
    return hint(
      "No bottleneck was found in what was collected.",
      run.diagnostics.length > 0 && " See below for what was not checked.",
    );
  const most = largest(run.bottlenecks, (row) => row.saved_ns);
  const { whole } = run;
  /** A cause of the whole run has no page of its own, so it opens in place. @param {Bottleneck} row */
  function cause(row) {
    const finding = whole.findings.find((other) => other.id === row.id);
    return finding
      ? html("details", "", html("summary", "", row.title), explainedFinding(finding, whole))
      : row.title;
  }
  return table(
    [
      { title: "#", style: "rank", cell: (row) => String(row.position) },
      {
        title: "Could save",
        style: "number",
        cell: (row) =>
          html(
            "b",
            "",
            row.saved_ns === null
              ? `${formatShare(row.saved_share)} of it`
              : formatTime(row.saved_ns),
          ),
      },
      most > 0 && {
        title: "Of the run",
        style: "meter optional",
        cell: (row) =>
          html(
            "span",
            "",
            bar((row.saved_ns ?? 0) / most, row.at_limit ? "var(--quiet)" : "var(--series-4)"),
            formatShare(row.run_share),
          ),
      },
      {
        title: "Bottleneck",
        style: "wide",
        cell: (row) => [cause(row), html("small", "narrow-only", kernelLink(run, row.kernel_id))],
      },
      { title: "Kernel", style: "name optional", cell: (row) => kernelLink(run, row.kernel_id) },
      run.bottlenecks.some((row) => row.place) && {
        title: "Where",
        style: "place optional",
        cell: (row) => row.place && clipped(row.place),
      },
      { title: "Confidence", style: "word optional", cell: (row) => row.confidence },
    ],
    run.bottlenecks,
    { first: 10 },
  );
}

/** @param {Run} run */
function kernelTimeView(run) {
  const top = run.kernels.slice(0, SERIES_COUNT - 1).filter((kernel) => kernel.time_share !== null);
  if (!top.length) return null;
  const parts = top.map((kernel, i) => ({
    label: kernel.short_name,
    value: kernel.time_share ?? 0,
    colour: seriesColour(i),
  }));
  const others = run.totals[0].kernels - top.length;
  if (others > 0)
    parts.push({
      label: counted(others, "other kernel"),
      value: 1 - sum(parts, (part) => part.value),
      colour: seriesColour(-1),
    });
  return [
    html("h4", "", "Kernel time"),
    stackedBar(parts, 1),
    legend(parts.map((part) => ({ ...part, text: formatShare(part.value) }))),
  ];
}

/** @param {Run} run */
function timeView(run) {
  const views = [deviceTimeView(run), kernelTimeView(run)];
  return views.some(Boolean) && views;
}

/** @param {Run} run */
function kernelTable(run) {
  if (!run.kernels.length) return null;
  const isTimed = run.kernels.some((kernel) => kernel.time_ns !== null);
  const isJudged = run.kernels.some((kernel) => kernel.cause !== null);
  return table(
    [
      {
        title: "Kernel",
        style: "name wide",
        key: (k) => k.short_name.toLowerCase(),
        cell: (k) => kernelLink(run, k.id),
      },
      isTimed && {
        title: "Time",
        style: "number",
        key: (k) => k.time_ns,
        cell: (k) => formatTime(k.time_ns),
      },
      isTimed && {
        title: "Share",
        style: "meter optional",
        cell: (k) => html("span", "", bar(k.time_share), formatShare(k.time_share)),
      },
      {
        title: "Launches",
        style: "number optional",
        key: (k) => k.dispatches,
        cell: (k) => formatCount(k.dispatches || null),
      },
      isTimed &&
        isJudged && {
          title: "Could save",
          style: "number",
          key: (k) => k.saved_ns,
          cell: (k) => k.cause && formatTime(k.saved_ns),
        },
      isJudged && {
        title: "First bottleneck",
        style: "wide optional",
        key: (k) => k.cause,
        cell: (k) => k.cause,
      },
    ],
    run.kernels,
    {
      first: 20,
      search: {
        label: "Filter by name or bottleneck",
        text: (k) => `${k.short_name} ${k.name} ${k.cause ?? ""}`,
      },
    },
  );
}

/** @param {Run} run */
function runRooflineView(run) {
  if (!run.roofline) return null;
  const points = run.roofline_points;
  return html(
    "div",
    "beside",
    picture(run.roofline),
    html(
      "div",
      "",
      table(
        [
          { title: "#", style: "rank", cell: (p) => String(p.position) },
          { title: "Kernel", style: "name wide", cell: (p) => kernelLink(run, p.kernel_id) },
          { title: "Roof", cell: (p) => html("small", "", `${p.data_type}, ${p.level}`) },
          { title: "Of roof", style: "number", cell: (p) => formatShare(p.roof_share) },
        ],
        points,
      ),
    ),
  );
}

/** @param {Notes} run */
function diagnosticsView(run) {
  if (!run.diagnostics.length) return null;
  const items = grouped(run.diagnostic_items, (row) => `${row.diagnostic_id} ${row.kind}`);
  const list = html("ul", "diagnostics");
  const more = revealing(list, run.diagnostics, 6, ({ id, severity, file, line, message, fix }) => {
    const named = (/** @type {string} */ kind) =>
      (items.get(`${id} ${kind}`) ?? []).map((row) => row.item);
    const [skipped, missing] = [named("skipped"), named("missing")];
    return html(
      "li",
      "",
      html("span", `tag ${severity}`, severity),
      html(
        "div",
        "",
        html("p", "", file && `${baseName(file)}${line ? `:${line}` : ""}: `, message),
        skipped.length > 0 && hint("Not checked: ", skipped.join(", ")),
        missing.length > 0 &&
          html(
            "details",
            "",
            html("summary", "hint", `${formatCount(missing.length)} missing`),
            html("pre", "", missing.join(" ")),
          ),
        fix && html("pre", "", fix),
      ),
    );
  });
  return [list, more];
}

/** Doubts about the data belong on the first screen. @param {Notes} notes @param {string} id of the card that lists them */
function warningsNotice({ diagnostics }, id) {
  const count = diagnostics.filter((row) => row.severity !== "note").length;
  const show = () => required(`[data-card="${id}"]`).scrollIntoView();
  return (
    count > 0 &&
    button(`${counted(count, "warning")}: data is missing or doubtful ↓`, show, {
      class: "warnings",
    })
  );
}

/** @param {Run} run */
function summarisedView(run) {
  return (
    run.summarised.length > 0 &&
    html(
      "ul",
      "plain",
      run.summarised.map((text) => html("li", "", text)),
    )
  );
}

const NOTES_TITLE = "Not checked, and other notes";
const SUMMARISED_TITLE = "What this page summarises";

/** @param {Report} report */
function overviewPage({ runs }) {
  const [run] = runs;
  return [
    html(
      "div",
      "heading",
      html("h1", "", runTitle(run)),
      runFacts(run),
      warningsNotice(run, "not-checked"),
    ),
    fixFirstCard(run),
    sidesCard("bottlenecks", "Bottlenecks", runs, bottlenecksView),
    sidesCard("time", "Where the time goes", runs, timeView),
    sidesCard("kernels", "Kernels", runs, kernelTable),
    sidesCard("roofline", "Roofline", runs, runRooflineView),
    sidesCard("not-checked", NOTES_TITLE, runs, diagnosticsView),
    sidesCard("summarised", SUMMARISED_TITLE, runs, summarisedView),
  ];
}
