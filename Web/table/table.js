/** @import { Coordinate, Row, Screen, Send } from "../types.d.ts" */
import { inputFor } from "../cards/form.js";
import { button, icon, iconButton, swatch } from "../core/controls.js";
import { byId, element, render, toggleDialog } from "../core/dom.js";
import { formatCount, formatShown, plural } from "../core/format.js";
import { Scroller } from "../core/scroller.js";

const ROW_HEIGHT = 32;
/** Before the fields, a row has a cell that ticks it and one that opens it. */
const FIRST_FIELD = 2;
/** @type {Record<string, number>} */
const WIDTHS = { text: 168, number: 112, time: 168, boolean: 96 };

/** The active layer's records with all their fields, to sort, tick and edit in place. */
export class RecordTable {
  /** @type {Screen | null} */
  #screen = null;
  /** The cell that the keyboard is at. */
  #cursor = { row: 0, column: FIRST_FIELD };
  /** What has been typed in the open cell, which outlasts its being scrolled away. @type {string | undefined} */
  #draft;
  /** What is typed between asking for a cell's editor and its coming. @type {{ text: string, isEntered: boolean } | null} */
  #early = null;
  /** The row that was last ticked, from which Shift ticks a run. @type {string | undefined} */
  #anchor;
  #scroller;
  #send;

