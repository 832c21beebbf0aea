/** @import { Dot, Label } from "../types.d.ts" */
/** @import { Project } from "./canvas.js" */
import { colour } from "../core/dom.js";
import { MapCanvas } from "./canvas.js";

/** Each place in view as a dot in its category's colour, and the names of the areas above them. */
export class Dots {
  /** @type {Dot[]} */
  #dots = [];
  /** @type {Label[]} */
  #labels = [];
  #canvas;
  #map;

  /** @param {L.Map} map */
  constructor(map) {
    this.#map = map;
    this.#canvas = new MapCanvas(map, "dots", (project) => this.#paint(project));
  }

  /**
   * @param {Dot[]} dots
   * @param {Label[]} labels
   */
  draw(dots, labels) {
    const isSame = dots === this.#dots || dots.length + this.#dots.length === 0;
    [this.#dots, this.#labels] = [dots, labels];
    if (!isSame) this.#canvas.paint();
  }

  /**
   * The dot nearest to a point, if one is within reach.
   * @param {L.Point} point
   * @param {number} reach
   */
  at(point, reach) {
    let best = { dot: /** @type {Dot | null} */ (null), distance: reach + this.#radius };
    for (const project of this.#canvas.copies) {
      for (const dot of this.#dots) {
        const [x, y] = project(dot[1], dot[2]);
        const distance = Math.hypot(x - point.x, y - point.y);
        if (distance <= best.distance) best = { dot, distance };
      }
    }
    return best.dot;
  }

  /** Dots grow as there is room for them. */
  get #radius() {
    const { x, y } = this.#map.getSize();
    return Math.max(2, Math.min(7, 0.22 * Math.sqrt(x * y / Math.max(1, this.#dots.length))));
  }

  /** @param {Project} project */
  #paint(project) {
    const [context, radius] = [this.#canvas.context, this.#radius];
    // Copying a sprite is several times quicker than filling a circle.
    /** @type {ReturnType<makeStamp>[]} */
    const stamps = [];
    const ratio = devicePixelRatio;
    // At whole device pixels, drawing a sprite needs no resampling.
    context.save();
    context.resetTransform();
    for (const dot of this.#dots) {
      const [stamp, at] = [stamps[dot[3]] ??= makeStamp(dot[3], radius), project(dot[1], dot[2])];
      context.drawImage(stamp.picture, Math.round(at[0] * ratio - stamp.half), Math.round(at[1] * ratio - stamp.half));
    }
    context.restore();
    context.font = `600 12px ${getComputedStyle(document.body).fontFamily}`;
    [context.textAlign, context.textBaseline, context.lineWidth] = ["center", "middle", 4];
    [context.fillStyle, context.strokeStyle] = [colour("text"), colour("land")];
    /** @type {{ x: number, y: number, width: number }[]} */
    const placed = [];
    for (const { text, coordinate } of this.#labels) {
      const [[x, y], width] = [project(coordinate.longitude, coordinate.latitude), context.measureText(text).width];
      if (placed.some((other) => Math.abs(other.x - x) < (other.width + width) / 2 + 8 && Math.abs(other.y - y) < 20)) {
        continue;
      }
      placed.push({ x, y, width });
      context.strokeText(text, x, y);
      context.fillText(text, x, y);
    }
  }
}

/**
 * @param {number} index
 * @param {number} radius
 */
function makeStamp(index, radius) {
  const stamp = document.createElement("canvas");
  stamp.width = stamp.height = Math.ceil((radius + 2) * 2 * devicePixelRatio);
  const context = /** @type {CanvasRenderingContext2D} */ (stamp.getContext("2d"));
  context.arc(stamp.width / 2, stamp.width / 2, radius * devicePixelRatio, 0, 2 * Math.PI);
  [context.fillStyle, context.strokeStyle] = [colour(`category-${index}`), colour("dot-edge")];
  context.lineWidth = Math.min(2.5, radius / 2.5) * devicePixelRatio;
  context.stroke();
  context.fill();
  return { picture: stamp, half: stamp.width / 2 };
}
