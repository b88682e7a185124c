"""How `verify` tells which changed texts are nearly the same."""

import json
import random

import pandas
import pytest

from demo import pages
from gdelt_scraper.corpus.export.fingerprint import are_nearly_same, fingerprint_of, is_fingerprint
from gdelt_scraper.store import database
from tests import corpora
from tests.corpus.test_data_sets import exported, run

# Published manifests hold such values. If one changes, the fingerprint needs a new version.
KNOWN = {
    "A climate fund opens in May.": "v1-6-70e942f0da5e7e9c5d6f9fbe2be83b6d73c7eacb44fb7e0031a0bbd5cf30f244",
    "新iPhone在洪水中丢失。": "v1-8-c237f2dd9e482dfded5fb7c0a043a86c74d276f8a4784eda18c518f2fcd057a8",
    "किसानों की ज़मीन": "v1-3-f5549586295766722f948f2d42f46e0175acae1dd01179e1b37ea91423be3892",
}
LETTERS = {"latin": "abcdefghijklmnop", "hindi": "कखगचजतदनपमािीुे", "thai": "กขคงจชดตทนบปมยรลวสอะาิีุเ"}
LETTERS["chinese"] = "".join(map(chr, range(0x4E00, 0x5000)))


def made_up(script, seed, count=400):
    draw, gap = random.Random(seed), " " * (script in ("latin", "hindi"))
    return ["".join(draw.choices(LETTERS[script], k=2 if script == "chinese" else 4)) + gap for _ in range(count)]


def is_near(one, other):
    return are_nearly_same(fingerprint_of("".join(one)), fingerprint_of("".join(other)))


@pytest.mark.parametrize("text", KNOWN)
def test_a_fingerprint_never_changes(text):
    assert fingerprint_of(text) == KNOWN[text]


@pytest.mark.parametrize("script", LETTERS)
@pytest.mark.parametrize("count", [50, 400, 5000])
def test_a_small_edit_is_nearly_the_same_and_half_a_story_is_not(script, count):
    words, others = made_up(script, 1, count), made_up(script, 2, count)
    half = count // 2
    assert is_near(words, [others[n] if n % 100 == 20 else word for n, word in enumerate(words)])
    assert is_near(words, words + others[: count // 20])
    assert not any(is_near(words, other) for other in (words[:half], words[:half] + others[half:], others))


@pytest.mark.parametrize(("letters", "mark"), [("ཀཁགངཅཆཇཉཏཐདན", "་"), ("ሀለሐመሠረሰቀበተነአ", "፡")])
def test_tibetan_and_ethiopic_marks_part_words_as_spaces_do(letters, mark):
    draw = random.Random(1)
    words = ["".join(draw.choices(letters, k=3)) + mark for _ in range(400)]
    assert is_near(words, words[:200] + words[201:])


def test_half_of_a_text_that_repeats_itself_is_not_nearly_the_same():
    assert not is_near("Prices rose again. " * 40, "Prices rose again. " * 20)


def test_letter_case_spacing_and_quotation_marks_do_not_count():
    assert fingerprint_of("“It’s Café\n\nnews”") == fingerprint_of('"it\'s cafe\u0301 NEWS"')


@pytest.mark.parametrize("text", ["", "…", "1"])
def test_the_shortest_texts_have_one(text):
    assert is_fingerprint(fingerprint_of(text))


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    corpora.make(path := tmp_path / "articles.db", range(3))
    return path


def change_texts(corpus):
    with database.opened(corpus) as db:
        db.execute("UPDATE articles SET full_text = full_text || ' Updated at noon.' WHERE article_id = 1")
        db.execute("UPDATE articles SET full_text = ? WHERE article_id = 2", (" ".join(pages.story("other")),))


@pytest.mark.parametrize("name", ["m.csv", "m.jsonl", "m.xlsx", "m.parquet"])
def test_a_text_that_is_nearly_the_same_still_counts_as_changed(corpus, name):
    run("export", name, "--no-text", "--no-boilerplate")
    change_texts(corpus)
    assert run("verify", name) == "Nearly the same: 1 of 2 changed texts\n1 identical, 2 changed, 0 missing"
    said = json.loads(run("verify", name, "--json", "--list", "nearly_same", "--list", "changed"))
    urls = {"nearly_same": [corpora.url_of(0)], "changed": [corpora.url_of(0), corpora.url_of(1)]}
    assert said == {"identical": 1, "changed": 2, "missing": 0, "nearly_same": 1, "urls": urls}


def test_only_a_manifest_has_the_fingerprint_and_has_it_last(corpus):
    assert list(exported("--no-text", "--include-lost")[0])[-2:] == ["sample_weight", "text_fingerprint"]
    assert "text_fingerprint" not in exported()[0]


@pytest.mark.parametrize(
    "edit",
    [
        lambda frame: frame.drop(columns="text_fingerprint"),
        lambda frame: frame.assign(text_fingerprint=frame.text_fingerprint.str.replace("v1", "v2")),
        lambda frame: frame.assign(text_fingerprint=frame.text_fingerprint.str[:-1]),
    ],
    ids=["of an earlier release", "of a later release", "cut"],
)
def test_a_manifest_without_our_fingerprints_gets_the_output_of_earlier_releases(corpus, edit, caplog):
    run("export", "m.csv", "--no-text")
    edit(pandas.read_csv("m.csv")).to_csv("m.csv")
    assert json.loads(run("verify", "m.csv", "--json")) == {"identical": 3, "changed": 0, "missing": 0}
    change_texts(corpus)
    assert json.loads(run("verify", "m.csv", "--json")) == {"identical": 1, "changed": 2, "missing": 0}
    assert run("verify", "m.csv") == "1 identical, 2 changed, 0 missing"
    assert caplog.text.count("Cannot tell how much differs in 2 changed texts") == 2


def test_the_count_is_unknown_once_a_changed_text_lacks_its_fingerprint(corpus):
    run("export", "m.csv", "--no-text")
    frame = pandas.read_csv("m.csv").iloc[:, ::-1]
    frame.loc[1, "text_fingerprint"] = None
    frame.to_csv("m.csv")
    assert json.loads(run("verify", "m.csv", "--json"))["nearly_same"] == 0
    change_texts(corpus)
    assert json.loads(run("verify", "m.csv", "--json"))["nearly_same"] is None
    assert run("verify", "m.csv").startswith("Nearly the same: 1 of 1 changed text that could be compared\n")


def test_a_joined_tables_fingerprint_is_not_taken_for_ours(corpus):
    run("export", "m.csv", "--no-text")
    run("export", "joined.csv", "--join", "m.csv")
    change_texts(corpus)
    assert "nearly_same" not in json.loads(run("verify", "joined.csv", "--json"))
