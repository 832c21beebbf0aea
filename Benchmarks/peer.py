"""One map frame in DuckDB, with its best layout: a table in memory along a Z-curve, with projected coordinates."""

import time
from pathlib import Path
from typing import TypedDict

import duckdb
from workload import View

CELL_PIXELS = 64
PROJECTED = "longitude / 360 + 0.5 AS x, 0.5 - asinh(tan(radians(latitude))) / (2 * pi()) AS y"
Z_CURVE = " | ".join(
    f"(((x * 65535)::BIGINT >> {bit} & 1) << {2 * bit}) | (((y * 65535)::BIGINT >> {bit} & 1) << {2 * bit + 1})"
    for bit in range(16)
)


class Answer(TypedDict):
    """A frame's time, and enough of its content to compare with the other engine's."""

    milliseconds: float
    count: int
    sum: float
    listed: list[str]
    bins: dict[str, int]  # By the lower edge of each 20 of price.


class DuckDB:
    def __init__(self, places: Path) -> None:
        self.db = duckdb.connect()
        self.db.execute(
            f"CREATE TABLE p AS FROM (SELECT *, {PROJECTED} FROM read_csv(?)) ORDER BY {Z_CURVE}", [str(places)]
        )

    def frame(self, view: View, filtered: bool) -> Answer:
        """Clusters with count and centre, the sum and histogram of the price, and the 50 newest rows."""
        west, south, east, north = view["bbox"]
        source = f"p WHERE (longitude >= {west} {'AND' if west <= east else 'OR'} longitude <= {east})"
        source += f" AND latitude >= {south} AND latitude <= {north}"
        source += f" AND price >= {view['min_price']}" if filtered else ""
        cells = 256 * 2 ** view["zoom"] // CELL_PIXELS
        cell = f"floor(x * {cells})::INT, floor(y * {cells})::INT"
        queries = [
            f"SELECT count(*), avg(x), avg(y), sum(price) FROM {source} GROUP BY {cell}",
            f"SELECT floor(price / 20)::INT AS bin, count(*) FROM {source} GROUP BY bin",
            f"SELECT price, name, time FROM {source} ORDER BY time DESC, id LIMIT 50",
        ]
        started = time.perf_counter()
        clusters, bins, newest = [self.db.execute(query).fetchall() for query in queries]
        return Answer(
            milliseconds=(time.perf_counter() - started) * 1000,
            count=sum(cluster[0] for cluster in clusters),
            sum=sum(cluster[3] for cluster in clusters),
            listed=[row[1] for row in newest],
            bins={str(step * 20): count for step, count in bins},
        )
