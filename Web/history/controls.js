/** @import { Action, PlaceRow, Send } from "../types.d.ts" */
// What the parts of a history's panel share.
import { button, menu } from "../core/controls.js";
import { element } from "../core/dom.js";
import { formatCount, formatDays, formatDistance, formatDuration, plural } from "../core/format.js";

/** @type {Record<string, string>} */
export const MODES = { walk: "Walk", run: "Run", cycle: "Cycle", vehicle: "Vehicle", flight: "Flight" };

/** @param {Action} action One of the history's own. */
export const inHistory = (action) => ({ history: { action } });

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${formatCount(count)} ${plural(noun, count)}`;

/**
 * A menu whose choice becomes the `value` of one of the history's actions.
 * @param {[value: string, label: string][]} options
 * @param {string | undefined} chosen
 * @param {Action} action
 * @param {Record<string, unknown>} attributes
 */
export function historyMenu(options, chosen, action, attributes) {
  return menu(options, chosen, action, "value", { "data-change": null, "data-history": action, ...attributes });
}

/**
 * Many places are called after one town, so each has its distance and its visits too.
 * @param {PlaceRow[]} places
 * @param {boolean} inMiles
 * @returns {[string, string][]}
 */
export const placeOptions = (places, inMiles) =>
  places.map((
    { id, name, metres, visits },
  ) => [id, `${name} · ${formatDistance(metres ?? 0, inMiles)} · ${counted(visits, "visit")}`]);

/** @param {PlaceRow} place */
export const placeContent = ({ name, town, visits, seconds, last }) => [
  element("span.name", {}, name),
  element("span.value", {}, formatDuration(seconds)),
  element("span.quiet", {}, [town, counted(visits, "visit"), `last ${formatDays(last)}`].filter(Boolean).join(" · ")),
];

/** @param {PlaceRow} place */
export const placeButton = (place) =>
  button(placeContent(place), inHistory({ placeChosen: { id: place.id } }), {
    class: "row wide visited",
    "data-key": place.id,
    "data-at": place.coordinate,
  });

/**
 * @param {number} shown
 * @param {number} count
 */
export const moreButton = (shown, count) =>
  shown < count &&
  element(
    "p.more",
    { "data-key": "more" },
    button(`Show more of ${formatCount(count)}`, inHistory({ moreWanted: {} }), { class: "plain" }),
  );

/**
 * A part that folds away, and that a redraw leaves as the user left it.
 * @param {string} id
 * @param {string} summary
 * @param {...(HTMLElement | false | HTMLElement[])} content
 */
export function disclosure(id, summary, ...content) {
  const open = document.getElementById(id)?.hasAttribute("open");
  return element("details.writes", { id, open, "data-key": id }, element("summary", {}, summary), ...content);
}

/** @param {Send} send */
export function connectHistoryControls(send) {
  document.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement) || !target.dataset.history) return;
    const [[name, values]] = Object.entries(JSON.parse(target.dataset.history));
    send(inHistory({ [name]: { ...values, value: target.value } }));
  });
}
