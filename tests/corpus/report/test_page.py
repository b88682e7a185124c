import html
import re
from datetime import date, timedelta

import pytest
from playwright.sync_api import sync_playwright

from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.store import database
from tests import corpora
from tests.corpus.report.made_up import fill, page, seeds_of, words

MARKUP = '<img src=x onerror=alert(1)><b>Bold</b> & "quoted"'
LONG_THEME = "WB_696_PUBLIC_SECTOR_MANAGEMENT_AND_THE_ADMINISTRATION_OF_JUSTICE"
LANGUAGES = "en de fr es it pt nl sv da fi pl cs hu ro el tr ru uk ar fa he hi bn ta th vi id ms sw zh ja ko".split()
# The words in which a line of the page ends, though the word goes on.
BROKEN_WORDS = """selector => [...document.querySelectorAll(selector)].flatMap(({firstChild: text}) =>
    [...text.data.matchAll(/[A-Za-z]+/g)].filter(word => {
        const range = new Range();
        range.setStart(text, word.index);
        range.setEnd(text, word.index + word[0].length);
        return range.getClientRects().length > 1;
    }).map(String))"""


def charts(markup):
    """By title: each row's label and the whole numbers beside it."""
    found = {}
    for title, body in re.findall(r'<figure class="chart.*?<figcaption>(.*?) <span(.*?)</figure>', markup, re.DOTALL):
        rows = re.findall(r'"label">(.*?)</span>.*?"figure">([^(<]*)', body.replace("<wbr>", ""), re.DOTALL)
        found[html.unescape(title)] = {label: list(map(int, re.findall(r"\d+", figure))) for label, figure in rows}
    return found


def test_every_chart_adds_up(tmp_path):
    def seed(n):
        known = {"publish_date": f"2024-03-{n % 28 + 1:02}", "tone_scores": str(n % 12 - 8)}
        site = f"paper{n % 40}.{['com', *'de fr it es pl nl se dk fi cz hu ro gr ru'.split()][n % 15]}"
        return seeds_of(site, 1, n, seed_language=LANGUAGES[n % 32], **known if n % 9 else {})[0]

    path = fill(tmp_path / "a.db", kept=list(map(seed, range(96))), lost=list(map(seed, range(96, 130))))
    with database.opened(path) as db:
        db.execute("UPDATE articles SET language = seed_language")
    drawn = charts(page(path))
    assert len(drawn) == 8
    for title, rows in drawn.items():
        sums = [sum(column) for column in zip(*rows.values(), strict=True)]
        assert sums == ([34, 130] if title.startswith("By") else [96]), title
    assert len(drawn["Language of the text"]) == len(drawn["By the seed's language"]) == 32


@pytest.mark.parametrize(
    ("days", "strays", "rows"),
    [
        (20, ["1970-01-01"], ["1970-01-01", "1970-01-02 to 2024-02-29", "2024-03-01", "2024-03-02"]),
        (50, [f"19{n}-05-05" for n in range(70, 90)], ["before 2024-03-01", "2024-03-01", "2024-03-02"]),
        (20, ["2024-03"], ["2024-03, day unknown", "2024-03-01"]),
        (20, ["2024-03"] * 100, ["2024-03"]),
        (200, ["1970-01-01", "2024-01"], ["1970-01", "1970-02 to 2023-12", "2024-01", "2024-02", "2024-03"]),
    ],
)
def test_stray_dates_do_not_flatten_the_time_chart(tmp_path, days, strays, rows):
    dates = [*strays, *[(date(2024, 3, 1) + timedelta(n)).isoformat() for n in range(days)] * (1100 // days)]
    path = fill(
        tmp_path / "a.db", pending=[seeds_of("a.com", 1, n, publish_date=day)[0] for n, day in enumerate(dates)]
    )
    with database.opened(path) as db:
        db.execute("UPDATE urls SET status = 'failed', reason = 'not_found'")
    assert list(charts(page(path))["By the seed's date"])[: len(rows)] == rows


def test_one_loss_among_thousands_still_shows(tmp_path):
    path = fill(
        tmp_path / "a.db", kept=seeds_of("a.com", 1), lost=seeds_of("a.com", 1, 1), pending=seeds_of("a.com", 2500, 2)
    )
    with database.opened(path) as db:
        db.execute("""INSERT INTO articles (url, source, site, full_text, word_count)
            SELECT url, source, site, 'Text', 1 FROM urls WHERE status = 'pending'""")
    said = words(page(path))
    assert "1 lost, 0.04% of 2,502" in said
    assert "2,501 (99.96%) gave an article" in said


def test_an_arabic_headline_runs_right_to_left_though_it_opens_with_a_latin_word(tmp_path):
    path = fill(tmp_path / "a.db", kept=seeds_of("a.com", 1))
    with database.opened(path) as db:
        db.execute("UPDATE articles SET headline = 'BBC: ارتفاع أسعار المياه في المدينة'")
    assert 'dir="rtl">BBC:' in page(path)


def test_a_phone_and_a_printer_show_all_of_it_as_text_and_nothing_is_asked_for(tmp_path, chromium):
    kept = [seeds_of("kept.example", 1, n, publish_date=f"2024-03-{n + 1:02}", themes="TAX")[0] for n in range(30)]
    lost = seeds_of("lost.example", 20, publish_date="2024-03-01", themes=";".join([LONG_THEME, MARKUP, *"ABCDEFGHIJ"]))
    path = fill(tmp_path / "a.db", kept, lost)
    with database.opened(path) as db:
        db.execute("UPDATE articles SET headline = 'Internationalisation of telecommunications ' || ?", [MARKUP])
        db.execute("UPDATE urls SET themes = ? WHERE site = 'kept.example' AND url LIKE '%1'", [LONG_THEME])
        corpora.store(
            db, f"http://lost.example/{'long' * 40}", Failure(Reason.TIMEOUT, "</div><script>alert(2)</script>")
        )
    page(path)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])
        tab, requests = browser.new_page(viewport={"width": 390, "height": 800}), []
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto(address := (tmp_path / "report.html").as_uri())
        text, each = tab.inner_text("body"), tab.eval_on_selector_all
        assert tab.locator("img, script").count() == 0
        assert tab.evaluate("document.documentElement.scrollWidth") == 390
        assert min(each(".label", "labels => labels.map(label => label.getBoundingClientRect().height)")) >= 13
        assert not any(each(".label", "labels => labels.map(label => label.scrollWidth > label.clientWidth)"))
        assert sum(each("rect", "bars => bars.map(bar => bar.getBBox().width > 5)")) > 30
        assert tab.evaluate(BROKEN_WORDS, ".headline") == []
        folded = tab.locator("details li").first
        assert not folded.evaluate("item => item.checkVisibility()")
        tab.emulate_media(media="print")
        assert folded.evaluate("item => item.checkVisibility()")
    assert requests == [address]
    assert [
        part for part in (MARKUP, f"\n{LONG_THEME}\n", "<script>alert(2)", "-a archive=yes") if part not in text
    ] == []
