/** @import { Frame } from "./types.d.ts" */
import { byId, element } from "./dom.js";
import { formatCount, formatFigure, formatValue } from "./format.js";

/** @param {Frame} frame */
export function drawChart({ summary, histogram }) {
  const figures = { Average: summary?.mean, Lowest: summary?.min, Highest: summary?.max, Total: summary?.sum };
  byId("summary").replaceChildren(
    ...Object.entries(figures).map(([name, value]) =>
      element(
        "div",
        "",
        element("dt", "", name),
        element("dd", "", formatFigure(summary?.count ? value ?? null : null)),
      )
    ),
  );

  const tallest = Math.max(1, ...histogram.map((bin) => bin.count));
  // One bar that holds nearly everything would flatten all the others.
  const isLogarithmic = tallest > 50 && tallest > 0.8 * (summary?.count ?? 0);
  const scale = isLogarithmic ? Math.log1p : Number;
  const bins = histogram.map(({ low, high, count }) => {
    const bar = element("div", "bar");
    bar.style.height = count ? `max(2px, ${100 * scale(count) / scale(tallest)}%)` : "0";
    const bin = element("div", "bin", bar);
    bin.title = `${formatValue(low)} to ${formatValue(high)}: ${formatCount(count)}`;
    return bin;
  });
  byId("histogram").replaceChildren(...bins);
  byId("histogram").setAttribute("aria-label", `Histogram of ${formatCount(summary?.count ?? 0)} values`);
  const labels = histogram.length === 0 ? [] : [
    formatFigure(histogram[0].low),
    isLogarithmic ? "heights on a log scale" : "",
    formatFigure(histogram[histogram.length - 1].high),
  ];
  byId("axis").replaceChildren(...labels.map((label) => element("span", "", label)));
}
