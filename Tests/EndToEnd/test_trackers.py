"""Each phone app's requests, as its source code makes them, against the real server."""

import base64
import http.client
import json
import os
import resource
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import parse_qs, urlsplit

import pytest

STORE = "years.ambit"
PLACE = "lat=40.5&lon=-77.25"
JSON = {"Content-Type": "application/json"}
OWNTRACKS = {"_type": "location", "lat": 40.5, "lon": -77.25, "tst": 1700000000, "vel": 18, "acc": 8, "tid": "ab"}
TRACCAR = {"latitude": 40.5, "longitude": -77.25, "speed": 5, "accuracy": 8}


def feature(timestamp="2023-11-14T22:13:20Z", **properties):
    values = {"timestamp": timestamp, "speed": 5, "horizontal_accuracy": 8, "device_id": "phone", **properties}
    return {"type": "Feature", "geometry": {"type": "Point", "coordinates": [-77.25, 40.5]}, "properties": values}


def send(url, path, body=None, method="POST", headers=None):
    with closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=30)) as connection:
        connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers or {})
        response = connection.getresponse()
        return response.status, response.read().decode()


def basic(password):
    return {"Authorization": "Basic " + base64.b64encode(f"me:{password}".encode()).decode()}


def serve(ambit, *options, **settings):
    return ambit.serve("open", "--store", STORE, "--no-browser", *options, **settings)


# Each says that "phone" was at one place, at 5 m/s, and carries the token as its app would.
MESSAGES = {
    "OwnTracks": ("POST", "owntracks", OWNTRACKS, {**JSON, **basic("a:b"), "X-Limit-D": "phone"}, "[]"),
    "Overland": (
        "POST",
        "overland",
        {"locations": [feature()], "current": feature("2023-11-14T23:00:00Z")},
        {**JSON, "Authorization": "Bearer a:b"},
        '{"result":"ok"}',
    ),
    "Traccar Client 10": (
        "POST",
        "traccar?token=a:b",
        f"id=phone&{PLACE}&timestamp=1700000000&speed=9.7192&accuracy=8.0&batt=80",
        {"Content-Type": "application/x-www-form-urlencoded"},
        "",
    ),
    "Traccar Client 9": (
        "POST",
        "traccar?token=a:b",
        {"device_id": "phone", "location": {"timestamp": "2023-11-14T22:13:20.000Z", "coords": TRACCAR}},
        JSON,
        "",
    ),
    "older Traccar Client": (
        "POST",
        f"traccar?token=a:b&id=phone&timestamp=1700000000&{PLACE}&speed=9.7192&accuracy=8.0",
        None,
        {},
        "",
    ),
    "older Traccar Client for iOS": (
        "POST",
        f"traccar/a:b?id=phone&timestamp=1700000000&{PLACE}&speed=9.7192&accuracy=8.0",
        None,
        {},
        "",
    ),
    "OsmAnd": ("GET", f"osmand?token=a:b&id=phone&{PLACE}&timestamp=1700000000000&hdop=8.0&speed=5.0", None, {}, ""),
    "GPSLogger": ("GET", f"gpslogger?{PLACE}&acc=8.0&spd=5.0&timestamp=1700000000&aid=phone&", None, basic("a:b"), ""),
}


@pytest.mark.parametrize("app", MESSAGES)
def test_an_acknowledged_fix_is_stored_once_and_survives_a_crash(ambit, app):
    method, path, body, headers, reply = MESSAGES[app]
    url = serve(ambit, "--token", "owner", "--tracker-token", "a:b")
    for _ in range(2):
        assert send(url, f"/api/track/{path}", body, method, headers) == (200, reply)
    ambit.processes[-1].kill()
    columns = "latitude, longitude, time, speed, accuracy, device"
    assert ambit.sql(STORE, f"SELECT {columns} FROM tracks") == "40.5|-77.25|1700000000|5.0|8.0|phone"


