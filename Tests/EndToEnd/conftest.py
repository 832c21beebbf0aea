"""Drives the release binary as a user would: through its command line, over loopback, and in a real browser."""

import json
import os
import shutil
import signal
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest
from arcgis_mock import ArcGIS
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
expect.set_options(timeout=20_000)


class Ambit:
    """The command, run in an empty folder."""

    binary = Path(os.environ.get("AMBIT", ROOT / ".build" / "release" / "ambit"))

    def __init__(self, folder):
        self.folder = folder
        self.processes = []

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def run(self, *arguments, status=0, **options):
        command = [self.binary, *arguments]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=120, **options)
        assert result.returncode == status, result.stderr
        return result

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def import_fixes(self, store, fixes):
        """Imports a phone's seconds, latitudes and longitudes as the track "tracks", and returns the store's name."""
        rows = [f"{datetime.fromtimestamp(when, UTC):%Y-%m-%dT%H:%M:%SZ},{lat},{lon},phone" for when, lat, lon in fixes]
        self.run("import", store, self.write("tracks.csv", "\n".join(["time,lat,lon,device", *rows])))
        return store

    def start(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.processes.append(
            subprocess.Popen([self.binary, *arguments], cwd=self.folder, text=True, **pipes, **options)
        )
        return self.processes[-1]

    def serve(self, *arguments, port=0, **options):
        """Starts `open` or `serve` with no outside base map, and returns the URL that it prints."""
        process = self.start(*arguments, "--port", str(port), "--basemap", "none", **options)
        url = process.stdout.readline().strip()
        assert url.startswith("http://127.0.0.1:"), process.stderr.read()
        return url

    def stop(self):
        """Presses Ctrl-C in the latest process, and returns its exit status and standard error."""
        process = self.processes.pop()
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=30)[1]
        return process.returncode, errors

    def sql(self, store, text):
        command = ["sqlite3", "-cmd", ".timeout 10000", store, text]
        return subprocess.check_output(command, cwd=self.folder, text=True).strip()


@pytest.fixture
def ambit(tmp_path):
    command = Ambit(tmp_path)
    yield command
    for process in command.processes:
        process.kill()
        process.communicate()


@pytest.fixture
def shops(ambit):
    """A store of three places in Paris, one in Tokyo and one with no position."""
    rows = ["A,48.85,2.35,10,2024-01-01", "B,48.86,2.36,20,2024-02-01", "C,48.87,2.37,60,2024-03-01"]
    rows += ["D,35.68,139.69,40,2024-04-01", "E,,,5,"]
    ambit.run("import", "shops.ambit", ambit.write("shops.csv", "\n".join(["name,lat,lon,price,time", *rows])))
    return "shops.ambit"


@pytest.fixture
def garden(ambit):
    ambit.run("import", "garden.ambit", ROOT / "Samples" / "garden.json")
    return "garden.ambit"


@pytest.fixture
def arcgis():
    mock = ArcGIS()
    yield mock
    mock.close()


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, request):
    """A tab in which a script error, or any request that is not to loopback, fails the test."""
    options = {"viewport": {"width": 1280, "height": 800}, "locale": "en-US", "timezone_id": "America/New_York"}
    context = browser.new_context(**options | getattr(request, "param", {}))
    context.set_default_timeout(20_000)
    tab = context.new_page()
    faults = []
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda line: line.type == "error" and "net::ERR_" not in line.text and faults.append(line.text))
    tab.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
    yield tab
    context.close()
    assert faults == []
