from urllib.parse import urlsplit

import pytest
from conftest import ROOT
from playwright.sync_api import expect
from screen import (
    MARKUP,
    camera,
    count,
    expect_named_controls,
    expect_no_markup,
    middle,
    names,
    painted_columns,
    press,
    settle,
)

PAINTED = """canvas => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"""


def figures(page):
    return {
        "count": count(page),
        "summary": page.inner_text("#summary"),
        "bars": page.eval_on_selector_all(".bin", "bins => bins.map(bin => bin.title)"),
        "rows": names(page).all_inner_texts(),
    }


@pytest.fixture
def cities(ambit):
    return ambit.serve("open", ROOT / "Samples" / "cities.csv", "--no-browser", "--credit", "GeoNames")


def test_panning_and_zooming_change_every_figure(ambit, cities, page):
    page.goto(cities + "#marks.cities=clusters")
    expect(page.locator(".cluster span").first).to_be_visible()
    expect(page.locator(".leaflet-control-attribution")).to_contain_text("GeoNames")
    page.wait_for_selector(".outlines canvas")
    assert any(tile.evaluate(PAINTED) for tile in page.locator(".outlines canvas").all())
    world = figures(page)
    assert world["count"] == ambit.json("info", "cities.ambit")["places"]

    page.click("#zoom-in")
    expect(page.locator("#count")).not_to_have_text(f"{world['count']:,}")
    zoomed = figures(page)
    assert 0 < zoomed["count"] < world["count"]

    # The button stays down: the figures follow during the drag, not only after it.
    page.eval_on_selector_all(".cluster", "clusters => clusters.forEach(cluster => cluster.dataset.old = '')")
    page.mouse.move(1000, 750)
    page.mouse.down()
    with page.expect_response(lambda reply: "/ui/step" in reply.url and reply.json()["list"]["rows"][0]["id"] == "1-1"):
        page.mouse.move(400, 750, steps=10)
    dragged = figures(page)
    assert all(zoomed[part] != world[part] and dragged[part] != zoomed[part] for part in world)
    assert page.locator(".cluster[data-old]").count() > 5
    page.mouse.up()

    box = ",".join(map(str, camera(page)))
    shown, frame = figures(page), ambit.json("view", "cities.ambit", "--bbox", box, "--zoom", "3")
    assert (shown["count"], shown["rows"][:10]) == (frame["count"], [row["name"] for row in frame["rows"][:10]])


def test_the_list_scrolls_to_its_end_and_a_cluster_opens(ambit, cities, page):
    page.goto(cities + "#marks.cities=clusters")
    total = count(page)
    page.select_option("#sort", "population")
    settle(page)
    page.locator("#scroller").evaluate("scroller => scroller.scrollTop = scroller.scrollHeight")
    last = page.locator(f"#rows li[aria-posinset='{total}']")
    expect(last).to_be_in_viewport()
    expect(last.locator(".name")).to_have_text(
        ambit.sql("cities.ambit", "SELECT name FROM cities ORDER BY population, ambit_id DESC LIMIT 1")
    )
    page.locator(".cluster span", has_text="K").first.click()
    expect(page.locator("#count")).not_to_have_text(f"{total:,}")
    expect(page.locator("#rows li[aria-posinset='1']")).to_be_in_viewport()


def test_filters_layers_and_the_keyboard(ambit, shops, page):
    ambit.run("import", shops, ambit.write("twins.csv", "name,lat,lon\nOne,40,70\nTwo,40,70"))
    page.goto(ambit.serve("serve", shops))
    expect(page.locator("#count")).to_have_text("6")
    page.get_by_label("Show twins").uncheck()
    page.select_option("#sort", "price")
    expect(names(page)).to_have_text(["C", "D", "B", "A"])
    page.click("#filter-toggle")
    page.fill("#filter", "prize < 50")
    page.press("#filter", "Enter")
    expect(page.locator("#filter-problem")).to_contain_text('Did you mean "price"?')
    page.fill("#filter", "price < 1")
    page.press("#filter", "Enter")
    press(page, "Clear filters", "#nothing")

    page.locator("#rows button").first.focus()
    expect(page.locator(".halo")).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#card-title")).to_have_text("D")
    x, y = middle(page.locator(".pin"))
    page.keyboard.press("Escape")
    expect(page.locator("#rows button").nth(1)).to_be_focused()
    page.mouse.move(x, y + 19)
    expect(page.locator("#rows .pointed .name")).to_have_text("D")
    expect(page.locator("#tooltip")).to_have_text("D")

    page.locator("#layers").get_by_role("button", name="twins").click()
    expect(page.locator("#count")).to_have_text("2")
    settle(page)
    page.mouse.click(*middle(page.locator("#map")))
    expect(page.locator("#list-head")).to_contain_text("2 places at this spot")
    expect_named_controls(page)


