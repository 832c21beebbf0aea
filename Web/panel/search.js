/** @import { Screen, Send } from "../types.d.ts" */
import { rowContent } from "../core/controls.js";
import { adopt, byId, element, inputById, render } from "../core/dom.js";
import { placeResults } from "../history/places.js";

/** The search field, and the best matches from anywhere, which are offered while it has the focus. */
export class Search {
  #input = inputById("search");
  /** The result that the arrow keys are at, or -1. */
  #active = -1;
  #shownFor = "";
  #hasMore = false;
  /** Asking the element would lay the page out at each letter. */
  #isScrolled = false;

  /** @param {Send} send */
  constructor(send) {
    const results = byId("results");
    this.#input.oninput = () => send({ searchTyped: { text: this.#input.value } });
    this.#input.onfocus = this.#input.onblur = ({ type }) => {
      results.classList.toggle("offered", type === "focus");
      if (this.#input.value) send({ resultsToggled: { areShown: type === "focus" } });
    };
    this.#input.onkeydown = (event) => {
      if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
      event.preventDefault();
      if (results.hidden) send({ resultsToggled: { areShown: true } });
      this.#activate(this.#active + (event.key === "ArrowDown" ? 1 : -1))?.scrollIntoView({ block: "nearest" });
    };
    byId("search-form").onsubmit = (event) => {
      event.preventDefault();
      if (this.#active < 0) send({ searchSubmitted: {} });
      else this.#options[this.#active]?.click();
    };
    // The field keeps the focus, so that its results are still there when the press ends.
    results.onpointerdown = (event) => event.preventDefault();
    results.onscroll = () => {
      this.#isScrolled = results.scrollTop > 0;
      if (!this.#hasMore || results.scrollHeight - results.scrollTop > 2 * results.clientHeight) return;
      this.#hasMore = false;
      send({ moreResultsWanted: {} });
    };
  }

  /** @param {Screen} screen */
  draw({ results, hasMoreResults, state, actions, map, history }) {
    // Another action may have set the search, perhaps in the very step in which something was typed.
    const typed = /** @type {{ text: string } | undefined} */ (actions.findLast((it) => it.searchTyped)?.searchTyped);
    const isTyping = document.activeElement === this.#input &&
      state.search === (typed?.text.slice(0, 200) ?? this.#shownFor);
    if (!isTyping && (state.search !== this.#shownFor || typed)) this.#input.value = state.search;
    const isNew = state.search !== this.#shownFor;
    [this.#shownFor, this.#hasMore] = [state.search, hasMoreResults];
    // Where there is room they lie over the map, so that the count and the charts can be seen to follow the typing.
    adopt(byId(map && matchMedia("(min-width: 761px)").matches ? "stage" : "search-form"), byId("results"));
    byId("results").hidden = !results;
    document.body.classList.toggle("has-results", Boolean(results));
    this.#input.ariaExpanded = String(Boolean(results));
    if (isNew && this.#isScrolled) byId("results").scrollTop = 0;
    render(
      byId("results"),
      results ? placeResults(history) : [],
      (results ?? []).map((row) =>
        element(
          "div.row",
          { role: "option", id: `result-${row.id}`, "data-action": { recordVisited: { id: row.id } } },
          rowContent(row, ""),
        )
      ),
      results?.length === 0 && !history?.matches.length &&
        element("p.quiet", { role: "status" }, `Nothing matches “${state.search.trim()}”.`),
    );
    this.#activate(isNew ? -1 : this.#active);
  }

  get #options() {
    return /** @type {HTMLElement[]} */ ([...byId("results").querySelectorAll("[role=option]")]);
  }

  /** @param {number} index */
  #activate(index) {
    const options = this.#options;
    this.#active = Math.max(-1, Math.min(options.length - 1, index));
    options.forEach((option, position) => option.ariaSelected = String(position === this.#active));
    this.#input.setAttribute("aria-activedescendant", options[this.#active]?.id ?? "");
    return /** @type {HTMLElement | undefined} */ (options[this.#active]);
  }
}
