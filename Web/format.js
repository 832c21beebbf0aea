/** @import { Value } from "./types.d.ts" */

const exact = new Intl.NumberFormat(undefined, { maximumFractionDigits: 7, useGrouping: "min2" });
const whole = new Intl.NumberFormat(undefined, { maximumFractionDigits: 0 });
const fourDigits = new Intl.NumberFormat(undefined, { maximumSignificantDigits: 4 });
const large = new Intl.NumberFormat(undefined, { notation: "compact", maximumSignificantDigits: 3 });
const tiny = new Intl.NumberFormat("en", { notation: "compact" });
const clock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });

/** @param {number} number */
export const formatCount = (number) => whole.format(number);

/** @param {number} number A count that must fit inside a marker. */
export const formatBadge = (number) => tiny.format(number);

/** @param {number | null} number A figure that must be taken in at a glance. */
export function formatFigure(number) {
  if (number === null) return "–";
  const size = Math.abs(number);
  return (size >= 1e6 ? large : size >= 1000 ? whole : fourDigits).format(number);
}

/** @param {string} time */
export function formatTime(time) {
  // Midnight UTC is how a bare date is kept, and in another zone it would show as the wrong day.
  return (time.endsWith("T00:00:00Z") ? day : clock).format(new Date(time));
}

/** @param {Value | undefined} value */
export function formatValue(value) {
  if (typeof value === "number") return exact.format(value);
  const text = String(value ?? "");
  return /^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(text) && !isNaN(Date.parse(text)) ? formatTime(text) : text;
}
