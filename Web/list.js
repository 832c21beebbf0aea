/** @import { Row, Screen, Send } from "./types.d.ts" */
import { byId, element } from "./dom.js";
import { formatTime, formatValue } from "./format.js";

/** @param {Row} row */
const title = (row) => row.name ?? (row.time ? formatTime(row.time) : `${row.layer} ${row.id.split("-")[1]}`);

/** @param {Row} row */
const filledFields = (row) => Object.entries(row.fields).filter(([, value]) => value !== null);

/**
 * @param {Screen} screen
 * @param {Send} send
 */
export function drawList({ frame, state, selected, hasMoreRows, info }, send) {
  const shown = frame.rows.some((row) => state.sort && state.sort in row.fields) ? state.sort : state.measure;
  const items = frame.rows.map((row) => {
    const extras = filledFields(row).filter(([name, value]) =>
      name !== shown && typeof value === "string" && value !== row.name && value !== row.time
    );
    const subtitle = [...(row.name && row.time ? [row.time] : []), ...extras.map(([, value]) => value)].slice(0, 3);
    const button = element(
      "button",
      "",
      element("span", "name", title(row)),
      element("span", "value", shown ? formatValue(row.fields[shown]) : ""),
      element("span", "quiet", subtitle.map(formatValue).join(" · ")),
    );
    button.dataset.id = row.id;
    button.setAttribute("aria-current", String(row.id === selected?.id));
    button.onclick = () => send({ recordSelected: { id: row.id } });
    return element("li", "", button);
  });
  const focused = byId("rows").querySelector("button:focus")?.getAttribute("data-id");
  // A write elsewhere must not replace a row between the press and the release of a click.
  if (element("ol", "", ...items).innerHTML !== byId("rows").innerHTML) byId("rows").replaceChildren(...items);
  /** @type {HTMLElement | null} */ (byId("rows").querySelector(`[data-id="${focused}"]`))?.focus({
    preventScroll: true,
  });
  byId("more").hidden = !hasMoreRows;
  byId("empty").hidden = items.length > 0;
  byId("empty").textContent = info.layers.length === 0
    ? "This store is empty. Add a file with “ambit import”."
    : state.filter
    ? "Nothing here matches the filter."
    : "Nothing to list here. Move the map, or choose Show all.";
}

/** @param {Row | null} row */
export function drawDetails(row) {
  byId("details").hidden = !row;
  if (!row) return;
  byId("details-title").textContent = title(row);
  const facts = filledFields(row).map(([name, value]) => [name, formatValue(value)]);
  if (row.time) facts.push(["Time", formatTime(row.time)]);
  if (row.lat !== null) facts.push(["Position", `${row.lat}, ${row.lon}`]);
  byId("details-fields").replaceChildren(
    ...facts.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]),
  );
}
