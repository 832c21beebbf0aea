/** @import { Marker, Row, Send } from "./types.d.ts" */
import { element } from "./dom.js";
import { formatBadge, formatCount } from "./format.js";

/** The markers on the map. One that is the same in the next frame stays as it is, so nothing flickers. */
export class Markers {
  /** @type {Map<string, L.Marker>} */
  #shown = new Map();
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

  /**
   * @param {Marker[]} markers
   * @param {Row | null} selected
   */
  draw(markers, selected) {
    /** @type {Map<string, () => L.Marker>} */
    const wanted = new Map();
    for (const marker of markers) {
      for (const position of this.#copies(marker.lat, marker.lon)) {
        wanted.set(JSON.stringify([marker, position]), () => this.#add(marker, position));
      }
    }
    for (
      const position of selected?.lat == null || selected.lon === null ? [] : this.#copies(selected.lat, selected.lon)
    ) {
      const icon = L.divIcon({ className: "selection", iconSize: [46, 46] });
      const options = { icon, interactive: false, keyboard: false, zIndexOffset: -1000 };
      wanted.set(String(position), () => L.marker(position, options).addTo(this.#map));
    }
    for (const [key, marker] of this.#shown) {
      if (wanted.delete(key)) continue;
      marker.remove();
      this.#shown.delete(key);
    }
    for (const [key, add] of wanted) this.#shown.set(key, add());
  }

  /**
   * The position in each copy of the world that is on screen.
   * @param {number} latitude
   * @param {number} longitude
   * @returns {L.LatLngTuple[]}
   */
  #copies(latitude, longitude) {
    const bounds = this.#map.getBounds();
    const nearest = Math.round((this.#map.getCenter().lng - longitude) / 360);
    const first = Math.min(nearest, Math.ceil((bounds.getWest() - longitude) / 360));
    const last = Math.max(nearest, Math.floor((bounds.getEast() - longitude) / 360));
    return Array.from({ length: last - first + 1 }, (_, index) => [latitude, longitude + 360 * (first + index)]);
  }

  /**
   * @param {Marker} marker
   * @param {L.LatLngTuple} position
   */
  #add(marker, position) {
    const isCluster = marker.count > 1;
    const size = isCluster ? Math.min(38, Math.round(21 + 3.5 * Math.log10(marker.count))) : 14;
    const icon = L.divIcon({
      className: isCluster ? "marker cluster" : "marker place",
      iconSize: [size, size],
      html: element("span", "", isCluster ? formatBadge(marker.count) : ""),
    });
    const label = isCluster ? `${formatCount(marker.count)} places` : marker.name ?? "Unnamed place";
    const shown = L.marker(position, { icon, keyboard: false }).addTo(this.#map);
    shown.bindTooltip(element("span", "", label), { direction: "top", offset: [0, -size / 2] });
    shown.getElement().setAttribute("aria-label", label);
    const at = { latitude: marker.lat, longitude: marker.lon };
    return shown.on(
      "click",
      () => this.#send(isCluster ? { clusterPressed: { at } } : { recordSelected: { id: marker.id } }),
    );
  }
}
