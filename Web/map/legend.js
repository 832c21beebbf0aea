/** @import { Legend, Screen } from "../types.d.ts" */
import { swatch } from "../core/controls.js";
import { byId, element, render } from "../core/dom.js";
import { formatCount, formatFigure, formatPhrase } from "../core/format.js";
import { radiusOfSize } from "./dots.js";

const FLAGGED = 10;
/** The numbers of the ramp's colours. */
const RAMP = Array.from({ length: 19 }, (_, step) => 12 + step);

/** @param {Screen} screen */
export function drawLegend({ map, legends }) {
  const hasGaps = map?.lines.some((line) => line.kind === "gap");
  const hasFlagged = map?.dots.at(-1)?.[3] === FLAGGED;
  byId("legend").hidden = legends.length === 0 && !hasGaps && !hasFlagged;
  render(
    byId("legend"),
    legends.flatMap((legend) => listsOf(legend, legends.length > 1)),
    (hasGaps || hasFlagged) && element(
      "ul",
      {},
      hasGaps &&
        [element("li", {}, element("i.stroke"), "Recorded"), element("li", {}, element("i.stroke.gap"), "No fixes")],
      hasFlagged && element("li", {}, swatch(FLAGGED), "Flagged"),
    ),
  );
}

/**
 * @param {Legend} legend
 * @param {boolean} namesLayer
 */
function listsOf({ layer, title, entries, densest, sizes }, namesLayer) {
  /** @type {(label: string | undefined, items: HTMLElement[]) => HTMLElement} */
  const list = (label, items) => {
    const heading = label && (namesLayer ? `${layer}: ${label}` : label);
    return element("ul", { "aria-label": heading, "data-title": heading }, items);
  };
  const ramp = `background: linear-gradient(to right, ${RAMP.map((colour) => `var(--category-${colour})`)})`;
  const ring = (/** @type {number} */ size) => element("i.ring", { style: `width: ${2 * radiusOfSize(size)}px` });
  return [
    entries.length > 0 &&
    list(
      title,
      entries.map(({ colour, text }) => element("li", {}, swatch(colour), element("span", {}, formatPhrase(text)))),
    ),
    densest !== undefined &&
    list("Places in a cell", [element("li", {}, "1", element("i.ramp", { style: ramp }), formatCount(densest))]),
    sizes &&
    list(sizes.label, [
      element("li", {}, ring(1), formatFigure(sizes.least)),
      element("li", {}, ring(16), formatFigure(sizes.greatest)),
    ]),
  ];
}
