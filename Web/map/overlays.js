/** @import { Screen } from "../types.d.ts" */
// What floats above the map.
import { button, iconButton, swatch } from "../core/controls.js";
import { byId, element, render } from "../core/dom.js";

/** The colour of every category beyond the commonest few. */
const OTHER = 7;
const FLAGGED = 10;

/** @param {Screen} screen */
export function drawOverlays({ state, panel, map, canUndo, canRedo }) {
  render(
    byId("tools"),
    element(
      "div.group.zoom",
      {},
      iconButton("plus", "Zoom in", null, { id: "zoom-in" }),
      iconButton("minus", "Zoom out", null, { id: "zoom-out" }),
    ),
    element(
      "div.group",
      {},
      iconButton("frame", "Show everything", { showAllPressed: {} }),
      iconButton("pin", "Add a pin", { addPressed: {} }, { "aria-pressed": state.isAddingPin }),
    ),
    (canUndo || canRedo) && element(
      "div.group",
      {},
      iconButton("undo", "Undo", { undoPressed: {} }, { disabled: !canUndo }),
      iconButton("redo", "Redo", { redoPressed: {} }, { disabled: !canRedo }),
    ),
  );
  byId("hint").hidden = !state.isAddingPin;
  render(byId("hint"), "Choose a spot for the pin", button("Cancel", { dismissed: {} }, { class: "plain" }));

  const shown = new Set(map?.dots.map((dot) => dot[3]));
  const named = panel.categories.filter(({ colour = OTHER }) => colour < OTHER && shown.has(colour));
  const hasGaps = map?.lines.some((line) => line.kind === "gap");
  byId("legend").hidden = named.length === 0 && !hasGaps && !shown.has(FLAGGED);
  render(
    byId("legend"),
    named.map(({ colour = OTHER, value }) => element("li", {}, swatch(colour), element("span", {}, value))),
    shown.has(OTHER) && element("li", {}, swatch(OTHER), "Other"),
    hasGaps &&
      [element("li", {}, element("i.stroke"), "Recorded"), element("li", {}, element("i.stroke.gap"), "No fixes")],
    shown.has(FLAGGED) && element("li", {}, swatch(FLAGGED), "Flagged"),
  );

  byId("welcome").hidden = panel.layers.length > 0 || state.isAddingPin || Boolean(state.form);
  render(
    byId("welcome"),
    element("h2", {}, "Put something on the map"),
    element("p", {}, "Drop a file anywhere on this page: a spreadsheet, GeoJSON, GPX, KML, or your Google Timeline."),
    element(
      "div.line",
      {},
      button("Import a file or address…", { sheetChosen: { sheet: "data" } }, { class: "primary" }),
      button("Drop a pin", { addPressed: {} }),
    ),
  );
}
