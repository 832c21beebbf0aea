/** @import { Screen } from "../types.d.ts" */
import { route } from "../core/address.js";
import { byId, element } from "../core/dom.js";
import { usesMiles } from "../core/format.js";
import { addOutlines } from "./outlines.js";

/** The tiles or outlines under the data, and the map's attribution. */
export class BaseMap {
  /** @type {L.GridLayer | null} */
  #tiles = null;
  #credits = "";
  /** @type {{ control: L.Control, inMiles: boolean } | null} */
  #scale = null;
  #map;

  /** @param {L.Map} map */
  constructor(map) {
    this.#map = map;
    map.attributionControl.setPrefix(false);
    // The credits wrap on a narrow screen, and the legend must stay above them.
    const credits = map.attributionControl.getContainer();
    new ResizeObserver(() => byId("stage").style.setProperty("--credits-height", `${credits.offsetHeight}px`))
      .observe(credits);
    addOutlines(map);
  }

  /** @param {Screen} screen */
  draw({ map, settings, tiles, tilesAreOpenStreetMap, tileFile, isReadOnly }) {
    const template = settings.showsBaseMap && map ? tiles : null;
    const source = tilesAreOpenStreetMap
      ? '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors, whose server'
      : `${escaped(template?.split("/")[2] ?? "")}, which`;
    const credits = [
      template && !tileFile && `Base map: ${source} sees where you look${isReadOnly ? "" : " (Settings turns it off)"}`,
      template && tileFile?.credit && `Base map: ${escaped(tileFile.credit)}`,
      ...(map?.credits ?? []).map(escaped),
      "Outlines: Natural Earth",
    ].filter(Boolean).join(" · ");
    if (credits !== this.#credits) {
      this.#map.attributionControl.removeAttribution(this.#credits);
      this.#map.attributionControl.addAttribution(this.#credits = credits);
    }
    if (!template) {
      this.#tiles?.remove();
      this.#tiles = null;
    } else if (!this.#tiles) {
      this.#tiles = L.tileLayer(tileFile ? route(template) : template, {
        className: tilesAreOpenStreetMap ? "openstreetmap" : "",
        minZoom: tileFile?.minZoom ?? 0,
        maxNativeZoom: tileFile?.maxZoom ?? 19,
        maxZoom: 23,
        zIndex: 1,
      }).addTo(this.#map);
    }
    const inMiles = usesMiles(settings.units);
    if (inMiles === this.#scale?.inMiles) return;
    this.#scale?.control.remove();
    this.#scale = {
      control: L.control.scale({ position: "bottomright", metric: !inMiles, imperial: inMiles }).addTo(this.#map),
      inMiles,
    };
  }
}

/** @param {string} text Leaflet takes credits as markup. */
const escaped = (text) => element("span", {}, text).outerHTML;
