/** @import { Frame, Geometry, Position } from "./types.d.ts" */
import { colour, onThemeChange } from "./dom.js";

/** A frame's tracks and shapes on one canvas, which is drawn again as the map moves. */
export class Vectors {
  #canvas = document.createElement("canvas");
  #context = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
  /** @type {Pick<Frame, "lines" | "shapes">} */
  #frame = { lines: [], shapes: [] };
  /** The world's width, and the canvas's corner in the copy of the world that is being drawn, in pixels. */
  #view = { width: 256, left: 0, top: 0 };
  #map;

  /** @param {L.Map} map */
  constructor(map) {
    this.#map = map;
    this.#canvas.id = "vectors";
    this.#canvas.className = "leaflet-layer leaflet-zoom-hide";
    map.getPane("overlayPane").append(this.#canvas);
    map.on("move resize", () => this.#paint());
    onThemeChange(() => this.#paint());
  }

  /** @param {Frame} frame */
  draw(frame) {
    this.#frame = frame;
    this.#paint();
  }

  #paint() {
    const { lines, shapes } = this.#frame;
    this.#canvas.hidden = lines.length + shapes.length === 0;
    if (this.#canvas.hidden) return;
    const [size, pixels, context] = [this.#map.getSize(), this.#map.getPixelBounds(), this.#context];
    L.DomUtil.setPosition(this.#canvas, this.#map.containerPointToLayerPoint([0, 0]));
    [this.#canvas.width, this.#canvas.height] = [size.x * devicePixelRatio, size.y * devicePixelRatio];
    this.#canvas.style.width = `${size.x}px`;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.lineCap = context.lineJoin = "round";
    const width = 256 * 2 ** this.#map.getZoom();
    for (let copy = Math.floor(pixels.min.x / width); copy * width < pixels.max.x; copy++) {
      this.#view = { width, left: pixels.min.x - copy * width, top: pixels.min.y };
      context.strokeStyle = context.fillStyle = colour("shape");
      for (const shape of shapes) this.#paintShape(shape.geometry);
      context.strokeStyle = context.fillStyle = colour("track");
      for (const { coordinates } of lines) {
        const isLoneFix = coordinates.length === 2 && String(coordinates[0]) === String(coordinates[1]);
        if (isLoneFix) this.#dot(coordinates[0], 3);
        else this.#stroke([coordinates], 2.5);
      }
    }
  }

  /** @param {Geometry} geometry */
  #paintShape(geometry) {
    switch (geometry.type) {
      case "Point":
        return this.#dot(geometry.coordinates, 2);
      case "LineString":
        return this.#stroke([geometry.coordinates], 2);
      case "MultiLineString":
        return this.#stroke(geometry.coordinates, 2);
      case "Polygon":
        return this.#fill(geometry.coordinates);
      case "MultiPolygon":
        return geometry.coordinates.forEach((rings) => this.#fill(rings));
      case "GeometryCollection":
        for (const part of geometry.geometries) this.#paintShape(part);
    }
  }

  /**
   * @param {Position} position
   * @returns {[number, number]}
   */
  #project([longitude, latitude]) {
    const { width, left, top } = this.#view;
    const y = 0.5 - Math.atanh(Math.sin(latitude * Math.PI / 180)) / (2 * Math.PI);
    return [(longitude / 360 + 0.5) * width - left, y * width - top];
  }

  /**
   * @param {Position} position
   * @param {number} radius
   */
  #dot(position, radius) {
    this.#context.beginPath();
    this.#context.arc(...this.#project(position), radius, 0, 2 * Math.PI);
    this.#context.fill();
  }

  /**
   * @param {Position[][]} paths
   * @param {number} thickness
   */
  #stroke(paths, thickness) {
    this.#context.beginPath();
    for (const path of paths) {
      this.#context.moveTo(...this.#project(path[0]));
      for (const position of path) this.#context.lineTo(...this.#project(position));
    }
    this.#context.lineWidth = thickness;
    this.#context.stroke();
  }

  /** @param {Position[][]} rings */
  #fill(rings) {
    this.#stroke(rings, 1.2);
    this.#context.globalAlpha = 0.16;
    this.#context.fill("evenodd");
    this.#context.globalAlpha = 1;
  }
}
