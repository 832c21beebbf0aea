/** @import { Screen, Send } from "./types.d.ts" */
import { element } from "./dom.js";
import { Markers } from "./markers.js";
import { addOutlines } from "./outlines.js";
import { Vectors } from "./vectors.js";

/** The map: it reports where the camera is, and draws what a screen says is there. */
export class MapView {
  #map = L.map("map", { minZoom: 0, maxZoom: 23, tap: false, fadeAnimation: false });
  /** @type {{ markers: Markers, vectors: Vectors } | null} */
  #layers = null;
  #send;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
  }

  get size() {
    const { x, y } = this.#map.getSize();
    return { width: x, height: y };
  }

  /** @param {Screen} screen */
  draw(screen) {
    if (screen.center && screen.state.camera) {
      const [longitude, latitude] = screen.center;
      // Staying in the same copy of the world keeps the move short.
      const turns = this.#layers ? Math.round((this.#map.getCenter().lng - longitude) / 360) : 0;
      // The explorer may ask for a zoom between two whole ones. Gestures still come to rest on whole ones.
      this.#map.options.zoomSnap = 0;
      this.#map.setView([latitude, longitude + 360 * turns], screen.state.camera.zoom);
      this.#map.options.zoomSnap = 1;
    }
    this.#layers ??= this.#start(screen);
    this.#layers.markers.draw(screen.frame.markers, screen.selected);
    this.#layers.vectors.draw(screen.frame);
  }

  /** @param {Screen} screen */
  #start(screen) {
    const credits = this.#map.attributionControl;
    credits.setPrefix(false);
    // Leaflet takes credits as markup, so they go in escaped.
    for (const credit of new Set(screen.info.layers.flatMap((layer) => layer.credits))) {
      credits.addAttribution(element("span", "", credit).outerHTML);
    }
    credits.addAttribution("Outlines: Natural Earth");
    addOutlines(this.#map);
    if (screen.tiles) {
      const source = screen.tilesAreOpenStreetMap
        ? '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors, whose server'
        : `${element("span", "", screen.tiles.split("/")[2]).outerHTML}, which`;
      L.tileLayer(screen.tiles, {
        attribution: `Base map: ${source} sees where you look (<code>--basemap none</code> turns it off)`,
        className: screen.tilesAreOpenStreetMap ? "openstreetmap" : "",
        maxNativeZoom: 19,
        maxZoom: 23,
        zIndex: 1,
      }).addTo(this.#map);
    }
    this.#map.on("move resize", () => this.#reportCamera());
    this.#reportCamera();
    return { markers: new Markers(this.#map, this.#send), vectors: new Vectors(this.#map) };
  }

  #reportCamera() {
    const box = this.#map.getBounds();
    const bounds = { west: box.getWest(), south: box.getSouth(), east: box.getEast(), north: box.getNorth() };
    this.#send({ cameraMoved: { to: { bounds, zoom: this.#map.getZoom() }, size: this.size } });
  }
}
