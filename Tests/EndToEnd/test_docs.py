import re
import subprocess

import pytest
from conftest import ROOT

PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```swift" in page.read_text()]
# `make check-apple` checks the two pages that need Apple's frameworks, and the other pages' views.
# test_package.py builds installing.md's manifest.
PAGES = [page for page in PAGES if page.name not in ("swiftui.md", "mapkit.md", "installing.md")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_swift_examples_compile(page, tmp_path):
    """A page's examples are one program, which may use only the public API. `make test` has built the modules."""
    program = tmp_path / "main.swift"
    blocks = re.findall(r"```swift\n(.*?)```", page.read_text(), re.DOTALL)
    program.write_text("\n".join(block for block in blocks if "import SwiftUI" not in block))
    libxml2 = subprocess.check_output(["pkg-config", "--cflags-only-I", "libxml-2.0"], text=True).split()
    includes = [
        ROOT / ".build" / "checked" / "release" / "Modules",
        *(file.parent for file in ROOT.glob("Sources/AmbitC*/**/*.modulemap")),
    ]
    command = ["swiftc", "-c", "-swift-version", "6", "-warnings-as-errors", program]
    command += [*libxml2, *(f"-I{path}" for path in includes)]
    # A new Xcode project has the second setting.
    runs = [
        subprocess.Popen(
            [*command, "-default-isolation", isolation, "-o", tmp_path / isolation], stderr=subprocess.PIPE, text=True
        )
        for isolation in ("nonisolated", "MainActor")
    ]
    assert [(run.communicate()[1], run.returncode) for run in runs] == [("", 0), ("", 0)]


def test_the_readme_has_an_example():
    assert ROOT / "README.md" in PAGES
