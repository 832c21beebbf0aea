"""The search screen in DuckDB and ClickHouse. Each has its table along a Z-curve, with text folded in advance."""

import json
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import peers
from chdb.session import Session
from listings import FACETS, KINDS
from measure import Answer
from workload import View

# Runs a query, and gives its result column by column. An empty result may have no columns.
Engine = Callable[[str], Sequence[Any]]


def inside(ring: list[list[float]]) -> str:
    xs, ys = zip(*ring, strict=True)
    crossings = " + ".join(
        f"((latitude < {y1}) <> (latitude < {y2}) "
        f"AND longitude < {x1} + (latitude - ({y1})) * CAST({(x2 - x1) / (y2 - y1)!r} AS DOUBLE))::INT"
        for (x1, y1), (x2, y2) in pairwise(ring)
        if y1 != y2
    )
    return f"{peers.condition({'bbox': [min(xs), min(ys), max(xs), max(ys)]})} AND ({crossings}) % 2 = 1"


def condition(step: View, contains: str, without: str = "") -> str:
    terms = [peers.condition(step), *(term for field, term in step["conditions"].items() if field != without)]
    terms += [contains.format(f"' {word}'") for word in step["search"].split()]
    return " AND ".join([*terms, inside(step["within"])] if step["within"] else terms)


def screen(step: View, run: Engine, contains: str) -> Answer:
    """The map's cells with the count and sum, a query for each chart, and the list."""
    started, cells, source = time.perf_counter(), 128 * 2 ** step["zoom"], f"p WHERE {condition(step, contains)}"
    cell = f"floor(x * {cells})::INT, floor(y * {cells})::INT"
    counts, sums = run(f"SELECT count(*) AS n, sum(price)::DOUBLE AS total FROM {source} GROUP BY {cell}") or ([], [])
    charts = {
        field: run(
            f"SELECT {f'floor({field} / {width})::INT' if width else field} AS bin, count(*) AS n FROM p "
            f"WHERE {condition(step, contains, field)} AND {field} IS NOT NULL GROUP BY bin"
        )
        for field, width in FACETS.items()
    }
    rows = run(f"SELECT id, name, price FROM {source} ORDER BY {step['sort'].replace(':', ' ')}, id LIMIT 50")
    return {
        "milliseconds": (time.perf_counter() - started) * 1000,
        "count": int(sum(counts)),
        "sum": float(sum(sums)),
        "cells": len(counts),
        "charts": {field: dict(zip(*columns, strict=True)) for field, columns in charts.items()},
        "listed": [str(number) for number in rows[0]] if rows else [],
    }


def answers(source: Path, steps: list[View]) -> dict[str, list[Answer]]:
    duck = peers.connect()
    duck.execute(f"CREATE TYPE kinds AS ENUM {tuple(KINDS)}")
    words = "lower(strip_accents(concat_ws(' ', '', name, kind, energy, agent))) AS words"
    duck.execute(
        f"CREATE TABLE p AS FROM (SELECT * REPLACE (kind::kinds AS kind), {words}, {peers.PROJECTED} FROM read_csv(?)) "
        f"ORDER BY {peers.Z_CURVE}",
        [str(source)],
    )
    results = {
        "DuckDB": [
            screen(step, lambda sql: list(duck.execute(sql).fetchnumpy().values()), "contains(words, {})")
            for step in steps
        ]
    }
    with tempfile.TemporaryDirectory(dir=source.parent) as folder:
        duck.execute(f"COPY (SELECT rowid AS position, * FROM p) TO '{folder}/p.parquet'")
        duck.close()
        house = Session(f"{folder}/clickhouse")
        # The columns are not compressed, and an index of each granule's box lets narrow views skip most of them.
        house.query(
            """CREATE TABLE p (position Int64, id Int64, name String, latitude Float64, longitude Float64,
                time DateTime('UTC'), price Int64, size Float64, year Nullable(Int16), rating Nullable(Float64),
                kind LowCardinality(String), garden Bool, words String, x Float64, y Float64,
                INDEX box (longitude, latitude) TYPE minmax GRANULARITY 1)
            ENGINE = MergeTree ORDER BY position SETTINGS default_compression_codec = 'NONE'"""
        )
        names = "position, id, name, latitude, longitude, time, price, size, year, rating, kind, garden, words, x, y"
        house.query(f"INSERT INTO p SELECT {names} FROM file('{folder}/p.parquet')")
        house.query("OPTIMIZE TABLE p FINAL")
        house.query("SET output_format_json_quote_64bit_integers = 0, use_query_condition_cache = 1")
        results["ClickHouse"] = [
            screen(
                step, lambda sql: json.loads(house.query(sql, "JSONCompactColumns").bytes()), "position(words, {}) > 0"
            )
            for step in steps
        ]
        house.close()
    return results
