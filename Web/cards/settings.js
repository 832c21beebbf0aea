/** @import { Screen } from "../types.d.ts" */
/** @import { Child } from "../core/dom.js" */
import { button, menu } from "../core/controls.js";
import { byId, element, render, toggleDialog } from "../core/dom.js";

/**
 * Opens or closes a sheet. It returns whether the sheet is open.
 * @param {string} name
 * @param {Screen} screen
 */
export const showSheet = (name, { state }) => toggleDialog(name, state.sheet === name);

/** @param {Screen} screen */
export function drawSettings(screen) {
  const { settings, panel, sheet, state, tiles } = screen;
  if (state.sheet !== "settings" || !sheet) return showSheet("settings", screen);
  /** @type {(label: string, id: string, control: Child) => Child[]} */
  const row = (label, id, control) => [element("label", { for: id, "data-key": `${id} label` }, label), control];
  const named = (/** @type {string} */ id) => ({ id, "data-key": id });
  /** @type {[string, string][]} */
  const areas = panel.areas.map(({ value }) => [value, value]);
  if (settings.fixedArea && !panel.areas.some(({ value }) => value === settings.fixedArea)) {
    areas.unshift([settings.fixedArea, `${settings.fixedArea} (not in this layer)`]);
  }
  /** @type {[string, string][]} */
  const starts = [["lastView", "The last view"], ["lastArea", "The last area"], ["fixedArea", "A fixed area"]];
  render(
    byId("settings"),
    element(
      "header",
      {},
      element("h2", { id: "settings-title" }, "Settings"),
      button("Done", { sheetChosen: {} }, { class: "plain" }),
    ),
    element(
      "div.grid",
      {},
      row(
        "Start at",
        "start",
        menu(
          areas.length || settings.start !== "lastView" ? starts : starts.slice(0, 1),
          settings.start,
          { startChosen: {} },
          "start",
          named("start"),
        ),
      ),
      settings.start === "fixedArea" &&
        row(
          "Area",
          "start-area",
          menu(areas, settings.fixedArea, { startChosen: { start: "fixedArea" } }, "area", named("start-area")),
        ),
      row(
        "Units",
        "units",
        menu(
          [["", "As in my region"], ["metric", "Metres and kilometres"], ["imperial", "Feet and miles"]],
          settings.units,
          { unitsChosen: {} },
          "units",
          named("units"),
        ),
      ),
      row(
        "Base map",
        "base-map",
        element(
          "span.line",
          { "data-key": "base-map" },
          element("input", {
            id: "base-map",
            type: "checkbox",
            checked: Boolean(tiles) && settings.showsBaseMap,
            disabled: !tiles,
            "data-change": { baseMapToggled: {} },
            "data-value": "isOn",
          }),
          element(
            "span.quiet",
            {},
            tiles ? `From ${tiles.split("/")[2]}, which sees where you look` : "Ambit was started without one",
          ),
        ),
      ),
    ),
    sheet.roles.length > 0 && [
      element("h3", {}, `What the fields of “${state.activeLayerName}” are for`),
      element(
        "div.grid",
        {},
        sheet.roles.flatMap(({ role, field, choices }) => {
          /** @type {[string, string][]} */
          const options = choices.map(({ name, label }) => [name, label]);
          return row(
            role[0].toUpperCase() + role.slice(1),
            `role-${role}`,
            menu([["", "None"], ...options], field, { roleChosen: { role } }, "field", named(`role-${role}`)),
          );
        }),
      ),
    ],
    sheet.numericTexts.length > 0 && [
      element("h3", {}, "Numbers that are kept as text"),
      ...sheet.numericTexts.map(({ name, label, oddValue }) =>
        element(
          "div.line.source",
          {},
          element(
            "div",
            {},
            element("span", {}, label),
            oddValue && element("span.quiet", {}, `“${oddValue}” is not a number`),
          ),
          button("Make it a number", { fieldMadeNumeric: { field: name } }, { "aria-label": `Make ${label} a number` }),
        )
      ),
    ],
    settings.pictureHosts.length > 0 && [
      element("h3", {}, "Pictures may come from"),
      ...settings.pictureHosts.map((host) =>
        element(
          "div.line.source",
          {},
          element("span", {}, host),
          button("Remove", { pictureHostToggled: { host, isAllowed: false } }, { "aria-label": `Remove ${host}` }),
        )
      ),
    ],
  );
  showSheet("settings", screen);
}
