"""What only the command can read, and what other programs make of its exports."""

import gzip
import io
import json
import os
import re
import resource
import subprocess
import tarfile
import zipfile

import pytest
from conftest import ROOT

RECORDS = json.dumps(
    {"locations": [{"latitudeE7": 405000000, "longitudeE7": 70000000, "timestampMs": "1600000000000"}]}
)
VISIT = {"location": {"latitudeE7": 1e7, "longitudeE7": 2e7}, "duration": {"startTimestamp": "2021-05-01T10:00:00Z"}}
ROUTE = '<gpx><trk><trkseg><trkpt lat="1" lon="2"><time>2024-03-09T10:00:00Z</time></trkpt></trkseg></trk></gpx>'


def pack(path, entries):
    entries = {name: data.encode() if isinstance(data, str) else data for name, data in entries.items()}
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in entries.items():
                archive.writestr(name, data)
    else:
        with tarfile.open(path, {".tgz": "w:gz", ".xz": "w:xz", ".tar": "w"}[path.suffix]) as archive:
            for name, data in entries.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(data)
                archive.addfile(entry, io.BytesIO(data))
    return path.name


def layers(ambit, store="s.ambit"):
    return {layer["name"]: layer["count"] for layer in ambit.json("info", store)["layers"]}


def gdal(ambit, *arguments):
    result = subprocess.run(arguments, cwd=ambit.folder, capture_output=True, text=True, check=True)
    assert "ERROR" not in result.stderr
    return result.stdout


@pytest.mark.parametrize("name", ["takeout.zip", "takeout.tgz", "takeout.tar", "takeout.tar.xz"])
def test_a_takeout_archive_in_any_language(ambit, name):
    saved = {"type": "Feature", "geometry": {"type": "Point", "coordinates": [1, 2]}, "properties": {}}
    entries = {
        "Takeout/位置/Einträge.json": RECORDS,
        "Takeout/位置/Settings.json": '{"devices": [{"name": "x"}]}',
        "Takeout/位置/2021/2021_MAI.json": json.dumps({"timelineObjects": [{"placeVisit": VISIT}]}),
        "Takeout/Maps/Orte.json": json.dumps(saved),
        "Takeout/Fotos/a.jpg": b"\xff\xd8\xff\xe0",
    }
    result = ambit.run("import", "s.ambit", pack(ambit.folder / name, entries))
    assert layers(ambit) == {"Orte": 1, "takeout_visits": 1, "takeout": 1}
    assert f"skipped {name}/Takeout/位置/Settings.json" in result.stderr
    assert f"skipped {name}/Takeout/Fotos/a.jpg: this is a picture" in result.stderr


def test_apple_health_and_strava(ambit):
    health = {
        "apple_health_export/export.xml": "<?xml version='1.0'?><!DOCTYPE HealthData [<!ATTLIST broken]><HealthData>\v",
        "apple_health_export/workout-routes/route.gpx": ROUTE,
    }
    position = "<Position><LatitudeDegrees>5</LatitudeDegrees><LongitudeDegrees>6</LongitudeDegrees></Position>"
    tcx = "     <?xml version='1.0'?>"
    tcx += f"<TrainingCenterDatabase><Trackpoint>{position}</Trackpoint></TrainingCenterDatabase>"
    strava = {
        "activities.csv": "Activity ID,Distance,Distance\n1,2,3",
        "activities/1.tcx.gz": gzip.compress(tcx.encode()),
        "activities/indoors.tcx.gz": gzip.compress(tcx.replace(position, "").encode()),
        **{f"activities/{n}.gpx": ROUTE.replace('lat="1"', f'lat="{n}"') for n in range(10, 20)},
    }
    archives = pack(ambit.folder / "health.zip", health), pack(ambit.folder / "strava.zip", strava)
    assert "11 files (GPX, TCX)" in ambit.run("import", "s.ambit", *archives).stdout
    assert layers(ambit) == {"health": 1, "strava": 11}


def test_nothing_is_unpacked_outside_a_temporary_folder_which_then_goes(ambit):
    (temporary := ambit.folder / "a" / "b").mkdir(parents=True)
    entries = {"../../../../up.gpx": ROUTE, f"{ambit.folder}/absolute.gpx": ROUTE.replace('"1"', '"3"')}
    name = pack(ambit.folder / "odd.tar", entries)
    with tarfile.open(ambit.folder / name, "a") as archive:
        link = tarfile.TarInfo("link.csv")
        link.type, link.linkname = tarfile.SYMTYPE, str(ambit.folder / ambit.write("private.csv", "lat,lon\n1,2"))
        archive.addfile(link)
    assert (
        "link.csv: it is not an ordinary file" in ambit.run("import", "s.ambit", name, env={"TMPDIR": temporary}).stderr
    )
    assert layers(ambit) == {"odd": 2}
    assert [*ambit.folder.rglob("*.gpx"), *temporary.iterdir()] == []


@pytest.mark.parametrize("name", ["cut.zip", "cut.tgz"])
def test_an_archive_that_is_cut_off_is_refused(ambit, name):
    path = ambit.folder / pack(ambit.folder / name, {"a.gpx": ROUTE, "b.txt": os.urandom(400_000).hex()})
    path.write_bytes(path.read_bytes()[:-50_000])
    assert re.search(f"{name}.*cut off", ambit.run("import", "s.ambit", name, status=1).stderr)
    assert not (ambit.folder / "s.ambit").exists()


def test_standard_input(ambit):
    assert "standard input: 1 CSV record" in ambit.run("import", "s.ambit", "-", input="lat,lon\n1,2").stdout
    assert layers(ambit) == {"input": 1}
    assert "cannot be read again" in ambit.run("refresh", "s.ambit", status=1).stderr


