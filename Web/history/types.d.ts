// What the explorer sends of a location history.
import type { Coordinate, Density } from "../types.d.ts";

export interface HistoryState {
  person?: string;
  tab: string;
  drawing: string;
  modes: string[];
  focus?: { spot?: { center: Coordinate; metres: number } };
}

export interface Span {
  first: string;
  last: string;
  metres: number;
  isChosen: boolean;
  places: string[];
}

/** A stay has a number, and a trip has metres. */
export interface Entry {
  start: number;
  end: number;
  startOffset: number;
  endOffset: number;
  coordinate: Coordinate;
  number?: number;
  name?: string;
  metres?: number;
  gapMetres?: number;
  place?: string;
  parts: { mode: string; colour: number; start: number; end: number; metres: number }[];
}

export interface History {
  metres: number;
  dayCount: number;
  daysElsewhere: number;
  modes: { mode: string; colour: number; metres: number }[];
  bars: Span[];
  day?: string;
  previousDay?: string;
  nextDay?: string;
  entries: Entry[];
  days: Span[];
  latest: { id: string; device?: string; coordinate: Coordinate; seconds: number; utcOffset?: number }[];
  markedFixes?: number;
  choices: PlaceRow[];
  matches: PlaceRow[];
  people: string[];
  person?: string;
  visits?: Visits;
  places?: { count: number; rows: PlaceRow[]; devices: { layer: string; name?: string; person: string }[] };
  review?: Review;
  drawing: {
    /** In base64, longitudes and latitudes in turn as 64-bit numbers, with a pair of NaNs before each line. */
    routes: { colour: number; isGap: boolean; width: number; points: string }[];
    heat?: Omit<Density, "count"> & { least: number; greatest: number };
    handles: { id: string; coordinate: Coordinate }[];
    zones: { name: string; center: Coordinate; metres: number }[];
  };
}

export interface PlaceRow {
  id: string;
  name: string;
  town?: string;
  coordinate: Coordinate;
  visits: number;
  seconds: number;
  first: string;
  last: string;
  metres?: number;
}

/** A visit with a mode only passed through. */
export interface Visits {
  count: number;
  visits: {
    day: string;
    start: number;
    end: number;
    startOffset: number;
    endOffset: number;
    name?: string;
    mode?: string;
  }[];
  place?: PlaceRow;
  others: PlaceRow[];
  zone?: string;
}

interface Area {
  name: string;
  days: number;
  firstVisit: string;
  isNew: boolean;
}

export interface Review {
  years: string[];
  /** Each has its metres in the order of the history's modes. */
  bars: { first: string; last: string; metres: number[] }[];
  countries: Area[];
  towns: Area[];
  topPlaces: PlaceRow[];
  newPlaces: PlaceRow[];
  townCount: number;
  placeCount: number;
  newPlaceCount: number;
  nightsAway: number;
  daysWithoutCountry: number;
  calendar: { first: string; levels: number[] }[];
  csv: string;
}
