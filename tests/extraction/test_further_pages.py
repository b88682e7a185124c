"""Stories that are split over several pages."""

import pytest

from demo import pages
from demo.web import Reply, redirect
from gdelt_scraper.extraction.body import joining
from gdelt_scraper.extraction.extract import extract
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.items import Article, FurtherPage, Page, Part, Refresh
from gdelt_scraper.outcomes import Failure
from gdelt_scraper.text import count_words, hash_text
from tests.crawls.test_archive import StandInArchive
from tests.harness import assert_never_early

SITE = "https://post.example"
STORY = "/news/ferry-strike-ends"
TITLE = pages.headline("long")
LEAD = pages.story("lead", 1)
CARDS = "".join(f'<h3><a href="/other-{n}">{pages.headline(n)}</a></h3>' for n in range(4))


def link(href, label="2", rel=""):
    return f'<a href="{href}" rel="{rel}">{label}</a>'


def part(number, after="", head="", paragraphs=4):
    text = pages.as_html(LEAD + pages.story(number, paragraphs))
    head += pages.markup(TITLE, datePublished=f"2024-03-{number:02}")
    return pages.page(TITLE, f"<article><h1>{TITLE}</h1>{text}</article><div>{after}</div>", head)


def numbered(number, last):
    """With a pager that shows every page."""
    links = (link(f"?page={n}" if n > 1 else STORY, n) if n != number else str(n) for n in range(1, last + 1))
    return part(number, f"<p>Page {number} of {last}</p>{' '.join(links)}")


def whole(last):
    return "\n\n".join(LEAD + [paragraph for n in range(1, last + 1) for paragraph in pages.story(n, 4)])


def found(html, path=STORY, further=None):
    return extract(Page(SITE + path, SITE + path, html.encode(), "text/html", further=further), Options())


def second(html, path=f"{STORY}?page=2"):
    return found(html, path, FurtherPage(f"{SITE}{STORY}?page=2", 2, "", TITLE, "The end of the first page."))


@pytest.mark.parametrize(
    ("path", "target", "label"),
    [
        *((STORY, STORY + end, "2") for end in ("?page=2", "/2/", "/page/2", ",2", "/seite-2", "?pagina=2", "?p=2")),
        *((f"{STORY}.html", STORY + end, "Next") for end in ("-2.html", "_2.html", ",2.html", ".html?page=2")),
        (STORY, f"{STORY}/2", "What the union wants now"),
        (f"{STORY}?utm_source=feed", f"{STORY}?page=2", "»"),
        ("/read.php?id=7", "/read.php?page=2&id=7", "Nächste Seite"),
        ("/news/12", "/news/12/2", "2"),
        (f"{STORY}/1", f"{STORY}/2", "Page 2"),
        (f"{STORY}?page=1", f"{STORY}?page=2", "Next"),
        (STORY, f"{STORY}?page=1", "2"),
    ],
)
def test_the_usual_forms_of_a_next_page(path, target, label):
    assert found(part(1, link(target, label)), path).next_url == SITE + target


def test_a_next_page_that_only_the_head_names():
    assert found(part(1, head=f'<link rel="next" href="{STORY}/2/">')).next_url == f"{SITE}{STORY}/2/"


def test_a_pager_that_counts_from_zero_skips_no_page():
    assert found(part(1, link("?page=1", "2") + " " + link("?page=2", "3"))).next_url.endswith("?page=1")


@pytest.mark.parametrize(
    ("path", "after"),
    [
        ("/news/1234", link("/news/1235", "Next", "next")),
        ("/news/1", link("/news/2", "Next", "next")),
        ("/news/12", link("/news/11", "Previous", "prev") + link("/news/13", "Next", "next")),
        ("/?p=1", link("/?p=2", "Next", "next")),
        (STORY, link("/news/bridge-reopens", "Next", "next")),
        (STORY, link(f"{STORY}-2/", "Next", "next")),
        (f"{STORY}-part-2.html", link(f"{STORY}-part-1.html", "Part 1") + link(f"{STORY}-part-3.html", "Part 3")),
        (STORY, link("/news?page=2")),
        (STORY, link(f"https://other.example{STORY}?page=2")),
        (STORY, link("?page=3", "3")),
        (f"{STORY}?page=all", link("?page=2")),
        (STORY, link("?page=2#comments")),
        (STORY, link(f"{STORY}/comment-page-2/")),
        (STORY, link("?page=2", "Next photo")),
        (STORY, f'<div id="comments"><div>{link("?page=2", "", "next")} {link("?page=2")}</div></div>'),
        (STORY, f'<div class="gallery">{link(f"{STORY}/2")}</div>'),
        (STORY, f"<section>{CARDS}<div>{link('?page=2')}</div></section>"),
        (STORY, f"<div><p>Отзывы</p><p>{link('?p=2')}</p></div>"),
        (STORY, f'<div class="videos">{link("?page=2")}</div>'),
        (f"/gallery{STORY}", link("?page=2")),
        (STORY, link("http://[broken/2")),
    ],
)
def test_other_links_are_not_followed(path, after):
    assert isinstance(found(part(1, after), path), Article)


