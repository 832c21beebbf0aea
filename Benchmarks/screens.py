"""The search screen: four linked charts, a density map, a sum and a list at each step of listings.py."""

import json
from base64 import b64decode
from pathlib import Path

import listings
import listings_peers
import numpy as np
import workload
from measure import Answer, Client, bench, import_anew, parameters, percentile, serving
from table import Table, figure, same_histogram
from workload import View

# Past this many listings, the peers' tables do not fit a small machine's memory.
MOST_FOR_PEERS = 20_000_000
# What a step must read of each listing at least, in bits: its price, four bins and one filtered value.
BITS_PER_LISTING = 20 + 4 * 5 + 10


def disagreements(ours: Answer, theirs: Answer) -> list[str]:
    def agrees(field: str, width: int | None) -> bool:
        own, other = ours["charts"][field], theirs["charts"][field]
        if width is None:
            return bool(own == other)
        # Only the edges that both sides have are compared exactly, so there must be several.
        shared = sum(float(low) % width == 0 for low in own)
        return shared >= 5 and same_histogram(own, {str(step * width): count for step, count in other.items()}, width)

    checks = {key: ours[key] == theirs[key] for key in ("count", "sum", "cells", "listed")}
    checks |= {f"{field} chart": agrees(field, width) for field, width in listings.FACETS.items()}
    checks["density"] = ours["mapped"] == theirs["count"]
    return [name for name, holds in checks.items() if not holds]


def over_http(store: Path, views: list[View]) -> list[Answer]:
    answers = []
    with serving(store) as (url, _):
        client = Client(url)
        replies = [client.get("/api/view", parameters(view)) for view in views]
    for _, body, milliseconds in replies:
        frame = json.loads(body)
        mapped = int(np.frombuffer(b64decode(frame["density"]["counts"]), "<u4").sum())
        answers.append({"milliseconds": milliseconds, "count": mapped, "sum": frame["summary"]["sum"]})
    return answers


def report(table: Table, count: int, seed: int) -> None:
    folder, steps = workload.prepared(listings.write_listings, count, seed)
    store, source, views = folder / "listings.ambit", folder / "listings.csv", [listings.view(step) for step in steps]
    done = import_anew(store, source)
    table.row("Import of listings", f"{figure(done.seconds, 's')}, {store.stat().st_size / 1e6:,.0f} MB")
    ours, megabytes = bench("screens", store, {"steps": views})
    served = over_http(store, views)
    small, small_megabytes = bench("screens", store, {"steps": views}, cache=50)
    clustered, _ = bench("screens", store, {"steps": [view | {"markers": 300} for view in views]})
    others = listings_peers.answers(source, steps) if count <= MOST_FOR_PEERS else {}

    table.frames("A step of the search screen", ours)
    for peer, theirs in others.items():
        table.frames("  against a peer", ours, peer, theirs)
        table.compare(peer, ours, theirs, disagreements)
    for action in dict.fromkeys(step["action"] for step in steps):
        chosen = [number for number, step in enumerate(steps) if step["action"] == action]
        duck = [others["DuckDB"][number] for number in chosen] if others else None
        table.frames(f"  {action}", [ours[number] for number in chosen], "DuckDB", duck)
    for work, answers in {"over HTTP": served, "with a 50 MB cache": small, "with clusters too": clustered}.items():
        table.frames(f"  {work}", answers)
        table.compare(work, ours, [{key: answer[key] for key in ("count", "sum")} for answer in answers])
    table.row("  the slowest step, first uses included", figure(percentile(ours, 100), "ms"))
    table.row("  peak memory, and with the small cache", f"{megabytes:.0f} MB, {small_megabytes:.0f} MB")
    rate, _ = bench("bandwidth", store, {})
    limit = count * BITS_PER_LISTING / 8 / rate / 1e6
    table.against(f"  at the memory's limit of {rate:.0f} GB/s", limit, "measured", percentile(ours, 95), "ms")
    # The steps over the whole world with three filters are the costliest.
    edits, _ = bench("screen-edits", store, {"steps": views[10::30] + views[11::30]})
    table.frames("From an edit to its whole screen", [{"milliseconds": time} for time in edits])
