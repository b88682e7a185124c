"""The data that a page's scripts hand to its JavaScript framework. No script is run."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from gdelt_scraper.extraction.page.document import Document, Script

_DECODER = json.JSONDecoder(strict=False)
_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_ASSIGNMENT = re.compile(r'=(?:>\s*\()?\s*(?=\{\s*")|JSON\.parse\(\s*(?=")')
_JS_TOKEN = re.compile(rf"({_STRING}|-?\d[\d.e+-]*)|([\w$]+)(?=:)|void 0|Array\(\d+\)|![01]|-?\.\d+|[\w$]+")
_NEXT_PUSH = re.compile(rf"__next_f\.push\(\[1,\s*({_STRING})")
_NEXT_ROW = re.compile(rb"([0-9a-f]*):(?:T([0-9a-f]+),)?")
# Each failed attempt may cost a pass through the whole script.
_MOST_ASSIGNMENTS = 30


def read_state(document: Document, min_size: int) -> Iterator[Any]:
    """Every value that can be read. Scripts hold anything, so one that cannot is passed over."""
    for script in document.scripts:
        if len(script.text) >= min_size and "ld+json" not in script.type and "__next_f" not in script.text[:40]:
            with suppress(ValueError, LookupError, TypeError, RecursionError):
                yield from _values_in(script)
    with suppress(ValueError, RecursionError):
        yield from _next_stream(document.scripts)


def _values_in(script: Script) -> Iterator[Any]:
    if script.id == "__NUXT_DATA__":
        yield _from_nuxt_table(_DECODER.decode(script.text), 0, {})
    elif "json" in script.type:
        yield _DECODER.decode(script.text)
    elif re.match(r"\s*window\.__NUXT__\s*=\s*\(function", script.text):
        yield _from_nuxt_function(script.text)
    else:
        yield from _assigned_in(script.text.replace('":undefined', '":null'))


def _assigned_in(source: str) -> Iterator[Any]:
    """As in `window.__INITIAL_STATE__ = {...}`, `Fusion.globalContent = {...}` and `JSON.parse("...")`."""
    end = 0
    for _ in range(_MOST_ASSIGNMENTS):
        if not (match := _ASSIGNMENT.search(source, end)):
            return
        end = match.end()
        with suppress(ValueError):
            value, end = _DECODER.raw_decode(source, end)
            yield _DECODER.decode(value) if isinstance(value, str) else value


def _from_nuxt_table(table: list[Any], index: object, built: dict[int, Any]) -> Any:
    """Nuxt 3 lists every value once, and objects and arrays hold places in that list."""
    if not isinstance(index, int) or index < 0:
        return None
    if index not in built:
        value, built[index] = table[index], None
        if isinstance(value, dict):
            value = {name: _from_nuxt_table(table, place, built) for name, place in value.items()}
        elif isinstance(value, list) and value and isinstance(value[0], str):  # a wrapper, such as ["Reactive", 1]
            value = _from_nuxt_table(table, value[-1], built)
        elif isinstance(value, list):
            value = [_from_nuxt_table(table, place, built) for place in value]
        built[index] = value
    return built[index]


def _from_nuxt_function(source: str) -> Any:
    """Nuxt 2 writes `(function(a,b){return {title:a}}("Text",1))`, with repeated values as the arguments."""
    values: dict[str, str] = {"true": "true", "false": "false"}

    def as_json(token: re.Match[str]) -> str:
        return token[1] or (f'"{token[2]}"' if token[2] else values.get(token[0], "null"))

    names = source[source.index("function(") + len("function(") : source.index(")")].split(",")
    arguments = source[source.rindex("}(") + 2 :].rstrip("); \n")
    given = _DECODER.decode(f"[{_JS_TOKEN.sub(as_json, arguments)}]")
    values |= dict(zip(names, map(json.dumps, given), strict=False))
    return _DECODER.raw_decode(_JS_TOKEN.sub(as_json, source[source.index("return {") + len("return ") :]))[0]


def _next_stream(scripts: list[Script]) -> Iterator[Any]:
    """Next.js sends numbered rows, cut anywhere. A row is JSON, or a long text that others name as "$1f"."""
    pushes = (_NEXT_PUSH.search(script.text) for script in scripts if "__next_f" in script.text[:40])
    stream = "".join(_DECODER.decode(push[1]) for push in pushes if push).encode(errors="ignore")
    rows: dict[str, Any] = {}
    start = 0
    while row := _NEXT_ROW.match(stream, start):
        name = f"${row[1].decode()}"
        if row[2]:
            start = row.end() + int(row[2], 16)
            rows[name] = stream[row.end() : start].decode(errors="ignore")
        else:
            start = stream.find(b"\n", row.end()) + 1 or len(stream)
            with suppress(ValueError):
                rows[name] = json.loads(stream[row.end() : start])
    built: dict[str, Any] = {}
    for name in rows:
        yield _from_next_rows(rows, name, built)


def _from_next_rows(rows: dict[str, Any], value: Any, built: dict[str, Any]) -> Any:
    if isinstance(value, str) and (name := value.replace("$L", "$", 1)) in rows:
        if name not in built:
            built[name] = None
            built[name] = _from_next_rows(rows, rows[name], built)
        return built[name]
    if isinstance(value, dict):
        return {name: _from_next_rows(rows, entry, built) for name, entry in value.items()}
    if isinstance(value, list):
        return [_from_next_rows(rows, entry, built) for entry in value]
    return None if value == "$undefined" else value
