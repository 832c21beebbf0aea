"""The one table that the benchmark prints, and the check that answers agree."""

import math
import sys
from collections.abc import Callable

from measure import Answer, percentile

PEER_BIN_WIDTH = 20


def figure(value: float, unit: str) -> str:
    return f"{value:,.{0 if value >= 20 else 1 if value >= 1 else 2}f} {unit}"


def same_histogram(ours: dict[str, int], theirs: dict[str, int], width: int) -> bool:
    """Whether two sets of counts, by their bins' lower edges, can be of the same values. Theirs are `width` wide.

    Ambit chooses its own edges and has open end bins. So its count from each edge upwards must equal the peer's where
    they share the edge, and elsewhere lie between the peer's counts from the edges on either side.
    """

    def upwards(bins: dict[str, int], edge: float) -> int:
        return sum(count for low, count in bins.items() if float(low) >= edge)

    return sum(ours.values()) == sum(theirs.values()) and all(
        upwards(theirs, edge) <= upwards(ours, edge) <= upwards(theirs, edge // width * width)
        for edge in filter(math.isfinite, map(float, ours))
    )


def disagreements(ours: Answer, theirs: Answer) -> list[str]:
    """Compares whichever parts of a frame the other side has."""
    checks = {
        "count": ours["count"] == theirs["count"],
        "sum": "sum" not in theirs or math.isclose(ours["sum"], theirs["sum"], rel_tol=1e-9),
        "rows": "listed" not in theirs or ours["listed"] == theirs["listed"],
        "histogram": "bins" not in theirs or same_histogram(ours["bins"], theirs["bins"], PEER_BIN_WIDTH),
    }
    return [name for name, agrees in checks.items() if not agrees]


class Table:
    def __init__(self) -> None:
        self.compared = self.faults = 0
        # For the plot: Ambit's and the peer's answers, by the row's name.
        self.series: dict[str, tuple[list[Answer], list[Answer]]] = {}
        print("Times of frames are p95, with p50 in brackets.\n")
        self.row("Work", "Ambit", "Peer", "Ratio")

    def row(self, work: str, ours: str, peer: str = "", ratio: str = "") -> None:
        print(f"{work:<58}{ours:>24}{peer:>32}{ratio:>8}".rstrip(), flush=True)

    def against(self, work: str, ours: float, peer: str, theirs: float, unit: str) -> None:
        self.row(work, figure(ours, unit), f"{peer} {figure(theirs, unit)}", f"{theirs / ours:.1f}")

    def frames(self, work: str, ours: list[Answer], peer: str = "", theirs: list[Answer] | None = None) -> None:
        def spread(answers: list[Answer]) -> str:
            return f"{figure(percentile(answers, 95), 'ms')} ({figure(percentile(answers, 50), '').strip()})"

        cells = [spread(ours), "", ""]
        if theirs:
            cells[1:] = f"{peer} {spread(theirs)}", f"{percentile(theirs, 95) / percentile(ours, 95):.1f}"
        self.row(work, *cells)

    def compare(
        self,
        work: str,
        ours: list[Answer],
        theirs: list[Answer],
        check: Callable[[Answer, Answer], list[str]] = disagreements,
    ) -> None:
        for number, (one, other) in enumerate(zip(ours, theirs, strict=True)):
            self.compared += 1
            if wrong := check(one, other):
                self.faults += 1
                print(f"{work}: the {', '.join(wrong)} of view {number} differ.", file=sys.stderr)
