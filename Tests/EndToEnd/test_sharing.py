"""What GDAL, OWSLib and a browser make of a shared map."""

import json
import re
import sqlite3
import struct
import subprocess
import threading
import zlib
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest
from conftest import ROOT
from owslib.ogcapi.features import Features
from playwright.sync_api import expect
from screen import MARKUP, count, drag, middle, names, settle

SQUARE = [[2, 48], [2, 49], [3, 49], [3, 48], [2, 48]]
HOLE = [[2.25, 48.25], [2.25, 48.75], [2.75, 48.75], [2.75, 48.25], [2.25, 48.25]]
SHAPES = {
    "field": {"type": "Polygon", "coordinates": [SQUARE, HOLE]},
    "strait": {"type": "Polygon", "coordinates": [[[179, 0], [-179, 0], [-179, 1], [179, 1], [179, 0]]]},
    "road": {
        "type": "LineString",
        "coordinates": [[(2000 + step) / 1000, [47, 47.000001][step % 2]] for step in range(1001)],
    },
}


def gdal(ambit, *command):
    result = subprocess.run(command, cwd=ambit.folder, capture_output=True, text=True, timeout=60)
    assert (result.returncode, "ERROR" in result.stderr) == (0, False), result.stderr
    return result.stdout


def features(ambit, source, *arguments):
    return json.loads(gdal(ambit, "ogr2ogr", "-f", "GeoJSON", "/vsistdout/", source, *arguments))["features"]


@pytest.fixture
def shapes(ambit, shops):
    """The shops, with a layer of shapes."""
    listed = [{"type": "Feature", "properties": {"name": name}, "geometry": shape} for name, shape in SHAPES.items()]
    ambit.run("import", shops, ambit.write("land.json", json.dumps({"type": "FeatureCollection", "features": listed})))
    return shops


@pytest.fixture
def mixed(ambit):
    """Fields whose first values would mislead a guess."""
    rows = [f"{row / 10},1,{row},,{row},2024-01-01,{row % 2 == 0}" for row in range(1, 31)]
    rows.append(f'5,5,10.5,7,{2**40},"a ""b"", <c>",true')
    ambit.run("import", "mixed.ambit", ambit.write("mixed.csv", "\n".join(["lat,lon,v,late,big,fid,ok", *rows])))
    return "mixed.ambit", {"v": 10.5, "late": 7, "big": 2**40, "fid": 'a "b", <c>', "ok": True}


def test_gdal_reads_the_features(ambit, shapes):
    source = "OAPIF:" + ambit.serve("serve", shapes, "--read-only") + "ogc/"
    summary = gdal(ambit, "ogrinfo", "-so", "-al", source)
    assert re.findall(r"(?:Layer name|Feature Count): (\w+)", summary) == ["shops", "5", "land", "3"]
    assert "time: DateTime" in summary
    paged = features(ambit, source, "shops", "-oo", "PAGE_SIZE=2")
    assert [(it["properties"]["name"], it["properties"]["price"]) for it in paged] == list(
        zip("ABCDE", [10, 20, 60, 40, 5], strict=True)
    )
    chosen = features(ambit, source, "shops", "-spat", "2", "48", "3", "49", "-where", "price > 10")
    assert [it["geometry"]["coordinates"] for it in chosen] == [[2.36, 48.86], [2.37, 48.87]]
    types = [it["geometry"]["type"] for it in features(ambit, source, "land")]
    assert types == ["Polygon", "MultiPolygon", "LineString"]


def test_gdal_is_told_the_types_of_fields(ambit, mixed):
    store, last = mixed
    source = "OAPIF:" + ambit.serve("serve", store, "--token", "key") + "ogc/?token=key"
    assert features(ambit, source, "-oo", "PAGE_SIZE=10")[-1]["properties"] == last


def test_owslib_filters(ambit, shapes):
    service = Features(ambit.serve("serve", shapes, "--read-only", "--field", "name", "--field", "shops:time") + "ogc")

    def found(layer, **values):
        return [it["properties"]["name"] for it in service.collection_items(layer, **values)["features"]]

    assert service.feature_collections() == ["shops", "land"]
    assert service.api()["components"]["parameters"]["limit"]["schema"]["maximum"] == 10_000
    assert list(service.collection_queryables("shops")["properties"]) == ["geometry", "name", "time"]
    assert found("shops", filter="name IN ('A', 'D')", datetime_="2024-02-01T00:00:00Z/..") == ["D"]
    assert found("land", bbox=[2.4, 48.4, 2.6, 48.6]) == []
    assert found("land", bbox=[179.5, 0, -179.5, 0.5]) == ["strait"]
    assert found("land", filter="S_INTERSECTS(geometry, POINT(2.1 48.1))") == ["field"]
    with pytest.raises(RuntimeError, match="no field"):
        found("shops", filter="price > 1")


