/** @import { Field, Screen } from "../types.d.ts" */
import { button, iconButton, menu, swatch } from "../core/controls.js";
import { byId, element, render, toggleDialog } from "../core/dom.js";

const COLOURS = ["Blue", "Orange", "Green", "Pink", "Sky blue", "Vermilion", "Yellow"];
/** @type {[string, string][]} */
const MARKS = [["automatic", "Density, then dots"], ["clusters", "Clusters, then dots"], ["density", "Density always"]];

/**
 * The active layer's style. It leaves the map free, so that each choice can be seen.
 * @param {Screen} screen
 */
export function drawStyle({ state, sheet, panel }) {
  if (state.sheet !== "style" || !sheet) return toggleDialog("style", false);
  /** @type {(label: string, part: "marks" | "colourBy" | "sizeBy" | "labelBy", options: [string, string][]) => HTMLElement[]} */
  const row = (label, part, options) => [
    element("label", { for: `style-${part}`, "data-key": `${part} label` }, label),
    menu(options, sheet.styles?.style[part], { styleChanged: { part } }, "value", {
      id: `style-${part}`,
      "data-key": part,
    }),
  ];
  /** @type {(none: string, fields: Field[]) => [string, string][]} */
  const choices = (
    none,
    fields,
  ) => [["", none], ...fields.map(({ name, label }) => /** @type {[string, string]} */ ([name, label]))];
  /** @type {[string, string][]} */
  const layers = panel.layers.filter(({ isVisible, isTable }) => isVisible && !isTable).map(({ name }) => [name, name]);
  const { style, hasPlaces, category, fields = [], numbers = [], values = [] } = sheet.styles ?? {};
  render(
    byId("style"),
    element(
      "header",
      {},
      element("h2", { id: "style-title" }, "Style"),
      iconButton("close", "Close the style", { sheetChosen: {} }),
    ),
    element(
      "div.grid",
      {},
      layers.length > 1 && [
        element("label", { for: "style-layer", "data-key": "layer label" }, "Layer"),
        menu(layers, state.activeLayerName, { layerChosen: {} }, "name", { id: "style-layer", "data-key": "layer" }),
      ],
      hasPlaces && row("Show as", "marks", MARKS),
      style && [
        ...row(
          "Colour by",
          "colourBy",
          choices(style.colour !== undefined ? "One colour" : category ? `Automatic (${category})` : "None", fields),
        ),
        element(
          "div.colours",
          { role: "group", "aria-label": "One colour", "data-key": "colours" },
          COLOURS.map((name, colour) =>
            button(swatch(colour), {
              styleChanged: { part: "colour", value: style.colour === colour ? null : String(colour) },
            }, {
              "aria-label": name,
              "aria-pressed": style.colour === colour,
            })
          ),
        ),
      ],
      hasPlaces && row("Size by", "sizeBy", choices("None", numbers)),
      style && row("Label by", "labelBy", choices("None", fields)),
    ),
    values.length > 0 && element(
      "div.value-colours",
      { "data-key": "values" },
      values.map(({ value, colour = 0 }) =>
        element(
          "label.line",
          { "data-key": value },
          swatch(colour),
          element("span", {}, value),
          menu(
            COLOURS.map((name, number) => [`${number}:${value}`, name]),
            `${colour}:${value}`,
            { styleChanged: { part: "valueColour" } },
            "value",
            { "aria-label": `Colour of ${value}` },
          ),
        )
      ),
    ),
    !style && element("p.quiet", {}, "Places and shapes have styles. Choose a layer of those."),
  );
  toggleDialog("style", true, false);
}
