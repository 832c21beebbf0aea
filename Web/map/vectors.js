/** @import { Geometry, Line, Position, Screen, Shape } from "../types.d.ts" */
/** @import { Project } from "./canvas.js" */
import { cssColour } from "../core/colours.js";
import { colour } from "../core/dom.js";
import { MapCanvas } from "./canvas.js";

const PLAIN_SHAPE = 11;

/** A frame's tracks and shapes. */
export class Vectors {
  /** @type {Line[]} */
  #lines = [];
  /** The lines of the segment that is selected, if any. @type {Line[] | null} */
  #marked = null;
  /** @type {Shape[]} */
  #shapes = [];
  /** @type {number[]} */
  #colours = [];
  /** The shapes that are selected, ticked, or the filter's area. @type {(string | undefined)[]} */
  #selected = [];
  #canvas;

  /** @param {L.Map} map */
  constructor(map) {
    this.#canvas = new MapCanvas(map, "vectors", (project) => this.#paint(project));
  }

  /**
   * @param {NonNullable<Screen["map"]>} content
   * @param {Screen["state"]} state
   */
  draw({ lines, markedLines, shapes, shapeColours }, { selection, segment, ticked, filters }) {
    const selected = [selection, filters.region?.shape?.id, ...ticked];
    if (lines === this.#lines && (shapes.length === 0 || String(selected) === String(this.#selected))) return;
    [this.#lines, this.#shapes, this.#colours, this.#selected] = [lines, shapes, shapeColours, selected];
    this.#marked = segment ? markedLines : null;
    this.#canvas.update(lines.length + shapes.length > 0);
  }

  /**
   * The id of the uppermost shape at a point.
   * @param {L.Point} point
   * @param {number} reach
   */
  at(point, reach) {
    const [context, x, y] = [this.#canvas.context, point.x * devicePixelRatio, point.y * devicePixelRatio];
    context.lineWidth = 2 * reach;
    return this.#shapes.findLast(({ geometry }) =>
      this.#canvas.copies.some((project) => {
        const { outline, area } = trace(geometry, project);
        return context.isPointInPath(area, x, y, "evenodd") || context.isPointInStroke(outline, x, y);
      })
    )?.id;
  }

  /** @param {Project} project */
  #paint(project) {
    const context = this.#canvas.context;
    const selected = new Set(this.#selected);
    context.setLineDash([]);
    for (const [index, { id, geometry }] of this.#shapes.entries()) {
      const { outline, area } = trace(geometry, project);
      const isSelected = selected.has(id);
      context.strokeStyle = context.fillStyle = cssColour(this.#colours[index]);
      // A fill that tells a value must be strong enough to match its legend.
      context.globalAlpha = (this.#colours[index] === PLAIN_SHAPE ? 0.16 : 0.62) + (isSelected ? 0.24 : 0);
      context.fill(area, "evenodd");
      context.globalAlpha = 1;
      context.lineWidth = (geometry.type.endsWith("Polygon") ? 1.2 : 2) + (isSelected ? 2 : 0);
      context.stroke(outline);
    }
    // Lines get thinner as there are more, or years of them would merge into one blot.
    const width = this.#lines.length > 300 ? 1.5 : 2.5;
    context.globalAlpha = this.#marked ? 0.35 : 1;
    strokeLines(context, this.#lines, project, colour("track"), width);
    context.globalAlpha = 1;
    if (this.#marked) strokeLines(context, this.#marked, project, colour("accent"), 4);
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Line[]} lines
 * @param {Project} project
 * @param {string} ink
 * @param {number} width
 */
function strokeLines(context, lines, project, ink, width) {
  context.strokeStyle = ink;
  for (const kind of ["gap", "track"]) {
    const outline = new Path2D();
    for (const { coordinates } of lines.filter((line) => line.kind === kind)) {
      const isLoneFix = coordinates.length === 2 && String(coordinates[0]) === String(coordinates[1]);
      trace(isLoneFix ? { type: "Point", coordinates: coordinates[0] } : { type: "LineString", coordinates }, project, {
        outline,
        area: outline,
      });
    }
    context.lineWidth = kind === "gap" ? width * 0.6 : width;
    context.setLineDash(kind === "gap" ? [4, 3 + 1.5 * width] : []);
    context.stroke(outline);
  }
}

/**
 * What to stroke and what to fill.
 * @param {Geometry} geometry
 * @param {Project} project
 */
function trace(geometry, project, paths = { outline: new Path2D(), area: new Path2D() }) {
  const follow = (/** @type {Position[][]} */ lines, /** @type {Path2D[]} */ targets) => {
    for (const line of lines) {
      for (const path of targets) path.moveTo(...project(...line[0]));
      for (const point of line.map((position) => project(...position))) {
        for (const path of targets) path.lineTo(...point);
      }
    }
  };
  switch (geometry.type) {
    case "Point": {
      const [x, y] = project(...geometry.coordinates);
      paths.outline.moveTo(x + 1.2, y);
      paths.outline.arc(x, y, 1.2, 0, 2 * Math.PI);
      break;
    }
    case "LineString":
      follow([geometry.coordinates], [paths.outline]);
      break;
    case "MultiLineString":
      follow(geometry.coordinates, [paths.outline]);
      break;
    case "Polygon":
      follow(geometry.coordinates, [paths.outline, paths.area]);
      break;
    case "MultiPolygon":
      follow(geometry.coordinates.flat(), [paths.outline, paths.area]);
      break;
    case "GeometryCollection":
      for (const part of geometry.geometries) trace(part, project, paths);
  }
  return paths;
}
