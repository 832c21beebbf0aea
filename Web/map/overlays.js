/** @import { Screen } from "../types.d.ts" */
// What floats above the map.
import { button, iconButton } from "../core/controls.js";
import { byId, element, render } from "../core/dom.js";
import { formatDistance, usesMiles } from "../core/format.js";
import { drawLegend } from "./legend.js";

const TOOLS = {
  area: "Filter by an area",
  circle: "Filter by a circle",
  ruler: "Measure a distance",
  line: "Draw a line",
  polygon: "Draw a polygon",
};

/** @param {Screen} screen */
export function drawOverlays(screen) {
  const { state, panel, canUndo, canRedo } = screen;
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
      iconButton("locate", "Find where I am", null, { id: "locate" }),
    ),
    element(
      "div.group",
      {},
      iconButton("drop", "Style", { sheetChosen: { sheet: state.sheet === "style" ? null : "style" } }, {
        "aria-pressed": state.sheet === "style",
      }),
      iconButton("pencil", "Draw and measure", null, {
        popovertarget: "drawing-tools",
        "data-active": Boolean(state.sketch),
      }),
      iconButton("picture", "Save as a picture", null, { id: "save-picture" }),
      iconButton("pin", "Add a pin", { addPressed: {} }, { "aria-pressed": state.isAddingPin }),
    ),
    (canUndo || canRedo) && element(
      "div.group",
      {},
      iconButton("undo", "Undo", { undoPressed: {} }, { disabled: !canUndo }),
      iconButton("redo", "Redo", { redoPressed: {} }, { disabled: !canRedo }),
    ),
  );
  render(
    byId("drawing-tools"),
    Object.entries(TOOLS).map(([tool, label]) =>
      button(label, { toolChosen: { tool } }, {
        class: tool === "line" || tool === "polygon" ? "writes" : null,
        popovertarget: "drawing-tools",
        popovertargetaction: "hide",
      })
    ),
  );
  drawHint(screen);
  drawLegend(screen);

  byId("welcome").hidden = panel.layers.length > 0 || state.isAddingPin || Boolean(state.form ?? state.sketch);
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

/** @param {Screen} screen */
function drawHint({ state: { isAddingPin, sketch }, overlays: { hint, metres, canFinish }, settings }) {
  const tool = sketch?.tool;
  byId("hint").hidden = !isAddingPin && !sketch;
  render(
    byId("hint"),
    metres === undefined
      ? element("span", {}, hint ?? "Choose a spot for the pin")
      : element("strong", { id: "length" }, formatDistance(metres, usesMiles(settings.units))),
    tool && tool !== "ruler" && tool !== "circle" &&
      button(tool === "reshape" ? "Save" : "Finish", { sketchFinished: {} }, {
        class: "primary",
        disabled: !canFinish,
        "data-key": "finish",
      }),
    button(tool === "ruler" ? "Done" : "Cancel", { dismissed: {} }, { class: "plain", "data-key": "cancel" }),
  );
}
