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
