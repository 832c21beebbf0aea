/** @import { Screen, Send } from "../types.d.ts" */
import { rowContent } from "../core/controls.js";
import { byId, element, inputById, render } from "../core/dom.js";

/** The search field, and the results that drop from it. */
export class Search {
  #input = inputById("search");
  #active = 0;
  #shownFor = "";

  /** @param {Send} send */
  constructor(send) {
    this.#input.oninput = () => send({ searchTyped: { text: this.#input.value } });
    this.#input.onkeydown = (event) => {
      if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
      event.preventDefault();
      this.#activate(this.#active + (event.key === "ArrowDown" ? 1 : -1));
    };
    byId("search-form").onsubmit = (event) => {
      event.preventDefault();
      // The results on screen may be for older text, so the explorer picks the best one.
      if (this.#active === 0) send({ searchSubmitted: {} });
      else this.#options[this.#active]?.click();
    };
    // The field keeps the focus, so that its results are still there when the press ends.
    byId("results").onpointerdown = (event) => event.preventDefault();
  }

  /** @param {Screen} screen */
  draw({ results, state, actions }) {
    // The field is emptied if another action has cleared the search, perhaps in the very step in which it was typed.
    const typed = /** @type {{ text: string } | undefined} */ (actions.findLast((it) => it.searchTyped)?.searchTyped);
    if (state.search === "" && (typed?.text ?? this.#shownFor) !== "") this.#input.value = "";
    const isNew = state.search !== this.#shownFor;
    this.#shownFor = state.search;
    byId("results").hidden = !results;
    this.#input.ariaExpanded = String(Boolean(results));
    render(
      byId("results"),
      (results ?? []).map((row) =>
        element(
          "div.row",
          { role: "option", id: `result-${row.id}`, "data-action": { recordVisited: { id: row.id } } },
          rowContent(row, ""),
        )
      ),
      results?.length === 0 && element("p.quiet", { role: "status" }, `Nothing matches “${state.search.trim()}”.`),
    );
    this.#activate(isNew ? 0 : this.#active);
  }

  get #options() {
    return /** @type {HTMLElement[]} */ ([...byId("results").querySelectorAll("[role=option]")]);
  }

  /** @param {number} index */
  #activate(index) {
    const options = this.#options;
    this.#active = options.length ? (index + options.length) % options.length : 0;
    options.forEach((option, position) => option.ariaSelected = String(position === this.#active));
    this.#input.setAttribute("aria-activedescendant", options[this.#active]?.id ?? "");
  }
}
