"""Pictures of a view, and the private zones in the exports that are not lists of records."""

import io
import json
import math
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest
from PIL import Image
from screen import count, press
from test_sharing import features, png, write_mbtiles

BLUE, ORANGE, PLAIN, TRACK = (0, 114, 178), (230, 159, 0), (65, 86, 122), (214, 69, 44)
LAND, SEA = (246, 245, 240), (213, 227, 238)


def picture(ambit, *arguments):
    ambit.run("export", *arguments, "-o", "map.png")
    return Image.open(io.BytesIO((ambit.folder / "map.png").read_bytes())).convert("RGB")


def pixel(image, lon, lat, zoom, centre=(0, 0)):
    """The colour at a position, in a picture of one pixel to a point."""

    def project(lon, lat):
        return lon / 360, -math.asinh(math.tan(math.radians(lat))) / (2 * math.pi)

    steps = zip(project(lon, lat), project(*centre), image.size, strict=True)
    return image.getpixel(tuple(int(side / 2 + (at - middle) * 256 * 2**zoom) for at, middle, side in steps))


def colours(image, box=None):
    return {colour for _, colour in image.crop(box).getcolors(1 << 24)}


def test_a_picture_has_the_style_a_legend_a_scale_and_the_credit(ambit):
    rows = ["lat,lon,kind", "0,179.99,oak", "0.01,179.99,oak", "0,-179.99,<b>elm"]
    ambit.run("import", "a.ambit", ambit.write("a.csv", "\n".join(rows)), "--credit", "Made up")
    image = picture(ambit, "a.ambit", "--view", "http://x/#at=0,180,13", "--colour-by", "kind", "--size", "600x400")
    assert image.size == (600, 400)
    assert [pixel(image, lon, 0, 13, (180, 0)) for lon in (179.99, 180.01, 180)] == [BLUE, ORANGE, LAND]
    assert {BLUE, ORANGE} <= colours(image, (0, 280, 120, 400)) and len(colours(image, (540, 385, 600, 400))) > 20
    # The bar ends 10 points from the edge, and stands for 2 km.
    dark = [[x for x in range(300, 600) if sum(image.getpixel((x, y))) < 500] for y in range(360, 380)]
    assert len(max(dark, key=len)) == pytest.approx(2000 / (40_075_017 / 256 / 2**13), abs=3)
    assert ORANGE not in colours(picture(ambit, "a.ambit", "--colour-by", "kind", "--where", "kind = 'oak'"))


def test_every_place_of_a_large_layer_is_drawn(ambit):
    rows = [f"{10 + step % 100 / 100},{-30 + step // 100 / 100},sea" for step in range(6000)] + ["-20,-10,rock"]
    ambit.run("import", "a.ambit", ambit.write("a.csv", "\n".join(["lat,lon,kind", *rows])))
    plain, classed = (
        picture(ambit, "a.ambit", "--view", "at=0,0,2", "--size", "800x600", *more)
        for more in ([], ["--colour-by", "kind"])
    )
    dense, lone, empty = (pixel(plain, lon, lat, 2) for lon, lat in [(-29.7, 10.5), (-10, -20), (-20, -20)])
    assert sum(dense) < sum(lone) < sum(empty) and empty == SEA and pixel(plain, 20, 20, 2) == LAND
    dense, lone = (pixel(classed, lon, lat, 2) for lon, lat in [(-29.7, 10.5), (-10, -20)])
    assert dense[2] > 150 > dense[0] and lone[0] > 200 > lone[2]


def encoded(colour, kind, size=(256, 256)):
    file = io.BytesIO()
    Image.new("RGB", size, colour).save(file, kind)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["png", "jpeg", "webp"])
def test_a_picture_takes_its_base_map_from_a_file(ambit, shops, kind):
    tiles = [(1, 1, 1, encoded((0, 0, 255), kind)), (1, 1, 0, encoded((255, 0, 0), kind, (512, 512)))]
    write_mbtiles(ambit.folder / "base.mbtiles", tiles)
    exported = picture(ambit, shops, "--view", "at=0,0,1", "--size", "500x500", "--basemap", "base.mbtiles")
    url = ambit.start("serve", shops, "--port", "0", "--basemap", "base.mbtiles").stdout.readline().strip()
    with urlopen(url + "ui/picture?view=at%3D0,0,1&width=500&height=500") as reply:
        saved = Image.open(reply).convert("RGB").resize((500, 500), Image.NEAREST)
    for image in (exported, saved):
        found = pixel(image, 90, 30, 1) + pixel(image, 90, -30, 1)
        assert found == pytest.approx((0, 0, 255, 255, 0, 0), abs=0 if kind == "png" else 3)


@pytest.mark.parametrize(
    "tile", [png([0, 0, 0])[:20] + bytes(99), encoded(0, "jpeg", (256, 128)), encoded(0, "png", (2049, 2049))], ids=len
)
def test_a_base_map_tile_that_cannot_be_read_is_named(ambit, shops, tile):
    write_mbtiles(ambit.folder / "base.mbtiles", [(1, 1, 1, tile)])
    options = ["--view", "at=0,0,1", "--size", "500x500", "--basemap", "base.mbtiles"]
    error = ambit.run("export", shops, "-o", "map.png", *options, status=2).stderr
    assert "tile 1/1/0" in error and len(error.splitlines()) <= 2 and not (ambit.folder / "map.png").exists()


