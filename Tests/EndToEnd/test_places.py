"""History by place: from the command, over HTTP and on the page."""

import base64
import json
import struct
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect
from screen import MARKUP, drag, expect_named_controls, expect_no_markup, middle, point, press, settle
from test_pictures import BLUE, LAND, TRACK, picture, pixel

START = 1_709_532_000  # 07:00 on Monday 4 March 2024 in Paris


def fixes():
    """A week of drives 9 km north to work and back. On Saturday there is a walk to the south instead."""
    for day in range(6):
        way = [step * 900 for step in range(10)] if day < 5 else [step * -80 for step in range(20)]
        metres = [0] * 90 + way + [way[-1] + way[1]] * 420 + way[::-1] + [0] * 30
        for minute, north in enumerate(metres):
            yield START + day * 86_400 + minute * 60, round(48.85 + north / 111_210, 7), 2.35


@pytest.fixture
def week(ambit):
    return ambit.import_fixes("week.ambit", fixes())


def test_the_command_answers_by_place_and_takes_corrections(ambit, week):
    home, work, park = ambit.json("places", week)["places"]
    assert [(place["name"], place["visits"]) for place in (home, work)] == [("Home", 7), ("Work", 5)]
    assert work["seconds"] == pytest.approx(5 * 7 * 3600, rel=0.01) and work["last"].startswith("2024-03-08T15:3")
    assert [day["date"] for day in ambit.json("timeline", week, "--near", "2.35,48.843")["days"]] == ["2024-03-09"]
    assert "passed through (vehicle)" in ambit.run("visits", week, "--near", "2.35,48.886", "--radius", "30").stdout
    assert ambit.json("review", week, "--year", "2024")["modes"] == pytest.approx(
        {"vehicle": 90_000, "walk": 3200}, rel=0.02
    )
    assert (
        ambit.run("review", week, "--csv").stdout.splitlines()[1]
        == "France,FR,6,2024-03-04,2024-03-09,2024-03-04/2024-03-09"
    )
    assert ambit.run("heat", week, "--bbox", "2.3,48.88,2.4,48.89", "--weight", "passages").stdout.split()[3] == "10"

    ambit.run("correct", week, "rename", "--place", park["id"], "--name", "Park")
    ambit.run(
        "correct",
        week,
        "set-mode",
        "--from",
        "2024-03-09T00:00+01:00",
        "--to",
        "2024-03-10T00:00+01:00",
        "--mode",
        "run",
    )
    assert "Park, " in ambit.run("places", week, "--search", "park").stdout
    assert "(run)" in ambit.run("timeline", week, "--mode", "run").stdout
    assert 'is called "Park"' in ambit.run("correct", week, "list").stdout
    assert "offset" in ambit.run("correct", week, "delete-stay", "--time", "2024-03-09T12:00", status=2).stderr
    assert "--near" in ambit.run("places", week, "--radius", "5", status=2).stderr

    ambit.run("correct", week, "move-fix", "--id", "1-95", "--at", "2.351,48.88")
    ambit.run("correct", week, "delete-fix", "--id", "1-96")
    ambit.run("correct", week, "assign", "--layer", "tracks", "--device", "phone", "--name", "Anna")
    corrected = ambit.json("timeline", week, "--person", "anna")
    ambit.run("import", week, "tracks.csv")
    assert ambit.json("timeline", week) == corrected
    assert ambit.sql(week, "SELECT longitude FROM tracks WHERE ambit_id IN (95, 96)") == "2.351"

    ambit.run("zones", week, "--add", "Home", "--place", home["id"])
    exported = ambit.run("export", week, "--format", "csv")
    assert "48.85," not in exported.stdout and "in private zones" in exported.stderr


def test_http_gives_what_the_command_does(ambit, week):
    url = ambit.serve("serve", week)

    def call(path, method="GET", **parameters):
        return json.load(urlopen(Request(f"{url}api/{path}?{urlencode(parameters)}", method=method)))

    work = call("places")["places"][1]
    assert call("corrections", "POST", action="rename", place=work["id"], name=MARKUP) == {"place": work["id"]}
    for name in ("places", "review", "people", "zones"):
        assert call(name) == ambit.json(name, week)
    assert call(f"places/{work['id']}") == ambit.json("visits", week, "--place", work["id"])
    assert call("visits", near="2.35,48.886", limit=1)["count"] == 10
    assert {line["mode"] for line in call("routes", bbox="2.2,48.8,2.5,49")["lines"]} == {"walk", "vehicle"}
    heat = call("heat", bbox="2.2,48.8,2.5,49")
    seconds = struct.unpack(f"<{heat['width'] * heat['height']}f", base64.b64decode(heat["values"]))
    assert sum(seconds) == pytest.approx(5 * 86_400 + 579 * 60, rel=0.001)
    call("zones", "POST", name="Home", center="2.35,48.85")
    call("zones", "DELETE", name="Home")
    call("undo", "POST")
    assert call("zones")["zones"] == [{"name": "Home", "lon": 2.35, "lat": 48.85, "radius_m": 200}]
    for path, parameters, status in [
        ("places/none", {}, 404),
        ("heat", {"cell": "nan"}, 400),
        ("review", {"mode": "swim"}, 400),
    ]:
        with pytest.raises(HTTPError) as refusal:
            call(path, **parameters)
        assert refusal.value.code == status


