/** @import { History, Screen } from "../types.d.ts" */
// The choices of modes, of what the map draws, and of whose history it is.
import { button, swatch } from "../core/controls.js";
import { element } from "../core/dom.js";
import { formatCount, formatDistance, formatDuration, usesMiles } from "../core/format.js";
import { historyMenu, inHistory, MODES } from "./controls.js";

/** @type {[string, string][]} */
const DRAWINGS = [["lines", "Lines"], ["modes", "Lines by mode"], ["time", "Time spent"], ["passages", "Roads taken"]];

/**
 * @param {History} history
 * @param {Screen} screen
 */
export function optionsOf({ modes, people, person, drawing: { heat } }, { state, settings }) {
  /** @type {[string, string][]} */
  const names = people.map((name) => [name, name]);
  const everyone = state.history.person ? "Everyone's fixes" : `${person}, with all fixes`;
  return [
    element(
      "div",
      { id: "modes", role: "group", "aria-label": "Modes of travel", "data-key": "modes" },
      modes.map(({ mode, colour, metres }) =>
        button(
          [
            swatch(colour),
            element("span", {}, MODES[mode]),
            " ",
            element("small", {}, formatDistance(metres, usesMiles(settings.units))),
          ],
          inHistory({ modeToggled: { mode } }),
          { class: "chip", "aria-pressed": state.history.modes.includes(mode), "data-key": mode },
        )
      ),
    ),
    element(
      "div.line",
      { id: "history-options", "data-key": "options" },
      historyMenu(DRAWINGS, state.history.drawing, { drawingChosen: {} }, {
        id: "drawing",
        "aria-label": "What the map draws",
      }),
      people.length > 1 &&
        historyMenu([["", everyone], ...names], state.history.person ? person : "", { personChosen: {} }, {
          id: "person",
          "aria-label": "Person or vehicle",
        }),
    ),
    heat && heatScale(heat, state.history.drawing === "time"),
  ];
}

/**
 * @param {NonNullable<History["drawing"]["heat"]>} heat
 * @param {boolean} isTime
 */
function heatScale({ shades, least, greatest }, isTime) {
  const style = `background: linear-gradient(to right, ${shades.map(([colour]) => `var(--category-${colour})`)})`;
  return element(
    "p.line.quiet",
    { id: "heat-scale", "data-key": "scale" },
    isTime ? formatDuration(least) : "Once",
    element("i.ramp", { style }),
    isTime ? formatDuration(greatest) : `${formatCount(greatest)} times`,
  );
}
