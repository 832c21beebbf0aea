"""What Linux can tell of the code that ships to iOS and macOS, and the proof that each check can fail."""

import plistlib
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from symbols import declarations, public_api, undocumented
from too_new import findings, separate
from toolchain import PLATFORMS, ROOT, Toolchain, shipped_modules

MODULES = shipped_modules()
VIEW_MODULES = {module.name: module for module in MODULES if module.has_views}
EXAMPLES = ROOT / "Examples"
APPS = sorted(plist.parent for plist in EXAMPLES.glob("*/Info.plist"))


@pytest.fixture(scope="session")
def toolchain() -> Toolchain:
    if sys.platform == "darwin":
        pytest.skip("A Mac has the real frameworks, and `swift build` checks against those.")
    return Toolchain(MODULES)


@pytest.fixture(scope="session")
def library_errors(toolchain: Toolchain) -> dict[str, str]:
    return toolchain.compile(PLATFORMS)


def check_app(toolchain: Toolchain, files: list[Path]) -> None:
    """Checks with both default isolations, since a new Xcode project's is the main actor."""
    settings = [("iOS", "nonisolated"), ("iOS", "MainActor"), ("macOS", "nonisolated"), ("macOS", "MainActor")]
    with ThreadPoolExecutor() as pool:
        errors = "".join(pool.map(lambda setting: toolchain.check_app(setting[0], files, setting[1]), settings))
    assert not errors, errors


@pytest.mark.parametrize("platform", PLATFORMS)
def test_the_libraries_type_check(library_errors: dict[str, str], platform: str) -> None:
    assert not library_errors[platform], library_errors[platform]


@pytest.mark.usefixtures("library_errors")
@pytest.mark.parametrize("app", APPS, ids=lambda app: app.name)
def test_an_example_type_checks(toolchain: Toolchain, app: Path) -> None:
    check_app(toolchain, sorted(app.glob("*.swift")))


@pytest.mark.usefixtures("library_errors")
def test_the_manual_type_checks(toolchain: Toolchain, tmp_path: Path) -> None:
    blocks = re.findall(r"```swift\n(.*?)```", (ROOT / "docs" / "swiftui.md").read_text(), re.DOTALL)
    assert blocks
    (tmp_path / "Manual.swift").write_text("".join(blocks))
    check_app(toolchain, [tmp_path / "Manual.swift"])


@pytest.mark.usefixtures("library_errors")
def test_the_views_of_the_other_pages_type_check(toolchain: Toolchain, tmp_path: Path) -> None:
    """Each is a file of its own, so one that imports AmbitMap alone cannot name anything of AmbitUI."""
    text = (ROOT / "README.md").read_text() + (ROOT / "docs" / "own-data.md").read_text()
    blocks = [block for block in re.findall(r"```swift\n(.*?)```", text, re.DOTALL) if "import SwiftUI" in block]
    assert len(blocks) >= 3
    blocks.append("""import AmbitUI\nimport SwiftData
        func source<Model: PersistentModel>(_ data: ModelContainer, _ name: KeyPath<Model, String>) -> MirrorSource {
            .swiftData(data, model: Model.self, fields: ["name": name])
        }""")
    for number, block in enumerate(blocks):
        (tmp_path / f"Block{number}.swift").write_text(block)
    check_app(toolchain, sorted(tmp_path.iterdir()))


@pytest.mark.usefixtures("library_errors")
def test_the_page_on_map_views_type_checks(toolchain: Toolchain, tmp_path: Path) -> None:
    blocks = re.findall(r"```swift\n(.*?)```", (ROOT / "docs" / "mapkit.md").read_text(), re.DOTALL)
    assert blocks
    # SwiftUI may update a wrapper on any thread. This compiles only if that needs no main actor.
    blocks.append("nonisolated func render(_ live: Live<Tree>) { live.update() }")
    (tmp_path / "Manual.swift").write_text("".join(blocks))
    check_app(toolchain, [tmp_path / "Manual.swift"])


@pytest.mark.usefixtures("library_errors")
def test_the_names_that_clash_with_apples_have_others(toolchain: Toolchain, tmp_path: Path) -> None:
    app = tmp_path / "App.swift"
    code = """import AmbitUI\nimport Combine\nimport _SwiftData_SwiftUI
        struct Cafe: Storable { var id = 1, price = 0.0 }
        func cheap() -> LayerQuery<Cafe> { LayerQuery(Cafe.self, where: \\.price < 4) }
        func all(in store: Store) async throws -> [LayerRecord] { try await store.frame(LayerQuery()).rows }"""
    app.write_text(code)
    assert toolchain.check_app("iOS", [app]) == ""
    app.write_text(code.replace("Layer", ""))
    errors = toolchain.check_app("iOS", [app])
    assert "generic type 'Query' specialized with too few" in errors and "'Record' is ambiguous" in errors, errors


