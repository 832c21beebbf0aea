"""What the browser tests read from the page, and do to its map."""

from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)> & <b>co</b>"
PHONE = {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True}


def settle(page):
    """Waits until the map is still and the page has drawn the answer to its last action."""
    page.evaluate("""async () => {
        const frame = () => new Promise(requestAnimationFrame);
        for (let quiet = 0; quiet < 12; quiet++, await frame()) {
            const isMoving = document.querySelector('.leaflet-zoom-anim, .leaflet-pan-anim');
            const scale = document.querySelector('#dots')?.style.transform;
            if (document.body.ariaBusy === 'true' || isMoving || scale !== window.lastScale) quiet = 0;
            window.lastScale = scale;
        }
    }""")


def count(page):
    settle(page)
    return int(page.inner_text("#count").replace(",", ""))


def names(page):
    return page.locator("#rows .name")


def press(page, name, within="body"):
    page.locator(within).get_by_role("button", name=name, exact=True).click()


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=6)
    page.mouse.up()


def painted_columns(page, canvas):
    """Which pixels of a canvas's middle row are painted."""
    return page.locator(canvas).evaluate("""canvas => {
        const row = canvas.getContext('2d').getImageData(0, canvas.height / 2, canvas.width, 1).data;
        return [...Array(canvas.width).keys()].filter(x => row[4 * x + 3] > 0);
    }""")


def expect_no_markup(page):
    expect(page.locator("body img, body b")).to_have_count(0)


def camera(page):
    """The box that the map shows, as west, south, east and north."""
    settle(page)
    with page.expect_response("**/ui/step") as reply:
        page.evaluate("new BroadcastChannel('changes').postMessage('')")
    bounds = reply.value.json()["state"]["camera"]["bounds"]
    return [bounds[edge] for edge in ("west", "south", "east", "north")]


def in_view(page):
    """The same as a condition in SQL."""
    west, south, east, north = camera(page)
    return f"longitude BETWEEN {west} AND {east} AND latitude BETWEEN {south} AND {north}"


def point(page, latitude, longitude):
    """Where a position is on the screen, in a view so close that it is flat."""
    (west, south, east, north), box = camera(page), page.locator("#map").bounding_box()
    return (
        box["x"] + box["width"] * (longitude - west) / (east - west),
        box["y"] + box["height"] * (north - latitude) / (north - south),
    )


def chart(page, label):
    return page.get_by_role("region", name=f"Chart of {label}", exact=True)


def counts(items):
    """By each item's words, the number that it ends with."""
    pairs = (text.rsplit(maxsplit=1) for text in items.all_inner_texts())
    return {words.strip(): int(number.replace(",", "")) for words, number in pairs}


def use_tool(page, name):
    press(page, "Draw and measure")
    press(page, name)
    expect(page.locator("#hint")).to_be_visible()


def expect_named_controls(page):
    unnamed = """controls => controls.filter(one => one.checkVisibility() &&
        !(one.ariaLabel || one.labels?.length || one.matches('button') && one.textContent)).map(one => one.outerHTML)"""
    assert page.eval_on_selector_all("button, input, select", unnamed) == []