@pytest.mark.parametrize(
    ("end", "after"),
    [("?page=2", ""), ("/page/3/", ""), ("/2/", link(STORY, "1")), ("-2.html", link(f"{STORY}.html", "Previous page"))],
)
def test_a_later_page_never_passes_for_the_story(end, after):
    finding = found(part(2, after), STORY + end)
    assert isinstance(finding, Refresh)
    assert finding.url.removesuffix(".html").rstrip("/") == SITE + STORY


@pytest.mark.parametrize("title", [TITLE, "The Post", ""])
@pytest.mark.parametrize("text", [pages.story(2, 1)[0], "The ferries will sail again on Monday, the company said."])
def test_a_further_page_may_be_short_and_bare(title, text):
    assert second(pages.page(title, f"<article><p>{text}</p></article>")).full_text == text


def test_a_further_page_may_have_its_own_heading_if_it_points_back():
    main = f"<article><h1>What comes next</h1>{pages.as_html(pages.story(2))}</article>"
    pager = f"<div>{link(STORY, '1')} 2 {link('?page=3', '3')}</div>"
    assert isinstance(second(pages.page("What comes next", main + pager)), Part)


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        (pages.consent_wall(), "consent_wall"),
        (pages.teaser("long"), "paywall"),
        (pages.article("another"), "redirected_away"),
        (pages.front_page(), "redirected_away"),
        (pages.page("Page not found", "<h1>Page not found</h1>"), "not_found"),
        (pages.filled_by_script("long"), "too_short"),
    ],
    ids=range(6),
)
def test_a_further_page_that_is_no_part_of_the_story(html, reason):
    assert second(html).reason == reason


def with_text(*paragraphs):
    return Article("", "", "\n\n".join(paragraphs), None, [], None, None, 0, "", True, "", "http", "")


def test_joining_drops_what_each_page_repeats_but_not_a_short_answer():
    first, last = with_text("Kicker", *LEAD, "Yes.", "Why?"), with_text("Kicker", *LEAD, "Again?", "Yes.", "Good.")
    joined = joining.join([Part(first, "/2"), last])
    assert joined.full_text.split("\n\n") == ["Kicker", *LEAD, "Yes.", "Why?", "Again?", "Yes.", "Good."]


def test_joining_wants_the_next_page_until_one_repeats_or_there_are_too_many():
    parts = [Part(with_text(f"Text {n}."), f"/{n + 1}") for n in range(1, joining.MOST_PAGES + 1)]
    assert joining.join(parts[:2]) == FurtherPage("/3", 3, "", "", "Text 1.")
    assert joining.join([*parts[:2], parts[1]]).full_text == "Text 1.\n\nText 2."
    assert joining.join(parts).reason == "too_large"


PHOTO = '<figure><img src="/ferry.jpg"></figure>'
NOTICES = {
    "English": "This page is temporarily unavailable. Please try again later.",
    "German": "Dieser Inhalt ist derzeit leider nicht verfügbar.",
    "Basque": "Barkatu, une honetan ezin dugu zati hau erakutsi. Saiatu berriro geroago, mesedez.",
}


def in_the_template(content, number, last):
    return numbered(number, last).replace(pages.as_html(LEAD + pages.story(number, 4)), content)


def without(number):
    return "\n\n".join(text for text in whole(3).split("\n\n") if text not in pages.story(number, 4))


