"""Compares the Swift API, flags, routes and JSON keys with those of a commit, and fails if any has gone or changed."""

import json
import re
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from symbols import compiled_for_ios, declarations, public_api
from toolchain import ROOT

SOURCES = {
    "shops.csv": "name,lat,lon,price\nA,40,-77,1\nB,40,-77,2\nC,10,10,3\nD,99,0,4\n",
    "notes.txt": "",
    "walk.csv": "time,lat,lon,accuracy\n"
    + "".join(f"2024-03-09T10:{at:02}:00Z,{41 + max(at - 30, 0) / 1000},-77,{5 if at else 900}\n" for at in range(60)),
    "pond.geojson": '{"type": "Polygon", "coordinates": [[[0, 0], [9, 0], [9, 9], [0, 0]]]}',
}
PLACE = {"layer": "pins", "lon": 1, "lat": 2, "name": "A", "description": "B", "time": "2024-03-09", "fields": {}}
FIX = {"lon": 1, "lat": 2, "time": "2024-03-09", "accuracy": 1, "altitude": 1, "speed": 1, "device": "A"}
BODIES = {
    "POST /api/records": PLACE,
    "PATCH /api/records/{id}": {"name": "B"},
    "POST /api/fixes": {"layer": "trail", "fixes": [FIX]},
    "POST /api/fields": {"layer": "pins", "name": "stars", "type": "number"},
    "POST /api/edits": [{"op": "add", **PLACE}],
}
VIEW = "bbox=-180,-80,180,80&zoom=2&measure=price&category=name&dots=9&flagged=9&lon=0&lat=0"


def output(*command: str | Path, folder: Path = ROOT) -> str:
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


def flags(ambit: Path) -> Iterator[str]:
    for name in re.findall(r"^  (\w+)  ", output(ambit, "--help").partition("Commands:")[2], re.MULTILINE):
        yield f"ambit {name}"
        for letter, flag, value in re.findall(r"^  (-\w, )?(--[\w-]+) ?(\S*)", output(ambit, name, "--help"), re.M):
            for form in filter(None, (letter[:2], flag)):
                for choice in value.split("|"):
                    yield f"ambit {name} {form} {choice if choice.islower() or not choice else 'VALUE'}".strip()


def keys(value: object, path: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield f"{path}.{key}"
            yield from keys(member, f"{path}.{key}")
    elif isinstance(value, list):
        for element in value:
            yield from keys(element, f"{path}[]")
    elif value is not None:
        yield f"{path}: {'text' if isinstance(value, str) else 'boolean' if isinstance(value, bool) else 'number'}"


def routes(address: str, manual: str) -> Iterator[str]:
    """Those of the manual that the server answers, with their statuses and replies."""

    def ask(method: str, target: str, body: object = None) -> tuple[int, object]:
        data = json.dumps(body).encode() if body else None
        try:
            reply = urlopen(Request(address.rstrip("/") + target, data, method=method), timeout=60)
        except HTTPError as error:
            reply = error
        with reply:
            return reply.status, json.load(reply) if reply.headers["Content-Type"] == "application/json" else None

    view = VIEW.partition("&lon")[0]
    cluster = re.findall(r"c\d+\.\d+\.\d+", str(ask("GET", f"/api/view?{view}")))[0]
    yield from keys(ask("GET", "/api/nothing")[1], "an error gives ")
    # In the manual's order, record 2-1 exists, or has been deleted, just when each route needs that.
    for route in dict.fromkeys(re.findall(r"`([A-Z]+ /api/[^`]+)`", manual)):
        method, path = route.split()
        query = {"view": view, "rows": view, "clusters": view, "nearest": VIEW}.get(path.split("/")[2], "")
        target = path.replace("{id}", cluster if "clusters" in path else "2-1") + "?" + query
        status, body = ask(method, target, BODIES.get(route))
        yield f"{route} answers {status}"
        yield from keys(body, f"{route} gives ")


def interface(root: Path, ambit: Path) -> set[str]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        lines = declarations(public_api(compiled_for_ios(root))) | set(flags(ambit))
        (folder / "data").mkdir()
        for name, text in SOURCES.items():
            (folder / "data" / name).write_text(text)
        for command, *operands in (["import", "data"], ["refresh"], ["check"]):
            if command == "check":
                with closing(sqlite3.connect(folder / "s.ambit")) as store:
                    store.execute("DROP TRIGGER ambit_1_insert")
            reply = subprocess.run([ambit, command, "s.ambit", *operands, "--json"], cwd=folder, capture_output=True)
            lines |= set(keys(json.loads(reply.stdout), f"ambit {command} --json gives "))
        serve = [str(ambit), "serve", "s.ambit", "--port", "0", "--basemap", "none"]
        with subprocess.Popen(
            serve, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server:
            try:
                address = next(iter(server.stdout or [])).strip()
                return lines | set(routes(address, (root / "docs" / "http.md").read_text()))
            finally:
                server.terminate()


def interface_at(name: str) -> set[str]:
    """The interface of a commit. Listing it takes a build, so the list is cached."""
    commit = output("git", "rev-parse", "--verify", f"{name}^{{commit}}").strip()
    kept = ROOT / ".cache" / "api" / f"{commit}.txt"
    if not kept.exists():
        print(f"Building {commit[:12]}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch)
            output("git", "archive", "--output", root / "files.tar", commit)
            output("tar", "-xf", "files.tar", folder=root)
            output("swift", "build", "--product", "ambit", folder=root)
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_text("\n".join(sorted(interface(root, root / ".build" / "debug" / "ambit"))))
    return set(kept.read_text().splitlines())


def main() -> None:
    before, now = interface_at(sys.argv[1]), interface(ROOT, ROOT / ".build" / "release" / "ambit")
    for line in sorted(before ^ now):
        print("-" if line in before else "+", line)
    print(f"Of {len(before):,} items, {len(before - now):,} have gone or changed. {len(now - before):,} are new.")
    sys.exit(1 if before - now else 0)


if __name__ == "__main__":
    main()