def test_batches_that_overlap_and_race_add_each_fix_once(ambit):
    url = serve(ambit)
    fixes = [feature(f"2023-11-14T22:{minute:02}:{second:02}Z") for minute in range(5) for second in range(60)]
    batches = [{"locations": fixes[start : start + 100]} for start in (200, 0, 150, 50, 100, 0)]
    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(lambda batch: send(url, "/api/track/overland", batch)[0], batches)) == {200}
    assert ambit.json("info", STORE)["fixes"] == 300
    assert json.loads(send(url, "/api/undo")[1])["done"] is False


def test_what_can_never_be_stored_is_acknowledged_and_counted(ambit):
    url = serve(ambit, "--tracker-token", "phone")
    huge = b" " * (9 << 20)
    assert send(url, "/api/track/owntracks", huge)[0] == 401
    assert send(url, "/api/records", huge)[0] == 413
    for body in [b"", b"\xff{", {"_type": "lwt"}, huge, {**OWNTRACKS, "lat": 140.5}]:
        assert send(url, "/api/track/owntracks?token=phone", body) == (200, "[]")
    info = json.loads(send(url, "/api/info", method="GET")[1])
    assert (info["fixes"], info["rejected"], info["last_rejection"]) == (0, 5, "OwnTracks: a position is out of range")
    assert info == ambit.json("info", STORE)
    assert "5 messages from trackers could not be stored" in ambit.run("info", STORE).stdout
    log = ambit.stop()[1]
    assert "phone" not in log and "140.5" not in log


def test_what_cannot_be_read_is_kept_shown_and_erased(ambit):
    url = serve(ambit)
    cut = '{"locations":[{"type":"Fea'
    assert send(url, "/api/track/overland", cut)[0] == 200
    listing = ambit.json("messages", STORE)
    assert listing == json.loads(send(url, "/api/messages", method="GET")[1])
    number = str(listing["messages"][0]["id"])
    assert ambit.run("messages", STORE, number).stdout == send(url, f"/api/messages/{number}", method="GET")[1] == cut
    assert "cut off" in ambit.run("messages", STORE).stdout and "ambit messages" in ambit.run("info", STORE).stdout
    assert ambit.run("erase", STORE, "--messages", "--yes").stdout == "Erased 1 tracker message.\n"
    assert send(url, f"/api/messages/{number}", method="GET")[0] == 404


def test_a_backlog_is_stored_and_what_is_past_a_limit_is_not_acknowledged(ambit):
    url = serve(ambit)
    backlog = json.dumps({"locations": [feature(1700000000 + second, wifi="w" * 600) for second in range(12_000)]})
    assert len(backlog) > 9 << 20
    assert send(url, "/api/track/overland", backlog) == (200, '{"result":"ok"}')
    assert send(url, "/api/track/owntracks", "x" * (9 << 20))[0] == 503
    assert send(url, "/api/track/owntracks", headers={"Content-Length": str(129 << 20)})[0] == 503
    info = ambit.json("info", STORE)
    assert (info["fixes"], info["rejected"]) == (12_000, 0)


