/** @import { Action, Coordinate, Screen, Send } from "../types.d.ts" */
import { button, icon, iconButton, menu, swatch } from "../core/controls.js";
import { adopt, byId, element, render } from "../core/dom.js";
import { formatCount, formatDays, formatDistance, formatPhrase, plural, usesMiles } from "../core/format.js";
import { Chart } from "./chart.js";
import { Charts } from "./charts.js";
import { Diary, latestPositions } from "./diary.js";
import { Distances } from "./distances.js";
import { MoreFilters } from "./filters.js";
import { List } from "./list.js";
import { Search } from "./search.js";

/** The figures, controls and list beside the map. */
export class Panel {
  #parts;
  #overviewParts;
  /** @type {Screen["panel"] | null} */
  #drawn = null;
  #list;

  /**
   * @param {Send} send
   * @param {(at: Coordinate | null | undefined) => void} highlightOnMap
   */
  constructor(send, highlightOnMap) {
    this.#list = new List(send, highlightOnMap);
    this.#overviewParts = [new Chart(send), new Distances(send), new MoreFilters(send), new Charts(send)];
    this.#parts = [new Search(send), new Diary(send, highlightOnMap), this.#list];
    // A card starts below the chips.
    new ResizeObserver(([{ contentRect: { height } }]) =>
      document.body.style.setProperty("--filters-height", `${height && height + 8}px`)
    )
      .observe(byId("filters"));
    byId("grabber").onclick = () => byId("grabber").ariaExpanded = String(document.body.classList.toggle("tall-panel"));
  }

