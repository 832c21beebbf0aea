/** @import { Screen, Send } from "../types.d.ts" */
import { menu } from "../core/controls.js";
import { byId, element, inputById, render } from "../core/dom.js";
import { formatCount, formatExact, formatFigure } from "../core/format.js";
import { keepInOrder, slider } from "./slider.js";

/** The measure's figures and histogram, with a slider at each end. */
export class Chart {
  /** @param {Send} send */
  constructor(send) {
    byId("chart").addEventListener("input", ({ target }) => {
      const [low, high] = [inputById("low"), inputById("high")];
      if (!keepInOrder(low, high, target)) return;
      // A handle at its end sets no limit, so that records without a value stay.
      const limit = (/** @type {HTMLInputElement} */ handle, /** @type {string} */ end) =>
        handle.valueAsNumber === Number(end) ? null : handle.valueAsNumber;
      send({ rangeChanged: { low: limit(low, low.min), high: limit(high, high.max) } });
    });
  }

  /**
   * @param {Screen} screen
   * @param {string} action
   */
  draw({ panel, state }, action) {
    const { chart, measures } = panel;
    byId("chart").hidden = measures.length === 0;
    /** @type {[string, string][]} */
    const options = measures.map(({ name, label }) => [name, label]);
    const figures = { Average: chart?.mean, Lowest: chart?.minimum, Highest: chart?.maximum, Total: chart?.sum };
    render(
      byId("chart"),
      element(
        "div.line",
        {},
        element("label", { for: "measure" }, "Measure"),
        menu([["", "None"], ...options], state.measure, { measureChosen: {} }, "field", { id: "measure" }),
      ),
      chart && element(
        "dl",
        { id: "summary" },
        Object.entries(figures).map(([name, value]) =>
          element("div", {}, element("dt", {}, name), element("dd", { id: name.toLowerCase() }, formatFigure(value)))
        ),
      ),
      chart && chart.bars.length > 0 &&
        histogram(
          chart,
          state.filters,
          action === "rangeChanged",
          measures.find(({ name }) => name === state.measure)?.label ?? "",
        ),
    );
  }
}

/**
 * @param {NonNullable<Screen["panel"]["chart"]>} chart
 * @param {Screen["state"]["filters"]} filters
 * @param {boolean} isSliding
 * @param {string} label
 */
function histogram({ bars, count, isLogarithmic, step, below }, filters, isSliding, label) {
  const [min, max] = [bars[0].low, bars[bars.length - 1].high];
  const [low, high] = [filters.low ?? min, filters.high ?? below ?? max];
  const scale = isLogarithmic ? Math.log1p : Number;
  const tallest = scale(Math.max(1, ...bars.map((bar) => bar.wholeCount)));
  const height = (/** @type {number} */ count) =>
    `height: ${count ? `max(2px, ${100 * scale(count) / tallest}%)` : "0"}`;
  const span = (/** @type {typeof bars[number]} */ { low, high, openEnd }) =>
    openEnd === "low"
      ? `Under ${formatExact(high)}`
      : `${formatExact(low)} ${openEnd ? "and over" : `to ${formatExact(high)}`}`;
  const more = bars[bars.length - 1].openEnd && high >= max ? "+" : "";
  return element(
    "div.plot",
    {},
    element(
      "div",
      { id: "histogram", role: "img", "aria-label": `Histogram of ${formatCount(count)} values` },
      bars.map((bar) =>
        element(
          "div.bin",
          { title: `${span(bar)}: ${formatCount(bar.count)}` },
          element("i.whole", { style: height(bar.wholeCount) }),
          element("i.bar", { style: height(bar.count) }),
        )
      ),
    ),
    slider({
      ids: ["low", "high"],
      labels: [`Least ${label}`, `Greatest ${label}`],
      min,
      max,
      step,
      values: [low, high],
      isSliding,
    }),
    element(
      "div.axis.quiet",
      {},
      element("span", { "data-set": low > min }, formatFigure(low)),
      element("span", {}, isLogarithmic ? "heights on a log scale" : ""),
      element("span", { "data-set": high < max }, formatFigure(more ? bars[bars.length - 1].low : high) + more),
    ),
  );
}