def test_a_picture_that_lacks_its_records_or_its_base_map_says_so(ambit, shops):
    write_mbtiles(ambit.folder / "base.mbtiles", [(1, 1, 1, encoded(0, "png"))])
    for view, expected in [("at=40,60,2", []), ("at=-40,-90,5", ["No selected record", "The base map has no tile"])]:
        said = ambit.run("export", shops, "-o", "map.png", "--view", view, "--basemap", "base.mbtiles").stderr
        assert said.count("warning") == len(expected) and all(text in said for text in expected)


def test_a_dot_has_the_pixels_of_a_raster_tiles_dot(ambit):
    """Its opacity falls from 1 to 0 over the pixel around its radius. Beneath it is a white rim."""
    ambit.run("import", "a.ambit", ambit.write("a.csv", "lat,lon\n0,0"))
    image = picture(ambit, "a.ambit", "--view", "at=0,0,13", "--size", "601x401")
    for x, y in [(0, 0), (6, 0), (7, 0), (-7, 0), (0, 7), (5, 5), (-6, 4), (7, 2)]:
        cover = max(0, min(1, 7.5 - math.hypot(x, y)))
        expected = [cover * part + (1 - cover) * 255 for part in PLAIN]
        assert list(image.getpixel((300 + x, 200 + y))) == pytest.approx(expected, abs=1.5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--size", "9000x10"], "8,000"),
        (["--view", "Best"], "no view"),
        (["--colour-by", "prize"], "price"),
        (["--zoom", "3"], "needs --format mvt"),
        (["--field", "name"], "needs --format gpkg or mvt"),
        (["--basemap", "https://example.org/{z}/{x}/{y}.png"], "MBTiles"),
    ],
)
def test_a_wrong_call_leaves_no_file(ambit, shops, options, cause):
    assert cause in ambit.run("export", shops, "-o", "map.png", *options, status=2).stderr
    assert [file.name for file in ambit.folder.iterdir() if "shops" not in file.name] == []


def test_private_zones_hold_in_pictures_tiles_and_geopackages(ambit):
    fixes = "".join(f'<trkpt lat="1" lon="{1 + step / 5000}"/>' for step in range(-50, 51))
    places = '<wpt lat="1.001" lon="1"><name>Home</name></wpt><wpt lat="1.001" lon="1.005"><name>Shop</name></wpt>'
    ambit.run("import", "a.ambit", ambit.write("a.gpx", f"<gpx>{places}<trk><trkseg>{fixes}</trkseg></trk></gpx>"))
    ambit.sql("a.ambit", "INSERT INTO ambit_zones (name, latitude, longitude, radius) VALUES ('Home', 1, 1, 300)")

    def seen(image):
        return [pixel(image, lon, lat, 15, (1, 1)) for lon, lat in [(1, 1.001), (1, 1), (1.005, 1.001), (1.005, 1)]]

    for more, expected in [([], [LAND, LAND]), (["--include-private"], [PLAIN, TRACK])]:
        image = picture(ambit, "a.ambit", "--view", "at=1,1,15", "--size", "600x400", *more)
        assert seen(image) == [*expected, PLAIN, TRACK]
        folder = f"tiles{len(more)}"
        ambit.run("export", "a.ambit", "--format", "mvt", "-o", folder, *more)
        ambit.run("export", "a.ambit", "-o", "a.gpkg", *more)
        assert any(b"Home" in file.read_bytes() for file in (ambit.folder / folder).rglob("*.mvt")) == bool(more)
        listed = [features(ambit, "a.gpkg", layer["name"]) for layer in ambit.json("info", "a.ambit")["layers"]]
        assert sorted(map(len, listed)) == ([2, 101] if more else [1, 74])
    assert (
        "hides 28 records"
        in ambit.run("zones", "a.ambit", "--add", "Same", "--center", "1,1", "--radius", "300").stderr
    )
    assert "No record is in" in ambit.run("zones", "a.ambit", "--add", "Far", "--center", "40,-77").stderr
    with urlopen(ambit.serve("serve", "a.ambit") + "ui/picture?view=at%3D1,1,15&width=600&height=400") as reply:
        assert seen(Image.open(reply).convert("RGB").resize((600, 400), Image.NEAREST)) == [LAND, LAND, PLAIN, TRACK]


def test_a_visitor_saves_the_page_as_a_picture(ambit, shops, page):
    url = ambit.serve("serve", shops, "--read-only")
    page.goto(url + "#at=48.86,2.36,13&where=price%20%3E%2010")
    assert count(page) == 2
    with page.expect_download() as download:
        press(page, "Save as a picture")
    image, box = Image.open(download.value.path()).convert("RGB"), page.locator("#map").bounding_box()
    assert (download.value.suggested_filename, image.size) == ("shops.png", (2 * box["width"], 2 * box["height"]))
    assert [pixel(image, 2.35 + step, 48.85 + step, 14, (2.36, 48.86)) for step in (0, 0.01)] == [LAND, PLAIN]
    with pytest.raises(HTTPError) as refusal:
        urlopen(url + "ui/picture?width=1e9")
    assert "4,000" in json.load(refusal.value)["error"]
