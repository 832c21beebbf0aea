/** @import { Coordinate, Screen, Send } from "../types.d.ts" */
import { showNotice } from "../cards/messages.js";
import { byId, element } from "../core/dom.js";
import { HistoryLayer } from "../history/drawing.js";
import { BaseMap } from "./basemap.js";
import { Dots } from "./dots.js";
import { Markers } from "./markers.js";
import { drawOverlays } from "./overlays.js";
import { followPointer } from "./pointer.js";
import { Sketch } from "./sketch.js";
import { Vectors } from "./vectors.js";

/** The map: it reports where the camera is, and draws what a screen says is there. */
export class MapView {
  #map = L.map("map", {
    minZoom: 0,
    maxZoom: 23,
    zoomSnap: 0.25,
    zoomControl: false,
    tap: false,
    fadeAnimation: false,
    trackResize: false,
  });
  /** @type {{ base: BaseMap, history: HistoryLayer, vectors: Vectors, dots: Dots, markers: Markers, sketch: Sketch } | null} */
  #layers = null;
  #halo = L.marker([0, 0], {
    icon: L.divIcon({ className: "halo", iconSize: [26, 26], html: element("span") }),
    interactive: false,
    keyboard: false,
  });
  /** Whether the map is on its way to a camera that the explorer chose, and whose screen it shows already. */
  #isFlying = false;
  /** @type {string | undefined} */
  #tool;
  /** @type {Coordinate | undefined} */
  #formPin;
  #restTimer = 0;
  #send;
  #highlightRow;

  /**
   * @param {Send} send
   * @param {(id: string | null) => void} highlightRow
   */
  constructor(send, highlightRow) {
    this.#send = send;
    this.#highlightRow = highlightRow;
    byId("tools").addEventListener("click", ({ target }) => {
      const id = target instanceof Element && target.closest("button")?.id;
      if (id === "zoom-in" || id === "zoom-out") {
        this.#map.setZoom(Math.round(this.#map.getZoom()) + (id === "zoom-in" ? 1 : -1));
      }
      if (id === "locate") this.#locate();
    });
  }

  get size() {
    const { clientWidth, clientHeight } = byId("map");
    return { width: clientWidth || 800, height: clientHeight || 600 };
  }

  /**
   * @param {Screen} screen
   * @param {string} action
   */
  draw(screen, action) {
    drawOverlays(screen);
    const { map, state, center } = screen;
    if (!map) return this.#layers?.base.draw(screen);
    if (!this.#layers && !center) return;
    if (center && state.camera) this.#go(center, state.camera.zoom, action !== "opened");
    else if (action === "tableToggled" && this.#layers) this.#keepInView();
    this.#layers ??= this.#start();
    this.#layers.base.draw(screen);
    this.#layers.history.draw(screen);
    this.#layers.vectors.draw(map, state);
    this.#layers.dots.draw(map);
    this.#layers.markers.draw(screen);
    this.#layers.sketch.draw(screen);
    const tool = state.isAddingPin ? "pin" : state.sketch?.tool;
    byId("map").classList.toggle("adding", Boolean(tool));
    byId("map").classList.toggle("sketching", Boolean(state.sketch));
    // Enter then puts the pin, or a corner, in the middle.
    if (tool && tool !== this.#tool) byId("map").focus();
    this.#tool = tool;
    this.#formPin = state.form?.pin;
  }

  /** @param {Coordinate | null | undefined} at */
  highlight(at) {
    if (at && this.#layers) this.#halo.setLatLng(this.#nearestCopy(at.longitude, at.latitude)).addTo(this.#map);
    else this.#halo.remove();
  }

  /**
   * @param {number} longitude
   * @param {number} latitude
   * @returns {L.LatLngTuple}
   */
  #nearestCopy(longitude, latitude) {
    return [latitude, longitude + (this.#layers ? 360 * Math.round((this.#map.getCenter().lng - longitude) / 360) : 0)];
  }

  /**
   * @param {[number, number]} center
   * @param {number} zoom
   * @param {boolean} mayFly
   */
  #go(center, zoom, mayFly) {
    const isNear = this.#layers && Math.abs(zoom - this.#map.getZoom()) < 9 &&
      this.#map.getSize().x === this.size.width;
    this.#isFlying = true;
    // The map may have been hidden behind a table. Its "moveend" is put off, so that it reports only the new camera.
    this.#map.invalidateSize({ pan: false, debounceMoveend: true });
    this.#map.options.zoomSnap = 0;
    if (mayFly && isNear && !matchMedia("(prefers-reduced-motion)").matches) {
      this.#map.flyTo(this.#nearestCopy(...center), zoom, { duration: 0.5 });
    } else this.#map.setView(this.#nearestCopy(...center), zoom, { animate: false, reset: true });
    this.#map.options.zoomSnap = 0.25;
  }

  /** The table takes room from the map, and must not take records from the count. */
  #keepInView() {
    const [{ lat, lng }, share] = [this.#map.getCenter(), this.size.height / this.#map.getSize().y];
    if (share !== 1) this.#go([lng, lat], this.#map.getZoom() + Math.log2(share), false);
  }

  #start() {
    const map = this.#map;
    const layers = {
      base: new BaseMap(map),
      vectors: new Vectors(map),
      dots: new Dots(map),
      history: new HistoryLayer(map, this.#send),
      markers: new Markers(map, this.#send),
      sketch: new Sketch(map, this.#send),
    };
    followPointer(map, layers, this.#send, (dot) => {
      this.highlight(dot && { longitude: dot[1], latitude: dot[2] });
      this.#highlightRow(dot?.[0] ?? null);
    });
    map.on("move", () => this.#isFlying || this.#reportCamera());
    map.on("moveend dragstart", () => {
      this.#isFlying = false;
      this.#reportCamera();
    });
    new ResizeObserver(() => {
      if (!byId("map").clientWidth || this.#isFlying) return;
      map.invalidateSize();
      // On a phone, the form of a store's first pin takes its room from the map.
      const pin = this.#formPin;
      if (pin) map.panInside(this.#nearestCopy(pin.longitude, pin.latitude), { padding: [60, 60] });
    }).observe(byId("map"));
    this.#isFlying = false;
    this.#reportCamera();
    return layers;
  }

  #locate() {
    navigator.geolocation.getCurrentPosition(
      ({ coords: { latitude, longitude, accuracy } }) =>
        this.#send({ located: { at: { latitude, longitude }, accuracy } }),
      ({ code, PERMISSION_DENIED }) => {
        const cause = !isSecureContext
          ? "A browser tells it only to a page on HTTPS, or on the device itself."
          : code === PERMISSION_DENIED
          ? "Allow this page to know it, in the browser's settings."
          : "The device could not find it.";
        showNotice({ text: `Your position is not known. ${cause}`, offersUndo: false, isProblem: true });
      },
      { enableHighAccuracy: true, timeout: 20_000 },
    );
  }

  #reportCamera() {
    const box = this.#map.getBounds();
    const bounds = { west: box.getWest(), south: box.getSouth(), east: box.getEast(), north: box.getNorth() };
    this.#send({ cameraMoved: { to: { bounds, zoom: this.#map.getZoom() }, size: this.size } });
    clearTimeout(this.#restTimer);
    this.#restTimer = setTimeout(() => this.#send({ cameraRested: {} }), 1000);
  }
}
