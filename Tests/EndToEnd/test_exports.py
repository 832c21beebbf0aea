"""What GDAL and GPSBabel make of Ambit's exports, and what else needs the command or a large file."""

import csv
import json
import math
import stat
import subprocess
from xml.etree import ElementTree

import pytest

GPX = "{http://www.topografix.com/GPX/1/1}"
WAYPOINT = """<wpt lat="5" lon="180"><hdop>1.5</hdop><sym>Well</sym><cmt>Dry</cmt><name>Spring</name><ele>3</ele>
<link href="https://example.org/"/><extensions><depth>4</depth></extensions></wpt>"""
# A C whose arms reach across 180°, with one hole on the line and one beside it.
COMB = [
    [[170, 0], [170, 9], [-170, 9], [-170, 6], [175, 6], [175, 3], [-170, 3], [-170, 0], [170, 0]],
    [[179, 1], [-179, 1], [-179, 2], [179, 2], [179, 1]],
    [[-175, 7], [-174, 7], [-174, 8], [-175, 8], [-175, 7]],
]
CAP = [[[0, -80], [120, -80], [-120, -80], [0, -80]]]


def run(ambit, *command):
    result = subprocess.run(command, cwd=ambit.folder, capture_output=True, text=True, check=True)
    assert "ERROR" not in result.stderr
    return result.stdout


@pytest.fixture
def runs(ambit):
    """A store with a waypoint, and three runs across 180° of two segments each, which the file has out of order."""

    def segment(day, hour):
        fixes = [(179.999, 0), (-179.999, 1)]
        point = '<trkpt lat="{0}" lon="{2}"><ele>7</ele><time>2024-03-0{0}T0{1}:0{3}:00+01:00</time></trkpt>'
        return f"<trkseg>{''.join(point.format(day, hour, *fix) for fix in fixes)}</trkseg>"

    tracks = "".join(f"<trk><name>Run {day}</name>{segment(day, 8)}{segment(day, 9)}</trk>" for day in (2, 3, 1))
    ambit.run("import", "runs.ambit", ambit.write("runs.gpx", f"<gpx>{WAYPOINT}{tracks}</gpx>"))
    return "runs.ambit"


@pytest.mark.parametrize("format", ["gpx", "kml"])
def test_gpsbabel_finds_every_fix_in_order(ambit, runs, format):
    ambit.run("export", runs, "-o", f"out.{format}")
    table = run(ambit, "gpsbabel", "-t", "-i", format, "-f", f"out.{format}", "-o", "unicsv,utc=0", "-F", "-")
    found = [(row["Date"], row["Time"], float(row["Altitude"])) for row in csv.DictReader(table.splitlines())]
    assert found == [(f"2024/03/0{day}", f"0{hour}:0{step}:00", 7) for day in "123" for hour in "78" for step in "01"]


def test_gpsbabel_reads_a_table_with_a_schema(ambit):
    ambit.run("import", "s", ambit.write("p.csv", "code,title,lat,lon\nK7,Kiosk,8,20\nK8,Booth,9,21"))
    ambit.run("roles", "s", "name=code")
    ambit.run("export", "s", "-o", "out.csv")
    assert "ambit_schema" in (ambit.folder / "out.csv").read_text()
    points = ElementTree.fromstring(run(ambit, "gpsbabel", "-i", "unicsv", "-f", "out.csv", "-o", "gpx", "-F", "-"))
    assert [float(point.get("lat")) for point in points.iterfind("{*}wpt")] == [8, 9]


def test_gpx_has_its_own_elements_and_whole_tracks(ambit, runs):
    ambit.run("export", runs, "-o", "out.gpx")
    root = ElementTree.parse(ambit.folder / "out.gpx").getroot()
    assert [child.tag.removeprefix(GPX) for child in root] == ["metadata", "wpt", "trk", "trk", "trk"]
    assert [child.tag.removeprefix(GPX) for child in root[1]] == [
        "ele",
        "name",
        "cmt",
        "link",
        "sym",
        "hdop",
        "extensions",
    ]
    assert root[1].get("lon") == "-180"

    def features(layer):
        return json.loads(run(ambit, "ogr2ogr", "-f", "GeoJSON", "/vsistdout/", "out.gpx", layer))["features"]

    tracks = [(track["properties"]["name"], len(track["geometry"]["coordinates"])) for track in features("tracks")]
    assert tracks == [("Run 1", 2), ("Run 2", 2), ("Run 3", 2)]
    assert features("waypoints")[0]["properties"].items() >= {"cmt": "Dry", "sym": "Well", "hdop": 1.5}.items()


def test_gdal_finds_geojson_cut_at_180_degrees_and_valid(ambit, runs):
    shapes = "\n".join(json.dumps({"type": "Polygon", "coordinates": rings}) for rings in (COMB, CAP))
    ambit.run("import", runs, ambit.write("shapes.json", shapes))
    ambit.run("export", runs, "-o", "out.geojson")
    query = """SELECT ST_NumGeometries(geometry) AS parts, ST_IsValid(geometry) AS valid, ST_Is3D(geometry) AS high,
        ST_Area(geometry) AS area, ST_Length(geometry) AS length, ST_IsPolygonCCW(geometry) AS wound FROM out"""
    table = run(ambit, "ogr2ogr", "-f", "CSV", "/vsistdout/", "out.geojson", "-dialect", "SQLite", "-sql", query)
    point, *lines, comb, cap = csv.DictReader(table.splitlines())
    assert point["high"] == "1"
    assert [(line["parts"], line["high"]) for line in lines] == [("2", "1")] * 6
    assert all(math.isclose(float(line["length"]), 0.002, rel_tol=1e-6) for line in lines)
    found = [(shape["parts"], shape["valid"], shape["wound"], float(shape["area"])) for shape in (comb, cap)]
    assert found == [("3", "1", "1", 20 * 9 - 15 * 3 - 2 - 1), ("1", "1", "1", 360 * 10)]


def test_standard_output_is_treated_like_any_other_file(ambit, shops):
    def export(name, mode):
        with open(ambit.folder / name, mode) as file:
            command = [ambit.binary, "export", shops, "--format", "csv"]
            return subprocess.run(command, cwd=ambit.folder, stdout=file, stderr=subprocess.PIPE, text=True)

    assert export("out.csv", "w").returncode == 0
    assert stat.S_IMODE((ambit.folder / "out.csv").stat().st_mode) == 0o600
    assert "is a source" in export("shops.csv", "a").stderr
    assert "is a store" in export(shops, "a").stderr
    assert ambit.json("info", shops)["places"] == 4


def test_a_kml_description_of_11_mb_is_read(ambit):
    page = f"<p>{'words ' * 1_900_000}</p>"
    placemark = f"<description><![CDATA[{page}]]></description><Point><coordinates>1,2</coordinates></Point>"
    ambit.run("import", "s.ambit", ambit.write("long.kml", f"<kml><Placemark>{placemark}</Placemark></kml>"))
    assert ambit.sql("s.ambit", "SELECT length(description) FROM long") == str(len(page))


def test_an_array_in_a_json_table_is_exported_as_one(ambit):
    ambit.run("import", "s", ambit.write("t.json", '[{"lat": 1, "lon": 2, "tags": ["a", 1]}]'))
    feature = json.loads(ambit.run("export", "s", "--format", "geojson").stdout)["features"][0]
    assert feature["properties"]["tags"] == ["a", 1]
