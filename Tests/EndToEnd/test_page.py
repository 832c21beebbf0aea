from urllib.parse import urlsplit

from conftest import ROOT
from playwright.sync_api import expect

PAINTED = """canvas => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"""


def figures(page):
    """What the panel shows, once the map has come to rest."""
    expect(page.locator(".leaflet-zoom-anim, .leaflet-pan-anim")).to_have_count(0)
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    return {
        "count": int(page.inner_text("#count").replace(",", "")),
        "summary": page.inner_text("#summary"),
        "bars": page.eval_on_selector_all(".bin", "bins => bins.map(bin => bin.title)"),
        "rows": page.locator("#rows .name").all_inner_texts(),
    }


def test_panning_and_zooming_change_every_figure(ambit, page):
    url = ambit.serve("open", ROOT / "Samples" / "cities.csv", "--no-browser", "--credit", "GeoNames")
    page.goto(url)
    expect(page.locator(".cluster").first).to_be_visible()
    expect(page.locator(".leaflet-control-attribution")).to_contain_text("GeoNames")
    page.wait_for_selector(".outlines canvas")
    assert any(tile.evaluate(PAINTED) for tile in page.locator(".outlines canvas").all())
    world = figures(page)
    assert world["count"] == ambit.json("info", "cities.ambit")["places"]

    page.click(".leaflet-control-zoom-in")
    expect(page.locator("#count")).not_to_have_text(f"{world['count']:,}")
    zoomed = figures(page)
    assert 0 < zoomed["count"] < world["count"]

    # The button stays down: the figures follow during the drag, not only after it.
    page.mouse.move(800, 400)
    page.mouse.down()
    page.mouse.move(200, 400, steps=10)
    expect(page.locator("#rows .name").first).to_have_text("Shanghai")
    dragged = figures(page)
    page.mouse.up()
    assert all(zoomed[part] != world[part] and dragged[part] != zoomed[part] for part in world)

    shown, state = figures(page), page.evaluate("JSON.parse(sessionStorage.state)")
    box = ",".join(str(state["camera"]["bounds"][edge]) for edge in ("west", "south", "east", "north"))
    frame = ambit.json("view", "cities.ambit", "--bbox", box, "--zoom", "3")
    assert (shown["count"], shown["rows"]) == (frame["count"], [row["name"] for row in frame["rows"]])


def test_filtering_sorting_and_opening_a_cluster(ambit, shops, page):
    page.goto(ambit.serve("serve", shops))
    expect(page.locator("#count")).to_have_text("4")
    page.select_option("#sort", "price")
    expect(page.locator("#rows .name")).to_have_text(["C", "D", "B", "A"])
    page.fill("#filter", "prize < 50")
    page.press("#filter", "Enter")
    expect(page.locator("#filter-problem")).to_contain_text('Did you mean "price"?')
    page.fill("#filter", "price < 50")
    page.press("#filter", "Enter")
    expect(page.locator("#rows .name")).to_have_text(["D", "B", "A"])
    page.click(".cluster")
    expect(page.locator("#rows .name")).to_have_text(["B", "A"])
    page.reload()
    expect(page.locator("#rows .name")).to_have_text(["B", "A"])


def test_lines_and_shapes_are_drawn_and_markup_stays_text(ambit, page):
    name = "<img src=x onerror=alert(1)>"
    escaped = name.replace("<", "&lt;")
    points = '<{0} lat="1" lon="{1}"/><{0} lat="2" lon="{1}"/>'
    gpx = f'<gpx><wpt lat="1.5" lon="1.5"><name>{escaped}</name></wpt><rte>{points.format("rtept", 1)}</rte>'
    gpx += f"<trk><trkseg>{points.format('trkpt', 2)}</trkseg></trk></gpx>"
    url = ambit.serve("open", ambit.write("walk.gpx", gpx), "--no-browser", "--credit", name, "--token", "sesame")
    page.goto(url + "?token=sesame")
    expect(page.locator("#other-counts")).to_have_text("2 fixes in view · 1 shape in view")
    pixels = page.locator("#vectors").evaluate("""canvas => {
        const row = canvas.getContext('2d').getImageData(0, canvas.height / 2, canvas.width, 1).data;
        return [...Array(canvas.width).keys()].filter(x => row[4 * x + 3] > 0);
    }""")
    # At zoom 10, half a degree is 364 pixels from the middle of the map, which is 920 wide.
    assert {round((x - 460) / 364) for x in pixels} == {-1, 1} and len(pixels) < 10
    page.click(".place")
    for part in ("#details-title", "#rows .name >> nth=0", ".leaflet-tooltip", ".leaflet-control-attribution"):
        expect(page.locator(part)).to_contain_text(name)
    assert page.locator("img").count() == 0 and "sesame" not in page.url


def test_the_page_carries_on_after_a_restart(ambit, shops, page):
    url = ambit.serve("serve", shops)
    page.goto(url)
    expect(page.locator("#count")).to_have_text("4")
    figures(page)
    assert ambit.stop()[0] == 0
    page.select_option("#sort", "price")
    expect(page.locator("#notice")).to_contain_text("not answering")
    ambit.serve("serve", shops, port=urlsplit(url).port)
    expect(page.locator("#rows .name").first).to_have_text("C")
    expect(page.locator("#notice")).to_be_hidden()


def test_many_tabs_follow_other_writers_with_no_reload(ambit, shops, page):
    url = ambit.serve("serve", shops)
    # More tabs than a browser allows connections to one host.
    tabs = [page.context.new_page() for _ in range(7)] + [page]
    for tab in tabs:
        tab.goto(url)
        expect(tab.locator("#count")).to_have_text("4")
    ambit.sql(shops, "INSERT INTO shops (name, latitude, longitude) VALUES ('From the shell', 45, 60)")
    for tab in tabs:
        expect(tab.locator("#rows .name").last).to_have_text("From the shell")
    # The first tab held the stream for all of them.
    tabs[0].close()
    ambit.run("import", shops, ambit.write("more.csv", "lat,lon\n44,50\n"))
    expect(page.locator("#count")).to_have_text("6")
