"""A curator's and an analyst's whole tasks, in a real browser. Every count on the screen is checked against SQL."""

import base64
import csv
import io
import itertools
import json
import random
import re
import struct
from pathlib import Path
from urllib.request import Request, urlopen

import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect
from screen import (
    MARKUP,
    PHONE,
    chart,
    count,
    counts,
    drag,
    expect_named_controls,
    expect_no_markup,
    in_view,
    middle,
    names,
    point,
    press,
    settle,
    use_tool,
)


def photo(position=None, kind="JPEG", endian=">"):
    exif, file = Image.Exif(), io.BytesIO()
    exif.endian = endian
    if position:
        exif[ExifTags.IFD.GPSInfo] = dict(enumerate(position, start=1))
        exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: "2024:07:09 14:05:00"}
    Image.new("RGB", (48, 32), "green").save(file, kind, exif=exif)
    return file.getvalue()


def cell(page, row, label):
    column = page.locator("#columns > div").all_inner_texts().index(label)
    return page.locator(f"#grid [aria-rowindex='{row + 1}'] > div").nth(column)


def test_poor_old_trees_in_a_bed_are_marked_for_removal_and_exported(ambit, garden, page):
    def number(condition):
        return int(ambit.sql(garden, f"SELECT count(*) FROM garden WHERE {condition}"))

    page.goto(ambit.serve("serve", garden))
    page.click("#chips .chip:has-text('Tree')")
    press(page, "Style")
    page.get_by_label("Colour by").select_option("Condition")
    expect(page.locator("#legend li")).to_have_text(["Good", "Fair", "Poor", "None"])
    expect_named_controls(page)

    # The bed is a rectangle on the screen, so SQL can test it by its corners.
    use_tool(page, "Draw a polygon")
    (left, top), (right, bottom) = point(page, 40.7218, -77.9357), point(page, 40.7203, -77.9327)
    for corner in [(left, top), (right, top), (right, bottom), (left, bottom)]:
        page.mouse.click(*map(round, corner))
    press(page, "Finish")
    page.get_by_label("Name", exact=True).fill(MARKUP)
    press(page, "Save")
    press(page, "Filter to this shape")
    ring = struct.unpack("<10d", bytes.fromhex(ambit.sql(garden, 'SELECT hex(geometry) FROM "My shapes"'))[-80:])
    xs, ys = ring[::2], ring[1::2]
    bed = f"longitude BETWEEN {min(xs)} AND {max(xs)} AND latitude BETWEEN {min(ys)} AND {max(ys)}"

    for label in ("Condition", "Planted"):
        page.get_by_label("Add a chart").select_option(label=label)
    chart(page, "Condition").get_by_label("Poor").check()
    page.get_by_label("Planted before").fill("2010")
    page.keyboard.press("Enter")
    tree, poor, old = "Life_Form = 'Tree'", "Condition = 'Poor'", "Planted < '2010'"
    wanted = number(f"{bed} AND {tree} AND {poor} AND {old}")
    assert count(page) == wanted > 10
    chips = [f"Inside: {MARKUP}", "Life form: Tree", "Planted: before Jan 1, 2010", "Condition: Poor"]
    expect(page.locator("#filters .chip")).to_have_text(chips)
    for name, shown in counts(chart(page, "Condition").locator("label")).items():
        assert shown == number(f"{bed} AND {tree} AND {old} AND coalesce(Condition, 'None') = '{name}'")
    for name, shown in counts(page.locator("#chips .chip")).items():
        assert shown == number(f"{bed} AND {poor} AND {old} AND Life_Form = '{name}'")
    for bar in chart(page, "Planted").locator(".bars i").all():
        first, end, shown = re.fullmatch(r"Jan 1, (\d+) to Jan 1, (\d+): (\d+)", bar.get_attribute("title")).groups()
        assert int(shown) == number(f"{bed} AND {tree} AND {poor} AND Planted BETWEEN '{first}' AND '{end}'")

    press(page, "Table")
    expect(page.locator("#table-count")).to_have_text(f"{wanted} records")
    press(page, "Add field")
    page.get_by_label("Called").fill("Condition")
    page.keyboard.press("Enter")
    expect(page.locator("#field-problem")).to_contain_text("already has")
    page.get_by_label("Called").fill("Remove")
    page.get_by_label("Holds").select_option("Yes or no")
    press(page, "Add", "#new-field")
    press(page, "Change all…")
    page.get_by_label("Set", exact=True).select_option("Height (m)")
    page.get_by_label("To", exact=True).fill("low")
    press(page, f"Change {wanted} records")
    expect(page.locator("#bulk-status")).to_contain_text("must be a number")
    expect(page.get_by_label("To", exact=True)).to_have_value("low")
    page.get_by_label("Set", exact=True).select_option("Remove")
    page.get_by_label("To", exact=True).select_option("Yes")
    press(page, f"Change {wanted} records")
    expect(page.locator("#toast")).to_contain_text(f"Changed {wanted} records.")
    assert number("Remove") == number(f"Remove AND {bed} AND {tree} AND {poor} AND {old}") == wanted
    expect_no_markup(page)

    page.get_by_label("Show My shapes").uncheck()
    press(page, "Import & export")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    rows = list(csv.DictReader(io.StringIO(Path(download.value.path()).read_text("utf-8-sig"))))
    assert len(rows) == wanted and {(row["Condition"], row["Remove"]) for row in rows} == {("Poor", "true")}
    page.keyboard.press("Escape")
    press(page, "Undo", "#tools")
    expect(page.locator("#toast")).to_contain_text("Undone")
    assert number("Remove") == 0


