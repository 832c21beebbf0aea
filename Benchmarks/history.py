"""Imports, frames, timelines and places of a long location history."""

import statistics
from pathlib import Path

import frames
import peers
import workload
from measure import bench, import_anew
from table import Table, figure

QUESTIONS = {
    "places": "All places",
    "visits": "When was I here",
    "review": "A year's review",
    "time": "Heat map of time spent",
    "passages": "Heat map of passages",
    "routes": "Lines by mode",
}


def report(table: Table, count: int, seed: int) -> None:
    folder, views = workload.prepared(workload.write_history, count, seed)
    store, work = folder / "history.ambit", "Import of a Records.json, indexed and synced"
    read = peers.read_records(folder / "Records.json") if count <= 1_000_000 else None
    done = import_anew(store, folder / "Records.json")
    if read:
        table.against(work, done.seconds, "DuckDB read_json", read, "s")
    else:
        table.row(work, figure(done.seconds, "s"))
    table.row("  peak memory, and size of the file", f"{done.megabytes:.0f} MB, {store.stat().st_size / 1e6:,.0f} MB")

    passes = {"plain": workload.unfiltered(views), "with a new period": views}
    ours, megabytes, _ = frames.report(
        table, "fixes", store, passes, lambda: peers.DuckHistory(folder / "history.csv").frame
    )
    dropped = [answer["droppedLevels"] for answers in ours.values() for answer in answers]
    table.row(
        "  frames at their own zoom, and most levels lost", f"{dropped.count(0)} of {len(dropped)}, {max(dropped)}"
    )
    table.row("  peak memory, and first frame", f"{megabytes:.0f} MB, {ours['plain'][0]['milliseconds']:.0f} ms")

    year, _ = bench("timeline", store, {})
    table.row("A year's timeline, and with the store's opening", f"{year['again']:.0f} ms, {year['first']:.0f} ms")
    table.row("From a new fix to its day's timeline", figure(statistics.median(year["afterAppending"]), "ms"))
    report_by_place(table, store, views)


def report_by_place(table: Table, store: Path, views: list[workload.View]) -> None:
    times, megabytes = bench("history-by-place", store, {"plain": workload.unfiltered(views)})
    for name, work in QUESTIONS.items():
        table.frames(work, times["unchanged"][name])
        table.frames("  straight after a new fix", times["afterAppending"][name])
    table.row(
        f"  peak memory, and {times['places']:,} places from the opening",
        f"{megabytes:.0f} MB, {times['first']:.0f} ms",
    )