def test_the_counts_of_each_zoom_add_up(ambit):
    ambit.run("import", "cities.ambit", ROOT / "Samples" / "cities.csv")
    options = ["--where", "population > 50000", "--zoom", "3", "--url", "https://example.org/t"]
    ambit.run("export", "cities.ambit", "--format", "mvt", "-o", "tiles", *options)
    expected = int(ambit.sql("cities.ambit", "SELECT count(*) FROM cities WHERE population > 50000"))
    for zoom in 0, 3:
        found = [it["properties"] for it in features(ambit, f"MVT:tiles/cities/{zoom}", "-oo", "TILE_EXTENSION=mvt")]
        assert sum(it["point_count"] for it in found) == expected
        assert all(bool(it.get("cluster")) == (it["point_count"] > 1) != bool(it.get("name")) for it in found)
    described = json.loads((ambit.folder / "tiles" / "cities.json").read_text())
    assert (described["tiles"], described["maxzoom"]) == (["https://example.org/t/cities/{z}/{x}/{y}.mvt"], 3)

    with urlopen(ambit.serve("serve", "cities.ambit") + "tiles/cities.json?where=population+>+50000") as reply:
        live = json.load(reply)
    with urlopen(live["tiles"][0].format(z=3, x=4, y=2)) as reply:
        assert reply.read() == (ambit.folder / "tiles" / "cities" / "3" / "4" / "2.mvt").read_bytes()
    assert live["vector_layers"] == described["vector_layers"]
    assert "already" in ambit.run("export", "cities.ambit", "--format", "mvt", "-o", "tiles", status=2).stderr


def test_tiles_have_shapes_and_tracks_simplified(ambit, shapes):
    fixes = "".join(f'<trkpt lat="47.5" lon="{2 + step / 500}"/>' for step in range(501))
    ambit.run("import", shapes, ambit.write("walk.gpx", f"<gpx><trk><trkseg>{fixes}</trkseg></trk></gpx>"))
    said = ambit.run("export", shapes, "--format", "mvt", "-o", "public", "--zoom", "0").stderr
    assert sorted(it.stem for it in (ambit.folder / "public").glob("*.json")) == ["land", "shops"] and '"walk"' in said
    ambit.run("export", shapes, "--format", "mvt", "-o", "tiles", "--zoom", "5", "--layer", "land", "--layer", "walk")
    query = "SELECT {0}, sum(ST_Area(geometry)) area, sum(ST_Length(geometry)) length, sum(ST_NPoints(geometry)) n"
    query += ", min(ST_IsValid(geometry)) valid FROM {1} GROUP BY 1"

    def measured(layer, field):
        gdal(ambit, "ogr2ogr", f"{layer}.json", f"MVT:tiles/{layer}/5", "-oo", "TILE_EXTENSION=mvt", "-t_srs", "WGS84")
        rows = features(ambit, f"{layer}.json", "-dialect", "SQLite", "-sql", query.format(field, layer))
        return {it["properties"][field]: it["properties"] for it in rows}

    land, walk = measured("land", "name"), measured("walk", "kind")
    assert [land["field"]["area"], land["strait"]["area"]] == pytest.approx([0.75, 2], abs=0.02)
    assert [land["road"]["length"], walk["track"]["length"]] == pytest.approx([1, 1], abs=0.01)
    assert max(land["road"]["n"], walk["track"]["n"]) < 5 and all(it["valid"] for it in land.values())


def test_a_small_shape_on_a_tiles_edge_is_whole_in_the_deepest_tiles(ambit):
    line = {"type": "LineString", "coordinates": [[-0.001, 51.48], [0.002, 51.48]]}
    ambit.run("import", "a.ambit", ambit.write("path.json", json.dumps({"type": "Feature", "geometry": line})))
    ambit.run("export", "a.ambit", "--format", "mvt", "-o", "tiles")
    columns = [sorted(it.name for it in (ambit.folder / "tiles" / "path" / zoom).iterdir()) for zoom in ("1", "14")]
    assert columns == [["1"], ["8191", "8192"]]


