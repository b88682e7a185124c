"""The sheet in a real browser."""

import csv
import json
import subprocess
import sys
from contextlib import closing

import pytest
from playwright.sync_api import expect, sync_playwright

from demo import pages
from gdelt_scraper.corpus.audit.marks import record_marks
from gdelt_scraper.corpus.audit.sheet import write_sheet
from gdelt_scraper.store import database
from gdelt_scraper.store.reading import Selection
from tests import corpora
from tests.corpus.audit.test_direction import ARABIC
from tests.harness import ROOT


@pytest.fixture
def browser(chromium):
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        yield browser


@pytest.fixture
def path(tmp_path):
    corpora.make(tmp_path / "articles.db", range(4))
    return tmp_path / "articles.db"


def new_sheet(path):
    write_sheet(path, sheet := path.with_name("sheet.html"), Selection(), 100, 1)
    return sheet


def opened(context, sheet):
    tab = context.new_page()
    tab.goto(sheet.as_uri())
    return tab


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def saved_marks(tab):
    with tab.expect_download() as download:
        tab.click("#save")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return [row["mark"] for row in csv.DictReader(file)]


def sheet_of(tmp_path, text, html, headline="A headline"):
    path, url = tmp_path / "articles.db", corpora.url_of(0)
    with database.opened(path, create=True) as db, closing(corpora.begin(db, path)) as keeper:
        article = corpora.article(url, text)
        article.headline = headline
        corpora.store(db, url, article, [keeper.keep(corpora.page(url, html))])
    return new_sheet(path)


def restless_page(url, at):
    head = f"""<meta http-equiv="refresh" content="0;url={at}refresh"><base href="{at}">
        <link rel="prefetch" href="{at}prefetch"><link rel="preconnect" href="{at}">
        <link rel="stylesheet" href="{at}css">
        <style>@import "{at}import";</style><script>top.ran = true; fetch("{at}fetch")</script>"""
    body = f"""<img src="{at}img" onerror="top.ran = true"><iframe src="{at}frame"></iframe><embed src="{at}embed">
        <video poster="{at}poster" src="{at}video"></video><svg><image href="{at}svg"/></svg>
        <p style="background: url({at}style)"><a href="{at}link" ping="{at}ping">A link</a></p>
        <noscript><img src="{at}noscript"></noscript><script src="{at}script"></script>"""
    story = "".join(f"<p>{paragraph}</p>" for paragraph in pages.story(url))
    return f"<html><head>{head}</head><body>{body}{story}</body></html>"


def test_the_sheet_is_marked_by_keyboard_and_loads_nothing(tmp_path, chromium, plain_web):
    path, at = tmp_path / "articles.db", plain_web.url("127.0.0.1/")
    markup = f'</script><img src="{at}text"><script>top.ran = true</script> &amp; <!--'
    with database.opened(path, create=True) as db, closing(corpora.begin(db, path)) as keeper:
        for url in (f'http://site.example/{number},"é"' for number in range(4)):
            article = corpora.article(url, "\n\n".join([*pages.story(url), markup]))
            article.headline = markup
            corpora.store(db, url, article, [keeper.keep(corpora.page(url, restless_page(url, at)))])
    urls = write_sheet(path, sheet := tmp_path / "sheet.html", Selection(), 100, 1).urls

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        tab, asked, errors = browser.new_page(), [], []
        tab.on("request", lambda request: asked.append(request.url))
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on("console", lambda message: errors.append(message.text))
        tab.goto(sheet.as_uri())
        kept = tab.frame_locator("#page")
        expect(kept.locator(".stored")).to_have_text(pages.story(urls[0]), timeout=60_000)
        assert tab.text_content("#headline") == markup
        assert tab.text_content("#text").endswith(markup)
        kept.get_by_text("A link").click()  # the keys must work from within the frame too
        for key in ("1", "3", "ArrowLeft", "2", "p", "4"):
            tab.keyboard.press(key)
        assert tab.evaluate("window.ran") is None
        tab.reload()
        expect(tab.locator("#progress")).to_contain_text("4 marked")
        with tab.expect_download() as download:
            tab.keyboard.press("s")
        download.value.save_as(saved := tmp_path / download.value.suggested_filename)

    assert (plain_web.hits, set(asked), errors) == ([], {sheet.as_uri()}, [])
    assert at not in sheet.read_text().replace(f"{at}text", "")
    (audit,) = record_marks(path, saved)
    assert (audit.sample, audit.caveats) == ("4 of 4 articles, seed 1", [])
    with database.read_only(path) as db:
        given = dict(db.execute("SELECT url, mark FROM audit_marks").fetchall())
    assert given == dict(zip(urls, ["whole", "cut", "polluted", "no article"], strict=True))