@pytest.fixture
def listings(ambit):
    dice, rows = random.Random(1), ["name,kind,agent,price,listed,lat,lon"]
    for number in range(20_000):
        kind = dice.choice(["flat", "flat", "house", "barn"])
        name = f"{dice.choice(['Oakleaf', 'Sunny', 'Quiet', 'Oak'])} {kind} {number}"
        day = f"{dice.randint(2015, 2024)}-{dice.randint(1, 12):02}-15"
        position = f"{dice.gauss(50, 0.3):.6f},{dice.gauss(4, 0.4):.6f}"
        rows.append(f"{name},{kind},Agent {dice.randint(1, 3000)},{dice.randint(50, 999)},{day},{position}")
    ambit.run("import", "homes.ambit", ambit.write("homes.csv", "\n".join(rows)))
    return "homes.ambit"


def test_listings_are_narrowed_by_linked_charts_and_the_view_is_saved(ambit, listings, page):
    def number(*conditions):
        return int(ambit.sql(listings, f"SELECT count(*) FROM homes WHERE {' AND '.join([view, *conditions])}"))

    page.goto(ambit.serve("serve", listings))
    expect(page.locator("#legend ul")).to_have_attribute("data-title", "Places in a cell")
    view = in_view(page)
    assert count(page) == number() > 19_000
    for label in ("Price", "Listed", "Agent"):
        page.get_by_label("Add a chart").select_option(label=label)
    settle(page)
    bars = chart(page, "Price").locator(".bars i")
    bars.first.scroll_into_view_if_needed()
    drag(page, middle(bars.nth(3)), middle(bars.nth(9)))
    low, below = (bars.nth(bin).get_attribute("title").split()[0] for bin in (3, 10))
    priced = f"price >= {low} AND price < {below}"
    assert count(page) == number(priced)

    page.get_by_label("Search", exact=True).press_sequentially("oak")
    oak = "name LIKE 'Oak%'"
    assert count(page) == number(priced, oak) < 5000
    expect(names(page).first).to_contain_text("Oak ")
    expect(page.locator("#legend li")).to_have_count(3)
    page.locator("#results").evaluate("results => results.scrollTop = results.scrollHeight")
    expect(page.locator("#results [role=option]")).to_have_count(60)
    for bar in bars.all():
        least, limit, shown = re.fullmatch(r"(\d+) to (\d+): (\d+)", bar.get_attribute("title")).groups()
        assert int(shown) == number(oak, f"price >= {least} AND price < {limit}")

    page.get_by_label("Find a value of Agent").fill("agent 299")
    settle(page)
    agents = counts(chart(page, "Agent").locator("label"))
    assert agents and all(shown == number(priced, oak, f"agent = '{name}'") for name, shown in agents.items())
    assert sum(agents.values()) == number(priced, oak, "agent LIKE 'Agent 299%'")
    chart(page, "Agent").get_by_role("checkbox").first.check()
    assert count(page) == next(iter(agents.values()))
    page.locator("#filters .chip", has_text="Agent").click()

    press(page, "Play through Listed")
    expect(page.locator("#filters")).to_contain_text("2017")
    press(page, "Pause Listed")
    settle(page)
    start, end = (page.get_by_label(f"Listed {word}").input_value() for word in ("from", "before"))
    period = f"listed >= '{start}' AND listed < '{end}'"
    assert count(page) == number(priced, oak, period) > 0

    use_tool(page, "Filter by a circle")
    x, y = middle(page.locator("#map"))
    for spot in [(x, y), (x + 90, y)]:
        page.mouse.click(*spot)
    settle(page)
    centre = re.search(r"circle=([\d.]+),([\d.]+),([\d.]+)", page.url)
    # Over so short a way, the ellipsoid is flat at the middle latitude to within a metre.
    angle = f"radians((latitude + {centre[1]}) / 2)"
    north = f"(latitude - {centre[1]}) * (111132.954 - 559.822 * cos(2 * {angle}) + 1.175 * cos(4 * {angle}))"
    east = f"(longitude - {centre[2]}) * (111412.84 * cos({angle}) - 93.5 * cos(3 * {angle}))"
    shown = count(page)
    assert shown == number(priced, oak, period, f"pow({north}, 2) + pow({east}, 2) <= pow({centre[3]}, 2)") > 0

    press(page, "Style")
    page.get_by_label("Size by").select_option("price")
    press(page, "Views")
    page.get_by_label("Name of this view").fill("Oaks")
    page.keyboard.press("Enter")
    link = page.get_by_label("Link to Oaks").get_attribute("href")
    press(page, "Done", "#views")
    settle(page)
    parts = [page.inner_text(part) for part in ("#filters", "#legend", "#rows")]
    press(page, "Style")
    page.get_by_label("Size by").select_option("")
    press(page, "Clear filters")
    assert count(page) == number()
    page.goto("about:blank")
    page.goto(link)
    assert count(page) == shown and [page.inner_text(part) for part in ("#filters", "#legend", "#rows")] == parts
    expect(page.get_by_label("Search", exact=True)).to_have_value("oak")


