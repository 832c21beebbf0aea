/** @import { Screen, Send } from "./types.d.ts" */
import { drawChart } from "./chart.js";
import { byId } from "./dom.js";
import { formatCount } from "./format.js";
import { drawDetails, drawList } from "./list.js";

const filter = /** @type {HTMLInputElement} */ (byId("filter"));
const measure = /** @type {HTMLSelectElement} */ (byId("measure"));
const sort = /** @type {HTMLSelectElement} */ (byId("sort"));

/** The figures, chart and list beside the map. */
export class Panel {
  /** @type {string | null} */
  #appliedFilter = null;
  #send;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
    byId("show-all").onclick = () => send({ showAllPressed: {} });
    byId("reverse").onclick = () => send({ sortReversed: {} });
    byId("more").onclick = () => send({ moreRowsPressed: {} });
    byId("details-close").onclick = () => send({ recordSelected: {} });
    measure.onchange = () => send({ measureChosen: { field: measure.value || null } });
    sort.onchange = () => send({ sortChosen: { field: sort.value || null } });
    byId("filter-form").onsubmit = (event) => {
      event.preventDefault();
      send({ filterEntered: { text: filter.value } });
    };
    filter.oninput = () => {
      byId("filter-problem").hidden = true;
      if (!filter.value) send({ filterEntered: { text: "" } });
    };
  }

  /** @param {Screen} screen */
  draw(screen) {
    const { state } = screen;
    document.title = `${screen.title} – Ambit`;
    byId("title").textContent = screen.title;
    drawCounts(screen);

    // What is being typed is left alone.
    if (state.filter !== this.#appliedFilter && document.activeElement !== filter) filter.value = state.filter;
    this.#appliedFilter = state.filter;
    const example = screen.measures[0] ?? "";
    filter.placeholder = `Filter, such as ${/^[A-Za-z_]\w*$/.test(example) ? `${example} >= 100` : "name LIKE 'A%'"}`;
    if (screen.filterProblem) {
      byId("filter-problem").textContent = screen.filterProblem;
      byId("filter-problem").hidden = false;
    }

    byId("chart").hidden = screen.measures.length === 0;
    fillMenu(measure, "None", screen.measures, state.measure);
    drawChart(screen.frame);
    fillMenu(sort, "Order added", screen.sorts, state.sort);
    byId("reverse").hidden = !state.sort;
    byId("reverse").textContent = state.sortsDescending ? "↓ Descending" : "↑ Ascending";
    drawDetails(screen.selected);
    drawList(screen, this.#send);
  }
}

/** @param {Screen} screen */
function drawCounts({ frame, info }) {
  const kinds = [
    {
      count: frame.count,
      total: info.places + info.unplaced,
      one: info.bbox ? "place" : "record",
      many: info.bbox ? "places" : "records",
    },
    { count: frame.fixes, total: info.fixes, one: "fix", many: "fixes" },
    { count: frame.shape_count, total: info.shapes, one: "shape", many: "shapes" },
  ];
  const [first = kinds[0], ...others] = kinds.filter((kind) => kind.total > 0);
  const noun = (/** @type {typeof first} */ kind) => kind.count === 1 ? kind.one : kind.many;
  byId("count").textContent = formatCount(first.count);
  byId("count-noun").textContent = `${noun(first)}${info.bbox ? " in view" : ""}, of ${formatCount(first.total)}`;
  const notes = others.map((kind) => `${formatCount(kind.count)} ${noun(kind)} in view`);
  if (info.bbox && info.unplaced) notes.push(`${formatCount(info.unplaced)} without a position`);
  byId("other-counts").textContent = notes.join(" · ");
}

/**
 * Leaves the options alone unless they have changed, so that an open menu stays open.
 * @param {HTMLSelectElement} menu
 * @param {string} noneLabel
 * @param {string[]} names
 * @param {string | undefined} chosen
 */
function fillMenu(menu, noneLabel, names, chosen) {
  if (JSON.stringify([...menu.options].map((option) => option.value)) !== JSON.stringify(["", ...names])) {
    menu.replaceChildren(new Option(noneLabel, ""), ...names.map((name) => new Option(name, name)));
  }
  menu.value = chosen ?? "";
}
