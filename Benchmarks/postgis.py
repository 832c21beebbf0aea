"""A PostGIS server of the benchmark's own, which listens only on a socket in its temporary folder."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workload import View

SETTINGS = "-c listen_addresses= -c shared_buffers=1GB -c work_mem=256MB -c jit=off -c fsync=off"
LOAD = """
CREATE EXTENSION postgis;
CREATE UNLOGGED TABLE given (id int, name text, latitude float, longitude float, time text, price float, area text);
\\copy given FROM PSTDIN CSV HEADER
CREATE TABLE places AS
    SELECT id, name, time, price, area, ST_X(geom) x, ST_Y(geom) y, geom
    FROM given, ST_Transform(ST_Point(longitude, latitude, 4326), 3857) geom ORDER BY geom;
CREATE INDEX ON places USING gist (geom);
VACUUM ANALYZE places;
"""
HALF_WORLD = 20037508.342789244


def programs() -> Path | None:
    """Where PostgreSQL's programs are, if it has PostGIS."""
    for folder in sorted(Path("/usr/lib/postgresql").glob("*"), reverse=True):
        if Path(f"/usr/share/postgresql/{folder.name}/extension/postgis.control").exists():
            return folder / "bin"
    return None


class PostGIS:
    def __init__(self, folder: Path, socket: str) -> None:
        self.psql: list[str | Path] = [folder / "psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-h", socket]
        self.psql += ["-U", "postgres"]

    def load(self, places: Path) -> None:
        with tempfile.NamedTemporaryFile("w") as script, places.open() as rows:
            script.write(LOAD)
            script.flush()
            subprocess.run([*self.psql, "-f", script.name], stdin=rows, check=True)

    def tiles(self, views: list[View], clustered: list[bool]) -> list[tuple[bytes, float]]:
        """Each tile and its milliseconds. It is told which to cluster, which spares it a count."""
        script = "\\timing on\n" + "\n".join(map(tile_sql, views, clustered))
        output = subprocess.run(self.psql, input=script, capture_output=True, text=True, check=True).stdout
        found = re.findall(r"^\\x(\w*)\nTime: ([\d.]+) ms", output, re.M)
        return [(bytes.fromhex(tile), float(milliseconds)) for tile, milliseconds in found]


def tile_sql(view: View, is_clustered: bool) -> str:
    """The same tile as Ambit's. Of each cell's places, it reads the fields only if there is just one."""
    z, x, y = view["tile"]
    box, cell = f"ST_TileEnvelope({z}, {x}, {y})", 2 * HALF_WORLD / 2**z / 32
    rows = f"places WHERE geom && {box} AND {view.get('where', 'true')}"
    # The index's boxes are of 32-bit numbers, so they let in places that are just outside.
    west, north = 32 * cell * x - HALF_WORLD, HALF_WORLD - 32 * cell * y
    rows += f" AND x >= {west} AND x < {west + 32 * cell} AND y <= {north} AND y > {north - 32 * cell}"
    fields = "id, name, time, price, area"
    source = f"SELECT 1 point_count, {fields}, ST_AsMVTGeom(geom, {box}) FROM {rows}"
    if is_clustered:
        cells = f"""SELECT count(*) point_count, avg(x) mean_x, avg(y) mean_y, min(ctid) place FROM {rows}
            GROUP BY floor(x / {cell}::float), floor(y / {cell}::float)"""
        source = f"""SELECT point_count, {fields}, ST_AsMVTGeom(ST_Point(mean_x, mean_y, 3857), {box})
            FROM ({cells}) cells
            LEFT JOIN LATERAL (SELECT {fields} FROM places WHERE ctid = place AND point_count = 1 LIMIT 1) it ON true"""
    return f"SELECT ST_AsMVT(tile, 'places') FROM ({source}) tile;"


@contextmanager
def running(folder: Path) -> Iterator[PostGIS]:
    # PostgreSQL refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as home:
        if user:
            shutil.chown(home, user)

        def run(program: str, *arguments: str) -> None:
            command: list[str | Path] = [folder / program, "-D", f"{home}/data", *arguments]
            subprocess.run(command, user=user, cwd=home, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--no-sync", "-A", "trust", "-U", "postgres")
        run("pg_ctl", "start", "-w", "-l", f"{home}/log", "-o", f"{SETTINGS} -k {home}")
        try:
            yield PostGIS(folder, home)
        finally:
            run("pg_ctl", "stop", "-m", "immediate")
