"""Holds the sources to docs/architecture.md: what each module may import, and no cycles between its folders."""

import graphlib
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MODULES = sorted(folder for folder in (ROOT / "Sources").iterdir() if any(folder.rglob("*.swift")))
LIBRARIES = {"SQLite": "SQLite", "libxml2": "LibXML2", "zlib": "Zlib", "PROJ": "Proj", "ICU": "Collation"}
LIBRARIES |= {"libarchive": "LibArchive", "libmicrohttpd": "Microhttpd", "uchardet": "Uchardet", "libexif": "Exif"}
LIBRARIES |= {"Cairo": "Cairo", "libpng": "PNG"}
TOP_LEVEL = r"^(?:@\w+(?:\(\w+\))? )*(?:public |package |final |indirect )*"


def stated_uses():
    """For each module, those that the table names."""
    rows = re.findall(r"^\| `(Ambit\w*)`[^|]*\|.*\|(.*)\|$", (ROOT / "docs" / "architecture.md").read_text(), re.M)
    names = {word: f"AmbitC{name}" for word, name in LIBRARIES.items()} | {"Ambit": "Ambit"}
    known = {folder.name for folder in (ROOT / "Sources").iterdir()}
    return {name: {names.get(it, f"Ambit{it}") for it in re.findall(r"\w+", uses)} & known for name, uses in rows}


def test_the_table_has_every_module_and_no_cycle():
    uses = stated_uses()
    assert set(uses) == {module.name for module in MODULES}
    graphlib.TopologicalSorter(uses).prepare()


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.name)
def test_a_module_imports_what_the_table_says(module):
    """It imports each that is named, and besides those only Swift modules that they use in turn."""
    uses = stated_uses()

    def reach(name):
        return {name}.union(*(reach(used) for used in uses[name] if used in uses))

    text = "".join(file.read_text() for file in module.rglob("*.swift"))
    imported = set(re.findall(r"import (Ambit\w*)$", text, re.M))
    assert uses[module.name] <= imported <= uses[module.name] | reach(module.name)


def folder_uses(sources):
    """For each folder, the others whose top-level types and functions it names, with one such name."""
    strings_and_comments = r'''//.*|"""[\s\S]*?"""|"(?:[^"\\\n]|\\.)*"'''
    code = {file: re.sub(strings_and_comments, "", text) for file, text in sources.items()}
    declared = TOP_LEVEL + r"(?:struct|class|enum|protocol|actor|typealias|func) (\w+)"
    homes = {name: file.parent for file, text in code.items() for name in re.findall(declared, text, re.M)}
    uses = {}
    for file, text in code.items():
        own = set(re.findall(r"\b(?:struct|class|enum|typealias|func|let|var|case) (\w+)", text))
        for name in set(re.findall(r"(?<![.\w])(?:[A-Z]\w*|[a-z]\w*(?=\())", text)) - own:
            if homes.get(name, file.parent) != file.parent:
                uses.setdefault(file.parent, {})[homes[name]] = f"{file.name} uses {name}"
    return uses


def cycle_in(uses):
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        folders = error.args[1]
        return [f"{user} -> {used}: {uses[user][used]}" for used, user in zip(folders, folders[1:], strict=False)]
    return []


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.name)
def test_a_modules_folders_have_no_cycle(module):
    sources = {file.relative_to(module): file.read_text() for file in module.rglob("*.swift")}
    assert cycle_in(folder_uses(sources)) == []


def test_a_cycle_is_caught():
    sources = {Path("a/A.swift"): "struct A { var b: B }", Path("b/B.swift"): "package struct B {} // A"}
    assert cycle_in(folder_uses(sources)) == []
    sources[Path("b/More.swift")] = "extension A {}"
    assert len(cycle_in(folder_uses(sources))) == 2
