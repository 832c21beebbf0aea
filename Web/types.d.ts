// What the server sends. It is written by StepRoute.swift, from the types of AmbitExplorer.

import type { History, HistoryState } from "./history/types.d.ts";
export type { Entry, History, PlaceRow, Review, Span, Visits } from "./history/types.d.ts";

export type Position = [longitude: number, latitude: number];
export type Dot = [id: string, longitude: number, latitude: number, colour: number, size: number];

export interface Coordinate {
  latitude: number;
  longitude: number;
}

/** It has one of these. */
export interface Shown {
  text?: { pieces: { text: string; url?: string }[] };
  number?: { value: number };
  truth?: { value: boolean };
  time?: { seconds: number; isBareDay: boolean; utcOffset?: number };
}

export interface Marker {
  id: string;
  lon: number;
  lat: number;
  count: number;
  name?: string;
}

export interface Label {
  text: Shown;
  at: Position;
  /** The size of the dot that it stands beside. */
  beside: number | null;
  isArea: boolean;
}

export interface Density {
  bbox: [west: number, south: number, east: number, north: number];
  width: number;
  height: number;
  count: number;
  shades: [colour: number, opacity: number][];
  /** In base64, a byte for each cell: 0, or one more than the index of its shade. */
  cells: string;
}

export interface Legend {
  layer: string;
  title?: string;
  entries: { colour: number; text: Shown[] }[];
  densest?: number;
  sizes?: { label: string; least: number; greatest: number };
}

export interface MapContent {
  dots: Dot[];
  densities: Density[];
  labels: Label[];
  markers: Marker[];
  lines: Line[];
  markedLines: Line[];
  shapes: Shape[];
  shapeColours: number[];
  credits: string[];
}

export interface Handle {
  vertex: { path: number; index: number };
  coordinate: Coordinate;
  isNew: boolean;
}

export type Geometry =
  | { type: "Point"; coordinates: Position }
  | { type: "LineString"; coordinates: Position[] }
  | { type: "MultiLineString" | "Polygon"; coordinates: Position[][] }
  | { type: "MultiPolygon"; coordinates: Position[][][] }
  | { type: "GeometryCollection"; geometries: Geometry[] };

export interface Shape {
  id: string;
  geometry: Geometry;
}

export interface Line {
  kind: "track" | "gap";
  coordinates: Position[];
}

export interface Trackers {
  apps: { name: string; url: string; link?: string; steps: string[] }[];
  problem?: string;
  rejected: number;
  lastRejection?: string;
}

export interface Row {
  id: string;
  title: Shown;
  subtitle: Shown[];
  value?: Shown;
  colour: number;
  coordinate?: Coordinate;
  metres?: number;
  cells?: (Shown | undefined)[];
}

export interface Field {
  name: string;
  label: string;
  type: string;
}

export interface Choice {
  value: string;
  count: number;
  total?: number;
  colour?: number;
  isChosen: boolean;
}

export interface Histogram {
  edges: number[];
  counts: number[];
  isOpen: boolean[];
  chosen: number[];
  limits: string[];
  offsets?: number[];
  isLogarithmic: boolean;
}

export interface FieldChart {
  field: Field;
  histogram?: Histogram;
  values: Choice[];
  moreValues: number;
  missing: number;
}

export interface Details {
  id: string;
  /** Missing if the record has been deleted. */
  row?: Row;
  subtitle?: string;
  description?: Shown;
  facts: { label: string; value: Shown }[];
  picture?: { host: string; url?: string };
  attachments: { id: number; name: string; isPicture: boolean }[];
  isShape: boolean;
  isArea: boolean;
  nearby: Row[];
  canBeDragged: boolean;
}

export interface FormEntry {
  field: string;
  label: string;
  type: string;
  isLong: boolean;
  isPosition: boolean;
  choices?: string[];
  allowsOnlyChoices: boolean;
  text: string;
}

export interface Form {
  id?: string;
  layer: string;
  layers: string[];
  entries: FormEntry[];
  geometry?: object;
  /** Where its pin is, if that is new or has been moved. */
  pin?: Coordinate;
  problem?: string;
  problemField?: string;
}

/** A skipped record, or a tracker's message, which has an id and a time. */
export interface KeptItem {
  source: string;
  reason: string;
  content: string;
  id?: number;
  seconds?: number;
}

export interface Notice {
  text: string;
  offersUndo: boolean;
  isProblem: boolean;
}

export interface Preview {
  summaries: string[];
  shownTable?: string;
  columns: string[];
  chosenColumns: string[];
  rows: string[][];
  controls: { name: string; label: string; options: { value: string; label: string }[]; chosen: string }[];
  questions: { text: string; answers: { label: string; values: Record<string, string> }[] }[];
  warnings: string[];
  problem?: string;
  canImport: boolean;
}

