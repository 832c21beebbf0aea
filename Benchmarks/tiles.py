"""Raster tiles of places, and the memory that a phone needs for them and their frames."""

import statistics
from pathlib import Path

import duckdb
import places
from measure import Answer, Passes, bench
from table import Table, figure
from workload import View

CELL_POINTS = 2
# Each place's position as a share of the world's width, as SQL.
X, Y = "(longitude / 360 + 0.5)", "(0.5 - atanh(sin(radians(latitude))) / (2 * pi()))"


def with_tiles(views: list[View]) -> list[View]:
    """Gives each view of a dive the tile that the dive ends in, and starts each dive from zoom 0."""
    found = []
    for first in range(0, len(views), 16):
        dive = views[first : first + 16]
        west, south, east, north = dive[-1]["bbox"]
        middle = f"SELECT {X}, {Y} FROM (SELECT ? AS longitude, ? AS latitude)"
        x, y = duckdb.execute(middle, [(west + east) / 2, (south + north) / 2]).fetchall()[0]
        found += [view | {"tile": [z, int(x * 2**z), int(y * 2**z)]} for z, view in enumerate(dive[:2] + dive)]
    return found


def prepared(count: int, seed: int) -> tuple[Path, Passes]:
    store, passes = places.prepared(count, seed)
    dots = {f"dots, {name}": with_tiles(views) for name, views in passes.items()}
    return store, dots | {
        name.replace("dots", "density"): [view | {"density": CELL_POINTS} for view in views]
        for name, views in dots.items()
    }


def check(table: Table, store: Path, passes: Passes, ours: dict[str, list[Answer]], scale: int) -> None:
    """DuckDB counts each tile's places and occupied cells. A cell of density is opaque, and so is a dot's middle."""
    database = duckdb.connect()
    database.execute("SET enable_progress_bar = false")
    database.execute(f"CREATE TABLE places AS SELECT {X} x, {Y} y, price FROM '{store.with_suffix('.csv')}' ORDER BY x")

    def expected(view: View) -> Answer:
        (z, x, y), side = view["tile"], 256 // CELL_POINTS
        count, cells = database.execute(
            f"""SELECT count(*), count(DISTINCT (floor(x * {side << z}), floor(y * {side << z}))) FROM places
            WHERE x >= ? AND x < ? AND y >= ? AND y < ? AND {view.get("where", "true")}""",
            [edge / 2**z for edge in (x, x + 1, y, y + 1)],
        ).fetchall()[0]
        return {"count": count, "opaque": cells * (CELL_POINTS * scale) ** 2, "cells": cells} | view

    def differences(one: Answer, other: Answer) -> list[str]:
        pixels = one["opaque"] == other["opaque"] if "density" in other else one["opaque"] >= other["cells"]
        return ["count"] * (one["count"] != other["count"]) + ["pixels"] * (not pixels)

    for name, views in passes.items():
        table.compare(f"Tile of {name}", ours[name], [expected(view) for view in views], differences)


def report(table: Table, count: int, seed: int) -> None:
    """Each pass has a process of its own, so that none finds the columns of another in the cache."""
    store, passes = prepared(count, seed)
    ours = {name: bench("tiles", store, {name: views})[0][name] for name, views in passes.items()}
    for name, answers in ours.items():
        table.frames(f"512-pixel tile of {name}", answers)
        slowest, zoom = max((statistics.median(it["milliseconds"] for it in answers[z::18]), z) for z in range(18))
        first = figure(answers[0]["milliseconds"], "ms")
        table.row(f"  p50 of the slowest zoom, {zoom}, and the first tile", f"{figure(slowest, 'ms')}, {first}")
    check(table, store, passes, ours, scale=2)


def report_phone(table: Table, count: int, seed: int) -> None:
    store, passes = prepared(count, seed)
    ours, megabytes = bench("phone", store, passes)
    table.row("Peak memory of frames and tiles, with a phone's defaults", f"{megabytes:.0f} MB")
    table.frames("  a 768-pixel tile there", [answer for answers in ours.values() for answer in answers])
    check(table, store, passes, ours, scale=3)