def read_through(*answers):
    """What becomes of a story whose pages get these answers. A pair is a redirect's target and its page."""
    parts, wanted = [], None
    for answer in answers:
        path = wanted.url.removeprefix(SITE) if wanted else STORY
        path, html = answer if isinstance(answer, tuple) else (path, answer)
        if isinstance(finding := found(html, path, wanted), Failure):
            return finding
        parts.append(finding)
        if not isinstance(wanted := joining.join(parts), FurtherPage):
            break
    return wanted


def with_next(number, last):
    back = link(f"?page={number - 1}", "Zurück") * (number > 1)
    return part(number, back + link(f"?page={number + 1}", "Weiter") * (number < last))


@pytest.mark.parametrize("style", [numbered, with_next])
@pytest.mark.parametrize(
    "fault",
    [
        *(lambda style, text=text: in_the_template(f"<p>{text}</p>", 2, 3) for text in NOTICES.values()),
        lambda style: in_the_template(pages.as_html([*LEAD, NOTICES["Basque"]]), 2, 3),
        lambda style: in_the_template("", 2, 3),
        lambda style: in_the_template(pages.as_html(LEAD), 2, 3),
        lambda style: style(1, 3),
        lambda style: style(1, 3).replace("</article>", "<p>Read our other reports on the ferry.</p></article>"),
        lambda style: (STORY, style(1, 3)),
        lambda style: (f"{STORY}?page=3", style(3, 3)),
        lambda style: part(2, link("?page=4", "Next")),
        lambda style: pages.article("another").replace("</main>", f"<div>{link(STORY, '1')}</div></main>"),
    ],
)
def test_a_second_page_that_is_not_more_of_the_story_loses_it(style, fault):
    assert isinstance(read_through(style(1, 3), fault(style), style(3, 3)), Failure)


@pytest.mark.parametrize(
    "pager",
    [
        f"1 {link('?page=2', '2')} {link('?page=3', '3')}",
        f"{link('?page=2', '۲')} {link('?page=3', '۳')}",
        f"{link('?page=2', 'The strike')} {link('?page=3', 'The deal')}",
        f"<p>Seite 1 von 3</p>{link('?page=2', 'Weiter')}",
        f"1/3 {link('?page=2', '»')}",
        f"共3页 {link('?page=2', '下一页')}",
    ],
)
def test_a_story_needs_every_page_that_its_pager_showed(pager):
    assert "page 2 of 3" in read_through(part(1, pager), part(2, link(STORY, "Next"))).evidence
    assert read_through(part(1, pager), numbered(2, 3), numbered(3, 3)).full_text == whole(3)


@pytest.mark.parametrize("number", [2, 3])
@pytest.mark.parametrize("lead", ["", pages.as_html(LEAD)], ids=["bare", "with the lead"])
def test_a_page_with_only_a_photo_does_not_lose_the_story(number, lead):
    story = read_through(*(in_the_template(lead + PHOTO, n, 3) if n == number else numbered(n, 3) for n in (1, 2, 3)))
    assert (story.full_text, story.flags) == (without(number), None)


def test_the_photo_that_every_page_has_makes_no_photo_page():
    first = numbered(1, 2).replace("</h1>", f"</h1>{PHOTO}")
    assert read_through(first, in_the_template(PHOTO, 2, 2)).reason == "too_short"


def test_a_last_page_that_may_be_a_notice_is_flagged():
    assert read_through(numbered(1, 2), in_the_template(f"<p>{NOTICES['Basque']}</p>", 2, 2)).flags == "maybe_teaser"


def test_a_repeat_ends_a_story_whose_next_page_no_reader_was_shown():
    first = part(1, head=f'<link rel="next" href="{STORY}?page=2">')
    assert read_through(first, first).full_text == read_through(first, (STORY, first)).full_text == whole(1)


def test_a_link_to_all_pages_at_once_is_no_page():
    assert read_through(part(1, link("?page=2") + link("?page=99", "All")), numbered(2, 2)).full_text == whole(2)


def test_a_first_page_may_hold_the_whole_story():
    first = in_the_template(pages.as_html(whole(3).split("\n\n")), 1, 3)
    assert read_through(first, numbered(2, 3), numbered(3, 3)).full_text == whole(3)


def add_story(web, host, last):
    urls = [web.add(f"{host}{STORY}" + f"?page={n}" * (n > 1), numbered(n, last)) for n in range(1, last + 1)]
    return urls[0]