@pytest.mark.usefixtures("library_errors")
def test_the_reducer_type_checks(toolchain: Toolchain) -> None:
    check_app(toolchain, sorted((EXAMPLES / "Reducer").glob("*.swift")))


@pytest.mark.usefixtures("library_errors")
def test_a_type_on_the_main_actor_is_caught(toolchain: Toolchain, tmp_path: Path) -> None:
    code = "import Ambit\nstruct Cafe: Codable, Identifiable { var id = 1 }\nlet query = Query(Cafe.self)"
    (tmp_path / "App.swift").write_text(code)
    assert "main actor-isolated conformance" in toolchain.check_app("iOS", [tmp_path / "App.swift"], "MainActor")


@pytest.mark.usefixtures("library_errors")
def test_faults_in_the_libraries_are_caught(toolchain: Toolchain, tmp_path: Path) -> None:
    faults = [
        ("MapModifiers.swift", "rect.minX", "rect.minimumX", "has no member 'minimumX'"),
        ("LiveMapContent.swift", "nonisolated static func ==", "static func ==", "main actor-isolated"),
        ("DeviceLocations.swift", "MainActor.assumeIsolated {", "do {", "main actor-isolated"),
        ("ExplorerMap.swift", "import MapKit", "", "cannot find 'MapCameraPosition'"),
    ]
    copies = [Path(shutil.copytree(module.folder, tmp_path / name)) for name, module in VIEW_MODULES.items()]
    for name, right, wrong, _ in faults:
        file = next(tmp_path.rglob(name))
        assert right in file.read_text()
        file.write_text(file.read_text().replace(right, wrong))

    def check(copy: Path) -> str:
        return toolchain.check_library("iOS", copy.name, sorted(copy.rglob("*.swift")), output=copy)

    with ThreadPoolExecutor() as pool:
        errors = "".join(pool.map(check, copies))
    for name, _, _, message in faults:
        assert re.search(rf"{re.escape(name)}:\d+:\d+: error: .*{message}", errors), errors


@pytest.mark.usefixtures("library_errors")
@pytest.mark.parametrize(
    ("platform", "code", "message"),
    [
        ("macOS", "func f() { _ = CLBackgroundActivitySession() }", "cannot find 'CLBackgroundActivitySession'"),
        ("iOS", "actor A { func f(_: MapProxy) {} }\n@MainActor func f(p: MapProxy) async { await A().f(p) }", "race"),
    ],
    ids=["missing on macOS", "data race"],
)
def test_faults_in_an_app_are_caught(
    toolchain: Toolchain, tmp_path: Path, platform: str, code: str, message: str
) -> None:
    (tmp_path / "App.swift").write_text(f"import AmbitUI\nimport MapKit\nimport SwiftUI\n{code}")
    assert message in toolchain.check_app(platform, [tmp_path / "App.swift"])


@pytest.fixture(scope="session")
def shipped_findings() -> dict[Path, list[str]]:
    """What is too new in each file, after a Mutex is added at its end. The search is slow, so two tests share it."""
    files = [file for module in MODULES for file in module.files] + sorted(EXAMPLES.rglob("*.swift"))
    return {file: findings(file.read_text() + "let lock = Mutex(0)") for file in files}


def added_mutex(file: Path) -> str:
    return f"{file.read_text().count(chr(10)) + 1}: Mutex needs iOS 18"


def test_nothing_that_ships_is_too_new(shipped_findings: dict[Path, list[str]]) -> None:
    assert [f"{file}:{it}" for file, found in shipped_findings.items() for it in found if it != added_mutex(file)] == []


def test_what_ships_is_found_from_the_manifest() -> None:
    names = {module.name for module in MODULES}
    assert {"AmbitGeometry", "AmbitIndex", "AmbitStore", "AmbitFormats", "AmbitHistory", "AmbitQuery"} <= names
    assert set(VIEW_MODULES) == {"AmbitMap", "AmbitUI"}
    assert not names & {"AmbitServer", "AmbitCLI", "AmbitCProj", "AmbitCLibArchive", "AmbitCMicrohttpd"}