  /**
   * @param {Send} send
   * @param {(at: Coordinate | null | undefined) => void} highlightOnMap
   */
  constructor(send, highlightOnMap) {
    const [grid, rows] = [byId("grid"), byId("grid-rows")];
    const drawRows = this.#drawRows.bind(this);
    this.#send = send;
    this.#scroller = new Scroller(
      { scroller: grid, rows, rowHeight: ROW_HEIGHT, headHeight: ROW_HEIGHT, drawRows },
      send,
    );
    const point = (/** @type {Event} */ { target }) =>
      highlightOnMap(this.#scroller.row(cellOf(target)?.id)?.coordinate);
    for (const start of ["mouseover", "focusin"]) rows.addEventListener(start, point);
    for (const end of ["mouseleave", "focusout"]) rows.addEventListener(end, () => highlightOnMap(null));
    // A first press goes to a field's cell, and a second edits it, however much later.
    let wasFocused = false;
    rows.addEventListener("pointerdown", ({ target }) => wasFocused = cellOf(target)?.node === document.activeElement);
    rows.onclick = ({ target, shiftKey, detail }) => {
      const cell = cellOf(target);
      if (cell && (cell.column < FIRST_FIELD || wasFocused || detail > 1)) this.#press(cell, shiftKey);
    };
    rows.addEventListener("focusin", ({ target }) => this.#cursor = cellOf(target) ?? this.#cursor);
    rows.oninput = ({ target }) => this.#draft = /** @type {HTMLInputElement} */ (target).value;
    rows.addEventListener("focusout", ({ target }) => {
      if (!(target instanceof Element && target.matches("[data-field]"))) return;
      // Leaving a cell saves it. An editor that has been scrolled away or replaced has not been left.
      setTimeout(() => target.isConnected && document.activeElement !== target && this.#save(target));
    });
    grid.onkeydown = (event) => this.#followKey(event);
    byId("new-field").onsubmit = (event) => {
      event.preventDefault();
      const [name, type] = ["field-name", "field-type"].map((id) => /** @type {HTMLInputElement} */ (byId(id)).value);
      send({ fieldAdded: { name, type } });
    };
  }

  /** @param {Screen} screen */
  draw(screen) {
    const { state, list } = screen;
    const wasShown = !byId("records").hidden;
    byId("records").hidden = !state.showsTable;
    document.body.classList.toggle("has-records", state.showsTable);
    drawFieldForm(screen);
    if (!state.showsTable) return;
    const isNewEditor = Boolean(state.cellForm) && !this.#screen?.state.cellForm;
    if (!state.cellForm) this.#draft = undefined;
    const hadFocus = byId("grid-rows").contains(document.activeElement) || document.activeElement === byId("grid");
    this.#screen = screen;
    drawHead(screen);
    byId("grid").ariaRowCount = String(list.total + 1);
    byId("grid").style.setProperty(
      "--columns",
      `34px 34px ${list.sorts.map(({ type }) => `${WIDTHS[type]}px`).join(" ")}`,
    );
    drawColumns(screen);
    this.#scroller.draw(screen);
    const early = screen.actions.at(-1)?.cellPressed ? this.#early : null;
    if (early) this.#early = null;
    const editor = /** @type {HTMLElement | null} */ (byId("grid-rows").querySelector("[data-field]"));
    if (editor && isNewEditor) {
      editor.focus();
      if (editor instanceof HTMLInputElement) editor.select();
      // A list or a date is picked, so the keys could not be put into it.
      if (early?.text && editor.matches("textarea, input:not([type])")) {
        /** @type {HTMLInputElement} */ (editor).value = this.#draft = early.text;
        if (early.isEntered) this.#save(editor);
      }
    } else if (hadFocus && !editor && !state.bulkEdit) this.#focusCursor();
    else if (!wasShown && screen.actions.at(-1)?.tableToggled) byId("grid").focus();
  }

  /** @param {string | null} id */
  highlight(id) {
    for (const row of byId("grid-rows").children) row.classList.toggle("pointed", row.getAttribute("data-key") === id);
  }

  /** @param {string} text */
  showProblem(text) {
    this.#early = null;
    if (this.#screen) drawHead(this.#screen, text);
  }

  /**
   * @param {NonNullable<ReturnType<cellOf>>} cell
   * @param {boolean} isRun
   */
  #press({ id, column }, isRun) {
    const { list, state, isReadOnly } = /** @type {Screen} */ (this.#screen);
    if (column === 1) return this.#send({ recordSelected: { id } });
    if (column >= FIRST_FIELD) {
      if (
        isReadOnly ||
        state.cellForm?.id === id && state.cellForm.entries[0].field === list.sorts[column - FIRST_FIELD].name
      ) return;
      this.#early = { text: "", isEntered: false };
      return this.#send({ cellPressed: { id, field: list.sorts[column - FIRST_FIELD].name } });
    }
    const ids = list.rows.map((row) => row.id);
    const ends = [ids.indexOf(id), ids.indexOf(isRun && ids.includes(this.#anchor ?? "") ? this.#anchor ?? "" : id)];
    this.#anchor = id;
    this.#send({ ticksToggled: { ids: ids.slice(Math.min(...ends), Math.max(...ends) + 1) } });
  }

  /** @param {Element} editor */
  #save(editor) {
    const input = /** @type {HTMLInputElement} */ (editor);
    if (input.validity.badInput) return this.showProblem(`${input.ariaLabel} is not a whole date that exists.`);
    this.#send({ cellEntered: { text: this.#draft } });
  }

  /** @param {KeyboardEvent} event */
  #followKey(event) {
    const [target, cell] = [/** @type {Element} */ (event.target), cellOf(event.target)];
    if (target.matches("[data-field]")) {
      if (event.key !== "Enter" || event.shiftKey) return;
      event.preventDefault();
      return this.#save(target);
    }
    if (target.closest("#columns")) return;
    const isText = event.key.length === 1 && !event.ctrlKey && !event.metaKey;
    // As in a spreadsheet, typing on a cell replaces what it holds.
    if (!this.#early && isText && !" /".includes(event.key) && cell && cell.column >= FIRST_FIELD) {
      this.#press(cell, false);
    }
    if (this.#early && (isText || event.key === "Enter")) {
      if (isText) this.#early.text += event.key;
      else this.#early.isEntered = true;
      event.stopPropagation();
      return event.preventDefault();
    }
    const sideways = { ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? 0;
    const row = this.#scroller.follow(event, this.#cursor.row);
    if (sideways || row !== undefined) {
      const last = FIRST_FIELD + (this.#screen?.list.sorts.length ?? 0) - 1;
      this.#cursor = {
        row: row ?? this.#cursor.row,
        column: Math.max(0, Math.min(last, this.#cursor.column + sideways)),
      };
      this.#focusCursor(Boolean(sideways));
    } else if (cell && [" ", "Enter", "F2"].includes(event.key)) {
      this.#press(event.key === " " ? { ...cell, column: 0 } : cell, event.shiftKey);
    } else return;
    event.preventDefault();
  }

  /** A distant row has not been loaded yet, so the grid keeps the focus until it comes. */
  #focusCursor(scrolls = false) {
    const cell = this.#scroller.elementOf(this.#cursor.row)?.children[this.#cursor.column];
    (/** @type {HTMLElement} */ (cell ?? byId("grid"))).focus({ preventScroll: true });
    if (scrolls) cell?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /**
   * @param {Row[]} rows
   * @param {number} first
   */
  #drawRows(rows, first) {
    if (!this.#screen) return;
    const { state: { ticked, selection, cellForm }, list: { sorts } } = this.#screen;
    const stop = rows[this.#cursor.row - first] ?? rows[this.#scroller.firstRow - first];
    const [entry, ticks] = [cellForm?.entries[0], new Set(ticked)];
    const rowOf = (/** @type {Row} */ row, /** @type {number} */ index) => {
      const cell = (/** @type {number} */ column) => ({
        role: "gridcell",
        tabindex: row === stop && column === this.#cursor.column ? 0 : -1,
      });
      const [isTicked, title] = [ticks.has(row.id), formatShown(row.title)];
      return element(
        "div",
        {
          role: "row",
          "data-key": row.id,
          "aria-rowindex": first + index + 2,
          "aria-selected": isTicked,
          "aria-current": row.id === selection,
        },
        element(
          "div.tick",
          cell(0),
          element("input", { type: "checkbox", checked: isTicked, tabindex: -1, "aria-label": `Select ${title}` }),
        ),
        element(
          "div.open",
          { ...cell(1), "aria-label": `Open ${title}`, title: "Open" },
          swatch(row.colour),
          icon("open"),
        ),
        sorts.map(({ name, type }, column) =>
          element(
            "div",
            { ...cell(FIRST_FIELD + column), "data-type": type },
            entry?.field === name && cellForm?.id === row.id
              ? element(
                "div",
                { "data-editor": true, "data-key": "editor" },
                inputFor({ ...entry, text: this.#draft ?? entry.text }, { "aria-label": entry.label }),
              )
              : formatShown(row.cells?.[column]),
          )
        ),
      );
    };
    render(byId("grid-rows"), rows.map(rowOf));
  }
}

/** @param {EventTarget | null} target */
function cellOf(target) {
  const node = target instanceof Element ? target.closest("[role=gridcell]") : null;
  const row = node?.parentElement;
  if (!node || !row) return null;
  return {
    node,
    id: row.dataset.key ?? "",
    row: Number(row.ariaRowIndex) - 2,
    column: [...row.children].indexOf(node),
  };
}

/**
 * @param {Screen} screen
 * @param {string | undefined} problem
 */
function drawHead({ state, list, map }, problem = state.cellForm?.problem) {
  const count = state.ticked.length;
  render(
    byId("records-head"),
    element("strong", { id: "table-count" }, `${formatCount(list.total)} ${plural("record", list.total)}`),
    element(
      "span.quiet",
      { id: "table-scope" },
      `of ${state.activeLayerName}${map && state.listScope.view ? " in view" : ""}`,
    ),
    count > 0 &&
      button([element("span", {}, `${formatCount(count)} selected`), icon("close")], { ticksCleared: {} }, {
        class: "chip filter",
        id: "ticked",
        "data-key": "ticked",
        "aria-label": `Clear the selection of ${formatCount(count)}`,
      }),
    element(
      "div.line.writes",
      { "data-key": "actions" },
      button(count > 0 ? "Change selected…" : "Change all…", { bulkEditPressed: {} }, {
        disabled: count + list.total === 0,
      }),
      button("Add record", { addPressed: {} }),
      button("Add field", { addFieldPressed: {} }),
    ),
    iconButton("close", "Close the table", { tableToggled: {} }, { "data-key": "close" }),
    problem && element(
      "p.problem",
      { id: "cell-problem", role: "alert", "data-key": "problem" },
      `${problem} `,
      button("Discard", { cellEntered: {} }, { class: "plain" }),
    ),
  );
}

/** @param {Screen} screen */
function drawColumns({ list, state: { sort, sortsDescending } }) {
  render(
    byId("columns"),
    ["Selected", "Open"].map((label) => element("div", { role: "columnheader", "aria-label": label })),
    list.sorts.map(({ name, label, type }) =>
      element(
        "div",
        {
          role: "columnheader",
          "data-type": type,
          "aria-sort": name === sort ? sortsDescending ? "descending" : "ascending" : null,
        },
        button([element("span", {}, label), name === sort && icon(sortsDescending ? "down" : "up")], {
          columnPressed: { field: name },
        }, { title: label }),
      )
    ),
  );
}

/** @param {Screen} screen */
function drawFieldForm({ state: { fieldForm } }) {
  if (toggleDialog("new-field", Boolean(fieldForm))) render(byId("field-problem"), fieldForm?.problem);
  else byId("new-field").querySelector("form")?.reset();
}
