"""What grows with something other than the number of places: layers, vertices, wide rows, and a program's size."""

import json
import shutil
import subprocess
from pathlib import Path

import duckdb
import numpy as np
import places
import workload
from measure import ROOT, bench, delete, import_anew, program, run
from table import Table, figure

FOLDER = ROOT / ".cache" / "bench" / "limits"


def report_layers(table: Table, count: int, seed: int) -> None:
    folder, store = FOLDER / "layers", FOLDER / "layers.ambit"
    folder.mkdir(parents=True, exist_ok=True)
    for layer in range(500):
        rows = [f"Place {row},{layer / 10},{row},{row * layer}" for row in range(20)]
        (folder / f"layer{layer}.csv").write_text("\n".join([f"name,lat,lon,price{layer % 7}", *rows]))
    seconds = import_anew(store, *sorted(folder.iterdir())).seconds
    info, view = (run(program(), command, store, "--json") for command in ("info", "view"))
    table.row(
        f"500 layers: `ambit info`, `ambit view` (import: {figure(seconds, 's')})",
        f"{info.seconds:.2f} s, {view.seconds:.2f} s",
    )
    counts = len(json.loads(info.output)["layers"]), json.loads(view.output)["count"]
    table.compare("Layers", [{"count": counts}], [{"count": (500, 10_000)}])


def report_polygon(table: Table, count: int, seed: int) -> None:
    """A coast with bays at every scale. The camera pans along it at each zoom."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    rng, angles = np.random.default_rng(seed), np.linspace(0, 2 * np.pi, 1_000_000, endpoint=False)
    radius = 5 + sum(np.sin(2**n * angles + rng.uniform(0, 7)) / 2 ** (0.9 * n) for n in range(1, 18))
    ring = np.column_stack([10 + radius * np.cos(angles), 45 + radius * np.sin(angles)]).round(7).tolist()
    (FOLDER / "coast.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [ring + ring[:1]]}))
    import_anew(FOLDER / "coast.ambit", FOLDER / "coast.geojson")
    views = [
        {"bbox": workload.box(lon, lat, zoom), "zoom": zoom}
        for zoom in range(3, 18)
        for lon, lat in ring[:: 500_000 >> zoom][:4]
    ]
    ours = bench("frames", FOLDER / "coast.ambit", {"coast": views})[0]["coast"]
    table.frames(f"A polygon of 1M vertices (first: {figure(ours[0]['milliseconds'], 'ms')})", ours[1:])
    table.compare("Polygon", ours, [{"count": 1}] * len(ours))


def report_memory(table: Table, count: int, seed: int) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    usual = f"FROM read_csv('{places.prepared(1_000_000, seed)[0].with_suffix('.csv')}')"
    numbers = ", ".join(f"hash(id + {n}) % 100000 / 7 AS n{n}" for n in range(14))
    texts = ", ".join(f"md5(name || {n}) || md5(name || 'x{n}') AS t{n}" for n in range(6))
    square = "format('POLYGON(({0} {1},{2} {1},{2} {3},{0} {3},{0} {1}))', x, y, x + 0.001, y + 0.001)"
    corners = f"(SELECT *, round(longitude * 0.99, 5) AS x, round(latitude, 5) AS y {usual})"
    sources = {
        "1M places": f"* {usual}",
        "1M places with 14 numbers and 6 texts": f"latitude, longitude, {numbers}, {texts} {usual}",
        "1M polygons": f"name, price, {square} AS wkt FROM {corners}",
        "200 texts of 1 MB": f"latitude, longitude, repeat(md5(name), 31250) AS notes {usual} LIMIT 200",
    }
    store, source = FOLDER / "memory.ambit", FOLDER / "memory.csv"
    for work, select in sources.items():
        duckdb.execute(f"COPY (SELECT {select}) TO '{source}' (TIMESTAMPFORMAT '%Y-%m-%dT%H:%M:%SZ')")
        peaks = import_anew(store, source).megabytes, run(program(), "check", store).megabytes
        table.row(f"Peak of import, check: {work}", "{:.0f} MB, {:.0f} MB".format(*peaks))
    delete(store)
    source.unlink()


def report_size(table: Table, count: int, seed: int) -> None:
    """Benchmarks/QueryApp keeps an array on a map, and Benchmarks/EmptyApp only uses Foundation."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    sizes = []
    for name in ("QueryApp", "EmptyApp"):
        stripped = Path(shutil.copy(program(name), FOLDER))
        subprocess.run(["strip", stripped], check=True)
        sizes.append(stripped.stat().st_size)
    lister = ["ldd"] if shutil.which("ldd") else ["otool", "-L"]
    libraries = subprocess.check_output([*lister, program("QueryApp")], text=True).lower()
    unwanted = [name for name in ("sqlite", "xml", "curl", "networking") if name in libraries]
    table.row(
        "What AmbitQuery adds to a stripped program", f"{(sizes[0] - sizes[1]) / 1e6:.2f} MB", ", ".join(unwanted)
    )
    answer = int(run(program("QueryApp")).output), unwanted
    table.compare("QueryApp", [{"count": answer}], [{"count": (50, [])}])
