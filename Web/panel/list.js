/** @import { Coordinate, Row, Screen, Send } from "../types.d.ts" */
import { button, iconButton, menu, rowContent } from "../core/controls.js";
import { byId, element, render } from "../core/dom.js";
import { formatCount, formatShown, plural } from "../core/format.js";

const ROW_HEIGHT = 48;
/** How many rows are drawn beyond each edge, so that a scroll finds them there. */
const SPARE_ROWS = 6;
/** Browsers cannot lay out anything much taller, so a longer list's scroll bar moves it several rows to the pixel. */
const TALLEST = 8_000_000;

/** The list. Only the rows in and near the scroller exist, however many it stands for. */
export class List {
  #scroller = byId("scroller");
  #list = { total: 0, offset: 0, rows: /** @type {Row[]} */ ([]) };
  /** How far down the whole list the top of the scroller is, in pixels, and what the scroll bar says for that. */
  #position = { depth: 0, scrollTop: 0 };
  /** The list's layers, filters and order. When they change, it scrolls back to the top. */
  #identity = "";
  /** @type {string | undefined} */
  #selection;
  /** The scroller's height, which is kept so that a redraw need not lay the page out to learn it. */
  #height = 800;
  /** The rows that have elements. */
  #drawn = { first: 0, end: 0, rows: this.#list.rows };
  #send;

  /**
   * @param {Send} send
   * @param {(at: Coordinate | null | undefined) => void} highlightOnMap
   */
  constructor(send, highlightOnMap) {
    this.#send = send;
    new ResizeObserver(([{ contentRect }]) => {
      this.#height = contentRect.height;
      this.#moveTo(this.#position.depth, false);
    }).observe(this.#scroller);
    this.#scroller.onscroll = () => {
      if (this.#scroller.scrollTop !== this.#position.scrollTop) {
        this.#moveTo(this.#scroller.scrollTop * this.#scrollScale, false);
      }
    };
    this.#scroller.addEventListener("wheel", (event) => {
      if (this.#scrollScale === 1) return;
      event.preventDefault();
      this.#moveTo(this.#position.depth + event.deltaY * (event.deltaMode ? ROW_HEIGHT : 1));
    }, { passive: false });
    const point = (/** @type {Event} */ { target }) => {
      const id = target instanceof Element && target.closest("li")?.dataset.key;
      highlightOnMap(this.#list.rows.find((row) => row.id === id)?.coordinate);
    };
    for (const start of ["mouseover", "focusin"]) byId("rows").addEventListener(start, point);
    for (const end of ["mouseleave", "focusout"]) byId("rows").addEventListener(end, () => highlightOnMap(null));
    this.#scroller.onkeydown = (event) => this.#followKey(event);
  }

  /** @param {Screen} screen */
  draw(screen) {
    const { list, state } = screen;
    this.#list = { total: list.total, offset: list.offset, rows: list.rows };
    drawHead(screen);
    byId("extent").style.height = `${Math.min(TALLEST, list.total * ROW_HEIGHT)}px`;
    this.#selection = state.selection;
    const identity = JSON.stringify([
      state.activeLayerName,
      state.hiddenLayers,
      state.filters,
      state.sort,
      state.sortsDescending,
      state.listScope,
      (state.listScope.view ?? state.listScope.fixes) && state.camera,
    ], sortedKeys);
    const depth = identity === this.#identity ? this.#position.depth : 0;
    this.#identity = identity;
    this.#moveTo(list.revealedRow === undefined ? depth : this.#depthShowing(list.revealedRow, depth));
    drawNothing(screen);
  }

  /** @param {string | null} id */
  highlight(id) {
    for (const item of byId("rows").children) item.classList.toggle("pointed", item.getAttribute("data-key") === id);
  }

  get #firstRow() {
    return Math.floor(this.#position.depth / ROW_HEIGHT);
  }

