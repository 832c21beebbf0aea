"""Imports and frames of places."""

import statistics
from pathlib import Path

import frames
import peers
import workload
from measure import Passes, bench, import_anew, parameters, program, run
from table import Table, figure


def prepared(count: int, seed: int) -> tuple[Path, Passes]:
    """The store's path, and complete frames: markers, count, summary, histogram and the 50 newest rows."""
    folder, views = workload.prepared(workload.write_places, count, seed)
    views = [view | {"layer": "places", "measure": "price", "sort": "time:desc"} for view in views]
    return folder / "places.ambit", {"plain": workload.unfiltered(views), "with a new filter": views}


def report_import(table: Table, count: int, seed: int) -> None:
    """The store comes last, so that its frames start with the file as the import left it in the system's cache."""
    store, work = prepared(count, seed)[0], "Import of CSV places, indexed and synced"
    if count <= 1_000_000:
        theirs = peers.write_geopackage(store.with_suffix(".csv"))
        done = import_anew(store, store.with_suffix(".csv"))
        table.against(work, done.seconds, "ogr2ogr", theirs, "s")
    else:
        small, _ = prepared(count // 10, seed)
        seconds = import_anew(small, small.with_suffix(".csv")).seconds
        done = import_anew(store, store.with_suffix(".csv"))
        table.row(work, figure(done.seconds, "s"))
        growth = f"{done.seconds / seconds:.1f}, {store.stat().st_size / small.stat().st_size:.1f}"
        table.row("  time and size, over a tenth's", growth)
    size = store.stat().st_size
    table.row("  peak memory, and size of the file", f"{done.megabytes:.0f} MB, {size / 1e6:,.0f} MB")


def launch_time(store: Path, view: workload.View) -> float:
    flags = [f"--{name}={value}" for name, value in parameters(view).items()]
    return statistics.median(run(program(), "view", store, "--json", *flags).seconds * 1000 for _ in range(5))


def report_frames(table: Table, count: int, seed: int) -> None:
    store, passes = prepared(count, seed)
    _, megabytes, small_megabytes = frames.report(
        table, "places", store, passes, lambda: peers.DuckPlaces(store.with_suffix(".csv")).frame
    )
    table.row("Peak memory of those frames, and with the small cache", f"{megabytes:.0f} MB, {small_megabytes:.0f} MB")
    table.row("From launching `ambit view` to its frame and exit", figure(launch_time(store, passes["plain"][0]), "ms"))


def report_other_peers(table: Table, count: int, seed: int) -> None:
    """SQLite is too slow for all ten dives, so both sides take the first."""
    store, passes = prepared(count, seed)
    views, source = passes["plain"], store.with_suffix(".csv")
    ours = bench("frames", store, {"plain": views})[0]["plain"]
    sqlite = peers.SQLitePlaces(peers.DuckPlaces(source))
    for name, uses_tree in (("SQLite", False), ("R*Tree", True)):
        theirs = [sqlite.frame(view, uses_tree) for view in views[:16]]
        table.frames("Frame of places, in the first dive", ours[:16], name, theirs)
        table.compare(name, ours[:16], theirs)
    if clustered := peers.supercluster(source, views):
        table.frames("Frame of places, against clusters alone", ours, "supercluster", clustered["frames"])
        table.row("  to index at launch, or for a new filter", "", f"supercluster {figure(clustered['seconds'], 's')}")
    else:
        table.row("supercluster did not run. It needs the npm registry", "")
