/** @import { Preview } from "../types.d.ts" */
import { route } from "../core/address.js";
import { button } from "../core/controls.js";
import { byId, element, render } from "../core/dom.js";
import { formatCount, plural } from "../core/format.js";

/** Shows how a source would be read, and sends the user's corrections to the import that waits for them. */
export class ImportPreview {
  #section = byId("preview");
  /** The id of the preview that waits for a decision. @type {string | null} */
  #id = null;
  /** What was changed while the last change was still being read. @type {Record<string, string>} */
  #changes = {};
  #isConfirmed = false;

  constructor() {
    byId("data").addEventListener("change", ({ target }) => {
      if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement) || !this.isOpen) return;
      if (!target.closest("#preview, #options")) return;
      const isOff = target instanceof HTMLInputElement && target.type === "checkbox" && !target.checked;
      this.#decide({ [target.name]: isOff ? "" : target.value }, false);
    });
    byId("options").onkeydown = (event) => {
      if (event.key !== "Enter" || !this.isOpen || !(event.target instanceof HTMLInputElement)) return;
      // Enter would start another import. Leaving the field sends its change.
      event.preventDefault();
      event.target.blur();
    };
    this.#section.onclick = ({ target }) => {
      if (!(target instanceof HTMLButtonElement)) return;
      if (target.dataset.answer) this.#decide(JSON.parse(target.dataset.answer), false);
      if (target.dataset.confirms) this.#decide({}, true);
    };
  }

  get isOpen() {
    return !this.#section.hidden;
  }

  /**
   * @param {string} id
   * @param {Preview} preview
   * @param {string} name The source's.
   * @param {number} waiting How many other sources are waiting their turn.
   */
  show(id, preview, name, waiting) {
    const { summaries, shownTable, controls, questions, warnings, problem, canImport } = preview;
    this.#id = id;
    if (this.#isConfirmed || Object.keys(this.#changes).length > 0) return this.#decide({}, this.#isConfirmed);
    const wasOpen = this.isOpen;
    this.#section.hidden = false;
    this.#section.ariaBusy = String(this.#section.classList.toggle("busy", false));
    render(
      this.#section,
      element(
        "div",
        { "data-key": "name" },
        element("h3", {}, name),
        summaries.map((line) => element("p.quiet", {}, line)),
      ),
      shownTable && element("p.quiet", {}, `This is ${shownTable}. What you choose applies to all of them.`),
      sampleOf(preview),
      questions.map(({ text, answers }) =>
        element(
          "div.question",
          { role: "group", "aria-label": text },
          element("strong", {}, text),
          answers.map(({ label, values }) => button(label, null, { "data-answer": values })),
        )
      ),
      problem && element("p.problem", { role: "alert" }, problem),
      element("div.grid", { "data-key": "controls" }, controls.flatMap(controlOf)),
      notesOf(warnings),
      element(
        "div.line",
        { "data-key": "buttons" },
        button("Import", null, { class: "primary", "data-confirms": true, disabled: !canImport }),
        waiting > 0 &&
          button(`Import all ${formatCount(waiting + 1)}`, null, {
            "data-confirms": true,
            "data-job": "all",
            disabled: !canImport,
          }),
        button(waiting > 0 ? "Skip" : "Cancel", null, { "data-job": "cancel" }),
      ),
    );
    if (problem?.includes("under Options")) byId("options").setAttribute("open", "");
    if (!wasOpen) this.#section.focus({ preventScroll: true });
  }

  close() {
    [this.#id, this.#changes, this.#isConfirmed, this.#section.hidden] = [null, {}, false, true];
    render(this.#section);
  }

  /**
   * @param {Record<string, string>} changes
   * @param {boolean} isConfirmed
   */
  #decide(changes, isConfirmed) {
    Object.assign(this.#changes, changes);
    this.#isConfirmed = isConfirmed;
    this.#section.ariaBusy = String(this.#section.classList.toggle("busy", true));
    if (!this.#id) return;
    const body = JSON.stringify({ changes: this.#changes, isConfirmed });
    // If the server has gone, the import's own request says so.
    fetch(route(`/ui/previews/${this.#id}`), { method: "POST", body }).catch(() => {});
    [this.#id, this.#changes] = [null, {}];
    if (isConfirmed) this.close();
  }
}

/** @param {string[]} warnings */
export function notesOf(warnings) {
  return warnings.length > 0 && element(
    "details.notes",
    { open: warnings.length < 4 },
    element("summary", {}, `${formatCount(warnings.length)} ${plural("note", warnings.length)}`),
    element("ul", {}, warnings.map((warning) => element("li", {}, warning))),
  );
}

/** @param {Preview} preview */
function sampleOf({ columns, chosenColumns, rows }) {
  /** @type {(tag: string, cells: string[]) => HTMLElement} */
  const rowOf = (tag, cells) =>
    element(
      "tr",
      {},
      cells.map((text, index) => element(tag, { "data-chosen": chosenColumns.includes(columns[index]) }, text)),
    );
  return columns.length > 0 && rows.length > 0 && element(
    "div.sample",
    { "data-key": "sample", tabindex: 0, role: "region", "aria-label": "The first records" },
    element("table", {}, rowOf("th", columns), rows.map((cells) => rowOf("td", cells))),
  );
}

/** @param {Preview["controls"][number]} control */
function controlOf({ name, label, options, chosen }) {
  const id = `preview-${name}`;
  // The browser knows the zones' names, and which is the user's.
  const zones = name === "zone"
    ? [...new Set([Intl.DateTimeFormat().resolvedOptions().timeZone, "UTC", ...Intl.supportedValuesOf("timeZone")])]
    : [];
  const all = [
    ...options,
    ...zones.map((zone) => ({ value: JSON.stringify([zone]), label: zone.replaceAll("_", " ") })),
  ];
  const selected = all.findIndex(({ value }) => value === chosen);
  return [
    element("label", { for: id, "data-key": `${id} label` }, label),
    element(
      "select",
      { id, name, "data-key": id },
      all.map(({ value, label }, index) => element("option", { value, selected: index === selected }, label)),
    ),
  ];
}
