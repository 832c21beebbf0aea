/** @import { Coordinate, Row, Screen, Send } from "../types.d.ts" */
import { button, iconButton, menu, rowContent } from "../core/controls.js";
import { byId, element, render } from "../core/dom.js";
import { formatCount, formatDistance, formatShown, plural, usesMiles } from "../core/format.js";
import { Scroller } from "../core/scroller.js";

/** The list of records in the panel. */
export class List {
  /** @type {Screen | null} */
  #screen = null;
  #scroller;

  /**
   * @param {Send} send
   * @param {(at: Coordinate | null | undefined) => void} highlightOnMap
   */
  constructor(send, highlightOnMap) {
    const drawRows = this.#drawRows.bind(this);
    const layout = { scroller: byId("scroller"), rows: byId("rows"), rowHeight: 48, headHeight: 0, drawRows };
    const scroller = this.#scroller = new Scroller(layout, send);
    const point = (/** @type {Event} */ { target }) =>
      highlightOnMap(scroller.row(target instanceof Element ? target.closest("li")?.dataset.key : null)?.coordinate);
    for (const start of ["mouseover", "focusin"]) byId("rows").addEventListener(start, point);
    for (const end of ["mouseleave", "focusout"]) byId("rows").addEventListener(end, () => highlightOnMap(null));
    byId("scroller").onkeydown = (event) => {
      const row = scroller.follow(
        event,
        Number(document.activeElement?.closest("li")?.ariaPosInSet ?? scroller.firstRow) - 1,
      );
      if (row === undefined) return;
      // A distant row has not been loaded yet, so the scroller keeps the focus until the next key.
      (scroller.elementOf(row)?.querySelector("button") ?? byId("scroller")).focus({ preventScroll: true });
    };
  }

  /** @param {Screen} screen */
  draw(screen) {
    this.#screen = screen;
    drawHead(screen);
    if (screen.state.showsTable) return;
    this.#scroller.draw(screen);
    drawNothing(screen);
  }

  /** @param {string | null} id */
  highlight(id) {
    for (const item of byId("rows").children) item.classList.toggle("pointed", item.getAttribute("data-key") === id);
  }

  /**
   * @param {Row[]} rows
   * @param {number} first
   */
  #drawRows(rows, first) {
    if (!this.#screen) return;
    const { state: { selection }, list, settings } = this.#screen;
    const stop = rows.find((row) => row.id === selection) ?? rows[this.#scroller.firstRow - first] ?? rows[0];
    const valueOf = (/** @type {Row} */ { metres, value }) =>
      metres === undefined ? formatShown(value) : formatDistance(metres, usesMiles(settings.units));
    render(
      byId("rows"),
      rows.map((row, index) =>
        element(
          "li",
          { "data-key": row.id, "aria-posinset": first + index + 1, "aria-setsize": list.total },
          button(rowContent(row, valueOf(row)), { recordSelected: { id: row.id } }, {
            class: "row",
            "aria-current": row.id === selection,
            tabindex: row === stop ? 0 : -1,
          }),
        )
      ),
    );
  }
}

/** @param {Screen} screen */
function drawHead({ list, state, panel }) {
  /** @type {[string, string][]} */
  const sorts = list.sorts.map(({ name, label }) => [name, label]);
  const scope = state.listScope.spot ? "at this spot" : state.listScope.unplaced ? "without a position" : null;
  render(
    byId("list-head"),
    scope && element(
      "div.line.scope",
      { "data-key": "scope", role: "status" },
      element("strong", {}, `${formatCount(list.total)} ${plural("place", list.total)} ${scope}`),
      button(panel.isHistory ? "Back to days" : "Show all in view", { listScopeChosen: { scope: { view: {} } } }, {
        class: "plain",
      }),
    ),
    element(
      "div.line",
      { "data-key": "sort" },
      element("label", { for: "sort" }, "Sort by"),
      menu([["", list.plainOrder], ...sorts], state.sort, { sortChosen: {} }, "field", { id: "sort" }),
      state.sort &&
        iconButton(
          state.sortsDescending ? "down" : "up",
          state.sortsDescending ? "Descending. Reverse the order" : "Ascending. Reverse the order",
          { sortReversed: {} },
          { id: "reverse", "data-key": "reverse" },
        ),
      iconButton("filter", "Filter by a condition", null, { id: "filter-toggle", "data-key": "filter" }),
      state.listScope.fixes &&
        button("Days", { listScopeChosen: { scope: { view: {} } } }, { class: "plain", "data-key": "days" }),
    ),
  );
}

/** @param {Screen} screen */
function drawNothing({ list, panel, map }) {
  byId("nothing").hidden = list.total > 0;
  const isAllHidden = panel.layers.length > 0 && panel.layers.every((layer) => !layer.isVisible);
  const isEmpty = panel.counts.every((count) => count.total === 0);
  const [title, advice, way] = isAllHidden
    ? ["Every layer is switched off", "Tick one above to see it.", null]
    : isEmpty
    ? ["Nothing here yet", map ? "What is on the map will be listed here." : "Add the first item.", null]
    : panel.hasFilters
    ? [
      "Nothing matches",
      map ? "Loosen the filters, or move the map." : "Loosen the filters.",
      button("Clear filters", { filtersCleared: {} }),
    ]
    : panel.counts.some((count) => count.inView > 0)
    ? ["Only tracks are in view", "Choose a track's layer to list its fixes.", null]
    : ["Nothing in view", "Move the map, or zoom out.", button("Show everything", { showAllPressed: {} })];
  render(byId("nothing"), element("strong", {}, title), element("p.quiet", {}, advice), way);
}
