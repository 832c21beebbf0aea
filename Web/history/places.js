/** @import { History, PlaceRow, Visits } from "../types.d.ts" */
// The list of places, and the visits to one place or spot.
import { button, iconButton } from "../core/controls.js";
import { element } from "../core/dom.js";
import { formatClock, formatDays, formatDuration } from "../core/format.js";
import {
  counted,
  disclosure,
  historyMenu,
  inHistory,
  MODES,
  moreButton,
  placeButton,
  placeContent,
  placeOptions,
} from "./controls.js";

/**
 * @param {NonNullable<History["places"]>} places
 * @param {History["drawing"]["zones"]} zones
 */
export function placesOf({ count, rows, devices }, zones) {
  return [
    element("p.quiet.note", { id: "place-count", role: "status" }, `${counted(count, "place")} in view, by time spent`),
    ...rows.map(placeButton),
    moreButton(rows.length, count),
    disclosure(
      "devices",
      "People and vehicles",
      element("p.quiet", {}, "Devices with the same name here make one history."),
      devices.map(({ layer, name, person }) =>
        element(
          "label.line",
          { "data-key": `${layer} ${name}` },
          element("span", {}, name ? `${layer}: ${name}` : layer),
          element("input", {
            value: person,
            "data-typed": true,
            "data-history": { deviceAssigned: { layer, device: name } },
          }),
        )
      ),
    ),
    zones.length > 0 && disclosure(
      "zones",
      "Private zones",
      zones.map(({ name }) =>
        element(
          "div.line",
          { "data-key": name },
          element("span", {}, name),
          button("Remove", inHistory({ zoneRemoved: { name } }), {
            class: "plain danger",
            "aria-label": `Remove the zone ${name}`,
          }),
        )
      ),
    ),
  ];
}

/** @param {Visits} visits */
export function visitsHeading({ place }) {
  return element(
    "div.line",
    { id: "visits-head", "data-key": "visits-head" },
    iconButton("left", "Back", inHistory({ focusCleared: {} })),
    element("h2", { id: "visits-title", tabindex: "-1" }, place?.name ?? "When was I here?"),
  );
}

/**
 * @param {Visits} content
 * @param {boolean} inMiles
 */
export function visitsOf({ place, others, zone, count, visits }, inMiles) {
  const summary = place
    ? `${counted(count, "visit")}, ${formatDuration(place.seconds)} in all, since ${formatDays(place.first)}`
    : count > 0
    ? `${counted(count, "time")}, last on ${formatDays(visits[0].day)}`
    : "No stay or trip came here.";
  return [
    element("p.quiet.note", { id: "visit-count", role: "status" }, summary),
    ...place ? [placeEditor(place, others, zone, inMiles)] : others.map(placeButton),
    ...visits.map(({ day, start, end, startOffset, endOffset, name, mode }) =>
      button(
        [
          element("span.name", {}, formatDays(day, day)),
          element("span.value", {}, mode ? "Passed through" : formatDuration(end - start)),
          element(
            "span.quiet",
            {},
            formatClock(start, startOffset, day) +
              (mode
                ? ` · ${MODES[mode]}`
                : ` – ${formatClock(end, endOffset, day)}${!place && name ? ` · ${name}` : ""}`),
          ),
        ],
        inHistory({ dayChosen: { day } }),
        { class: "row wide visit", "data-key": String(start) },
      )
    ),
    moreButton(visits.length, count),
  ];
}

/**
 * The visited places that the search finds, as its first results.
 * @param {History | null} history
 */
export const placeResults = (history) =>
  (history?.matches ?? []).map((place) =>
    element("div.row.wide", {
      role: "option",
      id: `result-${place.id}`,
      "data-action": inHistory({ placeChosen: { id: place.id } }),
    }, placeContent(place))
  );

/**
 * @param {PlaceRow} place
 * @param {PlaceRow[]} others
 * @param {string | undefined} zone
 * @param {boolean} inMiles
 */
function placeEditor({ id, name, visits }, others, zone, inMiles) {
  return disclosure(
    "place-editor",
    "Rename, merge or hide",
    element("input", {
      id: "place-name",
      value: name,
      "aria-label": "Name",
      autocomplete: "off",
      "data-typed": true,
      "data-history": { placeRenamed: { id } },
    }),
    others.length > 0 &&
      historyMenu([["", "Merge into…"], ...placeOptions(others, inMiles)], "", { placeMerged: { id } }, {
        "aria-label": "Merge into",
      }),
    element(
      "div.line",
      {},
      button("Split in two", inHistory({ placeSplit: { id } }), { disabled: visits < 2 }),
      zone === undefined
        ? button("Keep out of exports", inHistory({ placeHidden: { id } }))
        : button("Allow in exports", inHistory({ zoneRemoved: { name: zone } })),
    ),
  );
}
