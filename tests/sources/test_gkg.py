import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gdelt_scraper.errors import OverLimitError, UserError
from gdelt_scraper.sources.files import SeedFile
from gdelt_scraper.sources.gkg import records as gkg
from gdelt_scraper.sources.gkg.records import BadRowError, Count, Flag, Place, Theme, Tone, parse_line
from tests.feed import BERLIN, row

URL = "https://post.example/a"


def record(**cells):
    return parse_line(row(URL, **cells).encode())[0]


def read(tmp_path, content):
    (path := tmp_path / "a.gkg.csv").write_bytes(content.encode("latin-1"))
    return list(gkg.read_records(SeedFile(path)))


def test_a_row_gives_typed_fields():
    extras = '<PAGE_TITLE>"Tax" &amp; spend</PAGE_TITLE>'
    found = record(c5="KILL#4#people#1#Germany#GM#GM#51#9#GM;", c11="ada king;bo li", c13="senate", c26=extras)
    assert found.themes == [Theme("TAX", 10), Theme("PROTEST", 50), Theme("TAX", 90)]
    assert found.places == [Place(4, "Berlin, Berlin, Germany", "GM", "GM16", 52.5, 13.4, 120)]
    assert found.tone == Tone(-2.5, 1.5, 4, 5.5, 20, 0.5, 300)
    assert found.counts == [Count("KILL", 4, "people", "GM")]
    assert (found.persons, found.organisations, found.title) == (["ada king", "bo li"], ["senate"], '"Tax" & spend')
    assert not found.flags


def test_small_faults_keep_the_row():
    found = record(themes="", tone="n/a", places=f"4#Nowhere#XX;4#Off#XX#a#b#north#1#2#3;{BERLIN};1#Sea#OS#OS####OS#5")
    assert found.flags == {Flag.NO_THEMES, Flag.BAD_TONE}
    assert (found.tone.tone, found.seed().tone_scores) == (0.0, None)
    assert [(place.country, place.latitude) for place in found.places] == [("GM", 52.5), ("OS", None)]
    assert record(c2="2").seed() is None


def test_bad_rows_are_skipped_with_a_structured_warning(tmp_path, caplog):
    found = read(tmp_path, row(URL, c11="ren\xe9") * 18 + "a\tb\n" + row(URL, date="soon"))
    assert len(found) == 18
    file = str(tmp_path / "a.gkg.csv")
    assert [entry.details for entry in caplog.records] == [
        {"file": file, "line": 19, "fault": "columns", "expected": 27, "actual": 2},
        {"file": file, "line": 20, "fault": "date", "expected": "YYYYMMDDHHMMSS", "actual": "soon"},
    ]


def test_over_a_tenth_of_bad_rows_is_an_error_that_names_the_file(tmp_path):
    with pytest.raises(UserError, match=r"a\.gkg\.csv: 2 of 10"):
        read(tmp_path, row(URL) * 8 + "junk\n" * 2)


def test_a_file_past_the_limit_is_refused_and_the_others_load(project):
    with (huge := project.folder / "a.gkg.csv").open("wb") as file:
        file.truncate(gkg.MAX_FILE_BYTES + 1)
    with pytest.raises(OverLimitError):
        next(gkg.read_records(SeedFile(huge)))
    (project.folder / "b.gkg.csv").write_text(row(URL))
    assert "a.gkg.csv is refused" in project.crawl("gkg=*.gkg.csv", "limit=0").err
    assert project.endings() == {URL: "pending"}


def test_version_1_gives_each_url(tmp_path):
    header = "DATE\tNUMARTS" + "\tX" * 9 + "\n"
    old = f"20200705\t2\t\tTAX;\t1#Kenya#KE#KE#1#38#KE\t\t\t1,2,3,4,5,6\t\ta;b\t{URL}<UDIV>{URL}2\n"
    found = read(tmp_path, header + old)
    assert [(r.url, r.date, *r.countries()) for r in found] == [(URL + n, "2020-07-05", "KE") for n in ("", "2")]


CELL = st.binary(max_size=30) | st.text("0123456789#;,.-einfa²", max_size=40).map(str.encode)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.binary() | st.lists(CELL, min_size=25, max_size=25).map(lambda c: b"\t".join([b"1", b"20240301", *c])))
def test_no_line_crashes_the_parser(line):
    try:
        found = parse_line(line)
    except BadRowError as error:
        assert error.details["fault"] in ("columns", "date")
        return
    for entry in found:
        assert isinstance(entry.tone, Tone)
        assert all(isinstance(part, list) for part in (entry.themes, entry.places, entry.counts, entry.persons))
        assert all(abs(place.latitude or 0) <= 90 and abs(place.longitude or 0) <= 180 for place in entry.places)


TONES = st.lists(st.floats(-100, 100), min_size=7, max_size=7)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(CELL.filter(lambda cell: b"\t" not in cell), min_size=22, max_size=22), st.none() | TONES)
def test_junk_in_other_columns_never_costs_the_seed_and_only_a_real_tone_is_kept(junk, scores):
    cells = [b"1", b"20240301", b"1", b"post.example", URL.encode(), *junk]
    tone = ",".join(map(str, scores)) if scores else None
    cells[15] = tone.encode() if tone else cells[15] + b"?"
    (entry,) = parse_line(b"\t".join(cells))
    seed = entry.seed()
    assert (seed.url, seed.publish_date, seed.tone_scores) == (URL, "2024-03-01", tone)
    assert (Flag.BAD_TONE in entry.flags) == (tone is None)