@pytest.mark.parametrize("crashes", [False, True])
def test_posts_are_kept_while_another_writer_holds_the_store(ambit, crashes):
    url, queue = serve(ambit), ambit.folder / f"{STORE}-queue"
    with closing(sqlite3.connect(ambit.folder / STORE, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        for second in range(3):
            assert send(url, f"/api/track/osmand?{PLACE}&timestamp={1700000000 + second}", method="GET")[0] == 200
        assert {path.stat().st_mode & 0o077 for path in [queue, *queue.iterdir()]} == {0}
        if crashes:
            ambit.processes[-1].kill()
            ambit.processes[-1].wait()
    deadline = time.monotonic() + 30
    while not crashes and queue.exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert queue.exists() == crashes
    assert ambit.json("info", STORE)["fixes"] == 3 and not queue.exists()


def test_a_full_disk_answers_503_and_keeps_no_part_of_the_batch(ambit):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    url = serve(ambit, preexec_fn=limit_files)
    batch = {"locations": [feature(1700000000 + second, device_id="p" * 200) for second in range(5000)]}
    assert send(url, "/api/track/overland", batch)[0] == 503
    assert ambit.json("info", STORE)["fixes"] == 0


def test_the_tracker_token_can_only_add_fixes(ambit):
    url = serve(ambit, env={**os.environ, "AMBIT_TOKEN": "owner", "AMBIT_TRACKER_TOKEN": "phone"})
    path = f"/api/track/osmand?{PLACE}&timestamp=5"
    tokens = {"": 401, "phon": 401, "phone": 200, "owner": 200}
    assert {token: send(url, f"{path}&token={token}", method="GET")[0] for token in tokens} == tokens
    assert send(url, f"/api/track/traccar/phon?{PLACE}")[0] == 401
    assert send(url, f"{path}&token=phone", method="GET", headers={"Sec-Fetch-Site": "cross-site"})[0] == 403
    for method, route in [("GET", "/api/view"), ("GET", "/ui/trackers"), ("POST", "/api/fixes")]:
        assert send(url, f"{route}?token=phone", method=method, headers=basic("phone"))[0] == 401


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--host", "0.0.0.0", "--tracker-token", "phone"], "Add --token"),
        (["--token", "same", "--tracker-token", "same"], "could read"),
        (["--tracker-token", ""], "is empty"),
    ],
)
def test_a_start_that_would_expose_the_store_is_refused(ambit, shops, options, advice):
    assert advice in ambit.run("serve", shops, "--port", "0", "--basemap", "none", *options, status=2).stderr


def test_another_sites_page_cannot_add_a_fix(ambit, browser):
    target = f"{serve(ambit)}api/track/osmand?{PLACE}"
    with closing(browser.new_page()) as tab:
        # To a browser, localhost and 127.0.0.1 are different sites.
        page = target.replace("127.0.0.1", "localhost").split("api/")[0] + "other"
        html = f'<meta name="referrer" content="no-referrer"><img src="{target}"><form method="post" action="{target}">'
        tab.route(page, lambda route: route.fulfill(content_type="text/html", body=html))
        tab.goto(page)
        with tab.expect_navigation() as navigation:
            tab.evaluate("document.forms[0].submit()")
        assert navigation.value.status == 403
    assert ambit.json("info", STORE)["fixes"] == 0


def test_the_set_up_urls_work_once_filled_in(ambit):
    url = serve(ambit, "--token", "owner", "--tracker-token", "a&b c+%")
    text = send(url, f"/ui/trackers?token=owner&origin={url}", method="GET")[1]
    setup = json.loads(text)
    assert "owner" not in text and "--host 0.0.0.0" in setup["problem"]
    assert (setup["rejected"], setup["lastRejection"]) == (0, None)
    apps = {app["name"]: app for app in setup["apps"]}
    links = {name: parse_qs(urlsplit(app["link"]).query) for name, app in apps.items() if "link" in app}
    assert json.loads(base64.b64decode(links["OwnTracks"]["inline"][0]))["url"] == apps["OwnTracks"]["url"]
    assert links["Overland"]["url"] == [apps["Overland"]["url"]]

    paths = {name: app["url"].removeprefix(url[:-1]) for name, app in apps.items()}
    values = {"LAT": 1, "LON": 2, "TIMESTAMP": 0, "TIMEOFFSET": "1970-01-01T02%3A00%3A00.000%2B02%3A00"}
    for name, value in {**values, "ACC": 8, "ALT": 9, "SPD": 5}.items():
        paths["GPSLogger"] = paths["GPSLogger"].replace(f"%{name}", str(value))
    assert send(url, paths["OwnTracks"], OWNTRACKS)[0] == 200
    assert send(url, paths["Overland"], {"locations": [feature()]})[0] == 200
    assert send(url, paths["Traccar Client"], f"id=t&{PLACE}&speed=9.7192&accuracy=8")[0] == 200
    assert send(url, paths["OsmAnd"].format(3, 4, 1700000000000, 8, 9, 5), method="GET")[0] == 200
    assert send(url, paths["GPSLogger"], method="GET")[0] == 200
    totals = "SELECT count(*), max(ambit_utc_offset) FROM tracks WHERE speed = 5 AND accuracy = 8"
    assert ambit.sql(STORE, totals) == "5|7200"
