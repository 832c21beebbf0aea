/** @import { FieldChart, Histogram, Screen, Send } from "../types.d.ts" */
import { iconButton, swatch } from "../core/controls.js";
import { byId, element, render } from "../core/dom.js";
import { formatCount, formatExact, formatFigure, formatShown } from "../core/format.js";
import { slider } from "./slider.js";

/** How long a playing chart stays at each bin, in milliseconds. */
const BEAT = 350;

/** The charts that the user has added. Each is also its field's filter. */
export class Charts {
  /** @type {FieldChart[]} */
  #charts = [];
  /** @type {number | undefined} */
  #beat;
  #send;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
    const root = byId("charts");
    root.oninput = ({ target }) => {
      const [chart, input] = [this.#chartOf(target), /** @type {HTMLInputElement} */ (target)];
      if (chart && input.type === "search") send({ valueSearchTyped: { field: chart.field.name, text: input.value } });
      if (!chart || input.type !== "range") return;
      const [low, high] = /** @type {HTMLInputElement[]} */ ([...input.parentElement?.querySelectorAll("input") ?? []]);
      // The handles stand on the bins' edges, and keep one bin between them.
      if (input === low) low.valueAsNumber = Math.min(low.valueAsNumber, high.valueAsNumber - 1);
      else high.valueAsNumber = Math.max(high.valueAsNumber, low.valueAsNumber + 1);
      this.#brush(chart, low.valueAsNumber, high.valueAsNumber - 1);
    };
    root.onchange = ({ target }) => {
      const inputs = target instanceof Element && target.closest(".limits")?.querySelectorAll("input");
      if (inputs) {
        send({
          limitsEntered: { field: this.#chartOf(target)?.field.name, low: inputs[0].value, below: inputs[1].value },
        });
      }
    };
    root.onpointerdown = (event) => this.#startBrushing(event);
  }

  /**
   * @param {Screen} screen
   * @param {string} action
   */
  draw({ panel: { charts }, state }, action) {
    const isAdded = charts.length > this.#charts.length && action === "chartAdded";
    this.#charts = charts;
    byId("charts").hidden = charts.length === 0;
    render(byId("charts"), charts.map((chart) => chartFor(chart, state, action === "chartBrushed")));
    if (isAdded) byId("charts").lastElementChild?.scrollIntoView({ block: "nearest" });
    // The next beat is timed from a screen, so a slow one is never outrun.
    if (!state.playingChart || action === "playAdvanced") this.#beat = void clearTimeout(this.#beat);
    if (state.playingChart) this.#beat ??= setTimeout(() => this.#send({ playAdvanced: {} }), BEAT);
  }

  /** @param {EventTarget | null} target */
  #chartOf(target) {
    const name = target instanceof Element && target.closest("section")?.dataset.key;
    return this.#charts.find(({ field }) => field.name === name);
  }

  /**
   * A run that reaches an end of the chart sets no limit there.
   * @param {FieldChart} chart
   * @param {number} first
   * @param {number} last
   */
  #brush({ field, histogram }, first, last) {
    const edges = histogram?.edges ?? [];
    const [low, below] = [first > 0 ? edges[first] : null, last < edges.length - 2 ? edges[last + 1] : null];
    this.#send({ chartBrushed: { field: field.name, low, below } });
  }

  /** @param {PointerEvent} event */
  #startBrushing(event) {
    const [bars, chart] = [
      event.target instanceof Element && event.target.closest(".bars"),
      this.#chartOf(event.target),
    ];
    if (!(bars instanceof HTMLElement) || !chart || event.button !== 0) return;
    const [{ left, width }, count] = [bars.getBoundingClientRect(), bars.children.length];
    const binAt = (/** @type {number} */ x) => Math.max(0, Math.min(count - 1, Math.floor((x - left) / width * count)));
    const start = binAt(event.clientX);
    let end = -1;
    const follow = (/** @type {PointerEvent} */ { clientX }) => {
      if (binAt(clientX) === end) return;
      end = binAt(clientX);
      this.#brush(chart, Math.min(start, end), Math.max(start, end));
    };
    bars.setPointerCapture(event.pointerId);
    bars.onpointermove = follow;
    // A finger that only scrolls the panel gets no "pointerup", and so chooses nothing.
    bars.onpointerup = follow;
    bars.onlostpointercapture = () => bars.onpointermove = bars.onpointerup = null;
  }
}

/**
 * @param {FieldChart} chart
 * @param {Screen["state"]} state
 * @param {boolean} isBrushing
 */
