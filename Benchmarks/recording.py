"""What the recorder writes to disk for each fix."""

import sys

from measure import ROOT, bench, delete
from table import Table, figure


def report(table: Table, count: int, seed: int) -> None:
    """An hour with a fix each second. The bytes include the spool, the WAL, checkpoints and the index."""
    if sys.platform != "linux":
        table.row("The recorder's writes are measured only on Linux", "")
        return
    store = ROOT / ".cache" / "bench" / "recording.ambit"
    store.parent.mkdir(parents=True, exist_ok=True)
    delete(store)
    for phase, answer in sorted(bench("recording", store, {})[0].items()):
        table.row(f"Written for each recorded fix, {phase}", figure(answer["bytes"] / 3600 / 1000, "KB"))
        table.compare(f"Recording, {phase}", [answer], [{"count": 3600}])
    delete(store)
