"""Compares Ambit's own figures with those of another commit. The two builds take turns, so both meet the same noise."""

import statistics
import subprocess
from collections.abc import Callable
from pathlib import Path

import awkward
import listings
import page
import places
import workload
from measure import BUILDS, ROOT, Passes, bench, import_anew, over_http, percentile
from table import figure

Figures = dict[str, float]


def build(commit: str) -> Path:
    folder = ROOT / ".cache" / "bench" / f"commit-{commit}"
    if not (folder / ".build" / "release" / "ambit-bench").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(
            ["tar", "-x"], input=subprocess.check_output(["git", "archive", commit], cwd=ROOT), cwd=folder, check=True
        )
        for product in ("ambit", "ambit-bench"):
            subprocess.run(["swift", "build", "-c", "release", "--product", product], cwd=folder, check=True)
    return folder / ".build" / "release"


def own(store: Path) -> Path:
    """Each build has a store of its own, since their indexes may differ."""
    return store.with_stem(f"{store.stem}-{len(BUILDS)}")


def imported(work: str, store: Path, *arguments: str | Path) -> Figures:
    done = import_anew(own(store), *arguments)
    size = own(store).stat().st_size / 1e6
    return {f"{work}, s": done.seconds, f"{work}, peak MB": done.megabytes, f"{work}, file MB": size}


def frames(noun: str, store: Path, passes: Passes) -> Figures:
    usual, megabytes = bench("frames", own(store), passes)
    ways = {
        "": usual,
        ", over HTTP": over_http(own(store), passes),
        ", 50 MB cache": bench("frames", own(store), passes, cache=50)[0],
    }
    figures = {
        f"{noun}, {name}{way}, ms": percentile(answers[name], 95) for name in passes for way, answers in ways.items()
    }
    return figures | {
        f"{noun}, peak MB": megabytes,
        f"{noun}, launch, ms": places.launch_time(own(store), passes["plain"][0]),
    }


def question(work: str, store: Path, views: list[workload.View]) -> Figures:
    answers = bench("frames", own(store), {work: views})[0][work]
    return {f"{work}, ms": percentile(answers[1:], 95), f"{work}, first, ms": answers[0]["milliseconds"]}


def edits(store: Path, passes: Passes) -> Figures:
    times, _ = bench("edits", own(store), passes)
    return {f"Edit to frame, {key}, ms": statistics.quantiles(values, n=20)[-1] for key, values in times.items()}


def writers(store: Path, passes: Passes) -> Figures:
    import_anew(own(store), store.with_suffix(".csv"))
    writes = bench("live", own(store), passes)[0]["outsideWrites"]
    return {
        f"Other writer, {name}, ms": statistics.median(it["milliseconds"] for it in writes if it["name"] == name)
        for name in dict.fromkeys(write["name"] for write in writes)
    }


def timeline(store: Path) -> Figures:
    year, _ = bench("timeline", own(store), {})
    return {
        "A year's timeline, ms": year["first"],
        "New fix to timeline, ms": statistics.median(year["afterAppending"]),
    }


def browser(store: Path) -> Figures:
    times = {"Page, click": page.time_clicks(store.parent)[1], "Page, slider": page.time_slider(own(store))[1]}
    return {f"{work}, ms": statistics.median(values) for work, values in times.items()}


def report(commit: str, parts: list[str], count: int, seed: int, rounds: int) -> None:
    other = build(commit)
    print(f"{'The median of each figure, of which times are p95':<66}{'Now':>12}{commit:>12}{'Ratio':>8}  Ranges")

    def compare(measure: Callable[..., Figures], *arguments: object, times: int = rounds) -> None:
        ours, theirs = [], []
        for _ in range(times):
            ours.append(measure(*arguments))
            BUILDS.append(other)
            theirs.append(measure(*arguments))
            BUILDS.pop()
        for work in ours[0]:
            values = [[figures[work] for figures in side] for side in (ours, theirs)]
            new, old = map(statistics.median, values)
            ranges = "; ".join(f"{figure(min(side), 'to')} {figure(max(side), '')}".strip() for side in values)
            print(f"{work:<66}{figure(new, ''):>12}{figure(old, ''):>12}{new / old:>8.2f}  {ranges}", flush=True)

    once = rounds if "import" in parts else 1
    if "screen" in parts:
        folder, _ = workload.prepared(listings.write_listings, count, seed)
        compare(imported, "Import of listings", folder / "listings.ambit", folder / "listings.csv")
    store, passes = places.prepared(count, seed)
    if set(parts) - {"screen", "history", "data"}:
        compare(imported, "Import of CSV", store, store.with_suffix(".csv"), times=once)
    if "places" in parts:
        compare(frames, "Places", store, passes)
    for work, views in awkward.questions(count, seed).items() if "questions" in parts else []:
        compare(question, work, store, views)
    if "page" in parts:
        compare(browser, store)
    if "edits" in parts:
        compare(edits, store, passes)
    if "writers" in parts:
        compare(writers, store, passes, times=1)
    for work, source, views in awkward.data_sets(count, seed) if "data" in parts else []:
        compare(imported, work, source.with_name("odd.ambit"), source, "--layer", "places", times=1)
        compare(question, work, source.with_name("odd.ambit"), views)
    if "history" in parts:
        folder, views = workload.prepared(workload.write_history, count, seed)
        store = folder / "history.ambit"
        compare(imported, "Import of Records.json", store, folder / "Records.json", times=once)
        compare(frames, "Fixes", store, {"plain": workload.unfiltered(views), "with a new period": views})
        compare(timeline, store, times=1)
