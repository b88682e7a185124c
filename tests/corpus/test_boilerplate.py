import json
import random
from dataclasses import replace

import pytest

from gdelt_scraper import Corpus
from gdelt_scraper.corpus.boilerplate.listing import list_boilerplate
from gdelt_scraper.corpus.export.data_set import export
from gdelt_scraper.corpus.export.verify import verify
from gdelt_scraper.corpus.stories import find_stories
from gdelt_scraper.store import database
from gdelt_scraper.store.reading import Selection
from tests import corpora

PLEA = "Our work depends on readers like you, so please give what you can today."


def trimmed_rows(path, **filters):
    return Corpus(path).to_pandas(no_boilerplate=True, **filters).to_dict("records")


def words(name, count=40):
    draw = random.Random(str(name))
    return " ".join("".join(draw.choices("bcdfgklmnprstaeiou", k=6)) for _ in range(count))


def story(name, length=4):
    return [words((name, number)) for number in range(length)]


def build(path, texts, headlines=None):
    """`texts` are lists of paragraphs, by URL or in a list. The usual headline is a text's first words."""
    by_url = texts if isinstance(texts, dict) else {corpora.url_of(n): text for n, text in enumerate(texts)}
    with database.opened(path, create=True) as db:
        for number, (url, paragraphs) in enumerate(by_url.items()):
            headline = headlines[number] if headlines else paragraphs[0][:34]
            corpora.store(db, url, replace(corpora.article(url, "\n\n".join(paragraphs)), headline=headline))
    return path


def listed(path, *sites):
    return {one.text: (one.stories, one.articles) for one in list_boilerplate(path, sites)}


def trimmed(path, **filters):
    rows = trimmed_rows(path, **filters)
    return [row["full_text"].split("\n\n") for row in rows]


def test_a_plea_is_listed_and_left_out_and_the_stored_text_stays(project):
    build(project.db, [[*story(n), PLEA.upper() if n == 3 else PLEA] for n in (1, 2, 3, 1)])
    stored = project.texts()
    assert f"3 stories (4 articles) on site.example: {PLEA}" in project.run("boilerplate").out
    (found,) = json.loads(project.run("boilerplate", "--json", "--site", "site.example").out)["paragraphs"]
    assert found == {"site": "site.example", "stories": 3, "articles": 4, "text": PLEA, "example": corpora.url_of(0)}
    assert "left out of 4 texts" in project.run("export", "a.jsonl", "--no-boilerplate", "--no-text").out
    manifest = project.folder / "a.jsonl"
    assert {json.loads(line)["word_count"] for line in manifest.read_text().splitlines()} == {160}
    assert {one.comparison for one in verify(project.db, str(manifest))} == {"identical"}
    frame = Corpus(project.db).to_pandas(no_boilerplate=True)
    assert list(frame.full_text) == ["\n\n".join(story(n)) for n in (1, 2, 3, 1)]
    assert project.texts() == stored


BODY = story("body", 8)
UPDATES = {
    "copies": [BODY] * 3,
    "growing": [BODY[:1], BODY[:3], BODY + story("more", 20)],
    "new leads": [[words(n), *BODY] for n in range(3)],
    "new endings": [[*BODY[:2], words(n)] for n in range(3)],
    "edited": [[f"{text} {n}" for text in BODY] + [PLEA] for n in range(3)],
    "drifting": [BODY[:1] + story("drift", 20)[2 * n : 3 * n + 5] for n in range(5)],
}


@pytest.mark.parametrize("versions", UPDATES.values(), ids=UPDATES)
def test_an_updated_story_keeps_its_text(tmp_path, versions):
    path = build(tmp_path / "a.db", versions, [words(("headline", n), 6) for n in range(len(versions))])
    assert listed(path) == {}
    assert trimmed(path) == versions


@pytest.mark.parametrize(("count", "own", "shared"), [(12, 1, 8), (3, 5, 3), (3, 1, 2)])
def test_shared_paragraphs_that_speak_of_the_headlines_are_the_story(tmp_path, count, own, shared):
    versions = [[*story(n, own), *BODY[:shared]] for n in range(count)]
    assert listed(build(tmp_path / "a.db", versions, [f"{BODY[0][:20]} {words(n, 2)}" for n in range(count)])) == {}


def test_a_story_that_is_mostly_rewritten_under_its_headline_is_one(tmp_path):
    versions = [[*story(n), *BODY[:2]] for n in range(3)]
    assert listed(build(tmp_path / "a.db", versions, ["What we know so far"] * 3)) == {}


@pytest.mark.parametrize(("count", "length"), [(3, 1), (3, 3), (8, 6)])
def test_a_long_plea_is_found_though_it_made_one_story_of_the_briefs(tmp_path, count, length):
    plea = [words(("plea", n), 300 // length) for n in range(length)]
    path = build(tmp_path / "a.db", [[words(n), *plea] for n in range(count)])
    assert find_stories(path).stories == 1
    assert listed(path) == dict.fromkeys(plea, (count, count))
    assert trimmed(path) == [[words(n)] for n in range(count)]


def test_short_lines_go_only_with_what_follows_them_and_numbers_differ(tmp_path):
    def own(n):
        return [words(n), "Yes.", "Background", *story(n), f"The index closed at {n} points on Friday, traders said."]

    path = build(tmp_path / "a.db", [[*own(n), "Support us", PLEA, "Thank you"] for n in range(4)])
    assert trimmed(path) == [own(n) for n in range(4)]


def test_a_script_without_spaces(tmp_path):
    plea, draw = "请下载我们的应用程序，阅读更多新闻。", random.Random(1)
    texts = ["".join(chr(draw.randrange(0x4E00, 0x5E00)) for _ in range(170)) for _ in range(3)]
    path = build(tmp_path / "a.db", [[text[:85], plea, text[85:]] for text in texts])
    assert [row["word_count"] for row in trimmed_rows(path)] == [100] * 3


def test_subdomains_are_one_site_and_neither_order_nor_selection_matters(tmp_path):
    hosts = ["de.a.example", "www.a.example", "a.example", "b.example", "c.example"]
    texts = {f"http://{host}/{n}": [*story(n), PLEA] for n, host in enumerate(hosts)}
    path, other = build(tmp_path / "a.db", texts), build(tmp_path / "b.db", dict(reversed(texts.items())))
    assert list_boilerplate(path) == list_boilerplate(other)
    assert listed(path, "de.a.example") == {PLEA: (3, 3)}
    assert listed(path, "b.example") == listed(path, "fr.a.example") == {}
    assert trimmed(path, site=["de.a.example", "b.example"]) == [story(0), [*story(3), PLEA]]


def test_no_text_is_left_empty(tmp_path, caplog):
    path = build(tmp_path / "a.db", [[PLEA], *([*story(n), PLEA] for n in range(3))])
    assert trimmed(path) == [[PLEA], *map(story, range(3))]
    assert corpora.url_of(0) in caplog.text
    assert f"  {corpora.url_of(0)}" in export(path, tmp_path / "a.csv", Selection(), with_boilerplate=False).notes
