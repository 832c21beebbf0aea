"""Vector tiles, OGC API Features, a read-only server's visitors, and pictures."""

import csv
import json
import os
import random
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import duckdb
import places
import postgis
import tiles
import workload
from measure import Answer, Client, Passes, percentile, program, run, serving
from table import Table, figure
from workload import View

WIDE_ZOOMS = range(7)
PAGE_SIZE = 10_000
VISITORS, SECONDS = 50, 60
# A visitor moves the map again this many seconds after it was drawn, on average.
PAUSE = 0.5
# No summary helps with this filter, and each place's name takes it thousands of tests.
COSTLY = " OR ".join(f"name LIKE '%{number}x%'" for number in range(2000))


def fields(message: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Each field of a message of Protocol Buffers: its number, and its value or its bytes."""
    position = 0

    def varint() -> int:
        nonlocal position
        position += 1
        byte = message[position - 1]
        return byte if byte < 128 else byte & 127 | varint() << 7

    while position < len(message):
        key = varint()
        value = {1: 8, 5: 4}.get(key & 7) or varint()
        size = value if key & 7 else 0
        yield key >> 3, value, message[position : position + size]
        position += size


def counted(tile: bytes, milliseconds: float) -> Answer:
    """The sum of the tile's `point_count`, which is each feature's first property."""
    layer = [field for _, _, message in fields(tile) for field in fields(message)]
    values = [next(fields(message)) for number, _, message in layer if number == 4]
    tags = [data for number, _, message in layer if number == 2 for part, _, data in fields(message) if part == 2]
    # A key's number of 0 is followed by the value's, as a field's key is by its value.
    chosen = [values[next(fields(it))[1]] for it in tags]
    count = sum(value // 2 if number == 6 else value for number, value, _ in chosen)
    return {"count": count, "features": len(tags), "bytes": len(tile), "milliseconds": milliseconds}


def our_tiles(store: Path, views: list[View]) -> list[Answer]:
    """From a new server, which has nothing of the index in memory."""
    with serving(store, "--read-only") as (url, _):
        client = Client(url)
        replies = [
            client.get("/tiles/places/{}/{}/{}.mvt".format(*view["tile"]), {"where": view.get("where", "")})
            for view in views
        ]
    return [counted(body, milliseconds) for _, body, milliseconds in replies]


def evict(store: Path) -> bool:
    """Drops the file from the system's cache, and tells whether this system can."""
    if sys.platform == "linux":
        with store.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return sys.platform == "linux"


def check_counts(table: Table, store: Path, passes: Passes, ours: dict[str, list[Answer]]) -> None:
    database = duckdb.connect()
    database.execute("SET enable_progress_bar = false")
    source = f"SELECT {tiles.X} x, {tiles.Y} y, price FROM '{store.with_suffix('.csv')}' ORDER BY x"
    database.execute(f"CREATE TABLE places AS {source}")

    def expected(view: View) -> Answer:
        z, x, y = view["tile"]
        sql = f"SELECT count(*) FROM places WHERE x >= ? AND x < ? AND y >= ? AND y < ? AND {view.get('where', 'true')}"
        return {"count": database.execute(sql, [edge / 2**z for edge in (x, x + 1, y, y + 1)]).fetchall()[0][0]}

    for name, views in passes.items():
        table.compare(f"Vector tile, {name}", ours[name], [expected(view) for view in views])


def compare_with_postgis(table: Table, store: Path, passes: Passes, ours: dict[str, list[Answer]]) -> None:
    folder = postgis.programs()
    if not folder:
        return table.row("  PostGIS is not installed", "")
    with postgis.running(folder) as server:
        server.load(store.with_suffix(".csv"))
        for name, views in passes.items():
            clustered = [answer["count"] > answer["features"] for answer in ours[name]]
            theirs = [counted(*reply) for reply in server.tiles(views, clustered)]
            table.compare(f"PostGIS's tile, {name}", ours[name], theirs)
            table.frames(f"  the same tiles, {name}", ours[name], "PostGIS", theirs)
            wide = [[it for z in WIDE_ZOOMS for it in answers[z::18]] for answers in (ours[name], theirs)]
            table.frames("    zooms 0 to 6", wide[0], "PostGIS", wide[1])
            ratios = (percentile(theirs[z::18], 50) / percentile(ours[name][z::18], 50) for z in WIDE_ZOOMS)
            table.row("    the ratio of p50 at each of those", ", ".join(f"{ratio:.0f}" for ratio in ratios))
        # No tile can be quicker than an empty one, whose time is that of asking.
        empty: list[View] = [{"tile": [10, x, 0]} for x in range(180)]
        answers = [counted(*reply) for reply in server.tiles(empty, [False] * len(empty))]
        table.frames("  an empty tile", our_tiles(store, empty), "PostGIS", answers)


def report_tiles(table: Table, count: int, seed: int) -> None:
    store, frames = places.prepared(count, seed)
    passes = {name: tiles.with_tiles(views) for name, views in frames.items()}
    ours = {}
    for name, views in passes.items():
        # The first pass reads from the disk, and leaves its pages in the system's cache for the second.
        is_cold = evict(store)
        cold, answers = our_tiles(store, views), our_tiles(store, views)
        ours[name] = answers
        table.frames(f"Vector tile over HTTP, {name}", answers)
        largest, first = max(it["bytes"] for it in answers) / 1000, answers[0]["milliseconds"]
        table.row("  the largest, and the first", f"{figure(largest, 'KB')}, {figure(first, 'ms')}")
        if is_cold:
            table.frames("  with none of the file in the system's cache", cold)
    check_counts(table, store, passes, ours)
    if count <= 1_000_000:
        compare_with_postgis(table, store, passes, ours)


def edit(store: Path, count: int, stop: threading.Event) -> int:
    """Moves, changes and adds places until it is stopped, and gives the number of commits."""
    dice, commits = random.Random(1), 0
    with closing(sqlite3.connect(store, timeout=30)) as database:
        while not stop.wait(0.1):
            with database:
                moved = [(dice.uniform(-80, 80), dice.randint(1, count)) for _ in range(10)]
                database.executemany("UPDATE places SET latitude = ?, price = price + 1 WHERE ambit_id = ?", moved)
                database.execute("INSERT INTO places (latitude, longitude) VALUES (1, 1)")
            commits += 1
    return commits


def report_features(table: Table, count: int, seed: int) -> None:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        store, output = Path(shutil.copy(places.prepared(count, seed)[0], folder)), Path(folder) / "read.csv"
        with serving(store, "--read-only") as (url, _):
            stop = threading.Event()
            editor = pool.submit(edit, store, count, stop)
            try:
                done = run("ogr2ogr", output, f"OAPIF:{url}ogc", "-oo", f"PAGE_SIZE={PAGE_SIZE}")
            finally:
                stop.set()
            client = Client(url)
            pages = [
                [client.get("/ogc/collections/places/items", {"limit": PAGE_SIZE, "after": after})[2] for after in ends]
                for ends in [(0, count - PAGE_SIZE)] * 11
            ]
        with output.open() as file:
            ids = [int(row["id"]) for row in csv.DictReader(file) if row["id"]]
    table.row(f"Every place through /ogc/ by ogr2ogr, during {editor.result():,} commits", figure(done.seconds, "s"))
    first, last = (figure(statistics.median(times), "ms") for times in zip(*pages, strict=True))
    table.row(f"  the first and the last page of {PAGE_SIZE:,}", f"{first}, {last}")
    table.compare("Places read once", [{"count": sorted(ids)}], [{"count": list(range(1, count + 1))}])


def visit(url: str, number: int, views: list[View], until: float) -> list[Answer]:
    """Dives and pans as the page does, with one step for each move of the map."""
    dice, client, size = random.Random(number), Client(url), {"width": workload.WIDTH, "height": workload.HEIGHT}

    def step(state: object, action: View) -> tuple[int, bytes, float]:
        started = time.perf_counter()
        client.connection.request("POST", "/ui/step", json.dumps({"state": state, "action": action}).encode())
        reply = client.connection.getresponse()
        return reply.status, reply.read(), (time.perf_counter() - started) * 1000

    time.sleep(dice.uniform(0, 2))
    state = json.loads(step(None, {"opened": {"link": "", "size": size, "timeZone": "UTC"}})[1])["state"]
    position, answers = dice.randrange(len(views)), []
    while time.monotonic() < until:
        time.sleep(dice.uniform(0, 2 * PAUSE))
        position = (position + dice.choice([0, 1])) % len(views)
        zoom, (west, south, east, north) = views[position]["zoom"], views[position]["bbox"]
        lon, lat = west + (east - west) % 360 * dice.random(), south + (north - south) * dice.uniform(0.25, 0.75)
        bounds = dict(zip(["west", "south", "east", "north"], workload.box(lon, lat, zoom), strict=True))
        status, _, milliseconds = step(state, {"cameraMoved": {"to": {"bounds": bounds, "zoom": zoom}, "size": size}})
        answers.append({"status": status, "milliseconds": milliseconds})
    return answers


def hog(url: str, until: float) -> list[Answer]:
    client, answers = Client(url), []
    while time.monotonic() < until:
        status, _, milliseconds = client.get("/api/view", {"where": COSTLY})
        answers.append({"status": status, "milliseconds": milliseconds})
    return answers


def megabytes(pid: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) * 1024 / 1e6


def report_visitors(table: Table, count: int, seed: int) -> None:
    store, passes = places.prepared(count, seed)
    with serving(store, "--read-only") as (url, pid), ThreadPoolExecutor(VISITORS + 1) as pool:

        def crowd(seconds: float, work: str) -> list[float]:
            until, memory = time.monotonic() + seconds, []
            visits = [pool.submit(visit, url, number, passes["plain"], until) for number in range(VISITORS)]
            for _ in range(4):
                time.sleep(seconds / 4)
                memory.append(megabytes(pid))
            answers = [answer for done in visits for answer in done.result()]
            table.frames(f"{work}: {len(answers):,} steps", answers)
            table.compare("Errors of visitors", [{"count": sum(it["status"] != 200 for it in answers)}], [{"count": 0}])
            return memory

        memory = crowd(SECONDS, f"{VISITORS} visitors panning for {SECONDS} s")
        table.row("  MB of memory after each quarter", ", ".join(f"{it:.0f}" for it in memory))
        costly = pool.submit(hog, url, time.monotonic() + SECONDS / 4)
        crowd(SECONDS / 4, "  beside one with costly queries")
        table.frames("  those, until they are stopped", costly.result())
        table.compare(
            "Costly queries stopped", [{"count": {it["status"] for it in costly.result()}}], [{"count": {503}}]
        )


def report_picture(table: Table, count: int, seed: int) -> None:
    store = places.prepared(count, seed)[0]
    with tempfile.TemporaryDirectory() as folder:
        for work, options in [("", []), (", coloured by a number", ["--colour-by", "price"])]:
            command = ["export", str(store), "-o", f"{folder}/map.png", "--size", "4000x2500", *options]
            runs = [run(program(), *command) for _ in range(3)]
            seconds, memory = statistics.median(it.seconds for it in runs), max(it.megabytes for it in runs)
            table.row(f"A picture of 4,000 by 2,500 pixels{work}", f"{figure(seconds, 's')}, {memory:.0f} MB")


def report(table: Table, count: int, seed: int) -> None:
    # A read-only server cannot upgrade a store that an earlier run has left.
    run(program(), "info", places.prepared(count, seed)[0])
    report_tiles(table, count, seed)
    report_picture(table, count, seed)
    if count <= 1_000_000:
        report_features(table, count, seed)
        report_visitors(table, count, seed)
