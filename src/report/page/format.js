// Numbers as the text report writes them (src/base/quantity.h); a browser test holds the two together.

const UNKNOWN = "n/a";
const TIME_UNITS = ["ns", "us", "ms", "s"];
const THOUSANDS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {Maybe<number>} count */
function formatCount(count) {
  if (count === null) return UNKNOWN;
  const size = Math.abs(count);
  if (size >= 1e15) return count.toPrecision(3);
  return size < 99.95 ? String(Number(count.toPrecision(3))) : THOUSANDS.format(count);
}

/** @param {Maybe<number>} value @param {string[]} units in steps of 1000 */
function formatScaled(value, units) {
  if (value === null) return UNKNOWN;
  let unit = 0;
  for (; Math.abs(value) >= 999.5 && unit + 1 < units.length; unit++) value /= 1000;
  const size = Math.abs(value);
  const digits =
    unit === 0 || size >= 99.95 ? formatCount(value) : value.toFixed(size >= 9.995 ? 1 : 2);
  return `${digits} ${units[unit]}`;
}

/** @param {Maybe<number>} nanoseconds */
function formatTime(nanoseconds) {
  return formatScaled(nanoseconds, TIME_UNITS);
}

/** @param {Maybe<number>} share */
function formatShare(share) {
  if (share === null || !Number.isFinite(share)) return UNKNOWN;
  const value = 100 * share;
  if (Math.abs(value) < 0.05) return "0%";
  const nearAnEnd = Math.abs(value) < 9.95 || (value > 99 && value < 99.95);
  return `${value.toFixed(nearAnEnd ? 1 : 0)}%`;
}

/** @param {Maybe<number>} value 0 to 100 where the unit is % @param {string} unit */
function formatValue(value, unit) {
  if (value === null || !unit) return formatCount(value);
  if (unit === "%") return formatShare(value / 100);
  if (unit === "ns") return formatTime(value);
  if (unit === "bytes") return formatScaled(value, ["B", "kB", "MB", "GB", "TB"]);
  return `${formatCount(value)}${unit === "x" ? "" : " "}${unit}`;
}

/** @param {number} count @param {string} one @param {string} many */
function counted(count, one, many = `${one}s`) {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** @param {string} text */
function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** An identifier as words. @param {string} id */
function spoken(id) {
  return id.replaceAll("_", " ");
}

/** @param {string} path */
function baseName(path) {
  return path.split(/[/\\]/).findLast(Boolean) ?? path;
}

/** @param {Place} place */
function formatPlace({ file, line, address }) {
  if (line !== null) return `${baseName(file ?? "line")}:${line}`;
  return address === null ? "no line" : `+0x${address.toString(16)}`;
}