def test_a_geopackage_has_every_layer_with_its_types(ambit, shapes, mixed):
    ambit.run("import", shapes, "mixed.csv")
    ambit.run("export", shapes, "-o", "all.gpkg")
    assert features(ambit, "all.gpkg", "mixed")[-1]["properties"] == mixed[1]
    assert features(ambit, "all.gpkg", "land")[2]["geometry"] == SHAPES["road"]
    ambit.run("import", "again.ambit", "all.gpkg")

    def rows(store):
        listed = ambit.json("view", store, "--layer", "shops")["rows"]
        return [[it["name"], it["lon"], it["lat"], it["time"], it["fields"]["price"]] for it in listed]

    assert rows("again.ambit") == rows(shapes)
    assert "ogr2ogr" in ambit.run("export", shapes, "-o", "none.gpkg", status=1, env={"PATH": "/none"}).stderr
    assert "is a store" in ambit.run("export", shapes, "--format", "gpkg", "-o", shapes, status=2).stderr


def test_an_export_has_only_the_chosen_fields_and_the_layers_with_records(ambit, shapes):
    ambit.run("export", shapes, "-o", "dear.gpkg", "--where", "price > 30", "--field", "NAME")
    assert [it["properties"] for it in features(ambit, "dear.gpkg", "shops")] == [{"name": "C"}, {"name": "D"}]
    assert ambit.sql("dear.gpkg", "SELECT table_name FROM gpkg_contents") == "shops"
    ambit.run("export", shapes, "-o", "none.gpkg", "--where", "price > 99", "--field", "")
    assert ambit.sql("none.gpkg", "SELECT count(*) FROM shops") == "0"
    assert "price" in ambit.run("export", shapes, "-o", "odd.gpkg", "--field", "prize", status=2).stderr

    ambit.run("export", shapes, "--format", "mvt", "-o", "tiles", "--zoom", "0", "--field", "shops:name")
    for layer, expected in [("shops", ["name"]), ("land", [])]:
        described = json.loads((ambit.folder / "tiles" / f"{layer}.json").read_text())
        assert list(described["vector_layers"][0]["fields"]) == ["point_count", "cluster", *expected]


def test_a_percent_sign_that_is_not_escaped_is_an_error_and_not_an_empty_map(ambit, shops):
    url = ambit.serve("serve", shops, "--read-only")
    for path in ["tiles/shops.json?where", "api/view?where", "ogc/collections/shops/items?filter"]:
        with pytest.raises(HTTPError) as caught:
            urlopen(f"{url}{path}=name+LIKE+'%Beech%'")
        assert caught.value.code == 400 and b"%25" in caught.value.read()
        with urlopen(f"{url}{path}=name+LIKE+'%25%EF%BF%BD'") as reply:
            assert reply.status == 200


def test_gdal_filters_by_a_bare_date(ambit, shops):
    """It sends the condition as `datetime`, which the standard lets E pass, since that has no time."""
    address = f"OAPIF:{ambit.serve('serve', shops)}ogc"
    for condition, expected in [("time >= '2024-03-01'", ["C", "D", "E"]), ("time < '2024-02-15'", ["A", "B", "E"])]:
        found = features(ambit, address, "shops", "-where", condition)
        assert [it["properties"]["name"] for it in found] == expected


@pytest.mark.parametrize("name", ["../up", ".json"])
def test_a_layers_name_stays_inside_the_folder(ambit, name):
    ambit.run("import", "odd.ambit", ambit.write("odd.csv", "lat,lon\n1,1"), "--layer", name)
    ambit.run("export", "odd.ambit", "--format", "mvt", "-o", "tiles", "--zoom", "0")
    assert [file.relative_to(ambit.folder).parts[0] for file in ambit.folder.rglob("*.mvt")] == ["tiles"]


