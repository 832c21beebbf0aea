import { onThemeChange } from "../core/dom.js";

/** @typedef {(longitude: number, latitude: number) => [x: number, y: number]} Project */

/** A canvas that covers the map. It is painted again as the map moves, and scaled during a zoom. */
export class MapCanvas {
  #canvas = document.createElement("canvas");
  context = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
  /** The zoom that it was painted at, and its corner in the world's pixels then. */
  #painted = { zoom: 0, left: 0, top: 0 };
  #isZooming = false;
  #map;
  #painter;

  /**
   * @param {L.Map} map
   * @param {string} id
   * @param {(project: Project) => void} painter Paints one copy of the world.
   */
  constructor(map, id, painter) {
    this.#map = map;
    this.#painter = painter;
    this.#canvas.id = id;
    this.#canvas.className = "leaflet-layer leaflet-zoom-animated";
    map.getPane("overlayPane").append(this.#canvas);
    map.on("zoomanim", (event) => this.#scale(event));
    map.on("zoomend", () => {
      this.#isZooming = false;
      this.paint();
    });
    map.on("move resize", () => this.paint());
    onThemeChange(() => this.paint());
  }

  /** For each copy of the world that is on screen, a function from a position to its point on the canvas. */
  get copies() {
    const [pixels, width] = [this.#map.getPixelBounds(), 256 * 2 ** this.#map.getZoom()];
    /** @type {Project[]} */
    const copies = [];
    for (let copy = Math.floor(pixels.min.x / width); copy * width < pixels.max.x; copy++) {
      copies.push((longitude, latitude) => {
        const y = 0.5 - Math.atanh(Math.sin(latitude * Math.PI / 180)) / (2 * Math.PI);
        return [
          (longitude / 360 + 0.5 + copy) * width - pixels.min.x,
          Math.max(0, Math.min(1, y)) * width - pixels.min.y,
        ];
      });
    }
    return copies;
  }

  /**
   * Paints it again. An empty canvas is hidden, since blending one into every frame takes milliseconds.
   * @param {boolean} hasContent
   */
  update(hasContent) {
    this.#canvas.hidden = !hasContent;
    this.paint();
  }

  paint() {
    if (this.#isZooming) return;
    const [size, corner, canvas] = [this.#map.getSize(), this.#map.getPixelBounds().min, this.#canvas];
    this.#painted = { zoom: this.#map.getZoom(), left: corner.x, top: corner.y };
    L.DomUtil.setTransform(canvas, this.#map.containerPointToLayerPoint([0, 0]), 1);
    if (canvas.hidden) return;
    const [width, height] = [size.x, size.y].map((length) => Math.round(length * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
    canvas.style.width = `${size.x}px`;
    this.context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.context.clearRect(0, 0, size.x, size.y);
    this.context.lineCap = this.context.lineJoin = "round";
    for (const project of this.copies) this.#painter(project);
  }

  /** @param {L.MapEvent} event */
  #scale({ center, zoom }) {
    this.#isZooming = true;
    const [scale, size] = [2 ** (zoom - this.#painted.zoom), this.#map.getSize()];
    const [middle, origin] = [this.#map.project(center, zoom), this.#map.containerPointToLayerPoint([0, 0])];
    const x = this.#painted.left * scale - (middle.x - size.x / 2) + origin.x;
    L.DomUtil.setTransform(
      this.#canvas,
      { x, y: this.#painted.top * scale - (middle.y - size.y / 2) + origin.y },
      scale,
    );
  }
}
