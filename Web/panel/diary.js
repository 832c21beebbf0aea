/** @import { Coordinate, Entry, History, Screen, Send } from "../types.d.ts" */
import { eraseButton } from "../cards/recovery.js";
import { button, iconButton } from "../core/controls.js";
import { byId, element, inputById, render } from "../core/dom.js";
import {
  formatAge,
  formatClock,
  formatCount,
  formatDays,
  formatDistance,
  formatDuration,
  plural,
  usesMiles,
} from "../core/format.js";
import { keepInOrder, slider } from "./slider.js";

/** A history's days, or one day's stays and trips. It takes the list's place. */
export class Diary {
  #diary = byId("diary");
  /** @type {Entry[]} */
  #entries = [];
  #shownDays = "";

  /**
   * @param {Send} send
   * @param {(at: Coordinate | null | undefined) => void} highlightOnMap
   */
  constructor(send, highlightOnMap) {
    this.#diary.addEventListener("input", ({ target }) => {
      const [from, through] = [inputById("segment-low"), inputById("segment-high")];
      if (!keepInOrder(from, through, target)) return;
      send({ segmentNarrowed: { from: from.valueAsNumber, through: through.valueAsNumber } });
    });
    this.#diary.addEventListener("change", ({ target }) => {
      // While a year is being typed it passes through 0002, 0020 and 0202.
      if (target instanceof HTMLInputElement && target.id === "day" && target.value > "1000") {
        send({ daysChanged: { first: target.value, last: target.value } });
      }
    });
    this.#diary.onmouseover = ({ target }) => {
      const entry = this.#entries[Number(target instanceof Element && target.closest("li")?.dataset.index || NaN)];
      highlightOnMap(entry?.number ? entry.coordinate : null);
    };
    this.#diary.onmouseleave = () => highlightOnMap(null);
  }

  /**
   * @param {Screen} screen
   * @param {string} action
   */
  draw(screen, action) {
    const { history, state, settings, panel } = screen;
    this.#diary.hidden = !history || !state.listScope.view;
    document.body.classList.toggle("has-diary", !this.#diary.hidden);
    this.#entries = history?.entries ?? [];
    if (!history) return render(this.#diary);
    const inMiles = usesMiles(settings.units);
    render(
      this.#diary,
      dayPicker(history, panel.days),
      element(
        "div",
        { id: "diary-scroller" },
        element(
          "ol",
          { id: "entries" },
          history.entries.map((entry, index) => entryOf(entry, index, screen, action === "segmentNarrowed")),
        ),
        history.days.map(({ first, metres, places }) =>
          button(
            [
              element("span.name", {}, formatDays(first, first)),
              element("span.value", {}, formatDistance(metres, inMiles)),
              element("span.quiet", {}, places.join(" · ") || "On the move"),
            ],
            { daysChanged: { first, last: first } },
            { class: "row day", "data-key": first },
          )
        ),
        history.days.length > 0 && history.dayCount > history.days.length &&
          element("p.quiet.more", {}, "For earlier days, press the chart or pick a date."),
        history.dayCount === 0 &&
          element("p.quiet.more", {}, `No stay or trip is known of ${history.day ? "this day" : "these days"}.`),
      ),
    );
    const days = `${state.filters.firstDay} ${state.filters.lastDay}`;
    if (days !== this.#shownDays) byId("diary-scroller").scrollTop = 0;
    this.#shownDays = days;
    if (action === "segmentPressed") this.#diary.querySelector("li:has(.slider)")?.scrollIntoView({ block: "nearest" });
  }
}

/**
 * A line for each device, which leads to where it last was.
 * @param {History} history
 */
export function latestPositions({ latest }) {
  return latest.map(({ id, device, seconds, utcOffset }) =>
    button([element("i.swatch"), element("span", {}, `${device ?? "Latest"} · ${formatAge(seconds, utcOffset)}`)], {
      recordVisited: { id },
    }, { class: "plain latest-fix", "data-key": `latest ${device}` })
  );
}

/**
 * @param {History} history
 * @param {string[] | undefined} limits
 */
function dayPicker({ day, previousDay, nextDay }, limits) {
  const to = (/** @type {string | undefined} */ date) => ({ daysChanged: { first: date, last: date } });
  return element(
    "div.line",
    { id: "day-picker" },
    element("label", { for: "day" }, "Day"),
    element("input", { id: "day", type: "date", value: day ?? "", min: limits?.[0], max: limits?.[1] }),
    iconButton("left", "The day before", to(previousDay), { disabled: !previousDay }),
    iconButton("right", "The day after", to(nextDay), { disabled: !nextDay }),
    button("Fixes", { listScopeChosen: { scope: { fixes: {} } } }, {
      class: "plain",
      title: "List, measure and filter the fixes themselves",
    }),
  );
}

/**
 * @param {Entry} entry
 * @param {number} index
 * @param {Screen} screen
 * @param {boolean} isSliding
 */
function entryOf(
  { start, end, startOffset, endOffset, number, name, metres, gapMetres },
  index,
  { history, state: { segment }, settings },
  isSliding,
) {
  const isPicked = segment?.start === start && segment.end === end;
  const length = (/** @type {number} */ value) => formatDistance(value, usesMiles(settings.units));
  const clocks = `${formatClock(start, startOffset, history?.day)} – ${formatClock(end, endOffset, history?.day)}`;
  const fixes = history?.markedFixes ?? 0;
  return element(
    "li",
    { "data-key": `${start} ${number}`, "data-index": String(index), class: number ? "stay-entry" : "trip-entry" },
    button(
      [
        number
          ? element("i.number", {}, String(number))
          : element("i.way", { "data-gap": (gapMetres ?? 0) > (metres ?? 0) / 2 }),
        element("span.name", {}, number ? name ?? "Unnamed place" : length(metres ?? 0)),
        element("span.value", {}, formatDuration(end - start)),
        element(
          "span.quiet",
          {},
          clocks +
            (gapMetres ? ` · ${gapMetres > (metres ?? 0) * 0.99 ? "" : `${length(gapMetres)} with `}no fixes` : ""),
        ),
      ],
      { segmentPressed: { start, end } },
      { class: "row", "aria-current": isPicked, "aria-expanded": isPicked },
    ),
    isPicked && element(
      "div.plot.segment",
      {},
      slider({
        ids: ["segment-low", "segment-high"],
        labels: ["Marked from", "Marked until"],
        min: Math.floor(start),
        max: Math.ceil(end),
        step: 1,
        values: [segment.from, segment.through],
        isSliding,
      }),
      element(
        "div.line",
        {},
        element(
          "span.quiet",
          {},
          `${formatClock(segment.from, startOffset, history?.day)} – ${
            formatClock(segment.through, endOffset, history?.day)
          }`,
        ),
        button(`Delete ${formatCount(fixes)} ${plural("fix", fixes)}`, { segmentDeleted: {} }, {
          class: "plain danger",
          disabled: fixes === 0,
        }),
        fixes > 0 && eraseButton("Erase…", { segment: {} }),
      ),
    ),
  );
}