def test_the_table_is_sorted_edited_and_ticked_from_the_keyboard(ambit, listings, page):
    page.goto(ambit.serve("serve", listings) + "#at=50,4,5")
    page.get_by_role("button", name="Table", exact=True).press("Enter")
    page.locator("#columns").get_by_role("button", name="Price").press("Enter")
    settle(page)
    cell(page, 1, "Price").focus()
    page.keyboard.press("End")
    last, name = ambit.sql(listings, "SELECT ambit_id, name FROM homes ORDER BY price, ambit_id DESC LIMIT 1").split(
        "|"
    )
    expect(cell(page, 20_000, "Name")).to_have_text(name)
    expect(cell(page, 20_000, "Price")).to_be_focused()

    page.keyboard.press("Enter")
    editor = page.locator("#grid [data-field]")
    editor.fill("cheap")
    page.keyboard.press("Enter")
    expect(page.locator("#cell-problem")).to_contain_text('"cheap" is not')
    ambit.sql(listings, "UPDATE homes SET agent = 'Elsewhere' WHERE price = 50")
    expect(cell(page, 20_000, "Agent")).to_have_text("Elsewhere")
    expect(editor).to_have_value("cheap")
    editor.fill("7")
    page.keyboard.press("Enter")
    expect(cell(page, 20_000, "Price")).to_have_text("7")
    for key in ("ArrowLeft", "Enter"):
        page.keyboard.press(key)
    editor.select_option("Other…")
    editor.fill("mill")
    page.keyboard.press("Enter")
    expect(cell(page, 20_000, "Kind")).to_have_text("mill")
    assert ambit.sql(listings, f"SELECT price, kind FROM homes WHERE ambit_id = {last}") == "7|mill"

    for key in ("Space", "ArrowUp", "ArrowUp", "Shift+Space"):
        page.keyboard.press(key)
    expect(page.locator("#ticked")).to_have_text("3 selected")
    expect(page.locator("#sketch")).to_be_visible()
    expect_named_controls(page)
    page.get_by_role("button", name="Change selected…").press("Enter")
    page.get_by_role("button", name="Delete 3 records").press("Enter")
    expect(page.locator("#table-count")).to_have_text("19,997 records")
    assert ambit.sql(listings, "SELECT count(*), min(price) FROM homes") == "19997|50"


def test_a_line_is_drawn_measured_and_reshaped_from_the_keyboard(ambit, shops, page):
    def press_keys(*keys):
        for key in keys:
            page.keyboard.press(key)
            settle(page)

    page.goto(ambit.serve("serve", shops) + "#at=0,10,12")
    use_tool(page, "Draw a line")
    # An arrow pans 80 points, which at this zoom is 3,057 m of the equator.
    press_keys("Enter", "ArrowRight", "Enter", "ArrowRight", "Enter", "Backspace")
    expect(page.locator("#length")).to_have_text("1.9 mi")
    page.get_by_role("button", name="Finish").press("Enter")
    page.get_by_label("Name", exact=True).fill("Fence")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Reshape").press("Enter")
    page.get_by_label("Add a corner after 1").press("Enter")
    expect(page.get_by_label("Corner 3", exact=True)).to_be_visible()
    page.get_by_label("Corner 2", exact=True).press("ArrowUp")
    page.locator("#hint").get_by_role("button", name="Save").press("Enter")
    expect(page.locator("#toast")).to_contain_text("Reshaped")
    line = struct.unpack("<6d", bytes.fromhex(ambit.sql(shops, 'SELECT hex(geometry) FROM "My shapes"'))[-48:])
    assert line == pytest.approx([10, 0, 10.0137, 0.0034, 10.0275, 0], abs=0.0004)


