/** @import { History, Screen, Send, Span } from "../types.d.ts" */
import { byId, element, render } from "../core/dom.js";
import { formatDays, formatDistance, usesMiles } from "../core/format.js";
import { optionsOf } from "../history/options.js";

/** Distance over time, with the history's options. Pressing a bar, or brushing across several, chooses their days. */
export class Distances {
  #chart = byId("distances");
  /** @type {Span[]} */
  #bars = [];
  /** The bars at which a brush began, and where it is now. @type {[number, number] | null} */
  #brush = null;

  /** @param {Send} send */
  constructor(send) {
    this.#chart.onpointerdown = (event) => {
      if (event.button !== 0 || !(event.target instanceof Element && event.target.closest("#bars"))) return;
      this.#brush = [this.#barAt(event), this.#barAt(event)];
      this.#chart.setPointerCapture(event.pointerId);
      this.#showBrush();
    };
    this.#chart.onpointermove = (event) => {
      if (!this.#brush) return;
      this.#brush[1] = this.#barAt(event);
      this.#showBrush();
    };
    this.#chart.onpointerup = this.#chart.onpointercancel = ({ type }) => {
      if (!this.#brush) return;
      const [first, last] = [Math.min(...this.#brush), Math.max(...this.#brush)].map((index) => this.#bars[index]);
      this.#brush = null;
      this.#showBrush();
      if (type === "pointerup" && first && last) send({ daysChanged: { first: first.first, last: last.last } });
    };
  }

  /** @param {Screen} screen */
  draw(screen) {
    const { history, settings } = screen;
    this.#bars = history?.bars ?? [];
    this.#chart.hidden = !history;
    render(this.#chart, history && chartOf(history, usesMiles(settings.units)), history && optionsOf(history, screen));
    this.#showBrush();
  }

  /** @param {PointerEvent} event */
  #barAt({ clientX }) {
    const { left, width } = byId("bars").getBoundingClientRect();
    return Math.max(0, Math.min(this.#bars.length - 1, Math.floor((clientX - left) / width * this.#bars.length)));
  }

  #showBrush() {
    const [low, high] = this.#brush ? [Math.min(...this.#brush), Math.max(...this.#brush)] : [1, 0];
    this.#chart.querySelectorAll(".bin").forEach((bin, index) =>
      bin.classList.toggle("brushed", index >= low && index <= high)
    );
  }
}

/**
 * @param {History} history
 * @param {boolean} inMiles
 */
function chartOf({ bars, day }, inMiles) {
  // One flight would flatten every commute, so the scale ends where the usual bars do, and the rest are cut off.
  const lengths = bars.map((bar) => bar.metres).filter(Boolean).sort((one, other) => one - other);
  const top = Math.min(lengths.at(-1) ?? 1, 4 * (lengths[Math.floor((lengths.length - 1) * 0.75)] ?? 1));
  return [
    element(
      "div",
      {
        id: "bars",
        role: "group",
        "aria-label": "Distance over time",
        "data-dense": bars.length > 70,
        "data-one": Boolean(day),
      },
      bars.map(({ first, last, metres, isChosen }) => {
        const title = `${formatDays(first, last)}: ${formatDistance(metres, inMiles)}`;
        const style = `height: ${metres ? `max(2px, ${100 * Math.min(1, metres / top)}%)` : "0"}`;
        // The date fields and the list offer the same days to the keyboard.
        return element(
          "div.bin",
          { role: "img", title, "data-chosen": isChosen },
          element("i.bar", { style, "data-cut": metres > top }),
        );
      }),
    ),
    element(
      "div.axis.quiet",
      {},
      element("span", {}, bars.length > 0 ? formatDays(bars[0].first) : "No day came into view"),
      element("span", {}, bars.length > 0 && formatDays(bars[bars.length - 1].last)),
    ),
  ];
}