def test_other_coordinate_systems(ambit):
    """The Ordnance Survey's grid puts the Greenwich observatory here. Without its datum's grid, PROJ is metres out."""
    table = ambit.write("grid.csv", "name,easting,northing\nObservatory,538885,177322")
    assert "--crs" in ambit.run("import", "s.ambit", table, status=1).stderr
    assert "PROJ" in ambit.run("import", "s.ambit", table, "--crs", "EPSG:1", status=2).stderr
    ambit.run("import", "s.ambit", table, "--crs", "27700")
    assert ambit.json("info", "s.ambit")["bbox"][:2] == pytest.approx([-0.0015, 51.4778], abs=1e-4)


def test_what_gdal_reads(ambit):
    table = ambit.write("trees.csv", "name,zip,lon,lat\nÉrable,00501,-77.25,40.5\nOak,A1,-77.5,40.25")
    points = [table, "-oo", "X_POSSIBLE_NAMES=lon", "-oo", "Y_POSSIBLE_NAMES=lat"]
    projected = ["-s_srs", "EPSG:4326", "-t_srs", "EPSG:2271"]
    gdal(ambit, "ogr2ogr", "feet.shp", *points, *projected, "-lco", "ENCODING=UTF-8")
    gdal(ambit, "ogr2ogr", "bare.shp", *points)
    gdal(ambit, "ogr2ogr", "two.gpkg", *points, *projected, "-nln", "first")
    gdal(ambit, "ogr2ogr", "-update", "two.gpkg", *points, "-nln", "second")
    for sheet in ["excel.xlsx", "calc.ods"]:
        gdal(ambit, "ogr2ogr", sheet, table)
    pack(
        ambit.folder / "zipped.zip",
        {f"a/B{path.suffix.upper()}": path.read_bytes() for path in ambit.folder.glob("feet.*")},
    )
    ambit.run("import", "s.ambit", "feet.shp", "bare.dbf", "two.gpkg", "excel.xlsx", "calc.ods", "zipped.zip")
    assert list(layers(ambit)) == ["feet", "bare", "first", "second", "excel", "calc", "zipped"]
    rows = ambit.json("view", "s.ambit")["rows"]
    found = [(row["name"], row["fields"]["zip"], round(row["lon"], 6), round(row["lat"], 6)) for row in rows]
    assert found == [("Érable", "00501", -77.25, 40.5), ("Oak", "A1", -77.5, 40.25)] * 7

    for source, package in [("feet.shp", "gdal-bin"), ("zipped.zip", "gdal-bin"), ("excel.xlsx", "gnumeric")]:
        refusal = ambit.run("import", "t.ambit", source, status=1, env={"PATH": "/nowhere"}).stderr
        assert f"apt install {package}" in refusal
    (ambit.folder / "bare.dbf").unlink()
    assert ".dbf" in ambit.run("import", "t.ambit", "bare.shp", status=1).stderr
    (ambit.folder / "feet.shp").write_bytes((ambit.folder / "feet.shp").read_bytes()[:-20])
    assert "cut off" in ambit.run("import", "t.ambit", "feet.shp", status=1).stderr


@pytest.mark.parametrize("format, features", [("geojson", 3003), ("csv", 3004), ("kml", 3003), ("gpx", 3009)])
def test_gdal_reads_every_export(ambit, format, features):
    """GPX counts a route's and a track's points again, in layers of their own."""
    shapes = ambit.write("beds.csv", 'name,WKT\n<Bed> & \x01,"POLYGON ((0 0, 1 0, 1 1, 0 0))"')
    track = ambit.write("walk.csv", "time,lat,lon\n2024-03-09T10:00:00Z,1,2\n2024-03-09T10:01:00Z,1,3")
    ambit.run(
        "import", "s.ambit", ROOT / "Samples" / "garden.json", shapes, track, ambit.write("pin.csv", "lat,lon\n1,2")
    )
    ambit.run("export", "s.ambit", "-o", f"out.{format}")
    assert ambit.run("export", "s.ambit", "--format", format).stdout == (ambit.folder / f"out.{format}").read_text()
    listing = gdal(ambit, "ogrinfo", "-ro", "-al", f"out.{format}")
    assert listing.count("\nOGRFeature(") == features
    assert "Red Maple" in listing


def test_export_takes_a_selection_and_leaves_nothing_half_written(ambit, shops):
    chosen = ambit.run(
        "export", shops, "--format", "csv", "--bbox", "0,40,10,50", "--where", "price > 10", "--to", "2024-03-01"
    )
    assert chosen.stdout.splitlines() == [
        "latitude,longitude,name,time,price",
        "48.86,2.36,B,2024-02-01T00:00:00+00:00,20",
    ]
    assert "--format" in ambit.run("export", shops, "-o", "out.txt", status=2).stderr
    ambit.run("import", "g.ambit", ROOT / "Samples" / "garden.json")
    before = set(ambit.folder.iterdir())

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    assert (
        "out.kml cannot be written"
        in ambit.run("export", "g.ambit", "-o", "out.kml", status=1, preexec_fn=limit_files).stderr
    )
    assert {path for path in ambit.folder.iterdir() if not path.name.startswith("g.ambit")} <= before


def test_roles_are_shown_and_can_be_changed(ambit):
    ambit.run("import", "g.ambit", ROOT / "Samples" / "garden.json")
    assert re.search(r"Location +text +area", ambit.run("info", "g.ambit").stdout)
    ambit.run("roles", "g.ambit", "name=Taxon_Name", "picture=")
    roles = ambit.json("info", "g.ambit")["layers"][0]["roles"]
    assert (roles["name"], roles["picture"], roles["area"]) == ("Taxon_Name", None, "Location")
    assert "Did you mean" in ambit.run("roles", "g.ambit", "aera=Family", status=2).stderr
