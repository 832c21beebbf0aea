/** @import { Shown } from "../types.d.ts" */
// Numbers, dates and distances in the user's locale.

const exact = new Intl.NumberFormat(undefined, { maximumFractionDigits: 7, useGrouping: "min2" });
const whole = new Intl.NumberFormat(undefined, { maximumFractionDigits: 0 });
const fourDigits = new Intl.NumberFormat(undefined, { maximumSignificantDigits: 4 });
const large = new Intl.NumberFormat(undefined, { notation: "compact", maximumSignificantDigits: 3 });
const tiny = new Intl.NumberFormat("en", { notation: "compact" });
const clock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
/** For a time to which its own UTC offset has already been added. */
const ownClock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });
const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });

/** @param {number} number */
export const formatCount = (number) => whole.format(number);

/** @param {number} number */
export const formatExact = (number) => exact.format(number);

/** @param {number} number A count that must fit inside a marker, for which other languages' words are too long. */
export const formatBadge = (number) => tiny.format(number);

/** @param {number | undefined} number A figure that must be taken in at a glance. */
export function formatFigure(number) {
  if (number === undefined) return "–";
  const size = Math.abs(number);
  return (size >= 1e6 ? large : size >= 1000 ? whole : fourDigits).format(number);
}

/** @param {Shown | undefined} value */
export function formatShown(value) {
  if (value?.number) return formatExact(value.number.value);
  if (value?.truth) return value.truth.value ? "Yes" : "No";
  if (value?.time) {
    const { seconds, isBareDay, utcOffset } = value.time;
    return (isBareDay ? day : utcOffset === undefined ? clock : ownClock).format((seconds + (utcOffset ?? 0)) * 1000);
  }
  return value?.text?.pieces.map((piece) => piece.text).join("") ?? "";
}

/** @param {Shown[]} phrase */
export const formatPhrase = (phrase) => phrase.map(formatShown).join(" ");

/** @param {number} seconds Since 1970. It is shown on the user's clock. */
export const formatInstant = (seconds) => clock.format(seconds * 1000);

/** @param {string | undefined} setting */
export function usesMiles(setting) {
  return setting
    ? setting === "imperial"
    : ["US", "LR", "MM"].includes(new Intl.Locale(navigator.language).maximize().region ?? "");
}

/**
 * @param {number} metres
 * @param {boolean} inMiles
 */
export function formatDistance(metres, inMiles) {
  const [unit, size] = inMiles
    ? (metres < 300 ? ["foot", 0.3048] : ["mile", 1609.344])
    : metres < 1000
    ? ["meter", 1]
    : ["kilometer", 1000];
  const amount = metres / Number(size);
  return amount.toLocaleString(undefined, {
    style: "unit",
    unit: String(unit),
    maximumFractionDigits: amount < (Number(size) > 1 ? 100 : 10) ? 1 : 0,
  });
}

/**
 * @param {string} noun
 * @param {number} count
 */
export const plural = (noun, count) => count === 1 ? noun : noun + (noun.endsWith("x") ? "es" : "s");

const longDay = new Intl.DateTimeFormat(undefined, {
  weekday: "short",
  year: "numeric",
  month: "short",
  day: "numeric",
  timeZone: "UTC",
});
const timeOfDay = new Intl.DateTimeFormat(undefined, { timeStyle: "short", timeZone: "UTC" });
const dayAndTime = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
  timeZone: "UTC",
});

/**
 * One day, or a run of them, each as in 2024-03-09.
 * @param {string} first
 * @param {string} [last]
 */
export const formatDays = (first, last) =>
  !last
    ? day.format(new Date(first))
    : first === last
    ? longDay.format(new Date(first))
    : day.formatRange(new Date(first), new Date(last));

/**
 * What a clock showed where something happened, with the date unless it is `date`.
 * @param {number} seconds
 * @param {number} offset
 * @param {string | undefined} date
 */
export function formatClock(seconds, offset, date) {
  const shown = new Date((seconds + offset) * 1000);
  return (shown.toISOString().startsWith(date ?? "") ? timeOfDay : dayAndTime).format(shown);
}

/** @param {number} seconds */
export function formatDuration(seconds) {
  const minutes = Math.max(1, Math.round(seconds / 60));
  const parts = minutes < 2880
    ? { hour: Math.floor(minutes / 60), minute: minutes % 60 }
    : { day: Math.round(minutes / 1440) };
  return Object.entries(parts).filter(([, amount]) => amount > 0).map(([unit, amount]) =>
    amount.toLocaleString(undefined, { style: "unit", unit })
  ).join(" ");
}

/**
 * @param {number} seconds Since 1970.
 * @param {number | undefined} utcOffset The clock that it is shown on, unless it is recent.
 */
export function formatAge(seconds, utcOffset) {
  const minutes = Math.round((seconds - Date.now() / 1000) / 60);
  if (minutes < -90 || minutes > 5) return formatShown({ time: { seconds, isBareDay: false, utcOffset } });
  return new Intl.RelativeTimeFormat(undefined, { numeric: "auto" }).format(
    Math.min(0, minutes),
    minutes < 0 ? "minute" : "second",
  );
}