function chartFor(chart, state, isBrushing) {
  const { field: { name: field, label, type }, histogram, missing } = chart;
  const isPlaying = state.playingChart === field;
  return element(
    "section.chart",
    { "data-key": field, "aria-label": `Chart of ${label}` },
    element(
      "header.line",
      {},
      element("h3", {}, label),
      element("span.quiet.missing", {}, missing > 0 && `${formatCount(missing)} without`),
      histogram && type === "time" &&
        iconButton(isPlaying ? "pause" : "play", `${isPlaying ? "Pause" : "Play through"} ${label}`, {
          playToggled: { field },
        }),
      iconButton("close", `Remove the chart of ${label}`, { chartRemoved: { field } }),
    ),
    histogram ? plotOf(chart, histogram, isBrushing) : valuesOf(chart, state.chartSearches[field] ?? ""),
  );
}

/**
 * @param {FieldChart} chart
 * @param {Histogram} histogram
 * @param {boolean} isBrushing
 */
function plotOf(
  { field: { name, label } },
  { edges, counts, isOpen, chosen, limits, offsets, isLogarithmic },
  isBrushing,
) {
  const scale = isLogarithmic ? Math.log1p : Number;
  const [tallest, last] = [scale(Math.max(1, ...counts)), counts.length - 1];
  const areDays = offsets && edges.slice(1, -1).every((edge, index) => (edge + offsets[index + 1]) % 86_400 === 0);
  const names = edges.map((edge, index) =>
    offsets
      ? formatShown({ time: { seconds: edge, isBareDay: Boolean(areDays), utcOffset: offsets[index] } })
      : formatExact(edge)
  );
  const span = (/** @type {number} */ bin) =>
    bin === 0 && isOpen[0]
      ? `Under ${names[1]}`
      : `${names[bin]} ${bin === last && isOpen[1] ? "and over" : `to ${names[bin + 1]}`}`;
  const ids = ["from", "to"].map((end) => `${end}-${name}`);
  const limitLabels = [`${label} from`, `${label} ${offsets ? "before" : "under"}`];
  const short = (/** @type {number} */ edge) =>
    offsets || Math.abs(edges[edge]) < 1e6 ? names[edge] : formatFigure(edges[edge]);
  const ends = [short(0), isOpen[1] ? `${short(last)}+` : short(last + 1)];
  return element(
    "div.plot",
    {},
    element(
      "div.bars",
      { role: "img", "aria-label": `Histogram of ${label}` },
      counts.map((count, bin) =>
        element("i", {
          title: `${span(bin)}: ${formatCount(count)}`,
          "data-chosen": bin >= chosen[0] && bin <= chosen[1],
          style: `--height: ${count ? Math.max(4, Math.round(100 * scale(count) / tallest)) : 0}%`,
        })
      ),
    ),
    slider({
      ids,
      labels: [`First bin of ${label}`, `Last bin of ${label}`],
      min: 0,
      max: counts.length,
      step: 1,
      values: chosen.length > 0 ? [chosen[0], chosen[1] + 1] : [0, 0],
      texts: names,
      isSliding: isBrushing && ids.includes(document.activeElement?.id ?? ""),
    }),
    element(
      "div.limits.quiet",
      {},
      limits.flatMap((value, end) => [
        end > 0 && element("span", {}, isLogarithmic ? "log scale" : ""),
        element("input", {
          value,
          placeholder: ends[end],
          "aria-label": limitLabels[end],
          "data-typed": true,
          autocomplete: "off",
        }),
      ]),
    ),
  );
}

/**
 * @param {FieldChart} chart
 * @param {string} search
 */
function valuesOf({ field: { name: field, label, type }, values, moreValues }, search) {
  const most = Math.max(1, ...values.map(({ count }) => count));
  return [
    (values.length > 8 || search !== "") &&
    element("input", {
      type: "search",
      value: search,
      placeholder: "Find a value",
      "aria-label": `Find a value of ${label}`,
      "data-typed": true,
      "data-key": "search",
    }),
    element(
      "div.values",
      { "data-key": "values" },
      values.map(({ value, count, colour, isChosen }) =>
        element(
          "label",
          { "data-key": value, style: `--share: ${Math.round(100 * count / most)}%` },
          element("input", { type: "checkbox", checked: isChosen, "data-action": { valueToggled: { field, value } } }),
          colour !== undefined && swatch(colour),
          element(
            "span",
            {},
            value === "" ? "None" : type === "boolean" ? formatShown({ truth: { value: value === "true" } }) : value,
          ),
          " ",
          element("small", {}, formatCount(count)),
        )
      ),
      moreValues > 0 && element("p.quiet", {}, `${formatCount(moreValues)} more. Type to find one.`),
      values.length === 0 && element("p.quiet", {}, "No values here."),
    ),
  ];
}