  get #scrollScale() {
    const [whole, shown] = [this.#list.total * ROW_HEIGHT, this.#height];
    return whole > TALLEST ? (whole - shown) / (TALLEST - shown) : 1;
  }

  /** @param {number} depth */
  #moveTo(depth, movesScrollBar = true) {
    const { total, offset, rows } = this.#list;
    depth = Math.max(0, Math.min(depth, total * ROW_HEIGHT - this.#height));
    const scrollTop = movesScrollBar && depth === this.#position.depth && this.#scrollScale === 1
      ? this.#position.scrollTop
      : this.#scroll(depth, movesScrollBar);
    this.#position = { depth, scrollTop };
    this.#drawRows();
    byId("rows").style.top = `${this.#drawn.first * ROW_HEIGHT - (this.#scrollScale === 1 ? 0 : depth - scrollTop)}px`;
    const lastRow = this.#firstRow + Math.min(40, Math.ceil(this.#height / ROW_HEIGHT));
    const nearsStart = offset > 0 && this.#firstRow < offset + 8;
    const nearsEnd = offset + rows.length < total && lastRow > offset + rows.length - 10 &&
      this.#firstRow > offset + 25;
    if (nearsStart || nearsEnd) this.#send({ listScrolled: { row: this.#firstRow } });
  }

  /**
   * @param {number} depth
   * @param {boolean} movesScrollBar
   */
  #scroll(depth, movesScrollBar) {
    if (movesScrollBar) this.#scroller.scrollTop = depth / this.#scrollScale;
    return this.#scroller.scrollTop;
  }

  #drawRows() {
    const { total, offset, rows } = this.#list;
    const held = (/** @type {number} */ row) => Math.max(offset, Math.min(offset + rows.length, row));
    const [first, end] = [
      held(this.#firstRow - SPARE_ROWS),
      held(this.#firstRow + Math.ceil(this.#height / ROW_HEIGHT) + SPARE_ROWS),
    ];
    if (first === this.#drawn.first && end === this.#drawn.end && rows === this.#drawn.rows) return;
    this.#drawn = { first, end, rows };
    const shown = rows.slice(first - offset, end - offset);
    const stop = shown.find((row) => row.id === this.#selection) ?? shown[this.#firstRow - first] ?? shown[0];
    render(
      byId("rows"),
      shown.map((row, index) =>
        element(
          "li",
          { "data-key": row.id, "aria-posinset": first + index + 1, "aria-setsize": total },
          button(rowContent(row, formatShown(row.value)), { recordSelected: { id: row.id } }, {
            class: "row",
            "aria-current": row.id === this.#selection,
            tabindex: row === stop ? 0 : -1,
          }),
        )
      ),
    );
  }

  /**
   * The scroll offset nearest to the given one at which a row is visible.
   * @param {number} row
   * @param {number} depth
   */
  #depthShowing(row, depth) {
    return Math.min(row * ROW_HEIGHT, Math.max(depth, (row + 1) * ROW_HEIGHT - this.#height));
  }

  /** @param {KeyboardEvent} event */
  #followKey(event) {
    const current = Number(document.activeElement?.closest("li")?.ariaPosInSet ?? this.#firstRow) - 1;
    const page = Math.floor(this.#height / ROW_HEIGHT);
    const step =
      { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    const row = Math.max(0, Math.min(this.#list.total - 1, current + step));
    this.#moveTo(this.#depthShowing(row, this.#position.depth));
    // A distant row has not been loaded yet, so the scroller keeps the focus until the next key.
    (byId("rows").children[row - this.#drawn.first]?.querySelector("button") ?? this.#scroller).focus({
      preventScroll: true,
    });
  }
}

/** @type {(key: string, value: unknown) => unknown} */
const sortedKeys = (_, value) => value?.constructor === Object ? Object.entries(value).sort() : value;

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
      menu([["", "Order added"], ...sorts], state.sort, { sortChosen: {} }, "field", { id: "sort" }),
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
