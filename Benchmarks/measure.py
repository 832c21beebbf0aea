"""Runs Ambit's programs, and measures their time and memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

import numpy as np
from workload import View

ROOT = Path(__file__).parent.parent
# The folders of release builds. The last is the one that is being measured.
BUILDS = [ROOT / ".build" / "release"]

Answer = dict[str, Any]
Passes = dict[str, list[View]]

# A child's peak memory starts at its parent's, so a small process of its own does the measuring.
METER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
open(sys.argv[1], "w").write(f"{time.perf_counter() - started} {usage.ru_maxrss}")
sys.exit(status != 0)
"""


def program(name: str = "ambit") -> Path:
    return BUILDS[-1] / name


class Run(NamedTuple):
    output: bytes
    seconds: float
    megabytes: float


def run(*command: str | Path, given: bytes = b"") -> Run:
    os.sync()  # What an earlier step wrote must not be flushed during this one.
    with tempfile.NamedTemporaryFile("r") as usage:
        done = subprocess.run([sys.executable, "-c", METER, usage.name, *command], input=given, capture_output=True)
        if done.returncode:
            raise SystemExit(f"{command[0]} failed: {done.stderr.decode()}")
        seconds, peak = map(float, usage.read().split())
    return Run(done.stdout, seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6)


def delete(store: Path) -> None:
    for file in store.parent.glob(f"{store.name}*"):
        file.unlink()


def import_anew(store: Path, *arguments: str | Path) -> Run:
    delete(store)
    return run(program(), "import", store, *arguments, "--json")


def bench(mode: str, store: Path, passes: Passes, cache: int | None = None) -> tuple[Any, float]:
    """Gives the results and the peak megabytes of a new process, which starts with nothing of the index in memory."""
    plan = {"cacheMegabytes": cache, "passes": [{"name": name, "views": views} for name, views in passes.items()]}
    # A baseline's program may insist on being told whether to count bytes.
    done = run(program("ambit-bench"), mode, store, given=json.dumps(plan | {"countsBytes": False}).encode())
    return json.loads(done.output), done.megabytes


def percentile(answers: Sequence[Answer], rank: int, key: str = "milliseconds") -> float:
    return float(np.percentile([answer[key] for answer in answers], rank))


def parameters(view: View) -> View:
    return view | {"bbox": ",".join(map(str, view["bbox"]))}


@contextmanager
def serving(store: Path, *options: str) -> Iterator[tuple[str, int]]:
    """Gives the server's address and its process id."""
    command: list[str | Path] = [program(), "serve", store, "--port", "0", "--basemap", "none", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield server.stdout.readline().strip() if server.stdout else "", server.pid
        finally:
            server.terminate()


class Client:
    """One connection that is kept alive, as a browser's is."""

    def __init__(self, url: str) -> None:
        self.connection = HTTPConnection(urlsplit(url).netloc)

    def get(self, path: str, values: View) -> tuple[int, bytes, float]:
        """The status, the body, and the milliseconds until its last byte."""
        target, started = f"{path}?{urlencode(values, doseq=True)}", time.perf_counter()
        self.connection.request("GET", target)
        reply = self.connection.getresponse()
        return reply.status, reply.read(), (time.perf_counter() - started) * 1000

    def frame(self, view: View) -> Answer:
        _, body, milliseconds = self.get("/api/view", parameters(view))
        frame = json.loads(body)
        return {"milliseconds": milliseconds, "count": frame["count"] + frame["fixes"]}


def over_http(store: Path, passes: Passes) -> dict[str, list[Answer]]:
    with serving(store) as (url, _):
        client = Client(url)
        return {name: [client.frame(view) for view in views] for name, views in passes.items()}
