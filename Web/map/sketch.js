/** @import { Handle, Screen, Send } from "../types.d.ts" */
/** @import { Project } from "./canvas.js" */
import { colour, element } from "../core/dom.js";
import { MapCanvas } from "./canvas.js";
import { coordinateOf, nudge } from "./markers.js";

/** What the user has put on the map: the filter's area, the sketch with its handles, ticks, and where they stand. */
export class Sketch {
  /** @type {Pick<Screen, "overlays" | "state"> | null} */
  #screen = null;
  #painted = "";
  /** @type {Map<string, L.Marker>} */
  #handles = new Map();
  /** @type {L.Marker | null} */
  #dragged = null;
  #canvas;
  #map;
  #send;

  /**
   * @param {L.Map} map
   * @param {Send} send
   */
  constructor(map, send) {
    this.#map = map;
    this.#send = send;
    this.#canvas = new MapCanvas(map, "sketch", (project) => this.#paint(project));
    map.on("dblclick", () => this.#finish());
    map.getContainer().addEventListener("keydown", ({ key, target }) => {
      const tool = this.#screen?.state.sketch?.tool;
      if (key === "Backspace" && target === map.getContainer() && tool && tool !== "reshape") {
        send({ vertexRemoved: {} });
      }
    });
  }

  /** @param {Screen} screen */
  draw({ overlays, state }) {
    this.#screen = { overlays, state };
    this.#map.doubleClickZoom[state.sketch ? "disable" : "enable"]();
    const content = [overlays.outlines, overlays.tickedPlaces, state.location ? [state.location] : []];
    if (JSON.stringify(content) !== this.#painted) this.#canvas.update(content.some((part) => part.length > 0));
    this.#painted = JSON.stringify(content);

    const stale = new Set(this.#handles.keys());
    for (const handle of overlays.handles) {
      const [{ latitude, longitude }, key] = [
        handle.coordinate,
        `${handle.vertex.path} ${handle.vertex.index} ${handle.isNew}`,
      ];
      /** @type {L.LatLngTuple} */
      const position = [latitude, longitude + 360 * Math.round((this.#map.getCenter().lng - longitude) / 360)];
      const marker = this.#handles.get(key) ?? this.#makeHandle(handle, position);
      this.#handles.set(key, marker);
      stale.delete(key);
      if (marker !== this.#dragged) marker.setLatLng(position);
    }
    for (const key of stale) {
      // The keyboard stays on the map when its corner goes.
      if (this.#handles.get(key)?.getElement() === document.activeElement) this.#map.getContainer().focus();
      this.#handles.get(key)?.remove();
      this.#handles.delete(key);
    }
  }

  /** A ruler is read and not finished, and a shape that exists is saved only by its button. */
  #finish() {
    if (["area", "line", "polygon"].includes(this.#screen?.state.sketch?.tool ?? "")) {
      this.#send({ sketchFinished: {} });
    }
  }

  /**
   * @param {Handle} handle
   * @param {L.LatLngTuple} position
   */
  #makeHandle({ vertex, isNew }, position) {
    const icon = L.divIcon({ className: isNew ? "handle new" : "handle", iconSize: [26, 26], html: element("span") });
    const marker = L.marker(position, {
      icon,
      draggable: true,
      zIndexOffset: isNew ? 1500 : 2000,
      autoPanOnFocus: false,
    }).addTo(this.#map);
    Object.assign(marker.getElement(), {
      role: "button",
      ariaLabel: `${isNew ? "Add a corner after" : "Corner"} ${vertex.index + (isNew ? 0 : 1)}`,
    });
    const report = () =>
      this.#send({ [isNew ? "vertexInserted" : "vertexMoved"]: { vertex, to: coordinateOf(marker) } });
    const remove = () => isNew || this.#send({ vertexRemoved: { vertex } });
    const isEnd = () => vertex.index === 0 || vertex.index === this.#screen?.overlays.handles.at(-1)?.vertex.index;
    const press = () => isNew ? report() : isEnd() && this.#finish();
    marker.on("click", press).on("contextmenu", remove);
    marker.on("dblclick", () => this.#screen?.state.sketch?.tool === "reshape" && remove());
    marker.on("dragstart", () => this.#dragged = marker).on("dragend", () => {
      this.#dragged = null;
      report();
    });
    return marker.on("keydown", ({ originalEvent }) => {
      const { key } = /** @type {KeyboardEvent} */ (originalEvent);
      if (key === "Enter") press();
      else if (key === "Delete" || key === "Backspace") remove();
      else if (!isNew && nudge(marker, key, this.#map)) report();
    });
  }

  /** @param {Project} project */
  #paint(project) {
    if (!this.#screen) return;
    const [{ overlays, state }, context] = [this.#screen, this.#canvas.context];
    context.strokeStyle = context.fillStyle = colour("accent");
    for (const { points, isClosed, isRegion } of overlays.outlines) {
      const path = new Path2D();
      for (const { longitude, latitude } of points) path.lineTo(...project(longitude, latitude));
      context.globalAlpha = isRegion ? 0.05 : 0.14;
      if (isClosed) context.fill(path, "evenodd");
      [context.globalAlpha, context.lineWidth] = [1, 2];
      context.setLineDash(isRegion ? [6, 6] : []);
      context.stroke(path);
    }
    context.setLineDash([]);
    /** @type {(places: Screen["overlays"]["tickedPlaces"], radius: number) => Path2D} */
    const circles = (places, radius) => {
      const path = new Path2D();
      for (const [x, y] of places.map(({ longitude, latitude }) => project(longitude, latitude))) {
        path.moveTo(x + radius, y);
        path.arc(x, y, radius, 0, 2 * Math.PI);
      }
      return path;
    };
    [context.strokeStyle, context.lineWidth] = [colour("text"), 2];
    context.stroke(circles(overlays.tickedPlaces, 9));
    const here = circles(state.location ? [state.location] : [], 7);
    for (const [style, width] of /** @type {const} */ ([[colour("halo"), 22], ["#fff", 5]])) {
      [context.strokeStyle, context.lineWidth] = [style, width];
      context.stroke(here);
    }
    context.fill(here);
  }
}