@pytest.mark.parametrize("page", [{"locale": "de-DE", "timezone_id": "Europe/Berlin"}], indirect=True)
def test_numbers_and_dates_are_in_the_users_locale(ambit, page):
    table = ambit.write("a.csv", "name,price,time,lat,lon\nA,12345.5,2024-03-09T23:30:00Z,1,1")
    page.goto(ambit.serve("open", table, "--no-browser"))
    page.click("#rows button")
    expect(page.locator("#card dd")).to_contain_text(["12.345,5"])
    expect(page.locator("#card dd")).to_contain_text(["10.03.2024, 00:30"])


def test_lines_and_shapes_are_drawn_and_markup_stays_text(ambit, page):
    escaped = MARKUP.replace("&", "&amp;").replace("<", "&lt;")
    points = '<{0} lat="1" lon="{1}"/><{0} lat="2" lon="{1}"/>'
    gpx = f'<gpx><wpt lat="1.5" lon="1.5"><name>{escaped}</name></wpt><rte>{points.format("rtept", 1)}</rte>'
    gpx += f"<trk><trkseg>{points.format('trkpt', 2)}</trkseg></trk></gpx>"
    url = ambit.serve("open", ambit.write("walk.gpx", gpx), "--no-browser", "--credit", MARKUP, "--token", "sesame")
    page.goto(url + "?token=sesame#at=1.5,1.5,10")
    expect(page.locator("#other-counts")).to_have_text("1 shape · 2 fixes")
    settle(page)
    # At zoom 10, half a degree is 364 pixels from the middle of the map.
    centre, pixels = page.locator("#map").bounding_box()["width"] / 2, painted_columns(page, "#vectors")
    assert {round((x - centre) / 364, 1) for x in pixels} == {-1, 1} and len(pixels) < 10
    page.mouse.click(*middle(page.locator("#map")))
    for part in ("#card-title", "#rows .name >> nth=0", ".leaflet-control-attribution"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    expect_no_markup(page)
    assert "sesame" not in page.url


def test_the_page_carries_on_after_a_restart(ambit, shops, page):
    url = ambit.serve("serve", shops)
    page.goto(url)
    assert count(page) == 4
    assert ambit.stop()[0] == 0
    page.select_option("#sort", "price")
    expect(page.locator("#offline")).to_contain_text("not answering")
    ambit.serve("serve", shops, port=urlsplit(url).port)
    expect(names(page).first).to_have_text("C")
    expect(page.locator("#offline")).to_be_hidden()


def test_many_tabs_follow_other_writers_with_no_reload(ambit, shops, page):
    url = ambit.serve("serve", shops)
    # More tabs than a browser allows connections to one host.
    tabs = [page.context.new_page() for _ in range(7)] + [page]
    for tab in tabs:
        tab.goto(url)
        expect(tab.locator("#count")).to_have_text("4")
    ambit.sql(shops, "INSERT INTO shops (name, latitude, longitude) VALUES ('From the shell', 45, 60)")
    for tab in tabs:
        expect(names(tab).last).to_have_text("From the shell")
    # The first tab held the stream for all of them.
    tabs[0].close()
    ambit.run("import", shops, ambit.write("more.csv", "lat,lon\n44,50\n"))
    expect(page.locator("#count")).to_have_text("6")
