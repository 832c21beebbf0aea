"""The Years story: the timeline from the command, and on the page while a phone posts."""

import json
import random
import time
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect
from screen import drag, middle, press, settle

START = 1_709_618_400  # 07:00 on 5 March 2024 in Paris


def fixes():
    """Ten days, each with half an hour at home, a ride north of as many kilometres as its number, and a ride back."""
    for day in range(10):
        out = [step * 100 for step in range((day + 1) * 10)]
        way = [0] * 90 + out + [(day + 1) * 1000] * 90 + out[::-1] + [0] * 30
        for count, metres in enumerate(way):
            yield START + day * 86_400 + count * 20, round(48.85 + metres / 111_210, 7), 2.35


@pytest.fixture
def years(ambit):
    return ambit.import_fixes("years.ambit", fixes())


def post(url, when, lat, lon):
    urlopen(f"{url}api/track/osmand?id=phone&lat={lat}&lon={lon}&timestamp={when}").read()


def test_the_timeline_adds_up_and_a_bare_date_is_a_local_day(ambit, years):
    whole = ambit.json("timeline", years)
    assert [round(day["distance_m"] / 1000, 1) for day in whole["days"]] == list(range(2, 22, 2))
    assert whole["distance_m"] == pytest.approx(sum(day["distance_m"] for day in whole["days"]))
    one = ambit.json("timeline", years, "--from", "2024-03-06", "--to", "2024-03-07")
    assert one["days"] == whole["days"][1:2]
    assert (
        one["days"][0]["trips"][0]["start"].startswith("2024-03-06T07:")
        and one["days"][0]["stays"][0]["name"] == "Home"
    )
    assert ambit.json("timeline", years, "--from", "2024-03-06T06:50:00Z", "--to", "2024-03-07")[
        "distance_m"
    ] == pytest.approx(2000, abs=20)
    assert "trip  2.0 km" in ambit.run("timeline", years, "--from", "2024-03-06", "--to", "2024-03-07").stdout
    assert "110 km in 10 days." in ambit.run("timeline", years).stdout
    assert "ISO 8601" in ambit.run("timeline", years, "--from", "March", status=2).stderr


def test_fixes_posted_shuffled_and_twice_give_the_timeline_of_one_import(ambit, years):
    url = ambit.serve("open", "--store", "posted.ambit", "--no-browser")
    posts = [fix for fix in fixes() if fix[0] < START + 86_400] * 2
    random.Random(1).shuffle(posts)
    for fix in posts:
        post(url, *fix)
    ambit.sql(years, f"DELETE FROM tracks WHERE time >= {START + 86_400}")
    assert json.load(urlopen(f"{url}api/timeline")) == ambit.json("timeline", years)


@pytest.mark.parametrize("page", [{"locale": "en-GB"}], indirect=True)
def test_days_are_brushed_and_picked_and_a_segment_is_deleted(ambit, years, page):
    page.goto(ambit.serve("serve", years))
    expect(page.locator("#count")).to_have_text("110 km")
    bars = page.locator("#bars .bin")
    drag(page, middle(bars.nth(1)), middle(bars.nth(3)))
    expect(page.locator("#count")).to_have_text("18 km")
    page.locator(".row.day").first.click()
    expect(page.locator("#day")).to_have_value("2024-03-08")
    press(page, "The day before")
    expect(page.locator("#count")).to_have_text("6 km")
    expect(page.locator("#entries .name")).to_have_text(["Home", "3 km", "Paris", "3 km", "Home"])

    settle(page)
    page.locator(".stay span", has_text="2").click()
    expect(page.locator("#entries [aria-current=true] .number")).to_have_text("2")
    page.locator("#entries").get_by_role("button", name="Delete").click()
    expect(page.locator("#toast")).to_contain_text("Deleted")
    assert int(ambit.sql(years, "SELECT count(*) FROM tracks")) < len(list(fixes())) - 80
    press(page, "Undo", "#toast")
    expect(page.locator("#toast")).to_contain_text("Undone")
    assert int(ambit.sql(years, "SELECT count(*) FROM tracks")) == len(list(fixes()))


def test_a_posted_fix_arrives_on_the_page(ambit, page):
    url = ambit.serve("open", "--store", "live.ambit", "--no-browser", "--tracker-token", "phones")
    page.goto(url)
    page.click("#open-data")
    page.click("#trackers summary")
    address = page.get_by_label("Address for OsmAnd").input_value()
    assert address.startswith(f"{url}api/track/osmand?") and "token=phones" in address
    expect(page.locator(".tracker")).to_have_count(5)
    press(page, "Done", "#data")

    now = int(time.time())
    urlopen(address.format(48.85, 2.35, (now - 60) * 1000, 5, 30, 1, 0)).read()
    page.click(".latest-fix")
    settle(page)
    before = middle(page.locator(".latest span"))
    urlopen(address.format(48.851, 2.35, now * 1000, 5, 30, 1, 0)).read()
    expect(page.locator("#other-counts")).to_contain_text("2 fixes")
    assert middle(page.locator(".latest span"))[1] < before[1] - 20
