"""Follows a replication package's README in a fresh folder."""

import re
import shlex
import shutil
from datetime import datetime

import pytest

from demo import ngrams, pages
from demo.web import Reply
from gdelt_scraper.text import hash_text
from tests.corpus.test_package import all_in, faults_in, rows_in
from tests.crawls.test_archive import StandInArchive
from tests.harness import AUTHORITY, Project
from tests.proxy import Proxy

SEED_COLUMNS = """source seen_at tone gdelt_tone gdelt_themes outlet outlet_country seed_language gdelt_persons
    gdelt_places""".split()
PAGE_COLUMNS = ["text_hash", "headline", "publish_date", "date_source", "language", "flags", "fetched_via"]
HEADER = "url,date,themes,tone,title,language,persons,locations"
FACTS = '2024-03-02T12:00:00Z,WATER;TAX,"-1.5,2,3.5",Quiz night,German,ann lee,"4#Nairobi, Kenya#KE#KE05#1#2#3"'
CREDIT = "The council's clerk also told the hearing that the figures would be checked again in the spring."


def commands_in(readme):
    return [
        shlex.split(line) for block in re.findall("```sh\n(.*?)```", readme, re.DOTALL) for line in block.splitlines()
    ]


@pytest.fixture
def follow(project, tmp_path_factory):
    """Runs each of the program's commands. Its only additions lead to the made-up sites, and spare us the waits."""
    colleague = Project(tmp_path_factory.mktemp("colleague"))

    def follow(**settings):
        shutil.copytree(project.folder / "study", colleague.folder, dirs_exist_ok=True)
        more = [f"-s{name}={value}" for name, value in (AUTHORITY.settings | {"DOWNLOAD_DELAY": 0} | settings).items()]
        said = {}
        for program, *words in commands_in((colleague.folder / "README.md").read_text(encoding="utf-8")):
            if program == "gdelt-scraper":
                said[words[0]] = colleague.run(*words, *more * (words[0] == "crawl")).out
        return said, rows_in(colleague.folder / "articles.csv")

    yield follow
    colleague.stop_all()


def assert_same(rebuilt, studied):
    assert [{name: row[name] for name in studied[0] if name != "description"} for row in rebuilt] == [
        {name: cell for name, cell in row.items() if name != "description"} | {"extraction_ts": new["extraction_ts"]}
        for row, new in zip(studied, rebuilt, strict=True)
    ]
    for name in (*SEED_COLUMNS, *PAGE_COLUMNS):
        assert [row[f"{name}_article"] for row in rebuilt] == [row[name] for row in studied], name


def with_credit(seed):
    first, *others = pages.story(seed)
    story = f'{pages.as_html([first])}<p class="c">{CREDIT}</p>{pages.as_html(others)}'
    return pages.page(title := pages.headline(seed), f"<article><h1>{title}</h1>{story}</article>", pages.markup(title))


def test_a_sample_of_stories_from_chosen_countries_is_rebuilt(project, web, articles, follow):
    copies = [web.add(f"site0.example/copy-{n}", pages.article("site0")) for n in range(2)]
    *dated, undated = [*articles(9, sites=3), *copies, *articles(1, name="undated")]
    project.crawl(project.seeds([*(f"{url},{FACTS}" for url in dated), undated], HEADER), "limit=0")
    (project.folder / "mine.csv").write_text(
        "domain,country\nsite0.example,Switzerland\nsite1.example,Georgia\nundated0.example,Georgia"
    )
    project.run("outlets", "mine.csv")
    project.run("sample", "4", "--by", "site")
    project.crawl()
    project.run("exclude", dated[1], "--why", "an advert")
    project.run("stories")
    filters = ["--in-sample", "--outlet-country", "CH,GE", "--one-per-outlet", """--match=-the OR "it's" OR zebra*"""]
    project.run("export", "studied.csv", *filters)
    project.run("package", "study/", *filters)
    studied = rows_in(project.folder / "studied.csv")
    assert {row["sample_weight"] for row in studied} == {"1.0", "1.25"}
    assert undated in [row["url"] for row in studied]

    said, rebuilt = follow()
    assert said["verify"] == f"{len(studied)} identical, 0 changed, 0 missing\n"
    assert_same(rebuilt, studied)
    assert faults_in(project.folder / "study") == []


