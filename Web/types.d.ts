// What the server sends. It is written by ExplorerRoute.swift and Frame+JSON.swift.

export type Position = [longitude: number, latitude: number];
export type Value = string | number | boolean | null;

export interface Marker {
  id: string;
  lon: number;
  lat: number;
  count: number;
  name?: string;
}

export interface Row {
  id: string;
  layer: string;
  lon: number | null;
  lat: number | null;
  name: string | null;
  time: string | null;
  fields: Record<string, Value>;
}

export type Geometry =
  | { type: "Point"; coordinates: Position }
  | { type: "LineString"; coordinates: Position[] }
  | { type: "MultiLineString" | "Polygon"; coordinates: Position[][] }
  | { type: "MultiPolygon"; coordinates: Position[][][] }
  | { type: "GeometryCollection"; geometries: Geometry[] };

export interface Frame {
  count: number;
  fixes: number;
  shape_count: number;
  markers: Marker[];
  lines: { coordinates: Position[] }[];
  shapes: { geometry: Geometry }[];
  summary: { count: number; sum: number; mean: number | null; min: number | null; max: number | null } | null;
  histogram: { low: number; high: number; count: number }[];
  rows: Row[];
}

export interface Screen {
  /** The page hands this back with each action, and reads only what it shows. */
  state: {
    camera?: { zoom: number };
    filter: string;
    measure?: string;
    sort?: string;
    sortsDescending: boolean;
  };
  title: string;
  info: {
    places: number;
    unplaced: number;
    fixes: number;
    shapes: number;
    bbox: number[] | null;
    layers: { credits: string[] }[];
  };
  frame: Frame;
  hasMoreRows: boolean;
  measures: string[];
  sorts: string[];
  selected: Row | null;
  /** Where the map must go, if the action moved the camera. */
  center: Position | null;
  filterProblem: string | null;
  tiles: string | null;
  tilesAreOpenStreetMap: boolean | null;
}

/** A case of ExplorerAction with its values. */
export type Action = Record<string, object>;
export type Send = (action: Action) => void;
