"""Questions and data that the index is not laid out for."""

import json
from collections.abc import Iterator
from pathlib import Path

import duckdb
import numpy as np
import peers
import places
import workload
from measure import Passes, bench, import_anew
from table import Table, figure
from workload import View


def questions(count: int, seed: int) -> Passes:
    _, passes = places.prepared(count, seed)
    filtered, plain = passes["with a new filter"][:48], passes["plain"][:48]

    def also(test: str) -> list[View]:
        return [view | {"where": f"{view['where']} AND {test}"} for view in filtered]

    return {
        "Filter on two fields": also("time >= '2020-01-01'"),
        "Filter on three fields": also("time >= '2020-01-01' AND area != 'Area 1'"),
        "Filter on a category": [view | {"where": f"area = 'Area {n % 9}'"} for n, view in enumerate(plain)],
        "Counts per category": [view | {"category": "area"} for view in plain],
        "Filter on a field never used before": [
            view | {"where": f"id > {count // 50 * n}"} for n, view in enumerate(plain)
        ],
        "Filter that almost nothing passes": [view | {"where": f"price > {200 + n}"} for n, view in enumerate(plain)],
        "Search": [view | {"search": str(1234 + 77 * n)} for n, view in enumerate(plain)],
        "Sorted by name": [view | {"sort": "name"} for view in plain],
        "Jump to a page deep in the list": [plain[0] | {"offset": count // 40 * n} for n in range(1, 9)],
    }


def report_questions(table: Table, count: int, seed: int) -> None:
    """Each has a process of its own and three dives. The first frame pays for whatever must be read, so it is shown."""
    store, _ = places.prepared(count, seed)
    duck = peers.DuckPlaces(store.with_suffix(".csv"))
    for work, views in questions(count, seed).items():
        ours, theirs = bench("frames", store, {work: views})[0][work], [duck.frame(view) for view in views]
        table.frames(f"{work} (first: {figure(ours[0]['milliseconds'], 'ms')})", ours[1:], "DuckDB", theirs[1:])
        table.compare(work, ours, theirs)


def data_sets(count: int, seed: int) -> Iterator[tuple[str, Path, list[View]]]:
    """Writes each source in turn, and gives it with its views."""
    store, passes = places.prepared(min(count, 1_000_000), seed)
    folder, source, views = store.parent, store.with_suffix(".csv"), passes["with a new filter"][:16]
    west, south, east, north = views[-1]["bbox"]
    lon, lat = round((west + east) / 2, 6), round((south + north) / 2, 6)
    extras = ", ".join(f"hash(id + {n}) % 1000 AS field_{n}" for n in range(93))
    tables = {
        "A million places at one spot": f"* REPLACE ({lat} AS latitude, {lon} AS longitude) FROM read_csv('{source}')",
        "100,000 places with 100 fields": f"*, {extras} FROM read_csv('{source}') LIMIT 100000",
    }
    for work, select in tables.items():
        duckdb.execute(f"COPY (SELECT {select}) TO '{folder / 'odd.csv'}' (TIMESTAMPFORMAT '%Y-%m-%dT%H:%M:%SZ')")
        yield work, folder / "odd.csv", views
    write_parcels(folder / "parcels.geojson", lon, lat)
    zooms = [{"bbox": workload.box(lon, lat, zoom), "zoom": zoom} for zoom in range(2, 18)]
    yield "100,000 polygons side by side", folder / "parcels.geojson", zooms * 2


def report_data(table: Table, count: int, seed: int) -> None:
    for work, source, views in data_sets(count, seed):
        store = source.with_name("odd.ambit")
        seconds = import_anew(store, source, "--layer", "places").seconds
        ours, title = bench("frames", store, {work: views})[0][work], f"{work} (import: {figure(seconds, 's')})"
        if source.suffix == ".csv":
            theirs = list(map(peers.DuckPlaces(source).frame, views))
            table.frames(title, ours[1:], "DuckDB", theirs[1:])
            table.compare(work, ours, theirs)
        else:
            table.frames(title, ours[1:])
            table.compare(work, ours[:1], [{"count": 100_000}])


def write_parcels(path: Path, lon: float, lat: float) -> None:
    """Twelve-sided plots, 400 by 250 of them, about 100 metres apart."""
    rng, angles = np.random.default_rng(1), np.linspace(0, 2 * np.pi, 12, endpoint=False)
    features = []
    for number in range(100_000):
        middle = np.array([lon + (number % 400 - 200) / 1000, lat + (number // 400 - 125) / 1000])
        ring = middle + np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(3e-4, 5e-4, size=(12, 1))
        corners = ring.round(7).tolist()
        geometry = {"type": "Polygon", "coordinates": [corners + corners[:1]]}
        features.append({"type": "Feature", "properties": {"name": f"Plot {number}"}, "geometry": geometry})
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
