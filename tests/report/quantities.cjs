// Prints quantities.tsv anew, with the text that the page's own code gives for each value.
const { readFileSync } = require("node:fs");
const { runInNewContext } = require("node:vm");

const page = {};
runInNewContext(readFileSync("src/report/page/format.js", "utf8"), page);
const { formatCount: count, formatTime: time, formatShare: share, formatChange: change } = page;

for (const line of readFileSync("tests/report/quantities.tsv", "utf8").trimEnd().split("\n")) {
  const [kind, value] = line.split("\t");
  const format = { count, time, share, change }[kind] ?? page.formatValue;
  const number = value === "NaN" ? null : Number(value);
  console.log(line.startsWith("#") ? line : [kind, value, format(number, kind)].join("\t"));
}
