// A slider with a handle at each end.
import { element, inputById } from "../core/dom.js";

/**
 * @typedef {object} Slider
 * @property {string[]} ids
 * @property {string[]} labels
 * @property {number} min
 * @property {number} max
 * @property {number} step
 * @property {number[]} values
 * @property {string[]} [texts] What each value stands for, if it is not the number itself.
 * @property {boolean} isSliding Whether the handles are ahead of the screen that answers them, and must stay as they are.
 */

/** @param {Slider} slider */
export function slider({ ids, labels, min, max, step, values, texts, isSliding }) {
  const ends = isSliding && inputById(ids[0]) ? ids.map((id) => inputById(id).valueAsNumber) : values;
  const shares = ends.map((value) => Math.max(0, Math.min(100, 100 * (value - min) / (max - min))));
  return element(
    "div.slider",
    {},
    element("div.track", {}, element("i", { style: `left: ${shares[0]}%; right: ${100 - shares[1]}%` })),
    ids.map((id, end) =>
      element("input", {
        id,
        type: "range",
        min,
        max,
        step,
        value: ends[end],
        "aria-label": labels[end],
        "aria-valuetext": texts?.[ends[end]],
        "data-above": end === 0 && shares[0] > 50,
      })
    ),
  );
}

/**
 * Stops one handle at the other. It returns whether it was one of them that moved.
 * @param {HTMLInputElement} low
 * @param {HTMLInputElement} high
 * @param {EventTarget | null} moved
 */
export function keepInOrder(low, high, moved) {
  if (moved !== low && moved !== high) return false;
  if (low.valueAsNumber > high.valueAsNumber) (moved === low ? low : high).value = (moved === low ? high : low).value;
  return true;
}
