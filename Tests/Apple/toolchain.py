"""Type-checks Swift against the stand-ins, in a folder of its own, so that no build of the package ever sees them."""

import json
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STAND_INS = Path(__file__).parent / "StandIns"


@dataclass(frozen=True)
class Module:
    name: str
    folder: Path
    is_swift: bool

    @property
    def files(self) -> list[Path]:
        return sorted(self.folder.rglob("*.swift"))


def shipped_modules(root: Path = ROOT) -> list[Module]:
    """All that the package's libraries are made of, each after what it uses."""
    dump = ["swift", "package", "--scratch-path", ".build/manifest", "dump-package"]
    manifest = json.loads(subprocess.check_output(dump, cwd=root))
    targets = {target["name"]: target for target in manifest["targets"]}
    found: dict[str, Module] = {}

    def visit(name: str) -> None:
        target = targets[name]
        for dependency in target["dependencies"]:
            visit(next(iter(dependency.values()))[0])
        found.setdefault(
            name, Module(name, root / (target.get("path") or f"Sources/{name}"), target["type"] != "system")
        )

    for product in manifest["products"]:
        if "library" in product["type"]:
            for name in product["targets"]:
                visit(name)
    return list(found.values())


class Toolchain:
    def __init__(self, folder: Path, modules: list[Module], stand_ins: Path = STAND_INS) -> None:
        self.folder = folder
        self.stand_ins = stand_ins
        self.modules = modules
        for platform in ("iOS", "macOS"):
            self._write_interfaces(platform)
        for module in modules:
            if module.is_swift and module.name != "AmbitUI":
                # `swift test` checks their bodies.
                skip = ["-Xfrontend", "-experimental-skip-non-inlinable-function-bodies", "-suppress-warnings"]
                output = ["-emit-module", "-o", f"{folder}/{module.name}.swiftmodule"]
                errors = self._run(*self._part_of_package(module.name), *skip, *output, *module.files)
                assert not errors, errors

    def check_library(self, platform: str, files: list[Path], keeps_module: bool = False) -> str:
        """Returns what is wrong with these files as AmbitUI. Apps import the module that was kept."""
        output = self.folder / platform / "AmbitUI.swiftmodule" if keeps_module else self.folder / "unused.swiftmodule"
        return self._check(platform, *self._part_of_package("AmbitUI"), "-emit-module", "-o", output, *files)

    def check_app(self, platform: str, files: list[Path], isolation: str = "nonisolated") -> str:
        """Returns what is wrong with these files as an app, which may use only what is public."""
        options = ["-module-name", "Example", "-default-isolation", isolation, "-emit-sil", "-o", "/dev/null"]
        return self._check(platform, *options, *files)

    def extract_symbols(self, name: str, output: Path) -> None:
        """Writes the symbol graphs of a module's own public API, as iOS has it."""
        target = json.loads(subprocess.check_output(["swiftc", "-print-target-info"]))["target"]["triple"]
        subprocess.run(
            ["swift", "symbolgraph-extract", "-module-name", name, "-target", target, "-output-dir", output]
            + ["-I", self.folder / "iOS", *self._includes, "-module-cache-path", self.folder / "cache"]
            + ["-skip-synthesized-members", "-skip-inherited-docs", "-emit-extension-block-symbols"],
            check=True,
        )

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

    def _write_interfaces(self, platform: str) -> None:
        """An interface may leave out bodies. Apple's own are in Swift 5 mode."""
        folder = self.folder / platform
        folder.mkdir()
        for module in self.stand_ins.iterdir():
            if module.name == "UIKit" and platform != "iOS":
                continue
            header = (
                "// swift-interface-format-version: 1.0\n"
                f"// swift-module-flags: -swift-version 5 -enable-library-evolution -module-name {module.name}\n"
                "import Swift\nimport _Concurrency\n"
            )
            text = "\n".join(file.read_text() for file in sorted(module.glob("*.swift")))
            text = text.replace("#if IOS", "#if true" if platform == "iOS" else "#if false")
            (folder / f"{module.name}.swiftinterface").write_text(header + text)
        # As on Apple's systems, a file has the map's views only if it imports both.
        (folder / "MapKit.swiftcrossimport").mkdir()
        (folder / "MapKit.swiftcrossimport" / "SwiftUI.swiftoverlay").write_text(
            "%YAML 1.2\n---\nversion: 1\nmodules:\n  - name: _MapKit_SwiftUI\n"
        )
