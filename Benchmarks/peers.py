"""The same work in the engines that someone would pick instead, each with its best layout."""

import json
import sqlite3
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
from measure import Answer, run
from table import PEER_BIN_WIDTH
from workload import View

CELL_PIXELS = 64
PROJECTED = "longitude / 360 + 0.5 AS x, 0.5 - asinh(tan(radians(latitude))) / (2 * pi()) AS y"
Z_CURVE = " | ".join(
    f"(((x * 65535)::BIGINT >> {bit} & 1) << {2 * bit}) | (((y * 65535)::BIGINT >> {bit} & 1) << {2 * bit + 1})"
    for bit in range(16)
)


def connect() -> duckdb.DuckDBPyConnection:
    db = duckdb.connect()
    db.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
    return db


def condition(view: View, sides: tuple[str, ...] = ("longitude", "latitude") * 2) -> str:
    """`sides` names the columns of a record's west, south, east and north."""
    west, south, east, north = view["bbox"]
    tests = [
        f"({sides[2]} >= {west} {'AND' if west <= east else 'OR'} {sides[0]} <= {east})",
        f"{sides[3]} >= {south} AND {sides[1]} <= {north}",
        view.get("where"),
        f"time >= '{view['from']}'" if "from" in view else None,
    ]
    return " AND ".join(filter(None, tests))


def place_frame(execute: Callable[[str], Any], source: str, view: View, floor: str) -> Answer:
    """Clusters with count and centre, the sum and histogram of the price, and 50 rows in the view's order."""
    cells = 256 * 2 ** view["zoom"] // CELL_PIXELS
    cell = ", ".join(floor.format(f"{axis} * {cells}") for axis in "xy")
    # Ambit puts "Place 2" before "Place 10". For these names, so does sorting by length first.
    keys = "length(name), name" if view["sort"] == "name" else view["sort"].replace(":", " ")
    order = f"{keys}, id LIMIT 50 OFFSET {view.get('offset', 0)}"
    queries = [
        f"SELECT count(*), avg(x), avg(y), sum(price) FROM {source} GROUP BY {cell}",
        f"SELECT {floor.format(f'price / {PEER_BIN_WIDTH}')} AS bin, count(*) FROM {source} GROUP BY bin",
        f"SELECT price, name, time FROM {source} ORDER BY {order}",
    ]
    if "category" in view:
        queries.append(f"SELECT count(*) FROM {source} GROUP BY {view['category']}")
    times, results = [], []
    for query in queries:
        started = time.perf_counter()
        results.append(execute(query).fetchall())
        times.append((time.perf_counter() - started) * 1000)
    return {
        "milliseconds": times[2] if "offset" in view else sum(times),
        "count": sum(cluster[0] for cluster in results[0]),
        "sum": sum(cluster[3] for cluster in results[0]),
        "bins": {str(step * PEER_BIN_WIDTH): count for step, count in results[1]},
        "listed": [row[1] for row in results[2]],
    }


class DuckPlaces:
    """A table in memory along a Z-curve, with projected coordinates."""

    def __init__(self, source: Path) -> None:
        self.db = connect()
        self.db.execute(
            f"CREATE TABLE p AS FROM (SELECT *, {PROJECTED} FROM read_csv(?)) ORDER BY {Z_CURVE}", [str(source)]
        )

    def frame(self, view: View) -> Answer:
        source = f"p WHERE {condition(view)}"
        if "search" in view:
            source += f" AND (name LIKE '% {view['search']}%' OR area LIKE '% {view['search']}%')"
        return place_frame(self.db.execute, source, view, "floor({})::INT")


class SQLitePlaces:
    """A table in memory with projected coordinates, and an R*Tree beside it."""

    def __init__(self, places: DuckPlaces) -> None:
        self.db = sqlite3.connect(":memory:")
        columns = "name, latitude, longitude, time, price, area, x, y"
        self.db.execute(f"CREATE TABLE p (id INTEGER PRIMARY KEY, {columns})")
        rows = places.db.execute(f"SELECT id, {columns.replace('time', 'epoch(time)')} FROM p ORDER BY id")
        while batch := rows.fetchmany(100_000):
            self.db.executemany("INSERT INTO p VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", batch)
        self.db.execute("CREATE VIRTUAL TABLE r USING rtree(id, west, east, south, north)")
        self.db.execute("INSERT INTO r SELECT id, longitude, longitude, latitude, latitude FROM p")

    def frame(self, view: View, uses_tree: bool) -> Answer:
        source = f"p WHERE {condition(view)}"
        if uses_tree:
            # The tree's edges are rounded outwards, so the exact test stays.
            source = f"r CROSS JOIN p USING (id) WHERE {condition(view)}"
            source += f" AND {condition(view, ('west', 'south', 'east', 'north'))}"
        return place_frame(self.db.execute, source, view, "CAST({} AS INT)")


def supercluster(source: Path, views: list[View]) -> Any:
    """Its times to index and to answer, or None where it cannot be installed. It gives clusters and nothing else."""
    deno, script = Path(sys.executable).with_name("deno"), Path(__file__).with_name("supercluster.js")
    try:
        options = ["--quiet", "--no-config", "--allow-read", "--v8-flags=--max-old-space-size=4096"]
        return json.loads(run(deno, "run", *options, script, source, given=json.dumps(views).encode()).output)
    except SystemExit:
        return None


class DuckHistory:
    """A frame is the distinct segments that start in view, snapped to 2 pixels."""

    def __init__(self, source: Path) -> None:
        self.db = connect()
        self.db.execute(
            f"""CREATE TABLE h AS FROM (
                SELECT *, lag(x) OVER (ORDER BY time) AS x0, lag(y) OVER (ORDER BY time) AS y0
                FROM (SELECT *, {PROJECTED} FROM read_csv(?))) ORDER BY {Z_CURVE}""",
            [str(source)],
        )

    def frame(self, view: View) -> Answer:
        ends = ", ".join(f"({column} * {128 * 2 ** view['zoom']})::INT" for column in ("x", "y", "x0", "y0"))
        started = time.perf_counter()
        found = self.db.execute(f"SELECT count(*) AS n, {ends} FROM h WHERE {condition(view)} GROUP BY ALL")
        counts = found.fetchnumpy()["n"]
        return {"milliseconds": (time.perf_counter() - started) * 1000, "count": int(counts.sum())}


def read_records(source: Path) -> float:
    """The seconds that DuckDB takes to read a Records.json into a table in memory."""
    db, started = connect(), time.perf_counter()
    db.execute(
        "CREATE TABLE t AS SELECT unnest(locations, recursive := true) FROM read_json(?, maximum_object_size = 2e9)",
        [str(source)],
    )
    return time.perf_counter() - started


def write_geopackage(source: Path) -> float:
    """The seconds that ogr2ogr takes to make an indexed GeoPackage."""
    target = source.with_suffix(".gpkg")
    target.unlink(missing_ok=True)
    options = ["X_POSSIBLE_NAMES=longitude", "Y_POSSIBLE_NAMES=latitude", "AUTODETECT_TYPE=YES"]
    flags = [part for option in options for part in ("-oo", option)]
    return run("ogr2ogr", "-f", "GPKG", "-a_srs", "EPSG:4326", *flags, target, source).seconds
