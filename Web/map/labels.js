/** @import { Label } from "../types.d.ts" */
/** @import { Project } from "./canvas.js" */
import { colour } from "../core/dom.js";
import { formatShown } from "../core/format.js";

const LINE_HEIGHT = 15;

/**
 * Paints each label that has room beside the earlier ones.
 * @param {CanvasRenderingContext2D} context
 * @param {Label[]} labels
 * @param {Project} project
 * @param {(size: number) => number} radiusOf
 */
export function paintLabels(context, labels, project, radiusOf) {
  if (labels.length === 0) return;
  const family = getComputedStyle(document.body).fontFamily;
  [context.textAlign, context.textBaseline, context.lineWidth] = ["left", "middle", 4];
  [context.fillStyle, context.strokeStyle] = [colour("text"), colour("land")];
  /** @type {{ left: number, right: number, y: number }[]} */
  const placed = [];
  let font = "";
  for (const { text, at, beside, isArea } of labels) {
    const wanted = `${isArea ? "600 12px" : "500 11.5px"} ${family}`;
    if (wanted !== font) context.font = font = wanted;
    const [[x, y], words] = [project(...at), formatShown(text)];
    const { width } = context.measureText(words);
    const left = beside === null ? x - width / 2 : x + radiusOf(beside) + 3;
    const gap = isArea ? 20 : LINE_HEIGHT;
    if (
      placed.some((other) => left < other.right + 8 && other.left < left + width + 8 && Math.abs(other.y - y) < gap)
    ) continue;
    placed.push({ left, right: left + width, y });
    context.strokeText(words, left, y);
    context.fillText(words, left, y);
  }
}
