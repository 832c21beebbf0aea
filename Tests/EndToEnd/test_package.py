"""Depends on Ambit as a developer would: from another package, by a git URL and the manual's lines."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from conftest import ROOT

INSTALLING = (ROOT / "docs" / "installing.md").read_text().split("## The libraries")[1]

MANIFEST = """// swift-tools-version: 6.2
import PackageDescription

let package = Package(name: "MyApp", platforms: [.macOS(.v14)], LINES)
// As in a new Xcode project.
package.targets[0].swiftSettings = [.defaultIsolation(MainActor.self)]
package.targets += [.executableTarget(name: "MapAlone", dependencies: [.product(name: "AmbitMap", package: "ambit")])]
"""

MAP_ALONE = """import AmbitMap

struct Shop: Identifiable {
    let id: Int
    let coordinate: Coordinate
}

let shops = (0..<100).map { Shop(id: $0, coordinate: Coordinate(latitude: 48.5, longitude: Double($0) + 0.5)) }
let source = ArraySource(shops, position: \\.coordinate)
let viewport = Viewport(bounds: Bounds(west: 2, south: 48, east: 4, north: 49), zoom: 9)
let frame = try await source.frame(source.query(viewport: viewport))
print(frame.markers.count, frame.rows.map(\\.id))
"""

PROGRAM = """import AmbitUI
import Foundation

nonisolated struct Hours: Codable, Equatable {
    var opens = 8
}

enum Kind: String, Codable {
    case bar, bistro
}

struct Cafe: Storable {
    var id = UUID()
    var price: Double
    var kind = Kind.bar
    var hours = Hours()
    var coordinate = Coordinate(latitude: 48.86, longitude: 2.35)
}

let store = try Ambit.Store(named: "Cafes")
let paris = Viewport(bounds: Bounds(west: 2, south: 48, east: 3, north: 49), zoom: 9)
let bars = Ambit.Query(Cafe.self, viewport: paris, where: \\.kind == .bar && \\.hours == Hours())
for await result in store.frames(bars.measuring(\\.price)) {
    let frame = try result.get()
    print(frame.count, frame.summary?.sum ?? 0)
    if frame.count == 2 { break }
    try await store.edit { try $0.save(Cafe(price: 2.5)) }
}
"""


def run(folder: Path, *command: str | Path) -> str:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


def publish(repository: Path) -> None:
    """Makes a release of the files as they are now, committed or not."""
    for name in run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"):
        if (ROOT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for command in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Release"]):
        run(repository, *git, *command)


def without_the_commands_packages(folder: Path) -> list[str]:
    """Starts a command that cannot see the Debian packages that Ambit's own build needs beyond an app's.

    It runs in a mount namespace of its own, in which their files are deleted from an overlay on /usr.
    """
    if not shutil.which("dpkg"):
        return []
    for_apps = re.search(r"apt-get install (.*)", INSTALLING)[1].split()
    setup = (ROOT / "Scripts" / "setup.sh").read_text()
    assert re.search('for_apps="(.*)"', setup)[1].split() == for_apps
    for_all = re.search(r'build\)\s+system_packages[\s\\]+"(.*?)"', setup, re.S)
    hidden = set(for_all[1].split()) - {"$for_apps", *for_apps}
    assert {"libjs-leaflet", "libproj-dev", "libarchive-dev", "libmicrohttpd-dev"} <= hidden
    files = [Path(name) for name in run(ROOT, "dpkg", "--listfiles", *hidden).splitlines() if name.startswith("/usr/")]
    for name in ("upper", "work"):
        (folder / name).mkdir()
    (folder / "files").write_text("\0".join(str(file) for file in files if file.is_file()))
    layers = shlex.quote(f"lowerdir=/usr,upperdir={folder}/upper,workdir={folder}/work,userxattr")
    script = f"mount -t overlay overlay -o {layers} /usr && xargs -0 rm <{shlex.quote(f'{folder}/files')} && "
    script += 'test ! -e /usr/share/javascript/leaflet/leaflet.js && ! pkg-config --exists proj && exec "$@"'
    start = ["unshare", "--map-root-user", "--mount"]
    # Some systems allow no such namespace. The rest of the test still holds there, but CI must have it all.
    if subprocess.run([*start, "true"], capture_output=True).returncode and "CI" not in os.environ:
        return []
    return [*start, "sh", "-c", script, "sh"]


def test_another_package_runs_queries_and_links_only_what_its_products_need(tmp_path: Path) -> None:
    repository, package = tmp_path / "ambit", tmp_path / "MyApp"
    publish(repository)
    for name, program in (("MyApp", PROGRAM), ("MapAlone", MAP_ALONE)):
        (package / "Sources" / name).mkdir(parents=True)
        (package / "Sources" / name / "main.swift").write_text(program)
    lines = re.search(r"```swift\n(.*?)```", INSTALLING, re.DOTALL)[1]
    lines = lines.replace("https://example.org/ambit.git", repository.as_uri())
    (package / "Package.swift").write_text(MANIFEST.replace("LINES", lines))

    build = ["swift", "build", "--verbose", "--disable-dependency-cache", "-debug-info-format", "none"]
    log = run(package, *without_the_commands_packages(tmp_path), *build, "--disable-index-store")
    # With --verbose, SwiftPM also calls the commands that compile the manifests warnings.
    assert [line for line in log.splitlines() if "warning:" in line and "swift-frontend" not in line] == []
    home = [f"{name}={tmp_path}/home" for name in ("CFFIXED_USER_HOME", "XDG_DATA_HOME")]
    assert run(package, "env", *home, ".build/debug/MyApp").splitlines() == ["0 0.0", "1 2.5", "2 5.0"]
    assert list((tmp_path / "home").rglob("Cafes.ambit"))

    # Every command of the build is in its log, with each module that it reads and each library that it links.
    assert "AmbitCSQLite" in log and "-module-name AmbitUI" in log
    for part in (
        "AmbitServer",
        "AmbitCLI",
        "AmbitCProj",
        "AmbitCLibArchive",
        "AmbitCMicrohttpd",
        "-lproj",
        "-larchive",
    ):
        assert part not in log
    lister = ["ldd"] if shutil.which("ldd") else ["otool", "-L"]
    libraries = run(package, *lister, ".build/debug/MyApp")
    assert "libsqlite3" in libraries
    assert not [name for name in ("libproj", "libarchive", "libmicrohttpd") if name in libraries]

    # The same build has made a second program, which depends on AmbitMap alone.
    assert run(package, ".build/debug/MapAlone") == "2 [2, 3]\n"
    libraries = run(package, *lister, ".build/debug/MapAlone")
    assert not [name for name in ("libsqlite3", "libxml2", "libcurl", "FoundationNetworking") if name in libraries]
