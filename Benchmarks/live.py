"""Views that follow edits and other writers."""

import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, takewhile

import numpy as np
import places
from measure import Client, bench, program, serving
from table import Table, figure


def report_edits(table: Table, count: int, seed: int) -> None:
    store, passes = places.prepared(count, seed)
    times, _ = bench("edits", store, passes)
    for work, key in (
        ("From an edit to its frame, with the sync", "oneView"),
        ("  in 20 views at once", "twentyViews"),
    ):
        table.frames(work, [{"milliseconds": milliseconds} for milliseconds in times[key]])


def report_outside_writes(table: Table, count: int, seed: int) -> None:
    live, _ = bench("live", *places.prepared(count, seed))
    table.row("An idle live view", f"{live['idleShare']:.2%} of a core")
    before, after = (np.percentile(live[key], [95, 50]) for key in ("framesBefore", "framesAfter"))
    table.row("Frames after 100,000 scattered edits, over before", "{:.2f} ({:.2f})".format(*after / before))
    table.row("From another program's commit of 100,000 rows to its frame", "median (range)")
    for name in dict.fromkeys(write["name"] for write in live["outsideWrites"]):
        times = [write["milliseconds"] for write in live["outsideWrites"] if write["name"] == name]
        table.row(f"  {name}", f"{statistics.median(times):.0f} ms ({min(times):.0f} to {max(times):.0f})")


def report_during_import(table: Table, count: int, seed: int) -> None:
    """Another process imports a million places into the store that is being served."""
    store, passes = places.prepared(count, seed)
    source = places.prepared(min(count, 1_000_000), seed)[0].with_suffix(".csv")
    with serving(store) as (url, _), ThreadPoolExecutor() as pool:
        viewer, phone = Client(url), Client(url)
        viewer.frame(passes["plain"][0])
        importer = subprocess.Popen(
            [program(), "import", store, source, "--layer", "more"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

        def post() -> list[tuple[int, bytes, float]]:
            replies: list[tuple[int, bytes, float]] = []
            while importer.poll() is None:
                fix = {"id": "phone", "lat": 1, "lon": 1, "timestamp": 1_700_000_000 + len(replies)}
                replies.append(phone.get("/api/track/osmand", fix))
                time.sleep(0.2)
            return replies

        posts = pool.submit(post)
        frames = []
        for view in takewhile(lambda _: importer.poll() is None, cycle(passes["plain"])):
            frames.append(viewer.frame(view))
            time.sleep(1 / 60)
        replies = posts.result()
    if importer.returncode:
        raise SystemExit("The second import failed.")
    table.frames("Frame through GET /api/view during an import", frames)
    refused = sum(status != 200 for status, _, _ in replies)
    longest = figure(max(milliseconds for _, _, milliseconds in replies), "ms")
    table.row("  a tracker's longest wait, and posts refused", f"{longest}, {refused} of {len(replies)}")
