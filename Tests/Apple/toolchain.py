"""Type-checks Swift against the stand-ins, in a folder of its own, so that no build of the package ever sees them."""

import fcntl
import hashlib
import json
import shutil
import subprocess
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PLATFORMS = ["iOS", "macOS"]


@dataclass(frozen=True)
class Module:
    name: str
    folder: Path
    is_swift: bool
    dependencies: tuple[str, ...]

    @property
    def files(self) -> list[Path]:
        return sorted(self.folder.rglob("*.swift"))

    @property
    def has_views(self) -> bool:
        return any("#if canImport(SwiftUI)" in file.read_text() for file in self.files)


def shipped_modules(root: Path = ROOT) -> list[Module]:
    """All that the package's libraries are made of, each after what it uses."""
    dump = ["swift", "package", "--scratch-path", ".build/manifest", "dump-package"]
    manifest = json.loads(subprocess.check_output(dump, cwd=root))
    targets = {target["name"]: target for target in manifest["targets"]}
    found: dict[str, Module] = {}

    def visit(name: str) -> None:
        target = targets[name]
        dependencies = tuple(next(iter(dependency.values()))[0] for dependency in target["dependencies"])
        for dependency in dependencies:
            visit(dependency)
        folder = root / (target.get("path") or f"Sources/{name}")
        found.setdefault(name, Module(name, folder, target["type"] != "system", dependencies))

    for product in manifest["products"]:
        if "library" in product["type"]:
            for name in product["targets"]:
                visit(name)
    return list(found.values())


def fingerprint(folder: Path, *more: str) -> str:
    """A hash of the paths and contents of a folder's files, and of `more`."""
    files = [(file, file.read_bytes()) for file in sorted(folder.rglob("*")) if file.is_file()]
    return hashlib.sha256(repr((files, more)).encode()).hexdigest()