def test_the_map_and_the_table_share_their_selection(ambit, shops, page):
    page.goto(ambit.serve("serve", shops) + "#at=48.86,2.36,13&table=1")
    spot = point(page, 48.87, 2.37)
    page.keyboard.down("Shift")
    page.mouse.click(*spot)
    page.keyboard.up("Shift")
    expect(page.get_by_label("Select C")).to_be_checked()
    page.mouse.click(*spot)
    expect(page.locator("#grid [aria-current=true]")).to_contain_text("C")

    # The keys come before the editor does, and go to the cell that was clicked.
    cell(page, 2, "Price").click()
    page.keyboard.type("77\n")
    expect(cell(page, 2, "Price")).to_have_text("77")
    assert ambit.sql(shops, "SELECT group_concat(price) FROM shops") == "10,77,60,40,5"


def test_dropped_photos_become_places(ambit, shops, page):
    page.goto(ambit.serve("serve", shops))
    tagged = photo(["S", (33, 51, 36), "W", (70, 30, 0)])
    files = {"Andes.jpg": tagged, "Copy.jpg": tagged, "Indoors.jpg": photo()}
    count(page)
    page.evaluate(
        """files => {
            const dataTransfer = new DataTransfer();
            for (const [name, text] of files) {
                const bytes = Uint8Array.from(atob(text), letter => letter.charCodeAt(0));
                dataTransfer.items.add(new File([bytes], name, { type: 'image/jpeg' }));
            }
            document.querySelector('#map').dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
        }""",
        [[name, base64.b64encode(data).decode()] for name, data in files.items()],
    )
    expect(page.locator("#toast")).to_contain_text(
        'Added 1 photo to the map. 1 had been added before. "Indoors.jpg" does not say where'
    )
    expect(names(page)).to_have_text(["Andes"])
    # Chile is four hours behind UTC in July.
    assert (
        ambit.sql(shops, "SELECT latitude, longitude, datetime(time, 'unixepoch') FROM Photos")
        == "-33.86|-70.5|2024-07-09 18:05:00"
    )
    page.click("#rows button")
    expect(page.locator("#card img")).to_have_js_property("naturalWidth", 48)


def test_a_photo_of_any_format_and_byte_order_says_where_it_was_taken(ambit, shops):
    url = ambit.serve("serve", shops)
    for kind, endian in itertools.product(["JPEG", "PNG", "WEBP", "AVIF"], "<>"):
        data = photo(["S", (33, 51, 36), "W", (70, 30, 0)], kind, endian)
        with urlopen(Request(f"{url}ui/photos?name={kind}", data, {"Content-Type": "image/" + kind.lower()})) as reply:
            assert "error" not in json.load(reply), kind
    assert (
        ambit.sql(
            shops, "SELECT count(*), latitude, longitude, datetime(time, 'unixepoch') FROM Photos GROUP BY 2, 3, 4"
        )
        == "8|-33.86|-70.5|2024-07-09 18:05:00"
    )


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_a_phone_finds_the_plant_where_it_is_and_fixes_its_name_and_adds_its_photo(ambit, garden, page):
    latitude, longitude = ambit.sql(garden, "SELECT latitude, longitude FROM garden WHERE ambit_id = 2").split("|")
    page.context.grant_permissions(["geolocation"])
    page.context.set_geolocation({"latitude": float(latitude) + 1e-6, "longitude": float(longitude), "accuracy": 4})
    page.goto(ambit.serve("serve", garden))
    page.get_by_label("Find where I am").tap()
    expect(page.locator("#card-title")).to_have_text("Sugar Maple")
    page.get_by_role("button", name="Edit").tap()
    page.get_by_label("Common name", exact=True).fill("Black Maple")
    page.get_by_role("button", name="Save", exact=True).tap()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Add photo").tap()
    chooser.value.set_files({"name": "bark.jpg", "mimeType": "image/jpeg", "buffer": photo()})
    expect(page.locator("#card figure img")).to_have_js_property("naturalWidth", 48)
    assert ambit.sql(garden, "SELECT Common_Nam FROM garden WHERE ambit_id = 2") == "Black Maple"
    page.get_by_label("Remove bark.jpg").tap()
    expect(page.locator("#card figure")).to_have_count(0)

    page.get_by_role("button", name="Close", exact=True).tap()
    page.get_by_label("Add a chart").select_option("Planted")
    for name in ("Table", "Style"):
        page.get_by_role("button", name=name, exact=True).tap()
        settle(page)
        assert page.evaluate("document.documentElement.scrollWidth") == 390