def test_an_option_that_would_hide_nothing_is_refused(ambit, shops):
    assert "needs --read-only" in ambit.run("serve", shops, "--field", "name", status=2).stderr
    ambit.run("import", "garden.ambit", ROOT / "Samples" / "garden.json")
    assert "Common_Nam" in ambit.run("serve", "garden.ambit", "--read-only", "--field", "Common name", status=2).stderr
    assert "--show" in ambit.run("serve", shops, "--read-only", "--layer", "shops", status=2).stderr


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="It reads Linux's list of open files.")
def test_a_tracks_field_is_refused_where_it_would_do_nothing(ambit, shops):
    ambit.import_fixes(shops, [(1_700_000_000 + 60 * step, 48, 2 + step / 1000) for step in range(9)])
    said = ambit.run("serve", shops, "--read-only", "--basemap", "none", "--field", "device", status=2).stderr
    assert '"tracks", which is not shown' in said
    assert "of a track" in ambit.run("export", shops, "-o", "a.png", "--colour-by", "device", status=2).stderr


def test_the_file_is_open_only_for_reading(ambit, shops):
    urlopen(ambit.serve("serve", shops, "--read-only") + "api/view").close()
    links = [link for link in Path(f"/proc/{ambit.processes[-1].pid}/fd").iterdir() if link.resolve().name == shops]
    assert links and not any(link.lstat().st_mode & 0o200 for link in links)


def test_a_named_site_frames_a_live_page_that_offers_no_editing(ambit, shops, page):
    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(f'<!DOCTYPE html><iframe src="{url}" width="1200" height="700"></iframe>'.encode())

    with HTTPServer(("127.0.0.1", 0), Site) as site:
        threading.Thread(target=site.serve_forever, args=[0.05], daemon=True).start()
        origin = f"http://127.0.0.1:{site.server_port}"
        url = ambit.serve("serve", shops, "--read-only", "--embed", origin)
        page.goto(origin)
        site.shutdown()
    assert page.evaluate("async url => (await (await fetch(url + 'tiles/shops.json')).json()).name", url) == "shops"
    frame = page.frames[1]
    expect(names(frame)).to_have_count(4)
    names(frame).first.click()
    expect(frame.locator("#card")).to_contain_text("Zoom to")
    offered = [it.get_attribute("aria-label") or it.inner_text() for it in frame.locator("button:visible").all()]
    assert [it for it in offered if re.search("Add|Edit|Delete|Import|Settings|Undo|Erase|Draw a line|Views", it)] == []

    start = middle(frame.locator(".pin.selected"))
    drag(page, start, (start[0] + 30, start[1] + 30))
    page.mouse.click(start[0] + 60, start[1] + 90, delay=800)
    settle(frame)
    expect(frame.locator("#card form, #toast:visible")).to_have_count(0)
    ambit.sql(shops, "DELETE FROM shops WHERE name = 'B'")
    expect(names(frame)).to_have_count(3)


def png(colour):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", 256, 256, 8, 2, 0, 0, 0))
    pixels = chunk(b"IDAT" + zlib.compress((b"\0" + bytes(colour) * 256) * 256))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND")


def write_mbtiles(file, tiles, credit=""):
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("CREATE TABLE metadata (name, value)")
        database.execute("CREATE TABLE tiles (zoom_level, tile_column, tile_row, tile_data)")
        database.execute("INSERT INTO metadata VALUES ('attribution', ?)", [credit])
        database.executemany("INSERT INTO tiles VALUES (?, ?, ?, ?)", tiles)


def test_a_base_map_comes_from_a_file(ambit, shops, page):
    north, south = png([0, 0, 255]), png([255, 0, 0])
    tiles = [(1, 1, 1, north), (1, 1, 0, south)]
    write_mbtiles(ambit.folder / "base.mbtiles", tiles, f"<a href='x'>&copy; Maker</a> {MARKUP}")
    process = ambit.start("serve", shops, "--port", "0", "--basemap", "base.mbtiles", "--token", "key")
    url = process.stdout.readline().strip()
    with page.expect_response("**/basemap/1/1/0?token=key") as reply:
        page.goto(url + "?token=key")
    assert (reply.value.body(), reply.value.headers["content-type"], count(page)) == (north, "image/png", 4)
    expect(page.locator(".leaflet-control-attribution")).to_contain_text("Base map: © Maker & co")
    expect(page.locator("img.leaflet-tile-loaded").first).to_be_visible()

    write_mbtiles(ambit.folder / "vector.mbtiles", [(0, 0, 0, zlib.compress(b"tile"))])
    for name, cause in [
        ("vector.mbtiles", "vector tiles"),
        ("shops.csv", "not an MBTiles"),
        ("no.mbtiles", "not a file"),
    ]:
        assert cause in ambit.run("serve", shops, "--basemap", name, status=2).stderr
