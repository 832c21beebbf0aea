// The part of Leaflet that the page uses. It is the same in 1.7 and 1.9.

declare namespace L {
  type LatLngTuple = [latitude: number, longitude: number];
  type Tile = { x: number; y: number; z: number };

  interface Point {
    x: number;
    y: number;
  }

  interface LatLng {
    lat: number;
    lng: number;
  }

  interface LatLngBounds {
    getWest(): number;
    getSouth(): number;
    getEast(): number;
    getNorth(): number;
  }

  interface Map {
    options: { zoomSnap: number };
    attributionControl: { addAttribution(html: string): void; setPrefix(html: string | false): void };
    on(events: string, listener: () => void): this;
    setView(center: LatLngTuple, zoom: number, options?: object): this;
    getBounds(): LatLngBounds;
    getCenter(): LatLng;
    getContainer(): HTMLElement;
    getPane(name: string): HTMLElement;
    getPixelBounds(): { min: Point; max: Point };
    getSize(): Point;
    getZoom(): number;
    containerPointToLayerPoint(point: [number, number]): Point;
  }

  interface Marker {
    addTo(map: Map): this;
    remove(): this;
    on(events: string, listener: () => void): this;
    bindTooltip(content: HTMLElement, options?: object): this;
    getElement(): HTMLElement;
  }

  class GridLayer {
    constructor(options: object);
    createTile(tile: Tile): HTMLElement;
    addTo(map: Map): this;
    redraw(): this;
  }

  const DomUtil: { setPosition(element: HTMLElement, point: Point): void };

  function map(id: string, options: object): Map;
  function marker(position: LatLngTuple, options: object): Marker;
  function divIcon(options: object): object;
  function tileLayer(template: string, options: object): GridLayer;
}