def test_runs_with_different_settings_the_archive_and_the_ngrams_are_rebuilt(project, web, follow):
    early, late, redone = (
        web.add(place, with_credit(place)) for place in ("a.example/1", "a.example/2", "b.example/1")
    )
    brief = web.add("c.example/1", pages.article("brief", 1))
    archived, rebuilt_text = (web.add(f"gone.example/{n}", Reply(status=404)) for n in range(2))
    (archive := StandInArchive(web)).capture(archived, pages.article("archived"))
    ngrams.publish(web, datetime(2024, 3, 2, 12), {rebuilt_text: " ".join(pages.story("ngrams"))})
    elsewhere = {"GDELT_ARCHIVE_URL": archive.url, "GDELT_NGRAMS_URL": web.url(ngrams.FOLDER)}
    (project.folder / "a.toml").write_text("""["a.example"]\nremove = ['p[class="c"]']""")
    (project.folder / "b.toml").write_text("""["b.example"]\nbody = "article"\nremove = ".c" """)

    def crawl(urls, *arguments, **settings):
        project.crawl(project.seeds([f"{url},{FACTS}" for url in urls], HEADER), *arguments, **settings)

    crawl([early, redone, archived, rebuilt_text], "archive=yes", "ngrams=yes", **elsewhere)
    crawl([late, brief], GDELT_SITE_RULES="a.toml", GDELT_MIN_TEXT_LENGTH=100, GDELT_EXTRACTORS="trafilatura")
    project.run("reextract", "--site", "b.example", "-s", "GDELT_SITE_RULES=b.toml")
    assert [CREDIT in project.texts()[url] for url in (early, late, redone)] == [True, False, False]
    project.run("export", "studied.csv")
    project.run("package", "study")
    readme = (project.folder / "study" / "README.md").read_text()
    assert readme.count("gdelt-scraper crawl") == 2
    assert "1 article came from a web archive" in readme and "1 article came from GDELT's Web NGrams" in readme

    said, rebuilt = follow(**elsewhere)
    assert said["verify"] == "6 identical, 0 changed, 0 missing\n"
    assert_same(rebuilt, rows_in(project.folder / "studied.csv"))
    assert faults_in(project.folder / "study") == []


def test_what_a_rebuild_cannot_give_is_said_and_then_found(project, web, articles, follow):
    same, edited = articles(2)
    project.crawl(project.seeds([same, edited]))
    (project.folder / "saved.html").write_text(pages.article("saved"))
    (project.folder / "saved.csv").write_text(f"url,path\n{web.url('saved.example/story')},saved.html")
    project.run("import", "saved.csv")
    project.run("package", "study")
    assert "1 article came from pages that the authors had saved" in (project.folder / "study/README.md").read_text()
    web.add("site0.example/story-1", pages.article("site1").replace("</p>", " Updated.</p>", 1))

    said, rebuilt = follow()
    assert said["verify"].endswith("Nearly the same: 1 of 1 changed text\n1 identical, 1 changed, 1 missing\n")
    is_same = {row["url"]: row["text_hash"] == hash_text(row["full_text"]) for row in rebuilt}
    assert is_same == {same: True, edited: False}


def test_nothing_private_gets_in_and_no_rudeness_is_passed_on(project, plain_web):
    urls = [plain_web.add(f"a.example/{n}", pages.article(n)).replace("://", "://ann:SECRET@") for n in range(2)]
    urls.append(plain_web.add("b.example/1?token=SECRET", pages.article("b")))
    (home := project.folder / "SECRET").mkdir()
    (home / "seeds.csv").write_text("\n".join(["url,note", *(f"{url},SECRET" for url in urls)]))
    (home / "rules.toml").write_text('["a.example"]\nremove = ".promo"')
    with Proxy("127.0.0.1", "ann", "SECRET", upstream_port=plain_web.port) as proxy:
        (home / "proxies.txt").write_text(str(proxy))
        paths = {"JOBDIR": "job", "GDELT_WARC_DIR": "warc", "GDELT_SITE_RULES": "rules.toml"}
        paths["ROTATING_PROXY_LIST_PATH"] = "proxies.txt"
        addresses = ("GDELT_ARCHIVE_URL", "GDELT_BASE_URL", "GDELT_NGRAMS_URL", "GDELT_REDIS_URL")
        project.crawl(
            f"csv={home}/seeds.csv",
            **{name: home / file for name, file in paths.items()},
            **dict.fromkeys(addresses, f"http://ann:SECRET@127.0.0.1:{plain_web.port}/SECRET"),
            USER_AGENT="study (SECRET@university.example)",
            GDELT_API_TOKEN="SECRET",
            ROBOTSTXT_OBEY=False,
            GDELT_DOMAIN_DELAYS='{"b.example": 9, "a.example": 0.1}',
        )
        proxy.shutdown()
    project.run("exclude", urls[0], "--why", f"listed in {home}/adverts.csv")
    project.sql("ALTER TABLE articles ADD COLUMN note TEXT DEFAULT 'SECRET'")
    project.sql("UPDATE articles SET description = 'SECRET', tags = json_array('News', substr(full_text, 1, 99))")
    project.run("package", "study")

    everything = all_in(project.folder / "study")
    assert "SECRET" not in everything and str(project.folder) not in everything
    assert not any(
        paragraph[:80] in everything for text in project.texts().values() for paragraph in text.split("\n\n")
    )
    readme = (project.folder / "study" / "README.md").read_text()
    (crawl,) = (" ".join(words) for words in commands_in(readme) if "crawl" in words)
    assert '"b.example": 9' in crawl and '"wsj.com": 6' in crawl
    assert not re.search("ROBOTSTXT|DOWNLOAD_DELAY|a.example", crawl)
    assert "did not consult robots.txt" in readme and "taken out of the URL of 2 articles" in readme
