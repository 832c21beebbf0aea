"""Frames beside another client's slow query, and how soon a query stops that nobody waits for."""

import itertools
import socket
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import places
from measure import Answer, Client, bench, parameters, percentile, serving
from table import Table, figure
from workload import View


def slow_views(view: View, count: int) -> Iterator[View]:
    """Filters that no summary helps with, and that take seconds. Each is new, since a repeated one is quick."""
    for turn in itertools.count():
        patterns = [f"name LIKE '%{n}%x{turn}'" for n in range(max(4, 40_000_000 // count))]
        yield view | {"where": " OR ".join(patterns)}


def is_running(process: int) -> bool:
    states = []
    for thread in Path(f"/proc/{process}/task").iterdir():
        try:
            states.append((thread / "stat").read_text().rpartition(")")[2].split()[0])
        except OSError:
            continue  # The thread has ended.
    return "R" in states


def hang_up(url: str, process: int, view: View, after: float) -> float:
    """The milliseconds from closing a request's socket until none of the server's threads is running."""
    address = urlsplit(url)
    with socket.create_connection((address.hostname, address.port or 80)) as connection:
        connection.sendall(
            f"GET /api/view?{urlencode(parameters(view))} HTTP/1.1\r\nHost: {address.netloc}\r\n\r\n".encode()
        )
        time.sleep(after)
        if not is_running(process):
            raise SystemExit("The slow query was over too soon.")
    started = time.perf_counter()
    while is_running(process):
        time.sleep(0.0005)
    return (time.perf_counter() - started) * 1000


def report(table: Table, count: int, seed: int) -> None:
    store, passes = places.prepared(count, seed)
    views, slow = passes["plain"], slow_views(passes["plain"][0], count)
    with serving(store) as (url, process), ThreadPoolExecutor() as pool:
        client = Client(url)
        for view in views:
            client.frame(view)
        alone = [client.frame(view) for view in views]
        table.frames("A frame through GET /api/view, alone", alone)
        for others in (1, 4):
            queries = [pool.submit(Client(url).frame, next(slow)) for _ in range(others)]
            beside: list[Answer] = []
            time.sleep(0.2)
            while not any(query.done() for query in queries):
                beside.append(client.frame(views[len(beside) % len(views)]))
                time.sleep(1 / 60)
            seconds = figure(max(query.result()["milliseconds"] for query in queries) / 1000, "s")
            ratio = percentile(beside, 95) / percentile(alone, 95)
            table.frames(f"  beside {others} slow, of {seconds}: {ratio:.1f} times as long", beside)
        if Path("/proc/self/task").exists():
            stops = [hang_up(url, process, next(slow), 0.05 + n / 100) for n in range(20)]
            table.row("From a client's hanging up to idle cores: most (median)", spread(stops))

    kinds = {"a slow filter": [next(slow)], "the first use of a field": [views[0] | {"where": "id > 5"}]}
    for kind, stops in bench("cancel", store, kinds)[0].items():
        table.row(f"From cancelling {kind} to its end", spread(stops))


def spread(milliseconds: list[float]) -> str:
    return f"{figure(max(milliseconds), 'ms')} ({figure(statistics.median(milliseconds), '').strip()})"
