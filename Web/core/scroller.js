/** @import { Row, Screen, Send } from "../types.d.ts" */

/** How many rows are drawn beyond each edge, so that a scroll finds them there. */
const SPARE_ROWS = 6;
/** Browsers cannot lay out anything much taller, so a longer list's scroll bar moves it several rows to the pixel. */
const TALLEST = 8_000_000;

/** @type {(key: string, value: unknown) => unknown} */
const sortedKeys = (_, value) => value?.constructor === Object ? Object.entries(value).sort() : value;

/**
 * @typedef {object} Layout
 * @property {HTMLElement} scroller
 * @property {HTMLElement} rows Its parent is as tall as the whole list.
 * @property {number} rowHeight
 * @property {number} headHeight What stays at the top of the scroller, and so hides rows.
 * @property {(rows: Row[], first: number) => void} drawRows
 */

/** Scrolls through the screen's list. Only the rows in and near the scroller exist, however many it stands for. */
export class Scroller {
  #list = { total: 0, offset: 0, rows: /** @type {Row[]} */ ([]) };
  /** How far down the whole list the top of the scroller is, in pixels, and what the scroll bar says for that. */
  #position = { depth: 0, scrollTop: 0 };
  /** The list's layers, filters and order. When they change, it scrolls back to the top. */
  #identity = "";
  /** The height that shows rows, which is kept so that a redraw need not lay the page out to learn it. */
  #height = 800;
  /** The rows that have elements. */
  #drawn = { first: 0, end: 0, rows: this.#list.rows };
  #layout;
  #send;

  /**
   * @param {Layout} layout
   * @param {Send} send
   */
  constructor(layout, send) {
    const { scroller, rowHeight, headHeight } = this.#layout = layout;
    this.#send = send;
    new ResizeObserver(([{ contentRect }]) => {
      // While it is hidden, another view has the list.
      if (contentRect.height === 0) return void (this.#identity = "");
      this.#height = contentRect.height - headHeight;
      this.#moveTo(this.#position.depth, false);
    }).observe(scroller);
    scroller.onscroll = () => {
      if (scroller.scrollTop !== this.#position.scrollTop) this.#moveTo(scroller.scrollTop * this.#scrollScale, false);
    };
    scroller.addEventListener("wheel", (event) => {
      if (this.#scrollScale === 1 || event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) return;
      event.preventDefault();
      this.#moveTo(this.#position.depth + event.deltaY * (event.deltaMode ? rowHeight : 1));
    }, { passive: false });
  }

  /** @param {Screen} screen */
  draw({ list, state }) {
    this.#list = { total: list.total, offset: list.offset, rows: list.rows };
    const extent = /** @type {HTMLElement} */ (this.#layout.rows.parentElement);
    extent.style.height = `${Math.min(TALLEST, list.total * this.#layout.rowHeight)}px`;
    const { activeLayerName, hiddenLayers, filters, search, location, sort, sortsDescending, listScope } = state;
    const view = (listScope.view ?? listScope.fixes) && state.camera;
    const identity = JSON.stringify(
      [activeLayerName, hiddenLayers, filters, search, location, sort, sortsDescending, listScope, view],
      sortedKeys,
    );
    const depth = identity === this.#identity ? this.#position.depth : 0;
    this.#identity = identity;
    this.#moveTo(list.revealedRow === undefined ? depth : this.#depthShowing(list.revealedRow, depth));
  }

  get firstRow() {
    return Math.floor(this.#position.depth / this.#layout.rowHeight);
  }

  /** @param {string | null | undefined} id */
  row(id) {
    return this.#list.rows.find((row) => row.id === id);
  }

  /**
   * Scrolls to the row that a key leads to, and returns its number. Its element may be yet to come.
   * @param {KeyboardEvent} event
   * @param {number} current
   */
  follow(event, current) {
    const page = Math.floor(this.#height / this.#layout.rowHeight);
    const step =
      { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity }[event.key];
    if (step === undefined) return undefined;
    event.preventDefault();
    const row = Math.max(0, Math.min(this.#list.total - 1, current + step));
    this.#moveTo(this.#depthShowing(row, this.#position.depth));
    return row;
  }

  /** @param {number} row */
  elementOf(row) {
    return /** @type {Element | undefined} */ (this.#layout.rows.children[row - this.#drawn.first]);
  }

  get #scrollScale() {
    const [whole, shown] = [this.#list.total * this.#layout.rowHeight, this.#height];
    return whole > TALLEST ? (whole - shown) / (TALLEST - shown) : 1;
  }

  /** @param {number} depth */
  #moveTo(depth, movesScrollBar = true) {
    const [{ total, offset, rows }, { scroller, rowHeight }] = [this.#list, this.#layout];
    depth = Math.max(0, Math.min(depth, total * rowHeight - this.#height));
    // Reading or setting the scroll bar lays the page out, so one that is right already is left alone.
    const isRight = movesScrollBar && depth === this.#position.depth && (depth === 0 || this.#scrollScale === 1);
    if (movesScrollBar && !isRight) scroller.scrollTop = depth / this.#scrollScale;
    const scrollTop = isRight ? this.#position.scrollTop : scroller.scrollTop;
    this.#position = { depth, scrollTop };
    this.#drawRows();
    this.#layout.rows.style.top = `${
      this.#drawn.first * rowHeight - (this.#scrollScale === 1 ? 0 : depth - scrollTop)
    }px`;
    const lastRow = this.firstRow + Math.min(40, Math.ceil(this.#height / rowHeight));
    const nearsStart = offset > 0 && this.firstRow < offset + 8;
    const nearsEnd = offset + rows.length < total && lastRow > offset + rows.length - 10 && this.firstRow > offset + 25;
    if (nearsStart || nearsEnd) this.#send({ listScrolled: { row: this.firstRow } });
  }

  #drawRows() {
    const { offset, rows } = this.#list;
    const held = (/** @type {number} */ row) => Math.max(offset, Math.min(offset + rows.length, row));
    const [first, end] = [
      held(this.firstRow - SPARE_ROWS),
      held(this.firstRow + Math.ceil(this.#height / this.#layout.rowHeight) + SPARE_ROWS),
    ];
    if (first === this.#drawn.first && end === this.#drawn.end && rows === this.#drawn.rows) return;
    this.#drawn = { first, end, rows };
    this.#layout.drawRows(rows.slice(first - offset, end - offset), first);
  }

  /**
   * The scroll offset nearest to the given one at which a row is visible.
   * @param {number} row
   * @param {number} depth
   */
  #depthShowing(row, depth) {
    const { rowHeight } = this.#layout;
    return Math.min(row * rowHeight, Math.max(depth, (row + 1) * rowHeight - this.#height));
  }
}