def test_two_tabs_share_their_marks(path, browser):
    context, sheet = browser.new_context(), new_sheet(path)
    first, second = opened(context, sheet), opened(context, sheet)
    press(first, "1", "2")
    press(second, "ArrowRight", "ArrowRight", "3")
    for tab in (first, second):
        expect(tab.locator("#progress")).to_contain_text("3 marked")
        assert saved_marks(tab) == ["whole", "cut", "polluted", ""]


def test_a_new_sheet_of_the_same_sample_takes_old_marks_only_when_asked(path, browser):
    tab = opened(browser, new_sheet(path))
    press(tab, "1", "2")
    expect(tab.locator("#earlier")).to_be_hidden()
    new_sheet(path)
    tab.reload()
    assert saved_marks(tab) == [""] * 4
    expect(tab.locator("#earlier")).to_contain_text("has marks for 2 of its articles")
    tab.click("#take-over")
    assert saved_marks(tab) == ["whole", "cut", "", ""]


def test_marks_that_an_earlier_releases_sheet_left_in_the_browser_are_offered(path, browser):
    tab = opened(browser, new_sheet(path))
    left = json.dumps({corpora.url_of(0): "cut"})
    tab.evaluate("left => localStorage.setItem(document.body.dataset.sheet, left)", left)
    tab.reload()
    expect(tab.locator("#progress")).to_contain_text("0 marked")
    tab.click("#take-over")
    assert sorted(saved_marks(tab)) == ["", "", "", "cut"]


@pytest.mark.parametrize("has_storage", [True, False])
def test_one_mark_or_all_can_be_cleared(path, browser, has_storage):
    context = browser.new_context()
    if not has_storage:
        context.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw Error() }})")
    tab = opened(context, new_sheet(path))
    press(tab, "1", "2", "3", "ArrowLeft", "0")
    tab.once("dialog", lambda question: question.dismiss())
    tab.click("#clear")
    assert saved_marks(tab) == ["whole", "cut", "", ""]
    tab.once("dialog", lambda question: question.accept())
    tab.click("#clear")
    assert saved_marks(tab) == [""] * 4


def test_a_phone_shows_both_texts_and_marks_by_touch(tmp_path, browser):
    story = [*pages.story(0), "long" * 60]
    table = f"<table><tr><td>Menu</td><td>More</td><td>{pages.as_html(story)}</td><td>Adverts</td></tr></table>"
    sheet = sheet_of(tmp_path, "\n\n".join(story), pages.page("A story", table))
    tab = opened(browser.new_context(viewport={"width": 390, "height": 664}, has_touch=True, is_mobile=True), sheet)
    shaded = tab.frame_locator("#page").locator(".stored").first
    expect(shaded).to_be_in_viewport()
    expect(tab.locator("#text")).to_be_in_viewport()
    assert shaded.bounding_box()["width"] > 280
    assert [frame.evaluate("document.documentElement.scrollWidth <= 390") for frame in tab.frames] == [True, True]
    assert min(button.bounding_box()["height"] for button in tab.locator("#buttons button").all()) >= 44
    tab.locator(".enlarge").last.tap()
    assert tab.locator("#page").bounding_box()["height"] > 400
    tab.tap("[data-mark=cut]")
    assert saved_marks(tab) == ["cut"]


def test_print_has_every_article_and_needs_no_background(path, browser):
    tab = opened(browser, new_sheet(path))
    press(tab, "2")
    assert tab.pdf().count(b"/Type /Page\n") == 4
    tab.emulate_media(media="print")
    articles = tab.locator("#printed > article")
    expect(articles.first).to_contain_text("☒ cut")
    for url in map(corpora.url_of, range(4)):
        article = articles.filter(has_text=url)
        expect(article.locator(".text")).to_have_text("\n\n".join(pages.story(url)))
        expect(article.locator(".stored")).to_have_text(pages.story(url))
        expect(article.locator(".stored").first).to_have_css("text-decoration-line", "underline")
        expect(article.locator(".stored").first).to_have_css("background-color", "rgba(0, 0, 0, 0)")