export interface Report {
  summary: string;
  lines: string[];
  warnings: string[];
  revision?: number;
  layer?: string;
}

export interface Screen {
  /** The page hands this back with each action, and reads only what it shows. */
  state: {
    camera?: { zoom: number };
    size: { width: number; height: number };
    activeLayerName?: string;
    hiddenLayers: string[];
    measure?: string;
    filters: {
      area?: string;
      low?: number;
      high?: number;
      firstDay?: string;
      lastDay?: string;
      expression: string;
      region?: { shape?: { id: string } };
    };
    timeZone: string;
    search: string;
    charts: string[];
    chartSearches: Record<string, string | undefined>;
    playingChart?: string;
    showsTable: boolean;
    ticked: string[];
    location?: Coordinate;
    sketch?: { tool: string };
    cellForm?: Form;
    fieldForm?: { problem?: string };
    bulkEdit?: { count: number; ids: string[]; form: Form };
    sort?: string;
    sortsDescending: boolean;
    listScope: { view?: object; spot?: object; unplaced?: object; fixes?: object };
    selection?: string;
    segment?: { start: number; end: number; from: number; through: number };
    history: HistoryState;
    showsFlagged: boolean;
    isAddingPin: boolean;
    form?: Form;
    sheet?: string;
    erasure?: { contents: string };
  };
  /** The actions that led to this screen. The page adds them. */
  actions: Action[];
  /** Identifies the map and the panel, so that the server can leave them out while they stay the same. */
  stamp: string | null;
  title: string;
  link: string;
  exactLink: string;
  isNewPlaceInHistory: boolean;
  /** Null for a table, which has no map. */
  map: MapContent | null;
  pins: Row[];
  legends: Legend[];
  /** The light colours and the dark ones, by their numbers. Each is red, green and blue. */
  colours: number[][][];
  overlays: {
    outlines: { points: Coordinate[]; isClosed: boolean; isRegion: boolean }[];
    handles: Handle[];
    hint?: string;
    metres?: number;
    canFinish: boolean;
    tickedPlaces: Coordinate[];
  };
  history: History | null;
  /** Where the map must go, if the action moved the camera. */
  center: Position | null;
  panel: {
    layers: { name: string; count: number; isVisible: boolean; isTable: boolean }[];
    counts: { noun: string; inView: number; total: number }[];
    unplaced: number;
    flagged: number;
    isHistory: boolean;
    areaLabel?: string;
    areas: Choice[];
    activeLayerCount: number;
    categoryLabel?: string;
    categories: Choice[];
    categoriesFollowView: boolean;
    measures: Field[];
    chart?: {
      bars: { low: number; high: number; count: number; wholeCount: number; openEnd?: "low" | "high" }[];
      count: number;
      mean?: number;
      minimum?: number;
      maximum?: number;
      sum?: number;
      isLogarithmic: boolean;
      step: number;
      below?: number;
    };
    days?: string[];
    charts: FieldChart[];
    filters: { label: string; text: Shown[]; removal: Action }[];
    hasFilters: boolean;
    filterProblem?: string;
  };
  list: { total: number; offset: number; rows: Row[]; revealedRow?: number; sorts: Field[]; plainOrder: string };
  results: Row[] | null;
  hasMoreResults: boolean;
  details: Details | null;
  settings: { start: string; fixedArea?: string; showsBaseMap: boolean; units?: string; pictureHosts: string[] };
  sheet: {
    views: { name: string; link: string }[];
    link: string;
    styles?: {
      style: { marks: string; colour?: number; colourBy?: string; sizeBy?: string; labelBy?: string };
      hasPlaces: boolean;
      category?: string;
      fields: Field[];
      numbers: Field[];
      values: Choice[];
    };
    roles: { role: string; field?: string; choices: Field[] }[];
    numericTexts: { name: string; label: string; oddValue?: string }[];
    sources: { name: string; format: string; layer: string; importedAt: number; canBeRefreshed: boolean }[];
    privateCount: number;
    recovery?: {
      changes: { id: number; seconds: number; layers: string[]; summary: string }[];
      skippedCount: number;
      skipped: KeptItem[];
      messageCount: number;
      messages: KeptItem[];
    };
  } | null;
  notice: Notice | null;
  isReadOnly: boolean;
  canUndo: boolean;
  canRedo: boolean;
  tiles: string | null;
  tilesAreOpenStreetMap: boolean | null;
  tileFile: { credit: string | null; minZoom: number; maxZoom: number } | null;
}

/** A case of ExplorerAction with its values. */
export type Action = Record<string, object>;
export type Send = (action: Action) => void;
