/** @import { Density } from "../types.d.ts" */
/** @import { Project } from "./canvas.js" */
import { channelsOf } from "../core/colours.js";

/** A layer's density, as a picture with a pixel for each cell. */
export class DensityPicture {
  #density;
  /** A character for each cell. */
  #cells;
  /** @type {{ canvas: OffscreenCanvas, colours: number[] } | null} */
  #picture = null;

  /** @param {Density} density */
  constructor(density) {
    this.#density = density;
    this.#cells = atob(density.cells);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Project} project
   */
  paint(context, project) {
    const [{ width, height }, { left, top, size }] = [this.#density, this.#frame(project)];
    context.imageSmoothingEnabled = false;
    context.drawImage(this.#canvas, left, top, width * size, height * size);
  }

  /**
   * Whether a cell with places lies within a few pixels of a point.
   * @param {L.Point} point
   * @param {Project} project
   */
  isNear({ x, y }, project) {
    const [{ width, height }, { left, top, size }] = [this.#density, this.#frame(project)];
    const [column, row] = [Math.floor((x - left) / size), Math.floor((y - top) / size)];
    const around = (/** @type {number} */ index, /** @type {number} */ count) =>
      [index - 1, index, index + 1].filter((other) => other >= 0 && other < count);
    return around(row, height).some((row) =>
      around(column, width).some((column) => this.#cells.charCodeAt(row * width + column) > 0)
    );
  }

  /** @param {Project} project */
  #frame(project) {
    const { bbox: [west, south, , north], height } = this.#density;
    const [left, top] = project(west, north);
    return { left, top, size: (project(west, south)[1] - top) / height };
  }

  /** It is made again when the appearance changes. */
  get #canvas() {
    if (this.#picture?.colours === channelsOf(0)) return this.#picture.canvas;
    const [{ width, height, shades }, cells] = [this.#density, this.#cells];
    const bytes = [0, 0, 0, 0, ...shades.flatMap(([colour, opacity]) => [...channelsOf(colour), 255 * opacity])];
    const [words, image] = [new Uint32Array(Uint8Array.from(bytes).buffer), new ImageData(width, height)];
    const pixels = new Uint32Array(image.data.buffer);
    for (let cell = 0; cell < pixels.length; cell++) pixels[cell] = words[cells.charCodeAt(cell)];
    const canvas = new OffscreenCanvas(width, height);
    canvas.getContext("2d")?.putImageData(image, 0, 0);
    this.#picture = { canvas, colours: channelsOf(0) };
    return canvas;
  }
}
