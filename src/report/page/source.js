// Source lines, with their samples by stall reason.

const RAREST_NAMED_REASON = 0.01;

/** @param {Maybe<Subject>} subject */
function sourceView(subject) {
  const measurements = subject?.measurements;
  if (!measurements?.heat.length) return null;
  const { heat, context, reasons } = measurements;
  const total = sum(reasons, (row) => row.samples);
  const names = reasons.map((row) => row.reason);
  const named = reasons
    .slice(0, SERIES_COUNT)
    .filter((row) => row.samples >= RAREST_NAMED_REASON * total).length;
  const colour = (/** @type {string} */ reason) =>
    seriesColour(names.indexOf(reason) < named ? names.indexOf(reason) : -1);
  const listing = html("div", "source");

  /** @param {string | undefined} only */
  function show(only) {
    const samples = heat.filter((row) => !only || row.reason === only);
    const rows = [
      ...samples,
      ...context.map((line) => ({ ...line, address: null, reason: "", samples: 0 })),
    ];
    const placeKey = (/** @type {Place} */ row) => `${row.file}:${row.line ?? `+${row.address}`}`;
    const hottest = largest([...grouped(samples, placeKey).values()], (line) =>
      sum(line, (row) => row.samples),
    );
    refill(
      listing,
      [...grouped(rows, (row) => row.file)].map(([file, inFile]) => {
        const lines = [
          ...grouped(
            sortedBy(inFile, (row) => row.line ?? row.address, false),
            placeKey,
          ).values(),
        ];
        return [
          html(
            "h4",
            "",
            clipped(file === null ? "Instructions with no source line" : baseName(file)),
          ),
          lines.map((line, i) =>
            sourceLine(
              line,
              i > 0 && (line[0].line ?? 0) > (lines[i - 1][0].line ?? 0) + 2,
              hottest,
            ),
          ),
        ];
      }),
    );
  }

  /** @param {Heat[]} rows of one line @param {boolean} afterGap @param {number} hottest */
  function sourceLine(rows, afterGap, hottest) {
    const samples = sum(rows, (row) => row.samples);
    const parts = sortedBy(rows, (row) => names.indexOf(row.reason), false).map((row) => ({
      label: `${spoken(row.reason)}: ${formatShare(row.samples / total)}`,
      value: row.samples,
      colour: colour(row.reason),
    }));
    return html(
      "div",
      { class: afterGap ? "after-gap" : null, style: `--heat:${percent(samples / hottest)}` },
      html("span", "number", String(rows[0].line ?? formatPlace(rows[0]))),
      html("code", "", rows.find((row) => row.text)?.text),
      html("b", "number", samples > 0 && formatShare(samples / total)),
      samples > 0 && stackedBar(parts, hottest),
    );
  }

  show(undefined);
  const entries = reasons.slice(0, named).map(({ reason, samples }) => ({
    label: spoken(reason),
    colour: colour(reason),
    text: formatShare(samples / total),
  }));
  const rest = sum(reasons.slice(named), (row) => row.samples);
  if (rest >= RAREST_NAMED_REASON * total)
    entries.push({ label: "other", colour: seriesColour(-1), text: formatShare(rest / total) });
  return [
    html(
      "div",
      "controls",
      legend(entries),
      chooser("Stall reason", ["All reasons", ...names.map(spoken)], (i) => show(names[i - 1])),
    ),
    listing,
    hint(
      `Shares of ${counted(total, "sample")}. The hottest lines are shown, with their neighbours.`,
    ),
  ];
}
