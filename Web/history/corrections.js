/** @import { Entry, History, Send } from "../types.d.ts" */
// The controls that correct one day's stays and trips.
import { button } from "../core/controls.js";
import { element } from "../core/dom.js";
import { formatDistance } from "../core/format.js";
import { disclosure, historyMenu, inHistory, MODES, placeOptions } from "./controls.js";

/**
 * @param {Entry} entry
 * @param {History} history
 * @param {boolean} inMiles
 */
export function correctionsOf({ start, end, number, place, parts }, { entries, choices }, inMiles) {
  if (!place) {
    return parts.map(({ mode, start, end, metres }, index) =>
      element(
        "div.line.writes",
        {},
        historyMenu(Object.entries(MODES), mode, { modeChosen: { start, end } }, {
          "aria-label": `Mode of part ${index + 1}`,
        }),
        element("span.quiet", {}, formatDistance(metres, inMiles)),
      )
    );
  }
  const [time, next] = [(start + end) / 2, entries.find((other) => other.number === (number ?? 0) + 1)];
  return [
    historyMenu(placeOptions(choices, inMiles), place, { stayReassigned: { time } }, {
      "aria-label": "Place",
      class: "writes",
    }),
    element(
      "div.line",
      {},
      button("All visits", inHistory({ placeChosen: { id: place } }), { class: "plain" }),
      next &&
        button("Merge with next", inHistory({ staysMerged: { from: time, through: (next.start + next.end) / 2 } }), {
          class: "plain writes",
        }),
      button("Not a stay", inHistory({ stayDeleted: { time } }), { class: "plain writes" }),
    ),
  ];
}

/**
 * @param {History} history
 * @param {boolean} inMiles
 */
export function stayForm({ day, choices }, inMiles) {
  const clock = (/** @type {string} */ name, /** @type {string} */ label) =>
    element("input", { type: "time", name, required: true, "aria-label": label });
  const places = [["", "At the middle of the map"], ...placeOptions(choices, inMiles)];
  return disclosure(
    "add-stay",
    "Add a stay",
    element(
      "form",
      { "data-day": day },
      element("div.line", { "data-editor": true }, clock("from", "From"), "to", clock("until", "Until")),
      element(
        "div.line",
        {},
        element(
          "select",
          { name: "place", "aria-label": "Where" },
          places.map(([value, label]) => element("option", { value }, label)),
        ),
        element("button.primary", { type: "submit" }, "Add"),
      ),
    ),
  );
}

/**
 * @param {HTMLFormElement} form
 * @param {Send} send
 */
export function submitStay(form, send) {
  const { from, until, place } = Object.fromEntries(new FormData(form));
  send(inHistory({ stayAdded: { day: form.dataset.day, from, until, place: place || null } }));
  form.reset();
}
