"""An app's own data: arrays, and mirrors of its database."""

import places
from measure import bench
from table import Table


def report(table: Table, mode: str, rows: dict[str, str], count: int, seed: int) -> None:
    results, megabytes = bench(mode, places.prepared(count, seed)[0], {})
    for key, work in rows.items():
        table.frames(work, [{"milliseconds": milliseconds} for milliseconds in results["times"][key]])
    if mode == "mirrors":
        table.row("  peak memory", f"{megabytes:.0f} MB")
    table.compare(mode, [{"count": results["faults"]}], [{"count": []}])


def report_arrays(table: Table, count: int, seed: int) -> None:
    rows = {}
    for size in (100_000, 1_000_000):
        rows[f"first {size}"] = f"From an array of {min(size, count):,} to its first frame"
        rows[f"change {size}"] = "  a new array with one value changed, to its frame"
        rows[f"append {size}"] = "  and with one value more"
    report(table, "arrays", rows, count, seed)


def report_mirrors(table: Table, count: int, seed: int) -> None:
    rows = {
        "first": f"The first mirror of {count:,} rows, to its frame",
        "history": "  a later change that its history names, to its frame",
        "comparison": "  and one that no history names",
    }
    report(table, "mirrors", rows, count, seed)