def test_a_story_is_joined_politely_and_extracted_again_the_same(project, web):
    url = add_story(web, "a.example", 3)
    web.add(f"a.example{STORY}?page=2", Reply(status=500), numbered(2, 3))
    from_the_middle = add_story(web, "b.example", 3) + "?page=2"
    endless = add_story(web, "c.example", 3)
    web.add(f"c.example{STORY}?page=3", part(2, link("?page=4", "4")))
    with_a_photo = add_story(web, "d.example", 3)
    web.add(f"d.example{STORY}?page=2", in_the_template(PHOTO, 2, 3))
    project.crawl(project.seeds([url, from_the_middle, endless, with_a_photo]), DOWNLOAD_DELAY=0.3)
    texts = {url: whole(3), from_the_middle: whole(3), with_a_photo: without(2)}
    assert (project.texts(), project.endings()[endless]) == (texts, "redirected_away")
    facts = project.sql("SELECT final_url, publish_date, word_count, text_hash FROM articles WHERE url = ?", url)
    assert facts == [(url, "2024-03-01", count_words(whole(3)), hash_text(whole(3)))]
    assert [len(web.visits(f"{name}.example")) for name in "abc"] == [4, 4, 3]
    assert_never_early(web.visits("a.example"), 0.3)

    project.sql("UPDATE articles SET full_text = 'spoilt'")
    project.run("reextract", "--remove")
    assert project.texts() == texts
    project.sql("UPDATE articles SET kept_pages = NULL")
    project.sql("DELETE FROM pages WHERE offset > (SELECT min(offset) FROM pages AS own WHERE own.url = pages.url)")
    assert "page 2 of its story was not kept" in project.run("reextract", "--remove").out
    assert project.texts() == texts


def test_a_story_with_a_part_that_fails_is_not_stored(project, web):
    answers = {"not_found": Reply(status=404), "paywall": pages.teaser("long"), "redirected_away": redirect("/")}
    expected = {add_story(web, f"{reason.replace('_', '')}.example", 3): reason for reason in [*answers, "robots"]}
    for reason, answer in answers.items():
        web.add(f"{reason.replace('_', '')}.example{STORY}?page=2", answer)
    web.add("redirectedaway.example/", pages.front_page())
    web.add("robots.example/robots.txt", Reply("User-agent: *\nDisallow: /*?page=", content_type="text/plain"))
    longest, too_long = add_story(web, "longest.example", 20), add_story(web, "long.example", 21)
    project.crawl(project.seeds([*expected, longest, too_long]))
    assert project.endings() == expected | {longest: "success", too_long: "too_large"}
    for url, evidence in project.sql("SELECT url, error_msg FROM urls WHERE status != 'success'"):
        assert url == too_long or evidence.startswith(f"page 2 of the story, {url}?page=2: ")
    assert "0 added" in project.run("reextract").out
    assert project.texts() == {longest: whole(20)}


def test_a_story_from_the_archive_is_whole_or_not_stored(project, web):
    archive, kept, partial = StandInArchive(web), web.url(f"a.example{STORY}"), web.url(f"b.example{STORY}")
    archive.capture(kept, numbered(1, 2))
    archive.capture(f"{kept}?page=2", numbered(2, 2), stamp="20240305000000")
    archive.capture(partial, numbered(1, 2))
    archive.crawl(project, project.seeds([kept, partial]), "archive=yes")
    assert (project.texts(), project.endings()[partial]) == ({kept: whole(2)}, "not_found")
    assert [hit.path for hit in web.visits("a.example")] == [STORY]
    assert "0 added, 1 unchanged" in project.run("reextract").out


def test_a_story_whose_pages_need_a_browser(project, web, chromium):
    script = f"document.querySelector('article').insertAdjacentHTML('afterend', `<div>{link('?page=2')}</div>`)"
    url = web.add(f"a.example{STORY}", pages.filled_by_script("long", more_script=script))
    web.add(f"a.example{STORY}?page=2", pages.filled_by_script(2).replace(pages.headline(2), TITLE))
    project.crawl(project.seeds([url]), GDELT_BROWSER_ENABLED=True)
    assert project.texts() == {url: "\n\n".join(pages.story("long") + pages.story(2))}
    assert "1 unchanged" in project.run("reextract").out
