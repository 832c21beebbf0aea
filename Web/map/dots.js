/** @import { Dot, Label, MapContent } from "../types.d.ts" */
/** @import { Project } from "./canvas.js" */
import { cssColour } from "../core/colours.js";
import { colour } from "../core/dom.js";
import { MapCanvas } from "./canvas.js";
import { DensityPicture } from "./density.js";
import { paintLabels } from "./labels.js";

/** @param {number} size From 1 to 16. */
export const radiusOfSize = (size) => 1.5 + 0.65 * size;

/** The places in view, as densities or as dots, and the labels above them. */
export class Dots {
  /** @type {Dot[]} */
  #dots = [];
  /** @type {DensityPicture[]} */
  #densities = [];
  /** @type {Label[]} */
  #labels = [];
  #canvas;
  #map;

  /** @param {L.Map} map */
  constructor(map) {
    this.#map = map;
    this.#canvas = new MapCanvas(map, "dots", (project) => this.#paint(project));
  }

  /** @param {MapContent} content */
  draw({ dots, densities, labels }) {
    if (dots === this.#dots) return;
    [this.#dots, this.#labels, this.#densities] = [
      dots,
      labels,
      densities.map((density) => new DensityPicture(density)),
    ];
    this.#canvas.update(dots.length + densities.length + labels.length > 0);
  }

  /**
   * The dot nearest to a point, if one is within reach.
   * @param {L.Point} point
   * @param {number} reach
   */
  at(point, reach) {
    const radiusOf = this.#radii;
    let best = { dot: /** @type {Dot | null} */ (null), distance: Infinity };
    for (const project of this.#canvas.copies) {
      for (const dot of this.#dots) {
        const [x, y] = project(dot[1], dot[2]);
        const distance = Math.hypot(x - point.x, y - point.y);
        if (distance <= best.distance && distance <= reach + radiusOf(dot[4])) best = { dot, distance };
      }
    }
    return best.dot;
  }

  /** @param {L.Point} point */
  hasDensityAt(point) {
    return this.#canvas.copies.some((project) => this.#densities.some((density) => density.isNear(point, project)));
  }

  /** Dots without a size of their own grow as there is room for them. */
  get #radii() {
    const { x, y } = this.#map.getSize();
    const room = this.#densities.length > 0 ? 3 : 0.22 * Math.sqrt(x * y / Math.max(1, this.#dots.length));
    return (/** @type {number} */ size) => size ? radiusOfSize(size) : Math.max(2, Math.min(7, room));
  }

  /** @param {Project} project */
  #paint(project) {
    const [context, radiusOf, ratio] = [this.#canvas.context, this.#radii, devicePixelRatio];
    for (const density of this.#densities) density.paint(context, project);
    // Copying a sprite is several times quicker than filling a circle.
    /** @type {ReturnType<makeStamp>[]} */
    const stamps = [];
    // At whole device pixels, drawing a sprite needs no resampling.
    context.save();
    context.resetTransform();
    for (const [, longitude, latitude, number, size] of this.#dots) {
      const [stamp, at] = [
        stamps[number * 17 + size] ??= makeStamp(number, radiusOf(size)),
        project(longitude, latitude),
      ];
      context.drawImage(stamp.picture, Math.round(at[0] * ratio - stamp.half), Math.round(at[1] * ratio - stamp.half));
    }
    context.restore();
    paintLabels(context, this.#labels, project, radiusOf);
  }
}

/**
 * @param {number} number Its colour's.
 * @param {number} radius
 */
function makeStamp(number, radius) {
  const stamp = document.createElement("canvas");
  stamp.width = stamp.height = Math.ceil((radius + 2) * 2 * devicePixelRatio);
  const context = /** @type {CanvasRenderingContext2D} */ (stamp.getContext("2d"));
  context.arc(stamp.width / 2, stamp.width / 2, radius * devicePixelRatio, 0, 2 * Math.PI);
  [context.fillStyle, context.strokeStyle] = [cssColour(number), colour("dot-edge")];
  context.lineWidth = Math.min(2.5, radius / 2.5) * devicePixelRatio;
  context.stroke();
  context.fill();
  return { picture: stamp, half: stamp.width / 2 };
}
