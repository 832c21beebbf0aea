/** @import { Action, Coordinate, Marker, Row, Screen, Send } from "../types.d.ts" */
import { element } from "../core/dom.js";
import { formatAge, formatBadge, formatCount, formatShown } from "../core/format.js";

/** How far an arrow key moves a pin, in pixels. @type {Record<string, number[] | undefined>} */
const NUDGES = { ArrowLeft: [-10, 0], ArrowRight: [10, 0], ArrowUp: [0, -10], ArrowDown: [0, 10] };
/** @type {Row} */
const NEW_PIN = { id: "", title: { text: { pieces: [{ text: "New pin" }] } }, subtitle: [], colour: 9 };

/** The clusters, the pins and the selection. Each keeps its element for as long as it is in view, so nothing flickers. */
export class Markers {
  /** @type {Map<string, L.Marker>} */
  #shown = new Map();
  /** @type {L.Marker | null} */
  #dragged = null;
  #map;
  #send;

  /**
   * @param {L.Map} map
   * @param {Send} send
   */
  constructor(map, send) {
    this.#map = map;
    this.#send = send;
  }

  /** @param {Screen} screen */
  draw({ map, pins, details, history, state, isReadOnly }) {
    const stale = new Set(this.#shown.keys());
    /** @type {(key: string, at: Coordinate, make: (position: L.LatLngTuple) => L.Marker) => HTMLElement[]} */
    const show = (key, at, make) =>
      this.#copies(at).map(([copy, position]) => {
        const marker = this.#shown.get(`${key} ${copy}`) ?? make(position).addTo(this.#map);
        this.#shown.set(`${key} ${copy}`, marker);
        stale.delete(`${key} ${copy}`);
        if (marker !== this.#dragged && !marker.getLatLng().equals(position, 1e-9)) marker.setLatLng(position);
        return marker.getElement();
      });

    for (const marker of map?.markers ?? []) {
      const at = { latitude: marker.lat, longitude: marker.lon };
      for (const node of show(marker.id, at, (position) => this.#makeMarker(marker.id, marker.count > 1, position))) {
        label(node, marker);
      }
    }
    for (const { number, name, coordinate, start, end } of history?.entries.filter((entry) => entry.number) ?? []) {
      const make = (/** @type {L.LatLngTuple} */ position) =>
        this.#makeBadge("stay", position, { segmentPressed: { start, end } });
      for (const node of show(`stay ${start} ${end}`, coordinate, make)) {
        node.children[0].textContent = String(number);
        node.title = node.ariaLabel = name ?? `Stay ${number}`;
        node.classList.toggle("selected", state.segment?.start === start && state.segment.end === end);
      }
    }
    for (const { device, coordinate, seconds, utcOffset } of history?.latest ?? []) {
      for (
        const node of show(`latest ${device}`, coordinate, (position) => this.#makeBadge("latest", position, null))
      ) {
        node.title = node.ariaLabel = `${device ?? "Latest position"}, ${formatAge(seconds, utcOffset)}`;
        node.classList.toggle("fresh", Date.now() / 1000 - seconds < 900);
      }
    }
    // A form's pin may be new, or somewhere else than its record is until it is saved.
    const selected = state.form?.pin
      ? { ...details?.row ?? NEW_PIN, coordinate: state.form.pin }
      : details?.row?.coordinate && !map?.shapes.some((shape) => shape.id === details.id)
      ? details.row
      : null;
    for (const row of [...pins.filter((pin) => pin.id !== selected?.id), ...selected ? [selected] : []]) {
      const canBeDragged = !isReadOnly &&
        (row !== selected || Boolean(details?.canBeDragged || state.form?.pin));
      const make = (/** @type {L.LatLngTuple} */ position) => this.#makePin(row, canBeDragged, position);
      for (const node of row.coordinate ? show(`pin ${row.id} ${canBeDragged}`, row.coordinate, make) : []) {
        node.classList.toggle("selected", row === selected);
        node.style.setProperty("--colour", `var(--category-${row.colour})`);
        node.title = node.ariaLabel = formatShown(row.title);
      }
    }
    for (const key of stale) {
      if (this.#shown.get(key) === this.#dragged) continue;
      this.#shown.get(key)?.remove();
      this.#shown.delete(key);
    }
  }

  /**
   * The position in each copy of the world that is on screen, with the copy's number.
   * @param {Coordinate} coordinate
   * @returns {[number, L.LatLngTuple][]}
   */
  #copies({ latitude, longitude }) {
    const bounds = this.#map.getBounds();
    const nearest = Math.round((this.#map.getCenter().lng - longitude) / 360);
    const first = Math.min(nearest, Math.ceil((bounds.getWest() - longitude) / 360));
    const last = Math.max(nearest, Math.floor((bounds.getEast() - longitude) / 360));
    return Array.from(
      { length: last - first + 1 },
      (_, index) => [first + index, [latitude, longitude + 360 * (first + index)]],
    );
  }

  /**
   * @param {string} id
   * @param {boolean} isCluster
   * @param {L.LatLngTuple} position
   */
  #makeMarker(id, isCluster, position) {
    const icon = L.divIcon({ className: isCluster ? "cluster" : "place", iconSize: [0, 0], html: element("span") });
    // The list offers the same places to the keyboard, so the markers need not add hundreds of tab stops.
    const marker = L.marker(position, { icon, keyboard: false });
    return marker.on(
      "click",
      () => this.#send(isCluster ? { clusterPressed: { id, at: coordinateOf(marker) } } : { placePressed: { id } }),
    );
  }

  /**
   * @param {string} className
   * @param {L.LatLngTuple} position
   * @param {Action | null} action
   */
  #makeBadge(className, position, action) {
    const icon = L.divIcon({ className, iconSize: [0, 0], html: element("span") });
    // A press on one without an action is a press on the map.
    const options = { icon, keyboard: false, zIndexOffset: action ? 500 : 400, bubblingMouseEvents: !action };
    return L.marker(position, options).on("click", () => action && this.#send(action));
  }

  /**
   * @param {Row} row
   * @param {boolean} draggable
   * @param {L.LatLngTuple} position
   */
  #makePin({ id }, draggable, position) {
    const icon = L.divIcon({ className: "pin", iconSize: [30, 38], iconAnchor: [15, 38], html: element("span") });
    const pin = L.marker(position, { icon, draggable, zIndexOffset: 1000, autoPanOnFocus: false });
    const reportMove = () => this.#send({ recordDragged: { id: id || null, to: coordinateOf(pin) } });
    pin.on("add", () => Object.assign(pin.getElement(), { role: "button" }).setAttribute("data-id", id));
    const select = () => id && this.#send({ recordSelected: { id } });
    pin.on("click", select);
    pin.on("dragstart", () => this.#dragged = pin);
    pin.on("dragend", () => {
      this.#dragged = null;
      reportMove();
    });
    return pin.on("keydown", ({ originalEvent }) => {
      const { key } = /** @type {KeyboardEvent} */ (originalEvent);
      if (key === "Enter") select();
      else if (draggable && nudge(pin, key, this.#map)) reportMove();
    });
  }
}

/**
 * Moves a marker if the key is an arrow, and returns whether it was.
 * @param {L.Marker} marker
 * @param {string} key
 * @param {L.Map} map
 */
export function nudge(marker, key, map) {
  const [step, { x, y }] = [NUDGES[key], map.latLngToContainerPoint(marker.getLatLng())];
  if (step) marker.setLatLng(map.containerPointToLatLng([x + step[0], y + step[1]]));
  return Boolean(step);
}

/** @param {L.Marker} marker */
export function coordinateOf(marker) {
  return { latitude: marker.getLatLng().lat, longitude: marker.getLatLng().lng };
}

/**
 * @param {HTMLElement} node
 * @param {Marker} marker
 */
function label(node, { count, name }) {
  const text = count > 1 ? `${formatCount(count)} places` : name ?? "Unnamed place";
  if (node.title === text) return;
  node.title = node.ariaLabel = text;
  node.role = "button";
  node.style.setProperty("--size", `${count > 1 ? Math.min(38, Math.round(21 + 3.5 * Math.log10(count))) : 12}px`);
  node.children[0].textContent = count > 1 ? formatBadge(count) : "";
}
