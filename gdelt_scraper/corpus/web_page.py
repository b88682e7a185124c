"""Writes a web page from a template under this folder."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

import jinja2

from gdelt_scraper.advice import count_of
from gdelt_scraper.corpus.direction import direction_of
from gdelt_scraper.corpus.files import replacing
from gdelt_scraper.errors import UserError


def check_name(output: Path, what: str) -> None:
    if output.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"The {what} is a web page, so end its name with .html, unlike {output}.")


def source_of(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def write_page(template: str, facts: Mapping[str, object], output: Path) -> None:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {"n": "{:,}".format, "count_of": count_of, "direction": direction_of}
    with replacing(output) as partial, partial.open("w", encoding="utf-8", errors="replace") as stream:
        stream.writelines(environment.from_string(source_of(template)).generate(facts))
