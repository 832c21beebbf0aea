"""Unpacks the archive of `make package` somewhere else, and uses it there."""

import re
import subprocess
import sys
from urllib.request import urlopen

import pytest
from conftest import ROOT


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    made = subprocess.run(["make", "-s", "-o", "build", "package"], cwd=ROOT, capture_output=True, text=True)
    assert made.returncode == 0, made.stderr
    folder = tmp_path_factory.mktemp("a prefix", numbered=False)
    subprocess.run(["tar", "-xf", ROOT / made.stdout.splitlines()[-1], "--strip-components=1"], cwd=folder, check=True)
    return folder


def test_the_installed_command_opens_a_map(ambit, prefix):
    ambit.binary = prefix / "bin" / "ambit"
    url = ambit.serve("open", ambit.write("a.csv", "lat,lon\n1,2\n"), "--no-browser")
    files = re.findall(r'(?:href|src)="/(ui/[^"]+)"', urlopen(url).read().decode())
    assert "ui/leaflet.js" in files and all(urlopen(url + name).read() for name in files)
    assert b'"places":1' in urlopen(url + "api/info").read()


@pytest.mark.skipif(sys.platform != "linux", reason="macOS has Swift's runtime")
def test_it_brings_its_runtime_and_the_licences(prefix):
    libraries = subprocess.check_output(["ldd", prefix / "lib" / "ambit" / "ambit"], text=True).splitlines()
    swifts = [line for line in libraries if re.search("swift|Foundation|dispatch|Blocks", line)]
    assert len(swifts) > 5 and all(str(prefix) in line for line in swifts)
    texts = {file.stem: file.read_text() for file in (prefix / "share" / "doc" / "ambit" / "licences").iterdir()}
    assert "Apache" in texts["Swift"] and "Unicode" in texts["ICU"] and "BSD" in texts["Leaflet"]


@pytest.mark.parametrize(
    ("line", "offered"),
    [("ti", "timeline"), ("view a --so", "--sort"), ("export a --format g", "geojson gpx gpkg"), ("view --sort a", "")],
)
def test_bash_completes(prefix, line, offered):
    script = 'source "$0"; COMP_WORDS=(ambit "$@"); COMP_CWORD=$#; _ambit; echo "${COMPREPLY[@]}"'
    command = ["bash", "-c", script, prefix / "share" / "bash-completion" / "completions" / "ambit", *line.split()]
    assert subprocess.check_output(command, text=True).strip() == offered
