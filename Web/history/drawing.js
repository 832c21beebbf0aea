/** @import { Coordinate, History, Screen, Send } from "../types.d.ts" */
/** @import { Project } from "../map/canvas.js" */
import { cssColour } from "../core/colours.js";
import { colour, element } from "../core/dom.js";
import { MapCanvas } from "../map/canvas.js";
import { DensityPicture } from "../map/density.js";
import { coordinateOf, nudge } from "../map/markers.js";

const METRES_PER_DEGREE = 111_200;

/** A history's lines by mode, heat map, places and private zones, and the handles of its marked fixes. */
export class HistoryLayer {
  /** @type {History | null} */
  #history = null;
  /** @type {{ center: Coordinate, metres: number } | undefined} */
  #spot;
  /** @type {{ colour: number, isGap: boolean, width: number, points: Float64Array }[]} */
  #routes = [];
  /** @type {DensityPicture | undefined} */
  #heat;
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
    this.#canvas = new MapCanvas(map, "history", (project) => this.#paint(project));
  }

  /** @param {Screen} screen */
  draw({ history, state }) {
    if (history === this.#history) return;
    [this.#history, this.#spot] = [history, history ? state.history.focus?.spot : undefined];
    const { routes = [], heat = undefined, zones = [], handles = [] } = history?.drawing ?? {};
    this.#routes = routes.map((route) => ({ ...route, points: new Float64Array(bytesOf(route.points).buffer) }));
    this.#heat = heat && new DensityPicture({ ...heat, count: 0 });
    this.#canvas.update(routes.length + zones.length > 0 || Boolean(heat ?? history?.places ?? history?.visits));
    this.#drawHandles(handles);
  }

  /** @param {Project} project */
  #paint(project) {
    const context = this.#canvas.context;
    this.#heat?.paint(context, project);
    for (const { colour, isGap, width, points } of this.#routes) {
      context.beginPath();
      for (let index = 2; index < points.length; index += 2) {
        if (Number.isNaN(points[index])) continue;
        context[Number.isNaN(points[index - 2]) ? "moveTo" : "lineTo"](...project(points[index], points[index + 1]));
      }
      [context.strokeStyle, context.lineWidth] = [cssColour(colour), width];
      context.setLineDash(isGap ? [4, 6] : []);
      context.stroke();
    }
    /** @type {(center: Coordinate, radius: { metres?: number, points?: number }, ink: string, opacity: number) => void} */
    const circle = ({ longitude, latitude }, { metres = 0, points = 0 }, ink, opacity) => {
      const [x, y] = project(longitude, latitude);
      context.beginPath();
      context.arc(
        x,
        y,
        points + Math.abs(project(longitude, latitude - Math.sign(latitude || 1) * metres / METRES_PER_DEGREE)[1] - y),
        0,
        2 * Math.PI,
      );
      context.strokeStyle = context.fillStyle = ink;
      context.globalAlpha = opacity;
      context.fill();
      context.globalAlpha = 1;
      context.stroke();
    };
    const [accent, quiet, history] = [colour("accent"), colour("quiet"), this.#history];
    context.lineWidth = 1.5;
    context.setLineDash([3, 4]);
    for (const { center, metres } of history?.drawing.zones ?? []) circle(center, { metres }, quiet, 0.15);
    context.setLineDash([]);
    // A place grows with the logarithm of its hours.
    for (const { coordinate, seconds } of history?.places?.rows ?? []) {
      circle(coordinate, { points: 4 + 2.5 * Math.log10(1 + seconds / 3600) }, accent, 0.55);
    }
    if (history?.visits?.place) circle(history.visits.place.coordinate, { points: 11 }, accent, 0.55);
    if (this.#spot) circle(this.#spot.center, { metres: this.#spot.metres }, accent, 0.15);
  }

  /** @param {History["drawing"]["handles"]} handles */
  #drawHandles(handles) {
    const wanted = new Set(handles.map(({ id }) => id));
    for (const [id, marker] of this.#handles) {
      if (!wanted.has(id) && marker !== this.#dragged && this.#handles.delete(id)) marker.remove();
    }
    for (const { id, coordinate: { latitude, longitude } } of handles) {
      /** @type {L.LatLngTuple} */
      const position = [latitude, longitude + 360 * Math.round((this.#map.getCenter().lng - longitude) / 360)];
      const marker = this.#handles.get(id) ?? this.#makeHandle(id, position);
      this.#handles.set(id, marker);
      if (marker !== this.#dragged) marker.setLatLng(position);
    }
  }

  /**
   * @param {string} id
   * @param {L.LatLngTuple} position
   */
  #makeHandle(id, position) {
    const icon = L.divIcon({ className: "fix-handle writes", iconSize: [16, 16], html: element("span") });
    const title = "A fix. Drag it or use the arrow keys to move it, and Delete to delete it.";
    const marker = L.marker(position, { icon, title, draggable: true, zIndexOffset: 600, autoPanOnFocus: false });
    const reportMove = () => this.#send({ recordDragged: { id, to: coordinateOf(marker) } });
    marker.on("add", () => Object.assign(marker.getElement(), { role: "button", ariaLabel: title }));
    marker.on("click", () => this.#send({ recordSelected: { id } }));
    marker.on("dragstart", () => this.#dragged = marker);
    marker.on("dragend", () => {
      this.#dragged = null;
      reportMove();
    });
    return marker.addTo(this.#map).on("keydown", ({ originalEvent }) => {
      const { key } = /** @type {KeyboardEvent} */ (originalEvent);
      if (key === "Enter") this.#send({ recordSelected: { id } });
      else if (key === "Delete" || key === "Backspace") this.#send({ deletePressed: { id } });
      else if (nudge(marker, key, this.#map)) reportMove();
    });
  }
}

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}
