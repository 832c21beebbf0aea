import http.client
import json
from urllib.parse import urlencode, urlsplit

import pytest


def request(url, path, method="GET", body=None, **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=30)
    connection.request(method, path, None if body is None else json.dumps(body), headers)
    response = connection.getresponse()
    reply = json.loads(response.read())
    connection.close()
    return response.status, reply


def test_the_api_gives_what_the_command_gives(ambit, shops):
    url = ambit.serve("serve", shops)
    values = {"bbox": "100,0,10,60", "zoom": "3.5", "where": "price >= 20 AND name <> 'é+'", "measure": "price"}
    frame = ambit.json("view", shops, *(f"--{name}={value}" for name, value in values.items()))
    assert frame["count"] == 3
    assert request(url, "/api/view?" + urlencode(values)) == (200, frame)
    assert request(url, "/api/info") == (200, ambit.json("info", shops))


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/api/view?measure=prize", {}, 400),
        ("/api/veiw", {}, 404),
        ("/ui/step", {}, 405),
        ("/api/view", {"Host": "example.org"}, 403),
        ("/api/view", {"Origin": "https://example.org"}, 403),
    ],
)
def test_refusals_say_why(ambit, shops, path, headers, status):
    code, reply = request(ambit.serve("serve", shops), path, **headers)
    assert code == status and reply["error"]


def test_a_token_is_needed_once_it_is_set(ambit, shops):
    url = ambit.serve("serve", shops, "--token", "sesame")
    assert request(url, "/api/info")[0] == 401
    assert (
        request(url, "/api/info?token=sesame")[0] == request(url, "/api/info", Authorization="Bearer sesame")[0] == 200
    )
    assert "sesame" not in ambit.stop()[1]


def test_a_port_in_use_is_explained(ambit, shops):
    port = str(urlsplit(ambit.serve("serve", shops)).port)
    assert "in use" in ambit.run("serve", shops, "--port", port, "--basemap", "none", status=1).stderr


def test_a_record_is_added_changed_deleted_and_restored(ambit, shops):
    url = ambit.serve("serve", shops)
    new = {"layer": "shops", "lon": 2, "lat": 48, "name": "<b>F</b>", "fields": {"price": 1.5}}
    status, added = request(url, "/api/records", "POST", new)
    assert status == 201 and new.items() <= added.items()
    path = f"/api/records/{added['id']}"
    changed = request(url, path, "PATCH", {"time": "2024-05-01T12:00:00+02:00", "lon": None, "lat": None})[1]
    assert changed == {**added, "time": "2024-05-01T10:00:00Z", "lon": None, "lat": None}
    assert request(url, path, "DELETE") == (200, changed) and request(url, path)[0] == 404
    assert request(url, f"{path}/restore", "POST") == request(url, path) == (200, changed)
    assert request(url, "/api/undo", "POST")[1] == {"done": True, "can_undo": True, "can_redo": True}
    assert request(url, path)[0] == 404
    assert request(url, "/api/redo", "POST")[1]["done"] and ambit.json("view", shops)["rows"][-1] == changed


@pytest.mark.parametrize(
    ("edit", "status", "kind"),
    [
        ({"op": "update", "id": "1-1", "lat": 95, "lon": 0}, 400, "invalid_coordinate"),
        ({"op": "update", "id": "1-1", "fields": {"price": "free"}}, 400, "wrong_type"),
        ({"op": "update", "id": "1-1", "fields": {"prize": 1}}, 400, "unknown_field"),
        ({"op": "update", "id": "1-1", "nmae": "x"}, 400, "invalid_request"),
        ({"op": "update", "id": "1-1", "lat": None}, 400, "invalid_coordinate"),
        ({"op": "update", "id": "1-1", "layer": "other"}, 400, "invalid_request"),
        ({"op": "delete", "id": "1-99"}, 404, "not_found"),
    ],
)
def test_a_batch_lands_whole_or_not_at_all(ambit, shops, edit, status, kind):
    url = ambit.serve("serve", shops)
    good = {"op": "append", "layer": "walk", "fixes": [{"lon": 1, "lat": 2, "time": "2024-01-01T00:00:00Z"}]}
    code, reply = request(url, "/api/edits", "POST", [good, edit])
    assert (code, reply["kind"]) == (status, kind) and reply["error"].startswith("Edit 2: ")
    assert request(url, "/api/edits", "POST", [good, good]) == (200, [{"fixes": 1}, {"fixes": 0}])


def test_fields_can_be_added_and_fixes_are_no_step_to_undo(ambit, shops):
    url = ambit.serve("serve", shops)
    assert request(url, "/api/fields", "POST", {"layer": "shops", "name": "open", "type": "boolean"})[0] == 200
    assert request(url, "/api/records/1-1", "PATCH", {"fields": {"open": True}})[1]["fields"]["open"] is True
    assert request(url, "/api/fixes", "POST", {"layer": "walk", "fixes": [{"lon": 1, "lat": 2}]}) == (200, {"fixes": 1})
    request(url, "/api/undo", "POST")
    frame = request(url, "/api/view")[1]
    assert (frame["fixes"], frame["rows"][0]["fields"]["open"]) == (1, None)


def test_questions(ambit, shops):
    url = ambit.serve("serve", shops)
    first = request(url, "/api/view?sort=price&limit=3&category=name")[1]
    rest = request(url, "/api/rows?" + urlencode({"sort": "price", "after": first["next"]}))[1]
    assert [row["name"] for row in first["rows"] + rest["rows"]] == list("EABDC") and rest["next"] is None
    assert first["categories"][0] == {"value": "A", "count": 1}
    assert request(url, "/api/view?search=d")[1]["count"] == 1
    nearest = request(url, "/api/nearest?lon=2.37&lat=48.88&limit=2")[1]["rows"]
    assert [row["name"] for row in nearest] == ["C", "B"] and round(nearest[0]["distance_m"]) == 1112
    paris = max(first["markers"], key=lambda marker: marker["count"])
    cluster = request(url, f"/api/clusters/{paris['id']}")[1]
    assert (cluster["count"], len(cluster["rows"]), cluster["opening_zoom"]) == (3, 3, 12)


def test_the_event_stream_follows_other_processes_and_ends_with_the_server(ambit, shops):
    connection = http.client.HTTPConnection(urlsplit(ambit.serve("serve", shops)).netloc, timeout=30)
    connection.request("GET", "/api/events")
    events = connection.getresponse()
    assert events.getheader("Content-Type") == "text/event-stream"
    ambit.sql(shops, "DELETE FROM shops")
    assert b"data: changed\n" in events
    ambit.run("import", shops, ambit.write("more.csv", "lat,lon\n1,2\n"))
    assert b"data: changed\n" in events
    assert ambit.stop()[0] == 0
