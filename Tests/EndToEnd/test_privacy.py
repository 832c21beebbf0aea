"""What must not get out: other files, tokens, positions, and what a stopped server was working on."""

import http.client
import io
import os
import signal
import zipfile
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect
from test_server import request


@pytest.mark.parametrize(
    ("names", "start", "tool"),
    [
        (["sheet.xls"], b"\xd0\xcf\x11\xe0", b"Gnumeric"),
        (["map.shp", "map.shx", "map.dbf"], b"\0\0\x27\x0a\0\0", b"GDAL"),
    ],
)
def test_an_upload_cannot_have_a_tool_read_another_file(ambit, shops, names, start, tool):
    private = ambit.folder / ambit.write("private.csv", "lat,lon\n1,2\n")
    layer = f'<OGRVRTLayer name="private"><SrcDataSource>{private}</SrcDataSource></OGRVRTLayer>'
    disguised = start + f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>".encode()
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        for name in names:
            files.writestr(name, disguised)
    reply = urlopen(Request(f"{ambit.serve('serve', shops)}ui/upload?name=files.zip", archive.getvalue())).read()
    assert tool + b" cannot read it" in reply
    assert ambit.sql(shops, "SELECT name FROM ambit_layers") == "shops"


def test_the_page_keeps_its_token_and_its_view_out_of_referrers(ambit, shops, page):
    url, requests = ambit.serve("serve", shops, "--token", "sesame"), []
    page.on("request", lambda sent: requests.append(sent))
    page.goto(f"{url}?token=sesame")
    expect(page.locator("#count")).to_have_text("4")
    assert "sesame" not in page.url
    assert {sent.header_value("referer") for sent in requests if sent.existing_response} == {None, url}


def test_the_server_prints_nothing_of_what_it_is_sent(ambit, shops):
    url = ambit.serve("serve", shops, "--token", "sesame", "--tracker-token", "phone")
    for path, method, body, status in [
        ("/api/view?token=sesame&bbox=2.35,48.85,2.36,48.86", "GET", None, 200),
        ("/api/view?token=phone", "GET", None, 401),
        ("/api/records?token=sesame", "POST", {"layer": "shops", "lon": 2.35, "lat": 98.85}, 400),
        ("/api/track/owntracks?token=phone", "POST", {"_type": "location", "lat": 48.85, "lon": 2.35}, 200),
        ("/api/track/owntracks?token=phone", "POST", {"_type": "location", "lat": 98.85, "lon": 2.35}, 200),
    ]:
        assert request(url, path, method, body)[0] == status
    ambit.processes[-1].terminate()
    greeting = "Serving shops.ambit; add ?token= and the secret to the address. Press Ctrl-C to stop.\n"
    assert ambit.processes[-1].communicate() == ("", greeting)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_busy_server_and_leaves_nothing_behind(ambit, shops, stop):
    (temporary := ambit.folder / "tmp").mkdir()
    url = ambit.serve("serve", shops, env={**os.environ, "TMPDIR": str(temporary)})
    assert request(url, "/api/records", "POST", {"layer": "shops", "lon": 2, "lat": 48})[0] == 201
    listener, dawdler, importer = (http.client.HTTPConnection(urlsplit(url).netloc, timeout=30) for _ in range(3))
    listener.request("GET", "/api/events")
    dawdler.request("POST", "/ui/upload?name=slow.csv", b"lat,lon\n", {"Content-Length": "1000"})
    importer.request("POST", "/ui/upload?name=big.csv", b"lat,lon\n" + b"1,2\n" * 5_000_000)
    progress = importer.getresponse()
    assert any(b"activity" in line for line in progress) and list(temporary.iterdir())

    ambit.processes[-1].send_signal(stop)
    assert ambit.processes[-1].wait(60) == 0
    assert list(temporary.iterdir()) == [] and [path.name for path in ambit.folder.glob("*.ambit*")] == [shops]
    assert ambit.json("info", shops)["places"] == 5
