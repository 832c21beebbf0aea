"""An ArcGIS server on loopback, which can be told to have the faults of real ones."""

import json
import math
import sqlite3
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

FIELDS = [
    {"name": "OBJECTID_1", "type": "esriFieldTypeOID"},
    {"name": "OBJECTID", "type": "esriFieldTypeInteger"},
    {"name": "Nm", "type": "esriFieldTypeString", "alias": "Plant name"},
    {"name": "Planted", "type": "esriFieldTypeDate"},
    {
        "name": "Form",
        "type": "esriFieldTypeSmallInteger",
        "domain": {"type": "codedValue", "codedValues": [{"code": 0, "name": "Tree"}, {"code": 1, "name": "Shrub"}]},
    },
]


def mercator(x, y):
    return 6378137 * math.radians(x), 6378137 * math.asinh(math.tan(math.radians(y)))


def error(code, message, *details):
    return {"error": {"code": code, "message": message, "details": list(details)}}


class ArcGIS:
    """Layer 0 has `count` plants, with ids that have gaps. Layer 1 is a table, 2 a picture, and 3 refuses queries."""

    def __init__(self, count=250):
        self.faults = set()
        self.token = None
        self.requests = []
        self.page_requests = 0
        self.files = {}
        self.closing = threading.Event()
        self.rows = sqlite3.connect(":memory:", check_same_thread=False)
        self.rows.execute("CREATE TABLE plants (OBJECTID_1, OBJECTID, Nm, Planted, Form, x, y)")
        plants = [(5 + n * 3, n % 7, f"Plant {n}", n * 86_400_000, n % 2, -77 + n / 1000, 40.5) for n in range(count)]
        self.rows.executemany("INSERT INTO plants VALUES (?, ?, ?, ?, ?, ?, ?)", plants)
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
                url = urlsplit(self.path)
                parameters = dict(parse_qsl(url.query) + parse_qsl(body))
                mock.requests.append((url.path, parameters))
                reply = (414, {}, b"") if len(self.path) > 2048 else mock.answer(url.path, parameters)
                status, headers, content = (200, {}, json.dumps(reply).encode()) if isinstance(reply, dict) else reply
                try:
                    self.send_response(status)
                    for name, value in {"Content-Length": len(content), **headers}.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(content)
                except ConnectionError:
                    pass

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.host = f"http://127.0.0.1:{self.server.server_port}"
        self.service = f"{self.host}/arcgis/rest/services/Garden/FeatureServer"
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()

    def answer(self, path, parameters):
        if self.token and parameters.get("token") != self.token:
            return (
                error(498, f"Invalid token {parameters['token']}")
                if "token" in parameters
                else error(499, "Token Required")
            )
        if path in self.files:
            return self.files[path]
        if parameters.get("f") != "json":
            return 200, {}, b"<html>ArcGIS REST Services Directory</html>"
        if path.endswith("Server"):
            return {
                "layers": [{"id": 0}, {"id": 2}, {"id": 3}],
                "tables": [{"id": 1}],
                "copyrightText": "The mock garden",
            }
        if path.endswith(("/1", "/2")):
            return {"name": "Other", "type": "Table" if path.endswith("/1") else "Raster Layer"}
        if path.endswith("/3"):
            return {"name": "Locked", "type": "Feature Layer"}
        if path.endswith("/3/query"):
            return error(400, "This operation is not supported.")
        if path.endswith("/0"):
            return self.description()
        return self.query(parameters) if path.endswith("/0/query") else (404, {}, b"")

    def description(self):
        if "no description" in self.faults:
            return 404, {}, b""
        return {
            "name": "Plants",
            "type": "Feature Layer",
            "fields": FIELDS,
            "maxRecordCount": 1000 if "overstated page size" in self.faults else 100,
            "advancedQueryCapabilities": {"supportsPagination": "no paging" not in self.faults},
            "extent": {"spatialReference": {"wkid": 102100}},
            "datesInUnknownTimezone": "unknown zone" in self.faults,
            "hasZ": "heights" in self.faults,
        }

    def query(self, parameters):
        faults = self.faults
        if "unknown zone" in faults and parameters.get("timeReferenceUnknownClient") != "true":
            return error(400, "The client does not support dates in an unknown time zone.")
        try:
            rows = self.rows.execute(f"SELECT * FROM plants WHERE {parameters['where']} ORDER BY 1").fetchall()
        except sqlite3.Error:
            return error(400, "Unable to complete operation.", "Invalid where clause.")
        if "geometry" in parameters:
            box = parameters["geometry"]
            west, _, east, _ = list(json.loads(box).values())[:4] if "{" in box else map(float, box.split(","))
            rows = [
                row
                for row in rows
                if west <= (row[5] if parameters.get("inSR") == "4326" else mercator(*row[5:])[0]) <= east
            ]
        if "returnCountOnly" in parameters:
            rows = rows[: 100 if "capped count" in faults else None]
            return (
                error(400, "Unsupported")
                if "no count" in faults
                else {"count": len(rows) + ("count too high" in faults)}
            )
        if "returnIdsOnly" in parameters:
            ids = [row[0] for row in rows][: 100 if "capped ids" in faults else None]
            return (
                error(400, "Unsupported")
                if "no ids" in faults
                else {"objectIdFieldName": "OBJECTID_1", "objectIds": ids[::-1] or None}
            )
        if "objectIds" in parameters:
            rows = [row for row in rows if str(row[0]) in parameters["objectIds"].split(",")]
        return self.failure(parameters, rows) or self.page(parameters, rows)

    def failure(self, parameters, rows):
        faults = self.faults
        self.page_requests += 1
        is_second = self.page_requests == 2
        if (
            "no paging" in faults
            and "resultOffset" in parameters
            or "no order" in faults
            and "orderByFields" in parameters
        ):
            return error(400, "Pagination is not supported.")
        if "heavy pages" in faults and min(len(rows), int(parameters.get("resultRecordCount", 100))) > 30:
            return 500, {}, b"Internal error"
        if "breaks down" in faults and self.page_requests > 1 or "error in 200" in faults and is_second:
            return error(500, "Error performing query operation")
        if "429" in faults and is_second:
            return 429, {"Retry-After": "1"}, b""
        if "429 in 200" in faults and is_second:
            return error(429, "Too many requests.", "API calls quota exceeded. Retry after 1 sec.")
        if "not JSON" in faults and is_second:
            return 200, {}, b"<html>Bad gateway</html>"
        if "cut off" in faults and is_second:
            return 200, {"Content-Length": 9999}, b'{"features": []}'
        if "time-out" in faults and is_second:
            self.closing.wait(60)
        return None

    def page(self, parameters, rows):
        faults = self.faults
        offset = 0 if "ignored offset" in faults else int(parameters.get("resultOffset", 0))
        size = min(100, int(parameters.get("resultRecordCount", 100)))
        if "unordered" in faults:
            rows = sorted(rows, key=lambda row: row[0] * (37 + self.page_requests) % 101)
        page = rows[offset : offset + size]
        if "short pages" in faults:
            page = page[:60]
        has_more = offset + len(page) < len(rows)
        if "empty page" in faults and self.page_requests == 2:
            page = []
        if "withheld" in faults:
            page = [row for row in page if row[0] != 5]
        is_projected = "ignored outSR" in faults or parameters.get("outSR") != "4326"
        features = []
        for *values, x, y in page:
            point = mercator(x, y) if is_projected else (x, y)
            attributes = dict(zip([field["name"] for field in FIELDS], values, strict=True))
            if "hidden ids" in faults:
                del attributes["OBJECTID_1"]
            height = {"z": 12.5} if parameters.get("returnZ") == "true" else {}
            features.append({"attributes": attributes, "geometry": dict(zip("xy", point, strict=True)) | height})
        reply = {"features": features, "fields": FIELDS if features else None}
        if "no system" not in faults:
            reply["spatialReference"] = {"wkid": 102100 if is_projected else 4326}
        if "flag always" in faults or has_more and "flag never" not in faults:
            reply["exceededTransferLimit"] = True
        return reply
