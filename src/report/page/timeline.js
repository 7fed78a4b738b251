// The zoomable timeline. Processes have clocks of their own, so one is shown at a time.

const NARROWEST_WINDOW_NS = 100;

/** @param {Run} run @param {Maybe<number>} process */
function lanesOf(run, process) {
  const spans = grouped(
    sortedBy(run.spans, (span) => span.start, false),
    (span) => span.row_id,
  );
  const points = grouped(
    sortedBy(run.points, (point) => point.time, false),
    (point) => point.track_id,
  );
  const causes = new Map(run.idle.map((row) => [row.cause, row.title]));
  const kindTitle = (/** @type {string} */ kind) =>
    causes.has(kind) ? `Idle: ${causes.get(kind)}` : capitalised(spoken(kind));
  const describe = (/** @type {Span} */ span) =>
    [
      kindTitle(span.kind),
      formatTime(span.duration),
      span.events > 1 &&
        `${formatCount(span.events)} merged, filling ${formatTime(span.busy_ns)}; the longest`,
      span.name,
    ]
      .filter(Boolean)
      .join(" · ");

  const rows = run.lanes.filter((row) => row.process === process && spans.has(row.id));
  const tracks = run.tracks.filter((track) => track.process === process && points.has(track.id));
  const kinds = new Set(rows.flatMap((row) => spans.get(row.id) ?? []).map((span) => span.kind));
  return {
    key: legend(
      [...kinds]
        .sort((a, b) => Number(causes.has(a)) - Number(causes.has(b)))
        .map((kind) => ({ label: kindTitle(kind), colour: spanColour(kind) })),
    ),
    lanes: [
      { label: "", lane: axisLane() },
      ...rows.map((row) => ({
        label: row.depth ? "" : row.label,
        lane: spanLane(spans.get(row.id) ?? [], describe),
      })),
      ...tracks.map((track) => ({
        label: `${track.name} · up to ${formatValue(track.max, track.unit ?? "")}`,
        lane: trackLane(track, points.get(track.id) ?? []),
      })),
    ],
  };
}

/** @param {TraceProcess} process @param {() => void} changed */
function zoomableWindow(process, changed) {
  const whole = Math.max(NARROWEST_WINDOW_NS, process.duration);
  const view = { start: 0, end: whole, width: 0 };
  /** @param {number} start @param {number} length */
  function move(start, length) {
    length = Math.min(whole, Math.max(NARROWEST_WINDOW_NS, length));
    view.start = Math.min(whole - length, Math.max(0, start));
    view.end = view.start + length;
    changed();
  }
  const length = () => view.end - view.start;
  return {
    view,
    /** @param {number} factor @param {number} anchor the share of the width that stays in place */
    zoom: (factor, anchor = 0.5) =>
      move(
        view.start + anchor * (length() - Math.max(NARROWEST_WINDOW_NS, length() / factor)),
        length() / factor,
      ),
    pan: (/** @type {number} */ share) => move(view.start + share * length(), length()),
    all: () => move(0, whole),
    gpu: () => move(process.gpu_start ?? 0, process.gpu_duration ?? whole),
  };
}

/** @param {HTMLElement} area @param {ReturnType<typeof zoomableWindow>} control */
function steerBy(area, control) {
  const anchor = (/** @type {MouseEvent} */ event) =>
    (event.clientX - area.getBoundingClientRect().left) / area.clientWidth;
  let lastX = 0;
  area.addEventListener("pointerdown", (event) => {
    lastX = event.clientX;
    area.setPointerCapture(event.pointerId);
  });
  area.addEventListener("pointermove", (event) => {
    if (area.hasPointerCapture(event.pointerId))
      control.pan((lastX - event.clientX) / area.clientWidth);
    lastX = event.clientX;
  });
  area.addEventListener("dblclick", (event) => control.zoom(4, anchor(event)));
  area.addEventListener(
    "wheel",
    (event) => {
      if (event.ctrlKey || event.metaKey)
        control.zoom(Math.exp(-event.deltaY / 200), anchor(event));
      else if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
        control.pan(event.deltaX / area.clientWidth);
      else return;
      event.preventDefault();
    },
    { passive: false },
  );
  /** @type {Record<string, () => void>} */
  const keys = {
    "+": () => control.zoom(2),
    "=": () => control.zoom(2),
    "-": () => control.zoom(0.5),
    0: control.all,
    ArrowLeft: () => control.pan(-0.2),
    ArrowRight: () => control.pan(0.2),
  };
  area.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
}

/** @param {Run} run @param {TraceProcess} process */
function processView(run, process) {
  const { key, lanes } = lanesOf(run, process.process);
  const area = html("div", {
    class: "timeline",
    tabindex: 0,
    role: "group",
    "aria-label": "Timeline: plus and minus zoom, arrows move",
  });
  const shown = html("span", { class: "hint", "data-window": "" });
  const readout = html("p", "readout");
  const control = zoomableWindow(process, draw);
  const { view } = control;

  const strips = lanes.map(({ label, lane }) => {
    const strip = html("div", "lane");
    /** @param {PointerEvent} event */
    function inspect(event) {
      const perPixel = (view.end - view.start) / view.width;
      const time = view.start + (event.clientX - strip.getBoundingClientRect().left) * perPixel;
      refill(readout, clipped(lane.inspect(time, 3 * perPixel)));
    }
    strip.addEventListener("pointermove", inspect);
    strip.addEventListener("pointerdown", inspect);
    fill(area, {}, [label && html("small", "", clipped(label)), strip]);
    return strip;
  });
  function draw() {
    view.width = area.clientWidth;
    shown.textContent = `${formatTime(view.end - view.start)} of ${formatTime(process.duration)}`;
    if (view.width) lanes.forEach(({ lane }, i) => refill(strips[i], lane.draw(view)));
  }

  steerBy(area, control);
  new ResizeObserver(() => area.clientWidth !== view.width && requestAnimationFrame(draw)).observe(
    area,
  );
  control.gpu();
  return [
    html(
      "div",
      "controls",
      shown,
      button("+", () => control.zoom(2), { "aria-label": "Zoom in" }),
      button("−", () => control.zoom(0.5), { "aria-label": "Zoom out" }),
      process.gpu_duration !== null && button("GPU work", control.gpu),
      button("All", control.all),
    ),
    key,
    area,
    readout,
    hint(
      "Drag to move. Double-click, or Ctrl and the wheel, to zoom. Point at anything to read it. ",
      "A low bar stands for several merged events, and is as tall as they fill it.",
    ),
  ];
}

/** @param {Run} run */
function timelineView(run) {
  const names = run.processes.map(
    ({ label, process }) => label ?? `process ${process ?? "unknown"}`,
  );
  return switchable("Process", names, (i) => processView(run, run.processes[i]));
}
