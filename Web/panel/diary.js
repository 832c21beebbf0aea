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
import { connectHistoryControls, inHistory, MODES } from "../history/controls.js";
import { correctionsOf, stayForm, submitStay } from "../history/corrections.js";
import { placesOf, visitsHeading, visitsOf } from "../history/places.js";
import { reviewOf, saveCountries } from "../history/review.js";
import { keepInOrder, slider } from "./slider.js";

/** A history's days, one day's stays and trips, its places or its review. It takes the list's place. */
export class Diary {
  #diary = byId("diary");
  /** @type {History | null} */
  #history = null;
  #shown = "";

  /**
   * @param {Send} send
   * @param {(at: Coordinate | null | undefined) => void} highlightOnMap
   */
  constructor(send, highlightOnMap) {
    connectHistoryControls(send);
    this.#diary.onsubmit = (event) => {
      event.preventDefault();
      submitStay(/** @type {HTMLFormElement} */ (event.target), send);
    };
    this.#diary.onclick = ({ target }) => {
      if (target instanceof Element && target.id === "save-countries") saveCountries(this.#history?.review?.csv ?? "");
    };
    this.#diary.addEventListener("input", ({ target }) => {
      if (!(target instanceof HTMLInputElement && target.type === "range")) return;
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
      highlightOnMap(
        JSON.parse(target instanceof Element && target.closest("[data-at]")?.getAttribute("data-at") || "null"),
      );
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
    this.#history = history;
    if (!history) return render(this.#diary);
    const inMiles = usesMiles(settings.units);
    const [{ visits, places, review }, hadFocus] = [history, this.#diary.contains(document.activeElement)];
    render(
      this.#diary,
      visits ? visitsHeading(visits) : tabs(state.history.tab),
      !visits && !places && !review && dayPicker(history, panel.days),
      element(
        "div",
        { id: "diary-scroller", "data-key": "scroller" },
        visits
          ? visitsOf(visits, inMiles)
          : places
          ? placesOf(places, history.drawing.zones)
          : review
          ? reviewOf(review, history, screen)
          : daysOf(history, screen, action === "segmentNarrowed"),
      ),
    );
    const focus = JSON.stringify(visits && state.history.focus);
    const shown = [state.filters.firstDay, state.filters.lastDay, state.history.tab, focus].join();
    if (shown !== this.#shown) byId("diary-scroller").scrollTop = 0;
    // On a phone, the answer to a press on the map would be below the fold.
    if (visits && shown !== this.#shown) byId("diary-scroller").scrollIntoView({ block: "nearest" });
    this.#shown = shown;
    // The row that was pressed may have gone, and the keyboard's place with it.
    if (hadFocus && !this.#diary.contains(document.activeElement)) {
      this.#diary.querySelector("button")?.focus({ preventScroll: true });
    }
    if (action === "segmentPressed") this.#diary.querySelector("li:has(.slider)")?.scrollIntoView({ block: "nearest" });
  }
}

/** @param {string} chosen */
function tabs(chosen) {
  return element(
    "div",
    { id: "history-tabs", role: "group", "aria-label": "What to list", "data-key": "tabs" },
    Object.entries({ days: "Days", places: "Places", review: "Review" }).map(([value, label]) =>
      button(label, inHistory({ tabChosen: { value } }), { "aria-pressed": value === chosen })
    ),
  );
}

/**
 * @param {History} history
 * @param {Screen} screen
 * @param {boolean} isSliding
 */
function daysOf(history, screen, isSliding) {
  const inMiles = usesMiles(screen.settings.units);
  const nothing = history.daysElsewhere > 0
    ? "None of these days came here."
    : `No stay or trip is known of ${history.day ? "this day" : "these days"}.`;
  return [
    element(
      "ol",
      { id: "entries", "data-key": "entries" },
      history.entries.map((entry) => entryOf(entry, screen, isSliding)),
    ),
    ...history.days.map(({ first, metres, places }) =>
      button(
        [
          element("span.name", {}, formatDays(first, first)),
          element("span.value", {}, formatDistance(metres, inMiles)),
          element("span.quiet", {}, places.join(" · ") || "On the move"),
        ],
        { daysChanged: { first, last: first } },
        { class: "row wide day", "data-key": first },
      )
    ),
    history.days.length > 0 && history.dayCount > history.days.length &&
    element("p.quiet.more", {}, "For earlier days, press the chart or pick a date."),
    history.dayCount === 0 && element("p.quiet.more", {}, nothing),
    history.day !== undefined && stayForm(history, inMiles),
  ];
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
    { id: "day-picker", "data-key": "day-picker" },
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
 * @param {Screen} screen
 * @param {boolean} isSliding
 */
function entryOf(entry, { history, state: { segment }, settings }, isSliding) {
  const { start, end, startOffset, endOffset, coordinate, number, name, metres, gapMetres, parts } = entry;
  const isPicked = segment?.start === start && segment.end === end;
  const length = (/** @type {number} */ value) => formatDistance(value, usesMiles(settings.units));
  const clocks = `${formatClock(start, startOffset, history?.day)} – ${formatClock(end, endOffset, history?.day)}`;
  const longest = parts.toSorted((one, other) => other.metres - one.metres).at(0);
  const fixes = history?.markedFixes ?? 0;
  return element(
    "li",
    { "data-key": `${start} ${number}`, "data-at": number && coordinate, class: number ? "stay-entry" : "trip-entry" },
    button(
      [
        number ? element("i.number", {}, String(number)) : element("i.way", {
          "data-gap": (gapMetres ?? 0) > (metres ?? 0) / 2,
          style: `--colour: var(--category-${longest?.colour})`,
        }),
        element("span.name", {}, number ? name ?? "Unnamed place" : length(metres ?? 0)),
        element("span.value", {}, formatDuration(end - start)),
        element(
          "span.quiet",
          {},
          [clocks, ...parts.length > 0 ? [parts.map(({ mode }) => MODES[mode]).join(", ")] : []].join(" · ") +
            (gapMetres ? ` · ${gapMetres > (metres ?? 0) * 0.99 ? "" : `${length(gapMetres)} with `}no fixes` : ""),
        ),
      ],
      { segmentPressed: { start, end } },
      { class: "row", "aria-current": isPicked, "aria-expanded": isPicked },
    ),
    isPicked && element(
      "div.plot.segment",
      {},
      history && correctionsOf(entry, history, usesMiles(settings.units)),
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
