// The pieces that every view is made of.

const SERIES_COUNT = 7;

/** @param {number} index */
function seriesColour(index) {
  return index >= 0 && index < SERIES_COUNT ? `var(--series-${index})` : "var(--quiet)";
}

/** As a CSS length. @param {number} share */
function percent(share) {
  return `${(100 * Math.min(1, Math.max(0, share || 0))).toFixed(3)}%`;
}

/** @param {string} id @param {string} title @param {...Child} children */
function card(id, title, ...children) {
  return html("section", { class: "card", "data-card": id }, html("h2", "", title), children);
}

/** @param {...Child} children */
function hint(...children) {
  return html("p", "hint", children);
}

/** @param {Child[]} parts */
function dotted(parts) {
  return parts.filter(Boolean).map((part, i) => [i > 0 && " · ", part]);
}

/** One line of a name of any length; the whole is its tooltip. @param {string} text @param {string | null} href */
function clipped(text, href = null) {
  return html(href === null ? "span" : "a", { class: "clipped", title: text, href }, text);
}

/** @param {[label: string, value: Child][]} pairs */
function figures(pairs) {
  const shown = pairs.filter(([, value]) => value);
  return html(
    "dl",
    "figures",
    shown.map(([label, value]) => html("div", "", html("dt", "", label), html("dd", "", value))),
  );
}

/** @param {Maybe<number>} share @param {string} colour @param {number} start */
function bar(share, colour = "var(--series-0)", start = 0) {
  const style = `margin-left:${percent(start)};width:${percent(share ?? 0)};background:${colour}`;
  return html("span", { class: "bar", "aria-hidden": "true" }, !!share && html("i", { style }));
}

/** @param {Part[]} parts @param {number} whole */
function stackedBar(parts, whole) {
  const pieces = parts
    .filter((part) => part.value > 0)
    .map(({ label, value, colour }) =>
      html("i", { title: label, style: `width:${percent(value / whole)};background:${colour}` }),
    );
  return html("span", { class: "bar stacked", "aria-hidden": "true" }, pieces);
}

/** @param {{label: string, colour: string, text?: string}[]} entries */
function legend(entries) {
  return html(
    "ul",
    "legend",
    entries.map(({ label, colour, text }) =>
      html(
        "li",
        "",
        html("i", { style: `background:${colour}` }),
        clipped(label),
        text && html("b", "", text),
      ),
    ),
  );
}

/**
 * Rows of a label, a bar and a figure.
 * @param {{label: Child, bar: Node, text: Child}[]} rows
 */
function barList(rows) {
  return html(
    "div",
    "bar-list",
    rows.map((row) =>
      html("div", "", html("span", "", row.label), row.bar, html("span", "number", row.text)),
    ),
  );
}

/**
 * Adds the first items to `list`, and returns a button that adds more.
 * @template T
 * @param {Element} list @param {T[]} items @param {number} first @param {(item: T) => Child} render
 */
function revealing(list, items, first, render) {
  const step = 200;
  let shown = 0;
  const more = button("", () => reveal(step), { class: "more" });
  /** @param {number} count */
  function reveal(count) {
    fill(list, {}, items.slice(shown, shown + count).map(render));
    shown += count;
    const left = items.length - shown;
    more.hidden = left <= 0;
    more.textContent = `Show ${left > step ? `${step} of ` : ""}${formatCount(left)} more`;
  }
  reveal(first);
  return more;
}

/**
 * Unknown values go last in either direction.
 * @template T
 * @param {T[]} rows @param {(row: T) => Maybe<number | string>} key @param {boolean} descending
 */
function sortedBy(rows, key, descending) {
  return [...rows].sort((first, second) => {
    const [a, b] = [key(first), key(second)];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return (Number(a > b) - Number(a < b)) * (descending ? -1 : 1);
  });
}

/**
 * A table that sorts by any column with a key, and has a filter if `search` is given.
 * @template T
 * @param {(Column<T> | false)[]} wanted @param {T[]} rows
 * @param {{first?: number, search?: {label: string, text: (row: T) => string}}} options
 */
function table(wanted, rows, { first = 25, search } = {}) {
  const columns = wanted.filter((column) => column !== false);
  const body = html("tbody", "");
  const below = html("div", "");
  let matching = rows;
  let order = (/** @type {T[]} */ unsorted) => unsorted;

  function update() {
    refill(body);
    const more = revealing(body, order(matching), first, (row) =>
      html(
        "tr",
        "",
        columns.map((column) => html("td", column.style ?? "", column.cell(row))),
      ),
    );
    refill(below, more, !matching.length && hint("Nothing matches."));
  }

  const heads = columns.map(({ title, key, style = "" }) => {
    const head = html("th", { class: style, scope: "col" });
    if (!key) return fill(head, {}, [title]);
    const sort = () => {
      const previous = head.getAttribute("aria-sort");
      const descending = previous ? previous === "ascending" : style.includes("number");
      heads.forEach((other) => other.removeAttribute("aria-sort"));
      head.setAttribute("aria-sort", descending ? "descending" : "ascending");
      order = (unsorted) => sortedBy(unsorted, key, descending);
      update();
    };
    return fill(head, {}, [button(title, sort)]);
  });
  const filter =
    search &&
    searchBox(search.label, (matches) => {
      matching = rows.filter((row) => matches(search.text(row)));
      update();
    });
  update();
  return [filter, html("table", "", html("thead", "", html("tr", "", heads)), body), below];
}

/**
 * One view for each run: alone in a report, before beside after in a comparison.
 * @template T
 * @param {T[]} sides @param {(side: T) => Child} view
 */
function sideBySide(sides, view) {
  const views = sides.map(view);
  if (views.length === 1 || !views.some(Boolean)) return views[0];
  return html(
    "div",
    "sides",
    views.map((content, i) =>
      html(
        "div",
        "",
        html("h3", "side", SIDE_NAMES[i]),
        content || hint("Nothing to show for this run."),
      ),
    ),
  );
}

/** One of several views, with a menu if there is a choice. @param {string} label @param {string[]} names @param {(index: number) => Child} view */
function switchable(label, names, view) {
  if (!names.length) return null;
  const body = html("div", "", view(0));
  return [
    names.length > 1 &&
      html(
        "p",
        "switch",
        chooser(label, names, (i) => refill(body, view(i))),
      ),
    body,
  ];
}

const SIDE_NAMES = ["Before", "After"];

/**
 * A card of views side by side, or nothing if no run has anything to show.
 * @template T
 * @param {string} id @param {string} title @param {T[]} sides @param {(side: T) => Child} view
 */
function sidesCard(id, title, sides, view) {
  const content = sideBySide(sides, view);
  return content ? card(id, title, content) : null;
}
