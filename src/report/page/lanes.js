// The rows of the timeline. Each draws itself for a window of time, at one shape for each colour.

const LANE_HEIGHT = 20;
const TRACK_HEIGHT = 36;

/** @param {TimeWindow} view @param {number} time */
function pixelOf({ start, end, width }, time) {
  return Math.min(width, Math.max(0, ((time - start) / (end - start)) * width));
}

/** @param {Span[]} spans by start @param {(span: Span) => string} describe @returns {Lane} */
function spanLane(spans, describe) {
  const node = svg("svg", { height: LANE_HEIGHT });

  /** @param {TimeWindow} view */
  function draw(view) {
    /** @type {Map<string, string>} */
    const paths = new Map();
    const labels = [];
    for (const span of spans) {
      if (span.start > view.end) break;
      if (span.start + span.duration < view.start) continue;
      const x = pixelOf(view, span.start);
      const width = pixelOf(view, span.start + span.duration) - x;
      // A merged span is as tall as it is full, so that it does not pass for solid work.
      const height =
        span.events > 1
          ? Math.max(2, (LANE_HEIGHT * span.busy_ns) / span.duration || 0)
          : LANE_HEIGHT;
      const drawn = (width > 4 ? width - 1 : Math.max(width, 0.3)).toFixed(2);
      paths.set(
        span.kind,
        `${paths.get(span.kind) ?? ""}M${x.toFixed(2)} ${LANE_HEIGHT}h${drawn}v${-height}h-${drawn}z`,
      );
      if (width > 48 && span.name && span.events === 1)
        labels.push(
          html(
            "span",
            { class: `clipped ${span.kind}`, style: `left:${x}px;width:${width}px` },
            span.name,
          ),
        );
    }
    refill(
      node,
      [...paths].map(([kind, d]) => svg("path", { d, style: `fill:${spanColour(kind)}` })),
    );
    return [node, labels];
  }

  /** @param {number} time @param {number} slack */
  function inspect(time, slack) {
    const within = (/** @type {number} */ margin) =>
      spans.find(
        ({ start, duration }) => start - margin <= time && time <= start + duration + margin,
      );
    const span = within(0) ?? within(slack);
    return span ? describe(span) : "";
  }
  return { draw, inspect };
}

/** @param {Track} track @param {TrackPoint[]} points by time @returns {Lane} */
function trackLane(track, points) {
  const bottom = Math.min(0, track.min ?? 0);
  const range = (track.max ?? 0) - bottom || 1;
  const height = (/** @type {number} */ value) =>
    (TRACK_HEIGHT - 1 - ((value - bottom) / range) * (TRACK_HEIGHT - 3)).toFixed(1);
  return {
    draw(view) {
      const x = (/** @type {TrackPoint} */ point) => pixelOf(view, point.time).toFixed(1);
      const first = Math.max(
        0,
        points.findLastIndex((point) => point.time <= view.start),
      );
      const past = points.findIndex((point) => point.time > view.end);
      const visible = points.slice(first, past < 0 ? undefined : past + 1);
      const steps = visible.map((point) => `H${x(point)}V${height(point.value)}`).join("");
      const d =
        visible.length > 0 && `M${x(visible[0])} ${TRACK_HEIGHT + 1}${steps}V${TRACK_HEIGHT + 1}`;
      return svg("svg", { height: TRACK_HEIGHT }, svg("path", { class: "track", d }));
    },
    inspect(time) {
      const point = points.findLast((other) => other.time <= time);
      return point ? `${track.name}: ${formatValue(point.value, track.unit ?? "")}` : "";
    },
  };
}

/** Round times, and no more than fit. @returns {Lane} */
function axisLane() {
  return {
    draw(view) {
      const least = Math.max(1, ((view.end - view.start) * 120) / view.width);
      const power = 10 ** Math.floor(Math.log10(least));
      const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
      const scale = Math.min(3, Math.floor(Math.log10(Math.max(1, view.end)) / 3));
      const digits = Math.max(0, 3 * scale - Math.floor(Math.log10(step)));
      const ticks = [];
      for (
        let tick = Math.ceil(view.start / step);
        tick * step < view.end && ticks.length < 100;
        tick++
      ) {
        const text = `${((tick * step) / 1000 ** scale).toFixed(digits)} ${TIME_UNITS[scale]}`;
        const x = pixelOf(view, tick * step);
        if (x + 8 * text.length < view.width)
          ticks.push(html("span", { class: "tick", style: `left:${x}px` }, text));
      }
      return [svg("svg", { height: LANE_HEIGHT }), ticks];
    },
    inspect: () => "",
  };
}
