// The explorer's numbered colours, in the light or the dark appearance.
import { onThemeChange } from "./dom.js";

/** The light ones and the dark ones, each as red, green and blue. @type {number[][][]} */
let appearances = [];
/** @type {number[][]} */
let current = [];

function apply() {
  current = appearances[Number(matchMedia("(prefers-color-scheme: dark)").matches)] ?? [];
  current.forEach((_, number) => document.documentElement.style.setProperty(`--category-${number}`, cssColour(number)));
}
// Whatever paints on a canvas listens later than this, and so finds the new colours.
onThemeChange(apply);

/** @param {number[][][]} given */
export function useColours(given) {
  if (given === appearances) return;
  appearances = given;
  apply();
}

/** @param {number} number */
export const channelsOf = (number) => current[number];

/** @param {number} number */
export const cssColour = (number) => `rgb(${current[number].join(" ")})`;
