import gzip
import shutil

from demo import pages
from demo.web import Reply
from gdelt_scraper.items import Page
from gdelt_scraper.store.kept import pages as kept

EVERYTHING = "SELECT article_id, url, full_text, headline, word_count, text_hash, captured_at FROM articles"


def test_reextract_restores_spoilt_texts_with_the_server_stopped_and_the_files_moved(project, web, articles):
    german = pages.article(1).replace("<p>", "<p>Grüße. ", 1).encode("latin-1")
    latin = web.add("de.example/a", Reply(german, content_type="text/html; charset=iso-8859-1"))
    project.crawl(project.seeds([*articles(8, sites=2), latin]))
    web.stop()
    before = project.sql(EVERYTHING)
    project.sql("UPDATE articles SET full_text = 'spoilt', word_count = 1")
    assert "9 updated" in project.run("reextract", "--dry-run").out
    assert set(project.texts().values()) == {"spoilt"}
    (project.folder / "moved").mkdir()
    for path in project.folder.glob("articles*"):
        shutil.move(path, project.folder / "moved")
    project.run("reextract", "--db", "moved/articles.db")
    assert project.sql(EVERYTHING, db="moved/articles.db") == before


def test_reextract_adds_pages_that_now_pass_and_removes_only_on_request(project, web):
    brief, long = web.add("a.example/brief", pages.article(1, 2)), web.add("a.example/long", pages.article(2, 9))
    project.crawl(project.seeds([brief, long]), GDELT_MIN_TEXT_LENGTH=1000)
    assert project.endings() == {brief: "too_short", long: "success"}
    assert "1 added" in project.run("reextract").out
    assert f"Now fails: article 2, {brief}: too_short" in project.run("reextract", "-sGDELT_MIN_TEXT_LENGTH=1000").out
    assert project.count() == 2
    project.run("reextract", "--remove", "-sGDELT_MIN_TEXT_LENGTH=1000")
    assert (project.endings()[brief], list(project.texts())) == ("too_short", [long])
    shutil.rmtree(project.folder / "articles-pages")
    assert "missing or damaged" in project.run("reextract", "--remove", status=1).err
    assert project.count() == 1


def test_no_cookie_or_credential_is_kept(project, web):
    url = web.add("a.example/a", Reply(pages.article(1), headers={"Set-Cookie": "session=hush"}))
    project.crawl(project.seeds([url.replace("//", "//me:hush@")]), GDELT_WARC_DIR="elsewhere")
    (file,) = (project.folder / "elsewhere").iterdir()
    assert pages.headline(1).encode() in (content := gzip.decompress(file.read_bytes()))
    assert b"hush" not in content
    assert "1 unchanged" in project.run("reextract").out


def test_keeping_pages_can_be_turned_off(project, articles):
    project.crawl(project.seeds(articles(1)), GDELT_KEEP_PAGES=False)
    assert not (project.folder / "articles-pages").exists()
    assert "no kept pages" in project.run("reextract", status=1).err


def test_a_new_file_starts_at_the_limit_and_each_page_reads_back(tmp_path, monkeypatch):
    monkeypatch.setattr(kept, "MAX_FILE_BYTES", 1500)
    keeper = kept.PageKeeper(tmp_path, "run")
    originals = [Page("seed", f"http://a.example/{n}", pages.article(n).encode(), "text/html") for n in range(5)]
    places = [keeper.keep(page) for page in originals]
    keeper.close()
    assert len({place.file for place in places}) == 3
    assert [kept.read_page(tmp_path, "seed", place) for place in places] == originals
