"""Moving records, and what the map must keep in sight, in a real browser."""

import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from screen import PHONE, count, drag, middle, press, settle

# Whether every line of some words in the map's credits is on the screen, with nothing over it.
IS_IN_SIGHT = """words => {
    const credits = document.querySelector('.leaflet-control-attribution');
    const walker = document.createTreeWalker(credits, NodeFilter.SHOW_TEXT);
    while (walker.nextNode() && !walker.currentNode.textContent.includes(words));
    const range = document.createRange();
    range.selectNodeContents(walker.currentNode);
    return [...range.getClientRects()].every(line => [line.left + 1, line.right - 1].every(x =>
        credits.contains(document.elementFromPoint(x, (line.top + line.bottom) / 2))));
}"""


@pytest.fixture
def tiles():
    """The URL template of a tile server on loopback."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "image/svg+xml")
            self.end_headers()
            self.wfile.write(b'<svg xmlns="http://www.w3.org/2000/svg" width="256" height="256"/>')

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{{z}}/{{x}}/{{y}}.svg"
        server.shutdown()


def test_cancel_undoes_a_drag_and_a_typed_latitude_moves_the_pin(ambit, page):
    url = ambit.serve("open", ambit.write("a.csv", "name,lat,lon\nMill,10,20"), "--no-browser")
    page.goto(url + "#at=10,20,8&record=1-1")
    press(page, "Edit")
    expect(page.locator("#card").get_by_label("Longitude")).to_have_value("20")
    x, y = middle(page.locator(".pin"))
    drag(page, (x, y), (x + 120, y))
    expect(page.locator("#card").get_by_label("Longitude")).not_to_have_value("20")
    press(page, "Cancel", "#card")
    settle(page)
    assert middle(page.locator(".pin")) == (x, y)

    page.mouse.click(1000, 600, delay=700)
    expect(page.locator("#card-title")).to_have_text("New pin")
    press(page, "Cancel", "#card")
    expect(page.locator(".pin")).to_have_count(0)
    assert ambit.sql("a.ambit", "SELECT name FROM ambit_layers; SELECT latitude, longitude FROM a") == "a\n10.0|20.0"

    page.click("#rows button")
    press(page, "Edit")
    page.locator("#card").get_by_label("Latitude").fill("10.5")
    settle(page)
    assert middle(page.locator(".pin"))[1] < y - 80
    press(page, "Save")
    expect(page.locator("#card .facts")).to_contain_text("10.5°")


def test_show_everything_includes_the_poles(ambit, page):
    url = ambit.serve("open", ambit.write("a.csv", "name,lat,lon\nN,89.99,10\nS,-90,0\nHome,50,5"), "--no-browser")
    page.goto(url + "#at=50,5,9")
    expect(page.locator("#count")).to_have_text("1")
    press(page, "Show everything")
    expect(page.locator("#count")).to_have_text("3")
    assert count(page) == 3


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_the_base_maps_credit_is_visible_on_a_phone(ambit, page, tiles):
    credit = "The surveyors of the county and their many friends, " * 8
    table = ambit.write("a.csv", "name,lat,lon\nMill,10,20")
    server = ambit.start("open", table, "--no-browser", "--port", "0", "--basemap", tiles, "--credit", credit)
    page.goto(server.stdout.readline().strip() + "#at=10,20,8&record=1-1")
    press(page, "Edit")
    expect(page.locator("#card form")).to_be_visible()
    assert page.evaluate(IS_IN_SIGHT, "Base map") and page.evaluate(IS_IN_SIGHT, urlsplit(tiles).netloc)


def test_open_gives_the_browser_no_token_and_the_map_still_opens(ambit, shops, browser):
    script = ambit.folder / ambit.write("browser", '#!/bin/sh\n{ echo "$@"; env; } > visited\n')
    script.chmod(0o700)
    os.mkfifo(ambit.folder / "visited")
    ambit.serve("open", shops, env={**os.environ, "BROWSER": str(script), "AMBIT_TOKEN": "sesame &é"})
    given = (ambit.folder / "visited").read_text()
    address = given.splitlines()[0]
    redirect = Path(urlsplit(address).path)
    assert "sesame" not in given and redirect.stat().st_mode & 0o077 == 0
    with browser.new_context() as context:
        tab = context.new_page()
        tab.goto(address)
        expect(tab.locator("#count")).to_have_text("4")
    assert ambit.stop()[0] == 0 and not redirect.exists()