@pytest.mark.parametrize("declared", ["", 'dir="ltr"', 'style="direction: rtl"'])
def test_an_arabic_story_runs_right_to_left_whatever_its_page_declares(tmp_path, browser, declared):
    story = [f"Reuters {ARABIC}", f"2024: {ARABIC}", "The board will meet again on Monday."]
    paragraphs = "".join(f"<p {declared}><span {declared}>{text}</span></p>" for text in story)
    html = f"<html {declared}><body {declared}><nav>Home</nav>{paragraphs}"
    tab = opened(browser, sheet_of(tmp_path, "\n\n".join(story), html, headline=f"BBC: {ARABIC}"))
    kept = tab.frame_locator("#page")
    for whole in (kept.locator("body"), tab.locator("#headline"), tab.locator("#text")):
        expect(whole).to_have_css("direction", "rtl")
    for shown in (kept.locator(".stored"), tab.locator("#text > div")):
        assert shown.evaluate_all("all => all.map(one => getComputedStyle(one).direction)") == ["rtl", "rtl", "ltr"]


def test_what_could_not_be_placed_is_shown(tmp_path, browser):
    text = "\n\n".join([*pages.story(0), "A line that the page lacks."])
    tab = opened(browser, sheet_of(tmp_path, text, pages.article(0)))
    expect(tab.locator("#note")).to_contain_text("1 of its 6 paragraphs could not be placed")
    expect(tab.locator(".unplaced")).to_have_text(["A line that the page lacks."])
    assert tab.text_content("#text") == text


def test_the_check_of_the_shading_reads_a_folder_of_pages(tmp_path, chromium):
    for number in range(2):
        (tmp_path / f"{number}.html").write_text(pages.article(number))
    command = [sys.executable, "-m", "benchmarks.shading", str(tmp_path), f"--chromium={chromium}"]
    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert output == "2 articles: 2 exact, 0 with a note, 0 wrong\n"


@pytest.mark.parametrize(
    "breaking",
    [
        "",
        "Object.defineProperty(window, 'localStorage', {get() { throw Error() }})",
        "Storage.prototype.setItem = () => { throw Error('full') }",
    ],
)
def test_marks_that_the_browser_cannot_remember_get_a_warning(path, browser, breaking):
    context = browser.new_context()
    context.add_init_script(breaking)
    tab = opened(context, new_sheet(path))
    press(tab, "1")
    assert tab.get_by_text("cannot remember").is_visible() == bool(breaking)


def test_the_keys_work_on_a_keyboard_for_another_script(path, browser):
    tab = opened(browser, new_sheet(path))
    keyboard = tab.context.new_cdp_session(tab)
    # Persian, a Latin letter in the place of W, Arabic, Russian and Hebrew.
    for key, code in [("۲", "Digit2"), ("é", "KeyW"), ("ح", "KeyP"), ("ц", "KeyW"), ("מ", "KeyN")]:
        keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code})
    assert saved_marks(tab) == ["cut", "polluted", "whole", "no article"]


@pytest.mark.parametrize("arabic_lines", [1, 5])
def test_each_line_of_one_element_runs_its_own_way(tmp_path, browser, arabic_lines):
    lines = [f"{number} BBC {ARABIC}." for number in range(arabic_lines)] + ["The board will meet again."] * 3
    html = f"<div><font>{'<br>'.join(lines)}</font></div>"
    tab = opened(browser, sheet_of(tmp_path, "\n\n".join(lines), html))
    shaded = tab.frame_locator("#page").locator(".stored")
    expect(shaded).to_have_count(len(lines))
    ends_at_left = """all => all.map(line => {
        const stop = new Range();
        stop.selectNodeContents(line.firstChild);
        stop.setStart(line.firstChild, line.textContent.length - 1);
        return stop.getBoundingClientRect().left - line.getBoundingClientRect().left < 1;
    })"""
    assert shaded.evaluate_all(ends_at_left) == [ARABIC in line for line in lines]
