// Chooses the view from the address, and handles the theme and the keyboard.

/** @param {Report} report @returns {View[]} */
function viewsOf(report) {
  const { runs, comparison } = report;
  /** @type {View[]} */
  const views = [{ hash: "", title: "Overview", page: comparison ? comparisonPage : overviewPage }];
  if (runs.some((run) => run.processes.length || run.timelines.length))
    views.push({ hash: "#timeline", title: "Timeline", page: timelinePage });
  if (runs.some((run) => run.threads.length))
    views.push({ hash: "#stacks", title: "Stacks", page: stacksPage });
  return views;
}

/** @param {Report} report */
function showPage(report) {
  const views = viewsOf(report);
  const kernel = /^#kernel-(\d+)$/.exec(location.hash);
  const view = kernel ? null : (views.find(({ hash }) => hash === location.hash) ?? views[0]);
  refill(
    required("nav"),
    views.map(({ hash, title }) =>
      html("a", { href: hash || "#", "aria-current": hash === view?.hash && "page" }, title),
    ),
  );
  refill(required("main"), view ? view.page(report) : kernelPage(report, Number(kernel?.[1])));
  document.title = `${document.querySelector("h1")?.textContent} · gpuanalyze`;
}

function switchTheme() {
  const style = document.documentElement.style;
  const isDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

/** @param {KeyboardEvent} event */
function handleKey(event) {
  const isTyping =
    event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  /** @type {Record<string, string>} */
  const targets = {
    "/": "input[type=search]",
    j: "a[rel=next]",
    k: "a[rel=prev]",
    o: ".brand",
    t: "#theme",
  };
  const target = Object.hasOwn(targets, event.key) && document.querySelector(targets[event.key]);
  if (!(target instanceof HTMLElement)) return;
  event.preventDefault();
  if (target instanceof HTMLInputElement) target.focus();
  else target.click();
}

/** Paper cannot be clicked, so every finding is printed open. */
function openFindings() {
  for (const finding of document.querySelectorAll("details.finding"))
    finding.setAttribute("open", "");
}

document.addEventListener("DOMContentLoaded", () => {
  const report = readReport();
  showPage(report);
  const keys = [
    ["/", "filter"],
    ["j", "next kernel"],
    ["k", "previous"],
    ["o", "overview"],
    ["t", "theme"],
  ];
  refill(
    required("footer"),
    html("span", "", `gpuanalyze ${report.version}. Savings are estimates.`),
    html(
      "span",
      "keys",
      keys.map(([key, action]) => html("span", "", html("kbd", "", key), ` ${action}`)),
    ),
  );
  required("#theme").addEventListener("click", switchTheme);
  addEventListener("keydown", handleKey);
  addEventListener("beforeprint", openFindings);
  addEventListener("hashchange", () => {
    showPage(report);
    required("main").focus({ preventScroll: true });
    scrollTo(0, 0);
  });
});
