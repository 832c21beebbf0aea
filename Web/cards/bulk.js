/** @import { Screen, Send } from "../types.d.ts" */
import { route } from "../core/address.js";
import { button } from "../core/controls.js";
import { byId, element, render, toggleDialog } from "../core/dom.js";
import { formatCount, plural } from "../core/format.js";
import { inputFor } from "./form.js";
import { showNotice } from "./messages.js";
import { transfer } from "./transfer.js";

/** The dialog that changes or deletes many records at once, after it has said how many. */
export class BulkEdit {
  #dialog = /** @type {HTMLDialogElement} */ (byId("bulk"));
  /** @type {AbortController | null} */
  #running = null;
  #send;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
    // The server rolls back an edit whose request has gone.
    this.#dialog.addEventListener("close", () => this.#running?.abort());
  }

  /** @param {Screen} screen */
  draw({ state: { bulkEdit, timeZone } }) {
    // The form is made once, so that nothing disturbs what is being typed.
    if (bulkEdit && !this.#dialog.open) this.#dialog.replaceChildren(this.#formFor(bulkEdit, timeZone));
    toggleDialog("bulk", Boolean(bulkEdit));
  }

  /**
   * @param {NonNullable<Screen["state"]["bulkEdit"]>} records
   * @param {string} timeZone
   */
  #formFor(records, timeZone) {
    const { count, ids, form: { entries } } = records;
    const these = `${formatCount(count)} ${plural("record", count)}`;
    const field = /** @type {HTMLSelectElement} */ (
      element(
        "select",
        { id: "bulk-field" },
        entries.map(({ label }) => element("option", {}, label)),
        element("option", { selected: true, hidden: true }, "Choose a field"),
      )
    );
    const change = element("button.primary", { type: "submit", disabled: true }, `Change ${these}`);
    field.onchange = () => {
      byId("bulk-value").replaceWith(inputFor(entries[field.selectedIndex], { id: "bulk-value" }));
      change.removeAttribute("disabled");
    };
    const deletion = button(`Delete ${these}`, null, { class: "danger" });
    deletion.onclick = () => this.#run({ records, timeZone, change: { delete: {} } });
    const form = element(
      "form",
      { novalidate: true },
      element("h2", { id: "bulk-title" }, `Change ${these}`),
      element(
        "p.quiet",
        {},
        `These are ${ids.length > 0 ? "the selected ones" : "all that the table lists"}. It is one step to undo.`,
      ),
      element(
        "div.grid",
        {},
        [element("label", { for: "bulk-field" }, "Set"), field],
        [element("label", { for: "bulk-value" }, "To"), element("input", { id: "bulk-value", disabled: true })],
      ),
      element("div", { id: "bulk-status" }),
      element(
        "div.line",
        {},
        change,
        button("Cancel", { dismissed: {} }),
        deletion,
      ),
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      const { value: text, validity } = /** @type {HTMLInputElement} */ (byId("bulk-value"));
      const { field: name, label } = entries[field.selectedIndex];
      if (validity.badInput) showProblem(`${label} is not a whole date that exists.`);
      else this.#run({ records, timeZone, change: { set: { field: name, text } } });
    };
    return form;
  }

  /** @param {object} request */
  async #run(request) {
    if (this.#running) return;
    this.#running = new AbortController();
    /** @param {{ fraction: number }} progress */
    const show = ({ fraction }) =>
      render(byId("bulk-status"), element("progress", { value: fraction || null, "aria-label": "Editing" }));
    show({ fraction: 0 });
    try {
      const { summary } = await transfer(
        route("/ui/bulk-edit"),
        JSON.stringify(request),
        show,
        () => {},
        this.#running.signal,
      );
      if (this.#dialog.open) this.#send({ dismissed: {} });
      showNotice({ text: summary, offersUndo: true, isProblem: false });
    } catch (error) {
      showProblem(error instanceof Error ? error.message : String(error));
    } finally {
      this.#running = null;
    }
  }
}

/** @param {string} text */
function showProblem(text) {
  render(byId("bulk-status"), element("p.problem", { role: "alert" }, text));
}
