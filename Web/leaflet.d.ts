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
    equals(other: LatLngTuple, margin: number): boolean;
  }

  /** Each kind of event has some of these. */
  interface MapEvent {
    center: LatLng;
    zoom: number;
    latlng: LatLng;
    containerPoint: Point;
    originalEvent: Event;
  }

  interface Control {
    addTo(map: Map): this;
    remove(): this;
  }

  interface LatLngBounds {
    getWest(): number;
    getSouth(): number;
    getEast(): number;
    getNorth(): number;
  }

  interface Map {
    options: { zoomSnap: number };
    doubleClickZoom: { enable(): void; disable(): void };
    attributionControl: {
      addAttribution(html: string): void;
      removeAttribution(html: string): void;
      getContainer(): HTMLElement;
      setPrefix(html: string | false): void;
    };
    on(events: string, listener: (event: MapEvent) => unknown): this;
    setView(center: LatLngTuple, zoom: number, options?: object): this;
    flyTo(center: LatLngTuple, zoom: number, options?: object): this;
    panInside(position: LatLngTuple, options: object): this;
    setZoom(zoom: number): this;
    invalidateSize(options?: object): this;
    project(position: LatLng, zoom: number): Point;
    mouseEventToLatLng(event: MouseEvent): LatLng;
    latLngToContainerPoint(position: LatLng | LatLngTuple): Point;
    containerPointToLatLng(point: [number, number]): LatLng;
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
    on(events: string, listener: (event: MapEvent) => unknown): this;
    getLatLng(): LatLng;
    setLatLng(position: LatLng | LatLngTuple): this;
    getElement(): HTMLElement;
  }

  class GridLayer {
    constructor(options: object);
    createTile(tile: Tile): HTMLElement;
    addTo(map: Map): this;
    remove(): this;
    redraw(): this;
  }

  const DomUtil: { setTransform(element: HTMLElement, offset: Point, scale: number): void };
  const control: { scale(options: object): Control };

  function map(id: string, options: object): Map;
  function marker(position: LatLngTuple, options: object): Marker;
  function divIcon(options: object): object;
  function tileLayer(template: string, options: object): GridLayer;
}
