"""What a seed keeps of GDELT's names, language and countries, and what `country=` takes."""

from contextlib import closing
from itertools import permutations

import pytest

from gdelt_scraper.config.arguments import parse_arguments
from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.files import SeedFile
from gdelt_scraper.sources.names import names_in_list
from gdelt_scraper.sources.tables import raw_headers
from gdelt_scraper.sources.tables.seeds import read_table
from gdelt_scraper.store import database, seeds
from tests import feed

URL = "https://a.com/1"
NAMES = {"c11": "ada king", "c12": "Ada King,10;Bo Li,20;Ada King,90", "c14": "Acme, Inc,5;Acme, Inc,70;"}
PLACES = f"{feed.BERLIN};{feed.PARIS};{feed.BERLIN}"


def read(tmp_path, text, **filters):
    (path := tmp_path / "seeds.csv").write_text(text, encoding="utf-8")
    wanted = parse_arguments({"csv": path, **filters}).wanted
    return list(read_table(SeedFile(path), wanted)), wanted


def event(url, place, code):
    cells = dict.fromkeys(raw_headers.BY_WIDTH[61], "") | {"SQLDATE": "20240301", "DATEADDED": "20240301000000"}
    cells |= {"SOURCEURL": url, "Actor1Geo_FullName": place, "ActionGeo_FullName": place, "ActionGeo_CountryCode": code}
    return "\t".join(cells.values()) + "\n"


@pytest.mark.parametrize("is_table", [False, True])
def test_names_lose_their_offsets_and_repeats(tmp_path, is_table):
    text = feed.row(URL, places=PLACES, c25="srclc:ces;eng:Moses", **NAMES) + feed.row(URL + "2", places="")
    text += feed.row(URL + "3", c0="20240301000000-T1")
    if is_table:
        text = "".join(f"x\t{line}" for line in ("\t".join(raw_headers.GKG) + "\n" + text).splitlines(True))
    (full, bare, translated), _ = read(tmp_path, text)
    assert full[6:10] == ("Ada King;Bo Li", "Acme, Inc", "Berlin, Berlin, Germany;Paris, France", "cs")
    assert bare[6:10] == (None, None, None, "en")
    assert translated.seed_language is None


@pytest.mark.parametrize("cell", ["A,1;B,22;A,3;", "A;B", " A,1; B,2", "A,1;;B", "A;B,7;A"])
def test_a_list_may_have_offsets_on_all_some_or_none_of_its_names(cell):
    assert names_in_list(cell) == "A;B"


def test_an_article_has_the_places_of_all_its_events_in_any_order(tmp_path):
    events, _ = read(tmp_path, "".join(event(URL, place, "") for place in ("Uganda", "Kenya", "", "Kenya")))
    for order in permutations(events):
        with closing(database.scratch()) as db:
            seeds.add_seeds(db, order, lambda: None)
            assert db.execute("SELECT gdelt_places FROM urls").fetchone()[0] == "Kenya;Uganda"


@pytest.mark.parametrize("number", ["4", "-562560", "49.1667"])
def test_a_number_under_a_misplaced_header_is_no_place(tmp_path, number):
    (seed,), _ = read(tmp_path, f"SOURCEURL,Actor1Geo_FullName,ActionGeo_FullName\n{URL},東京,{number}\n")
    assert seed.gdelt_places == "東京"


def test_the_first_gkg_has_names_and_no_language(tmp_path):
    (seed,), _ = read(tmp_path, f"20200705\t1\t\tTAX\t1#Kenya#KE#KE#1#38#KE\tada king\tacme\t1,2\t\ta.com\t{URL}\n")
    assert seed[6:10] == ("ada king", "acme", "Kenya", None)


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("language,sourcecountry", "Arabic,Egypt", ("ar", "EG")),
        ("Language,source_country", "Norwegian,UNKNOWN", ("no", None)),
        ("lang,outlet_country", "pt-BR,CH", ("pt", "CH")),
        ("lang,source_country", "Bengali,CH", ("bn", None)),
        ("language,country", "Klingonese,Kenya", (None, None)),
        ("text_hash,language,seed_language", "1,de,", (None, None)),
        ("MentionDocTranslationInfo", "srclc:ger;eng:GT", ("de", None)),
    ],
)
def test_a_tables_language_and_outlet_country(tmp_path, header, cells, expected):
    (seed,), _ = read(tmp_path, f"url,{header}\n{URL},{cells}\n")
    assert (seed.seed_language, seed.seed_country) == expected


def test_an_ambiguous_code_stops_a_filter_on_it(tmp_path):
    with pytest.raises(UserError, match="outlet_country_iso"):
        read(tmp_path, f"url,source_country\n{URL},CH\n", outlet_country="China")


@pytest.mark.parametrize("row", [event, lambda url, place, code: feed.row(url, places=f"4#{place}#{code}#X##1#2#3#4")])
@pytest.mark.parametrize(
    ("country", "taken"),
    [("Gaza", [0, 1, 2]), ("Israel", [0, 1, 3]), ("Palestine", [0, 1, 2, 4]), ("West Bank", [4]), ("Serbia", [6, 7])],
)
def test_gaza_and_serbias_towns_are_not_missed(tmp_path, row, country, taken):
    places = [
        ("Gaza, Israel (general), Israel", "IS"),
        ("Khan Yunis, Israel (general), Israel", "IS"),
        ("Gaza Strip", "GZ"),
        ("Jerusalem, Israel (general), Israel", "IS"),
        ("Nablus, West Bank (general), West Bank", "WE"),
        ("Gaza, Gaza, Mozambique", "MZ"),
        ("Belgrade, Serbia (general),", "RB"),
        ("Serbia", "RI"),
    ]
    found, _ = read(tmp_path, "".join(row(f"{URL}{n}", *place) for n, place in enumerate(places)), country=country)
    assert [(seed.url, seed.gdelt_places) for seed in found] == [(f"{URL}{n}", places[n][0]) for n in taken]


@pytest.mark.parametrize(
    ("header", "meaning"), [("sourcecountry", "outlet's"), ("ActionGeo_CountryCode", "mentions"), ("country", "own")]
)
def test_the_plan_can_say_what_a_country_was_taken_as(tmp_path, header, meaning):
    found, wanted = read(tmp_path, f"url,{header}\n{URL},KE\n", country="Kenya")
    assert len(found) == 1
    assert meaning in wanted.misses.meaning_of_country()


def test_countries_as_r_and_the_world_bank_name_them(tmp_path):
    names = {"Myanmar (Burma)": "MM", "Hong Kong SAR China": "HK", "Macao SAR, China": "MO", "Congo, Rep.": "CG"}
    names |= {"Congo, Dem. Rep.": "CD", "St. Vincent & Grenadines": "VC"}
    found, _ = read(tmp_path, "url,outlet_country\n" + "".join(f'{URL},"{name}"\n' for name in names))
    assert [seed.seed_country for seed in found] == list(names.values())