  /**
   * @param {Screen} screen
   * @param {string} action
   */
  draw(screen, action) {
    render(
      byId("header"),
      element("h1", {}, screen.title),
      !screen.map && iconButton("undo", "Undo", { undoPressed: {} }, { disabled: !screen.canUndo, "data-key": "undo" }),
      button("Import & export", { sheetChosen: { sheet: "data" } }, {
        class: "plain",
        id: "open-data",
        "data-key": "data",
      }),
      iconButton("settings", "Settings", { sheetChosen: { sheet: "settings" } }, { "data-key": "settings" }),
    );
    if (screen.panel !== this.#drawn) {
      this.#drawn = screen.panel;
      drawLayers(screen);
      drawFilters(screen);
      render(byId("overview"), headline(screen), areaMenu(screen), chips(screen));
      for (const part of this.#overviewParts) part.draw(screen, action);
    }
    drawActions(screen);
    for (const part of this.#parts) part.draw(screen, action);
  }

  /** @param {string | null} id */
  highlight(id) {
    this.#list.highlight(id);
  }
}

/** @param {Screen} screen */
function drawLayers({ panel, state }) {
  byId("layers").hidden = panel.layers.length < 2;
  render(
    byId("layers"),
    panel.layers.map(({ name, count, isVisible, isTable }) =>
      element(
        "span.layer",
        { "data-key": name, "data-active": name === state.activeLayerName },
        !isTable &&
          element("input", {
            type: "checkbox",
            checked: isVisible,
            "aria-label": `Show ${name}`,
            "data-action": { layerToggled: { name } },
          }),
        button(name, { layerChosen: { name } }, {
          "aria-current": name === state.activeLayerName,
          title: `Go to its ${formatCount(count)} ${plural("record", count)}`,
        }),
      )
    ),
  );
}

/** @param {Screen} screen */
function headline(screen) {
  const { panel, map, state, history } = screen;
  const [figure, caption] = figureOf(screen);
  /** @type {(text: string, action: Action) => HTMLElement} */
  const link = (text, action) => button(text, action, { class: "plain" });
  const notes = [
    ...panel.counts.slice(history ? 0 : 1).filter(({ inView }, index) => !history || index === 0 || inView > 0).map((
      { noun, inView },
      index,
    ) => `${formatCount(inView)} ${plural(noun, inView)}${history && index === 0 ? " in view" : ""}`),
    panel.unplaced > 0 &&
    link(`${formatCount(panel.unplaced)} without a position`, {
      listScopeChosen: { scope: state.listScope.unplaced ? { view: {} } : { unplaced: {} } },
    }),
    (panel.flagged > 0 || state.showsFlagged) &&
    link(`${state.showsFlagged ? "Hide" : "Show"} ${formatCount(panel.flagged)} flagged`, { flaggedToggled: {} }),
  ].filter(Boolean);
  return element(
    "div.headline",
    { "data-key": "headline" },
    element(
      "p",
      { role: "status" },
      element("strong", { id: "count" }, figure),
      " ",
      element("span", { id: "count-noun" }, caption),
    ),
    panel.hasFilters &&
      button(history ? "All days" : "Clear filters", { filtersCleared: {} }, { class: "plain", "data-key": "clear" }),
    !map && button("Add item", { addPressed: {} }, { class: "primary", "data-key": "add" }),
    notes.length > 0 &&
      element("p.quiet", { id: "other-counts" }, notes.flatMap((note, index) => index ? [" · ", note] : [note])),
    history && latestPositions(history),
  );
}

/**
 * The panel's largest figure, and what it is.
 * @param {Screen} screen
 */
function figureOf({ panel: { counts: [{ noun, inView, total }] }, map, history, settings }) {
  if (history) {
    const days = history.day
      ? formatDays(history.day)
      : `in ${formatCount(history.dayCount)} ${plural("day", history.dayCount)}${
        history.daysElsewhere > 0 ? " here" : ""
      }`;
    return [formatDistance(history.metres, usesMiles(settings.units)), days];
  }
  const caption = map
    ? `${plural(noun, inView)} in view`
    : inView === total
    ? plural(noun, inView)
    : `of ${formatCount(total)} ${plural(noun, total)}`;
  return [formatCount(inView), caption];
}

/**
 * Every filter as a chip that takes it away. They lie over the map, so that their coming and going moves no chart.
 * @param {Screen} screen
 */
function drawFilters({ panel: { filters }, map }) {
  adopt(byId(map ? "stage" : "figures"), byId("filters"));
  byId("filters").hidden = filters.length === 0;
  render(
    byId("filters"),
    filters.map(({ label, text, removal }) =>
      button([element("span", {}, `${label}: ${formatPhrase(text)}`), icon("close")], removal, {
        class: "chip filter",
        "aria-label": `Remove the filter ${label}: ${formatPhrase(text)}`,
        "data-key": JSON.stringify(removal, ["fieldFilterRemoved", "field"]) + label,
      })
    ),
  );
}

/** @param {Screen} screen */
function drawActions({ list, state, history }) {
  /** @type {[string, string][]} */
  const fields = list.sorts.filter(({ name }) => !state.charts.includes(name)).map(({ name, label }) => [name, label]);
  render(
    byId("panel-actions"),
    !history && [
      menu([["", "Add a chart"], ...fields], "", { chartAdded: {} }, "field", {
        id: "add-chart",
        "aria-label": "Add a chart",
      }),
      button("Table", { tableToggled: {} }, { "aria-pressed": state.showsTable }),
    ],
    button("Views", { sheetChosen: { sheet: "views" } }, { "data-key": "views" }),
  );
}

/** @param {Screen} screen */
function areaMenu({ panel, state }) {
  /** @type {[string, string][]} */
  const areas = panel.areas.map(({ value, count }) => [value, `${value} (${formatCount(count)})`]);
  return areas.length > 0 && element(
    "div.line",
    { "data-key": "area" },
    element("label", { for: "area" }, panel.areaLabel),
    menu(
      [["", `All (${formatCount(panel.activeLayerCount)})`], ...areas],
      state.filters.area,
      { areaChosen: {} },
      "name",
      {
        id: "area",
      },
    ),
  );
}

/** @param {Screen} screen */
function chips({ panel }) {
  // The chips keep their height, or the slider below would move while it is dragged.
  return (panel.categories.length > 0 || panel.categoriesFollowView) && element(
    "div",
    {
      id: "chips",
      role: "group",
      "aria-label": panel.categoryLabel,
      "data-key": "chips",
      "data-many": panel.categoriesFollowView,
    },
    panel.categories.map(({ value, count, total = 0, colour, isChosen }) =>
      button(
        [
          colour !== undefined && swatch(colour),
          element("span", {}, value || "None"),
          " ",
          element("small", { style: `min-width: ${formatCount(total).length}ch` }, formatCount(count)),
        ],
        { categoryToggled: { value } },
        { class: "chip", "aria-pressed": isChosen, "data-key": value, "data-empty": count === 0 },
      )
    ),
  );
}
