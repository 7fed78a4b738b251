// The flame graph, as src/report/pictures/flame.h lays it out, and the hot functions.

const FRAME_HEIGHT = 22;
const NARROWEST_FRAME = 0.002;
const WHOLE_THREAD = { start: 0, share: 1 };

/** @param {Maybe<number>} time @param {Maybe<number>} samples */
function timeOrSamples(time, samples) {
  return time === null ? formatValue(samples, "samples") : formatTime(time);
}

/** @param {Frame[]} frames of one thread */
function flameGraph(frames) {
  const graph = html("div", "flame");
  const readout = html("p", "readout");
  let focus = WHOLE_THREAD;
  /** @type {(name: string) => boolean} */
  let matches = () => true;

  /** @param {Frame} frame */
  function box(frame) {
    const left = Math.max(0, (frame.start - focus.start) / focus.share);
    const width = Math.min(1, (frame.start + frame.share - focus.start) / focus.share) - left;
    if (width < NARROWEST_FRAME) return [];
    const title = `${timeOrSamples(frame.total_ns, frame.total_samples)} (${formatShare(frame.share)}) · ${frame.name}`;
    const read = () => refill(readout, clipped(title));
    const node = html(
      "button",
      {
        type: "button",
        title,
        class: `${frame.on_hot_path ? "hot" : ""} ${matches(frame.name) ? "" : "faded"}`,
        style: `left:${percent(left)};width:${percent(width)};top:${frame.depth * FRAME_HEIGHT}px`,
        click: () => zoom(frame),
        pointerenter: read,
        focus: read,
      },
      html("span", "clipped", frame.name),
    );
    return [{ frame, node }];
  }
  function draw() {
    const boxes = frames.flatMap(box);
    graph.style.height = `${(largest(boxes, ({ frame }) => frame.depth) + 1) * FRAME_HEIGHT}px`;
    refill(
      graph,
      boxes.map(({ node }) => node),
    );
    return boxes;
  }
  /** @param {typeof WHOLE_THREAD} target */
  function zoom(target) {
    focus = target;
    draw()
      .find(({ frame }) => frame === target)
      ?.node.focus();
  }

  draw();
  const search = searchBox("Find a function", (test) => {
    matches = test;
    draw();
  });
  return [
    html(
      "div",
      "controls",
      html("span", "", search),
      button("All", () => zoom(WHOLE_THREAD)),
    ),
    graph,
    readout,
    hint(
      "Callers stand above what they call, and the hot path is orange. Click a function to zoom. Frames below 0.05% of the thread are left out.",
    ),
  ];
}

/** @param {Run} run */
function flameView(run) {
  const frames = grouped(run.frames, (frame) => frame.thread_id);
  const threads = run.threads.filter((thread) => frames.has(thread.id));
  const names = threads.map(
    ({ label, source, time_ns, samples }) =>
      `${label} · ${timeOrSamples(time_ns, samples)} · ${source}`,
  );
  return switchable("Thread", names, (i) => flameGraph(frames.get(threads[i].id) ?? []));
}

/** @param {Run} run */
function hotFunctionsView({ functions }) {
  return (
    functions.length > 0 &&
    table(
      [
        {
          title: "Function",
          style: "wide",
          key: (row) => row.name,
          cell: (row) => clipped(row.name),
        },
        {
          title: "Self",
          style: "number",
          key: (row) => row.self_share,
          cell: (row) => timeOrSamples(row.self_ns, row.self_samples),
        },
        {
          title: "Share",
          style: "meter optional",
          cell: (row) => html("span", "", bar(row.self_share), formatShare(row.self_share)),
        },
        {
          title: "Total",
          style: "number",
          key: (row) => row.total_share,
          cell: (row) => timeOrSamples(row.total_ns, row.total_samples),
        },
      ],
      functions,
      { first: 10 },
    )
  );
}

/** @param {Report} report */
function stacksPage({ runs }) {
  return [
    html("div", "heading", html("h1", "", "Call stacks")),
    sidesCard("flame", "Flame graph", runs, flameView),
    sidesCard("functions", "Hot functions, over all threads", runs, hotFunctionsView),
  ];
}
