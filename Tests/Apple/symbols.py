"""The public Swift API as symbol graphs. The stand-ins let it have the views too."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from toolchain import Toolchain, shipped_modules

Graph = dict[str, Any]


def compiled_for_ios(root: Path) -> Toolchain:
    toolchain = Toolchain(shipped_modules(root), root)
    errors = toolchain.compile(["iOS"])["iOS"]
    assert not errors, errors
    return toolchain


def public_api(toolchain: Toolchain) -> dict[str, Graph]:
    """The graphs by file name. Ambit's modules count as one, since a symbol may move between them."""
    own = [module.name for module in toolchain.modules if module.is_swift]
    # Extracting takes a second or more, even from a module in which nothing is public.
    public = [it.name for it in toolchain.modules if any("public " in file.read_text() for file in it.files)]
    with ThreadPoolExecutor() as pool:
        files = [file for found in pool.map(toolchain.symbol_graphs, public) for file in found]
    graphs: dict[str, Graph] = {}
    for file in files:
        graph = json.loads(file.read_text())
        graph["module"]["name"] = "Ambit"
        extended = file.name.removesuffix(".symbols.json").partition("@")[2]
        if extended in own:
            dissolve_extensions(graph)
        name = f"Ambit@{extended}" if extended and extended not in own else "Ambit"
        merged = graphs.setdefault(f"{name}.symbols.json", graph | {"symbols": [], "relationships": []})
        merged["symbols"] += graph["symbols"]
        merged["relationships"] += graph["relationships"]
    return graphs


def dissolve_extensions(graph: Graph) -> None:
    types = {link["source"]: link["target"] for link in graph["relationships"] if link["kind"] == "extensionTo"}
    graph["symbols"] = [symbol for symbol in graph["symbols"] if symbol["identifier"]["precise"] not in types]
    graph["relationships"] = [
        link | {end: types.get(link[end], link[end]) for end in ("source", "target")}
        for link in graph["relationships"]
        if link["kind"] != "extensionTo"
    ]


def is_written(symbol: Graph) -> bool:
    """The compiler makes some, such as an enum's `init(rawValue:)`."""
    return "location" in symbol


def undocumented(graphs: dict[str, Graph]) -> list[str]:
    return [
        ".".join(symbol["pathComponents"])
        for graph in graphs.values()
        for symbol in graph["symbols"]
        if is_written(symbol) and "docComment" not in symbol and symbol["kind"]["identifier"] != "swift.extension"
    ]


def declarations(graphs: dict[str, Graph]) -> set[str]:
    """A line for each thing that a program may rely on. An enum's cases and a protocol's requirements share one."""
    symbols = {symbol["identifier"]["precise"]: symbol for graph in graphs.values() for symbol in graph["symbols"]}
    paths = {key: ".".join(symbol["pathComponents"]) for key, symbol in symbols.items()}
    links = [link for graph in graphs.values() for link in graph["relationships"] if link["source"] in symbols]
    # A type also has the members of its protocols, so a method that moves to a protocol's extension has not gone.
    conformers: dict[str, list[str]] = {}
    for link in links:
        if link["kind"] == "conformsTo" and link["target"] in paths:
            conformers.setdefault(paths[link["target"]], []).append(paths[link["source"]])
    lines = set()
    for key, symbol in symbols.items():
        if symbol["kind"]["identifier"] != "swift.extension":
            parts = [part["spelling"] for part in symbol["declarationFragments"] if part["kind"] != "internalParam"]
            limits = [f"{it['lhs']}: {it['rhs']}" for it in symbol.get("swiftExtension", {}).get("constraints", [])]
            *owner, member = symbol["pathComponents"]
            for path in [paths[key], *(f"{name}.{member}" for name in conformers.get(".".join(owner), []))]:
                lines.add(" ".join([f"{path}:", *"".join(parts).replace(" :", ":").split(), *limits]))
    defaulted = {link["target"] for link in links if link["kind"] == "defaultImplementationOf"}
    closed: dict[str, set[str]] = {}
    for link in links:
        source, kind = link["source"], link["kind"]
        if kind == "conformsTo":
            lines.add(f"{paths[source]}: conforms to {paths.get(link['target'], link.get('targetFallback'))}")
        is_case = kind == "memberOf" and symbols[source]["kind"]["identifier"] == "swift.enum.case"
        if is_case or (kind == "requirementOf" and source not in defaulted):
            closed.setdefault(paths[link["target"]], set()).add(symbols[source]["pathComponents"][-1])
    return lines | {f"{name}: has exactly {', '.join(sorted(members))}" for name, members in closed.items()}
