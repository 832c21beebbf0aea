"""Times Ambit beside its peers, and checks that their answers agree. Run it with `make bench`."""

import argparse
import sys

import awkward
import baseline
import contention
import explorer
import history
import limits
import live
import own_data
import page
import places
import plot
import recording
import screens
import sharing
import takeout
import tiles
from measure import ROOT, delete, import_anew
from table import Table

# In the order that they run.
PARTS = {
    "screen": screens.report,
    "explorer": explorer.report,
    "import": places.report_import,
    "places": places.report_frames,
    "tiles": tiles.report,
    "phone": tiles.report_phone,
    "sharing": sharing.report,
    "peers": places.report_other_peers,
    "history": history.report,
    "recorder": recording.report,
    "takeout": takeout.report,
    "questions": awkward.report_questions,
    "data": awkward.report_data,
    "arrays": own_data.report_arrays,
    "mirrors": own_data.report_mirrors,
    "contention": contention.report,
    "layers": limits.report_layers,
    "polygon": limits.report_polygon,
    "memory": limits.report_memory,
    "size": limits.report_size,
    "page": page.report,
    "edits": live.report_edits,
    "writers": live.report_outside_writes,
    "busy": live.report_during_import,
}
# Past a million records, these would take very long, or tell nothing new.
SMALL_ONLY = {
    "peers",
    "data",
    "arrays",
    "mirrors",
    "page",
    "writers",
    "layers",
    "polygon",
    "memory",
    "size",
    "recorder",
}
WITH_OWN_STORE = {
    "screen",
    "explorer",
    "import",
    "history",
    "takeout",
    "layers",
    "polygon",
    "memory",
    "size",
    "recorder",
}
CHANGING = {"edits", "writers", "busy"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=PARTS)
    parser.add_argument("--baseline", metavar="COMMIT", help="compare with that commit's build, in place of the peers")
    parser.add_argument("--rounds", type=int, default=3, help="how often each build takes its turn")
    options = parser.parse_args()
    usual = [name for name in PARTS if options.records <= 1_000_000 or name not in SMALL_ONLY]
    parts = [name for name in PARTS if name in (options.only or usual)]
    if options.baseline:
        baseline.report(options.baseline, parts, options.records, options.seed, options.rounds)
        return 0
    table = Table()
    for name in parts:
        store = None if name in WITH_OWN_STORE else places.prepared(options.records, options.seed)[0]
        if store and not store.exists():
            import_anew(store, store.with_suffix(".csv"))
        PARTS[name](table, options.records, options.seed)
        if store and name in CHANGING:
            delete(store)
    print(f"\n{table.compared - table.faults:,} of {table.compared:,} answers agree.")
    if table.series:
        plot.draw(table, options.records, ROOT / ".cache" / "bench" / "frames.png")
        print("The plot is in .cache/bench/frames.png.")
    return 1 if table.faults else 0


if __name__ == "__main__":
    sys.exit(main())