class Toolchain:
    """It keeps what it compiles in .build/apple, and compiles a module again only if that or what it uses has changed.

    So `make check-apple`, `make docs` and `make check-api` share their work, in any order or at once.
    """

    def __init__(self, modules: list[Module], root: Path = ROOT) -> None:
        self.modules = modules
        self.folder = root / ".build" / "apple"
        self.folder.mkdir(parents=True, exist_ok=True)
        self._target = json.loads(subprocess.check_output(["swiftc", "-print-target-info"]))
        stand_ins = root / "Tests" / "Apple" / "StandIns"
        tools = fingerprint(stand_ins, json.dumps(self._target), Path(__file__).read_text())
        self._fingerprints: dict[str, str] = {}
        for module in modules:
            used = (self._fingerprints[name] for name in module.dependencies)
            self._fingerprints[module.name] = fingerprint(module.folder, tools, *used)
        self._cached("stand-ins", tools, lambda: self._write_interfaces(stand_ins))

    def compile(self, platforms: list[str]) -> dict[str, str]:
        """Emits every module as soon as those that it uses are there. Returns what is wrong, for each platform."""
        swift_modules = [module for module in self.modules if module.is_swift]
        jobs: dict[tuple[str, str], Future[str]] = {}

        def emit(module: Module, platform: str) -> str:
            used = [jobs[name, platform].result() for name in module.dependencies if (name, platform) in jobs]
            if any(used):
                return max(used)
            # A module without views is the same for every platform.
            name = f"{platform}/{module.name}" if module.has_views else module.name
            return self._cached(name, self._fingerprints[module.name], lambda: self._emit(module, platform))

        with ThreadPoolExecutor(len(swift_modules) * len(platforms) + len(platforms)) as pool:
            for platform in platforms:
                # The compiler builds each stand-in when it is first imported. This gets that done meanwhile.
                pool.submit(self._import_stand_ins, platform)
                for module in swift_modules:
                    jobs[module.name, platform] = pool.submit(emit, module, platform)
        return {
            platform: "".join({jobs[module.name, platform].result() for module in swift_modules})
            for platform in platforms
        }

    def check_library(self, platform: str, name: str, files: list[Path], output: Path) -> str:
        """Returns what is wrong with these files as the module of this name, which it writes into `output`."""
        emit = ["-emit-module", "-o", f"{output}/{name}.swiftmodule"]
        return self._check(platform, *self._part_of_package(name), *emit, *files)

    def check_app(self, platform: str, files: list[Path], isolation: str = "nonisolated") -> str:
        """Returns what is wrong with these files as an app, which may use only what is public."""
        options = ["-module-name", "Example", "-default-isolation", isolation, "-emit-sil", "-o", "/dev/null"]
        return self._check(platform, *options, *files)

    def symbol_graphs(self, name: str) -> list[Path]:
        """The graphs of a compiled module's own public API, as iOS has it."""
        output = self.folder / "symbols" / name

        def extract() -> str:
            shutil.rmtree(output, ignore_errors=True)
            output.mkdir(parents=True)
            subprocess.run(
                ["swift", "symbolgraph-extract", "-module-name", name, "-target", self._target["target"]["triple"]]
                + ["-I", self.folder / "iOS", *self._includes, "-module-cache-path", self.folder / "cache"]
                + ["-skip-synthesized-members", "-skip-inherited-docs", "-emit-extension-block-symbols"]
                + ["-output-dir", output],
                check=True,
            )
            return ""

        self._cached(f"symbols/{name}", self._fingerprints[name], extract)
        return sorted(output.iterdir())

    def _cached(self, name: str, inputs: str, work: Callable[[], str]) -> str:
        """Returns the errors of `work`, which is skipped if it last succeeded with these inputs."""
        path = self.folder / "stamps" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as stamp:
            # Another thread or process may be doing the same work.
            fcntl.flock(stamp, fcntl.LOCK_EX)
            if path.read_text() == inputs:
                return ""
            stamp.truncate(0)
            errors = work()
            stamp.write("" if errors else inputs)
            return errors

    def _emit(self, module: Module, platform: str) -> str:
        if module.has_views:
            return self.check_library(platform, module.name, module.files, self.folder / platform)
        # `swift test` checks the bodies of these.
        skip = ["-Xfrontend", "-experimental-skip-non-inlinable-function-bodies", "-suppress-warnings"]
        output = ["-emit-module", "-o", f"{self.folder}/{module.name}.swiftmodule"]
        return self._run(*self._part_of_package(module.name), *skip, *output, *module.files)

    def _import_stand_ins(self, platform: str) -> None:
        self._check(platform, "-typecheck", self.folder / platform / "Imports.swift")

    def _check(self, platform: str, *arguments: str | Path) -> str:
        # Whole-module, so that the passes which find data races and unset properties run too.
        strict = ["-wmo", "-warnings-as-errors", "-Xfrontend", "-enable-cross-import-overlays"]
        return self._run("-I", self.folder / platform, *strict, *arguments)

    @staticmethod
    def _part_of_package(name: str) -> list[str]:
        return ["-wmo", "-module-name", name, "-package-name", "ambit"]

    @cached_property
    def _includes(self) -> list[str]:
        libxml2 = subprocess.check_output(["pkg-config", "--cflags-only-I", "libxml-2.0"], text=True).split()
        return [f"-I{self.folder}", *libxml2, *(f"-I{module.folder}" for module in self.modules if not module.is_swift)]

    def _run(self, *arguments: str | Path) -> str:
        language = ["-swift-version", "6", "-parse-as-library", "-module-cache-path", str(self.folder / "cache")]
        result = subprocess.run(["swiftc", *language, *self._includes, *arguments], capture_output=True, text=True)
        return (result.stderr or "swiftc failed and said nothing") if result.returncode else ""

    def _write_interfaces(self, stand_ins: Path) -> str:
        """An interface may leave out bodies. Apple's own are in Swift 5 mode."""
        for platform in PLATFORMS:
            folder = self.folder / platform
            shutil.rmtree(folder, ignore_errors=True)
            shutil.rmtree(self.folder / "stamps" / platform, ignore_errors=True)
            folder.mkdir()
            absent = "AppKit" if platform == "iOS" else "UIKit"
            modules = [module for module in stand_ins.iterdir() if module.name != absent]
            for module in modules:
                header = (
                    "// swift-interface-format-version: 1.0\n"
                    f"// swift-module-flags: -swift-version 5 -enable-library-evolution -module-name {module.name}\n"
                    "import Swift\nimport _Concurrency\n"
                )
                text = "\n".join(file.read_text() for file in sorted(module.glob("*.swift")))
                text = text.replace("#if IOS", "#if true" if platform == "iOS" else "#if false")
                (folder / f"{module.name}.swiftinterface").write_text(header + text)
            (folder / "Imports.swift").write_text("".join(f"import {module.name}\n" for module in modules))
            # As on Apple's systems, a file has the map's views only if it imports both.
            (folder / "MapKit.swiftcrossimport").mkdir()
            (folder / "MapKit.swiftcrossimport" / "SwiftUI.swiftoverlay").write_text(
                "%YAML 1.2\n---\nversion: 1\nmodules:\n  - name: _MapKit_SwiftUI\n"
            )
        return ""