@pytest.mark.parametrize("page", [{"locale": "en-GB"}], indirect=True)
def test_the_page_answers_by_place_and_takes_corrections(ambit, week, page):
    page.goto(ambit.serve("serve", week) + "#at=48.886,2.35,14")
    expect(page.locator("#count-noun")).to_have_text("in 5 days here")
    page.mouse.click(*point(page, 48.886, 2.35))
    expect(page.locator("#visit-count")).to_have_text("10 times, last on 8 Mar 2024")

    page.fill("#search", "wor")
    page.get_by_role("option", name="Work").click()
    page.click("#place-editor summary")
    page.fill("#place-name", MARKUP)
    page.press("#place-name", "Enter")
    expect(page.locator("#visits-title")).to_have_text(MARKUP)
    expect_named_controls(page)
    page.locator(".row.visit").first.click()
    expect(page.locator("#entries .name")).to_have_text(["Home", "9 km", MARKUP, "9 km", "Home"])
    expect_no_markup(page)

    page.locator(".trip-entry .row").first.click()
    page.get_by_label("Mode of part 1").select_option("cycle")
    expect(page.locator("#modes .chip")).to_have_text(["Cycle 9 km", "Vehicle 9 km"])
    page.locator(".fix-handle").nth(5).hover()  # It waits for the map's flight to end.
    x, y = middle(page.locator(".fix-handle").nth(5))
    drag(page, (x, y), (x + 30, y))
    expect(page.locator("#toast")).to_contain_text("Moved")
    assert ambit.sql(week, "SELECT count(*) FROM tracks WHERE longitude > 2.351") == "1"

    page.click("#add-stay summary")
    page.fill("#add-stay [name=from]", "12:00")
    page.fill("#add-stay [name=until]", "13:00")
    page.select_option("#add-stay select", label=page.locator("#add-stay option", has_text="Home").inner_text())
    # The choice outlasts a redraw.
    page.get_by_role("button", name="Zoom out").click()
    settle(page)
    expect(page.locator("#add-stay option:checked")).to_contain_text("Home")
    press(page, "Add", "#add-stay")
    expect(page.locator(".stay-entry .name")).to_have_text(["Home", MARKUP, "Home", MARKUP, "Home"])
    page.locator(".stay-entry .row").nth(2).click()
    press(page, "Not a stay")
    expect(page.locator(".stay-entry .name")).to_have_text(["Home", MARKUP, "Home"])

    press(page, "All days")
    page.select_option("#drawing", "passages")
    expect(page.locator("#heat-scale")).to_contain_text("12 times")  # Ten drives and two walks pass the door.
    press(page, "Review")
    with page.expect_download() as download:
        press(page, "Save days per country as CSV")
    assert download.value.path().read_text() == ambit.run("review", week, "--csv").stdout


def test_a_picture_has_the_heat_map_or_the_modes_and_no_private_zone(ambit, week):
    def drawn(drawing, *options):
        view = f"#at=48.87,2.35,12&draw={drawing}"
        image = picture(ambit, week, "--view", view, "--size", "600x600", *options)
        return [pixel(image, 2.35, lat, 12, (2.35, 48.87)) for lat in (48.89, 48.853)]

    assert drawn("modes") == [BLUE, BLUE]
    road, _ = drawn("passages")
    assert len({road, drawn("time")[0], BLUE, TRACK, LAND}) == 5
    ambit.run("zones", week, "--add", "Home", "--center", "2.35,48.85", "--radius", "600")
    for drawing in ("modes", "passages", "time"):
        assert [colour == LAND for colour in drawn(drawing)] == [False, True]
        assert LAND not in drawn(drawing, "--include-private")
    narrowed = ambit.run("export", week, "-o", "a.png", "--view", "#draw=time", "--from", "2024-03-06", status=2)
    assert "heat map" in narrowed.stderr


def test_the_page_says_how_many_records_its_export_leaves_out(ambit, week, page):
    ambit.run("zones", week, "--add", "Work", "--center", "2.35,48.931", "--radius", "300")
    page.goto(ambit.serve("serve", week) + "#at=48.886,2.35,11")
    press(page, "Import & export")
    expect(page.locator("#private-count")).to_have_text(f"Private zones leave out {5 * 420:,} of them.")