def test_a_mutex_is_caught_at_the_end_of_every_file(shipped_findings: dict[Path, list[str]]) -> None:
    """So no string or comment of the real code makes the search lose its place."""
    for file, found in shipped_findings.items():
        assert added_mutex(file) in found, file


@pytest.mark.parametrize(
    "code",
    [
        "let count = Atomic<Int>(0)",
        'print("sum \\(Int128(a) + f("b"))")',
        "func frames() -> some AsyncSequence<Int, Never>",
        "let changes = Observations { model.count }",
        "var cells: InlineArray<4, Int>",
        "parse(text.utf8.span)",
        "let chosen = rows.indices(where: isChosen)",
        "if update.authorizationDenied {}",
        'add(\n    "a",\n    "b",\n)',
        "nonisolated private struct Box {}",
        "await withTaskGroup { group in }",
        "@concurrent func load() async",
        'try run("SELECT unhex(key) FROM t")',
    ],
)
def test_other_new_apis_are_caught(code: str) -> None:
    assert len(findings(code)) == 1


def test_words_about_them_are_not() -> None:
    assert findings('// A Mutex would do.\nlet name = "Atomic \\"Int128\\"" /* Observations */\nconcat(a, b)') == []


def test_no_branch_hides_from_the_stand_ins() -> None:
    """Linux would skip it, and check only its syntax."""
    for file in [file for module in VIEW_MODULES.values() for file in module.files] + sorted(EXAMPLES.rglob("*.swift")):
        for condition in re.findall(r"#(?:else)?if (.*)", file.read_text()):
            frameworks = ("SwiftUI", "CoreLocation", "UIKit", "CoreData", "SwiftData")
            assert condition in [f"canImport({name})" for name in frameworks], file


def test_the_privacy_manifest_names_each_api_that_needs_a_reason() -> None:
    categories = {
        "FileTimestamp": r"\b[fl]?stat\(|\b(creation|modification|contentModification)Date|\bf?getattrlist",
        "SystemBootTime": r"\b(systemUptime|mach_absolute_time)\b",
        "DiskSpace": r"\bf?statv?fs\(|\bvolume\w*Capacity|\bsystem(Free)?Size\b",
        "UserDefaults": r"\b(UserDefaults|AppStorage)\b",
    }
    code = "".join(separate(file.read_text())[0] for module in MODULES for file in module.files)
    manifest = plistlib.loads((ROOT / "Sources" / "AmbitSupport" / "PrivacyInfo.xcprivacy").read_bytes())
    assert {entry["NSPrivacyAccessedAPIType"] for entry in manifest["NSPrivacyAccessedAPITypes"]} == {
        f"NSPrivacyAccessedAPICategory{name}" for name, pattern in categories.items() if re.search(pattern, code)
    }


def test_each_story_has_an_app_with_the_keys_that_it_needs() -> None:
    assert {"Trail", "Prices", "Pins", "Garden", "Listings"} <= {app.name for app in APPS}
    assert sum(len(file.read_text().splitlines()) for file in (EXAMPLES / "Listings").glob("*.swift")) <= 80
    for app in APPS:
        keys = plistlib.loads((app / "Info.plist").read_bytes())
        code = "".join(file.read_text() for file in app.glob("*.swift"))
        records = "Recorder(" in code
        assert ("NSLocationWhenInUseUsageDescription" in keys) == (records or "liveUpdates(" in code)
        assert app.name not in ("PinsArray", "TrailCoreData", "PricesCoreData") or len(code.splitlines()) <= 60
        assert ("location" in keys.get("UIBackgroundModes", [])) == records
        assert f"  {app.name}:" in (EXAMPLES / "project.yml").read_text()


@pytest.mark.usefixtures("library_errors")
def test_all_that_is_public_is_documented_and_listed(toolchain: Toolchain) -> None:
    graphs = public_api(toolchain)
    assert undocumented(graphs) == []
    listed = declarations(graphs)
    assert {"Fix: conforms to Swift.Hashable", "DateOrder: has exactly dayFirst, monthFirst"} <= listed
    assert {"Store.record(_:): func record(_: RecordID) async throws -> Record?"} <= listed
    store = next(symbol for symbol in graphs["Ambit.symbols.json"]["symbols"] if symbol["pathComponents"] == ["Store"])
    del store["docComment"]
    assert undocumented(graphs) == ["Store"]
