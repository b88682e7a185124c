"""A page that was cut is never stored, and one that a browser would show whole always is."""

import gzip
import sys
import zlib

import brotli
import pytest

from demo import pages
from demo.web import Reply
from tests.harness import AUTHORITY
from tests.raw_web import Raw, RawWeb, chunked, raw

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PAGE, TEXT = pages.article("sloppy", 30).encode(), "\n\n".join(pages.story("sloppy", 30))
# It stops between two paragraphs, and what is left would pass for an article.
START = PAGE[: PAGE.index(b"<p>", len(PAGE) * 9 // 10)]
TRIES = 3
RESET = Raw(b"", then="reset")


def zstd_in_blocks(data):
    """A single block would give no text at all when it is cut."""
    compressor = zstd.ZstdCompressor()
    first_block = compressor.compress(data[:4000], compressor.FLUSH_BLOCK)
    return first_block + compressor.compress(data[4000:], compressor.FLUSH_FRAME)


PACKED = {
    "gzip": (gzip.compress(PAGE), "Content-Encoding: gzip"),
    "deflate": (zlib.compress(PAGE), "Content-Encoding: deflate"),
    "raw-deflate": (zlib.compress(PAGE, wbits=-15), "Content-Encoding: deflate"),
    "brotli": (brotli.compress(PAGE), "Content-Encoding: br"),
    "zstd": (zstd_in_blocks(PAGE), "Content-Encoding: zstd"),
}


def in_each_framing(share):
    """Each compression, with this share of its stream, in framing that is itself in order."""
    answers = {}
    for name, (stream, header) in PACKED.items():
        body = stream[: round(len(stream) * share)]
        answers[f"{name}-with-length"] = raw(body, header)
        answers[f"{name}-chunked"] = chunked(body, header, ends=True)
        answers[f"{name}-until-close"] = raw(body, header, length=None)
    return answers


WHOLE = in_each_framing(1) | {
    "until-close": raw(PAGE, length=None),
    "until-close-with-a-postscript": raw(PAGE + b"\n<!-- cached in 0.2 s -->\n", length=None),
    "no-closing-tags": chunked(PAGE.removesuffix(b"</body></html>"), ends=True),
    "long-header": raw(PAGE, "Content-Security-Policy: " + "x" * 20_000),
    "space-in-a-header": raw(PAGE, "Cache Status: hit"),
    "space-after-a-header": raw(PAGE, "X-Cache : hit"),
    **{f"encoded-as-{word}": raw(PAGE, f"Content-Encoding: {word}") for word in ("none", "utf-8", "identity")},
    "length-too-high": raw(PAGE, length=len(PAGE) + 20),
    "length-too-high-left-open": raw(PAGE, length=len(PAGE) + 20, then="wait"),
    "gzip-length-too-high": raw(*PACKED["gzip"], length=len(PACKED["gzip"][0]) + 20),
    "gzip-length-too-high-left-open": raw(*PACKED["gzip"], length=len(PACKED["gzip"][0]) + 20, then="wait"),
    "no-last-chunk": chunked(PAGE, ends=False),
    "no-last-chunk-left-open": chunked(PAGE, ends=False, then="wait"),
    "gzip-no-last-chunk": chunked(*PACKED["gzip"], ends=False),
}
CUT = in_each_framing(0.9) | {
    "with-its-length": raw(START),
    "with-its-last-chunk": chunked(START[:-30], ends=True),
    "in-a-whole-gzip": raw(gzip.compress(START), "Content-Encoding: gzip"),
    "in-a-whole-brotli": chunked(brotli.compress(START[:-30]), "Content-Encoding: br", ends=True),
    "in-a-whole-zstd": raw(zstd.compress(START + b"<p cla"), "Content-Encoding: zstd"),
    "gzip-barely-begun": raw(PACKED["gzip"][0][:300], "Content-Encoding: gzip"),
    "until-close": raw(START, length=None),
    "until-close-mid-word": raw(START[:-30], length=None),
    "until-close-after-a-scripts-tags": raw(START + b"<script>frame.write('</body></html>", length=None),
    "short-of-its-length": raw(START, length=len(PAGE)),
    "no-last-chunk": chunked(START, ends=False),
    "gzip-no-last-chunk": chunked(PACKED["gzip"][0][:-200], "Content-Encoding: gzip", ends=False),
}
# Dozens of sites send one page here. The check for a login page would rightly ask one again, and we count the tries.
ALIKE_ON_PURPOSE = {"GDELT_LOGIN_PAGE_CHECK": False}


@pytest.fixture
def web():
    with RawWeb(AUTHORITY.context_for_any_name(), compresses=True) as server:
        yield server


@pytest.fixture
def both_webs(web):
    """A connection ends differently with TLS and without."""
    with RawWeb() as plain:
        yield {"https": web, "http": plain}


def add_each(webs, answers, before=(), after=()):
    """Each answer gets a site of its own on each server. Returns the URLs."""
    return [
        web.add(f"{scheme}-{name}.example/a", *before, answer, *after)
        for scheme, web in webs.items()
        for name, answer in answers.items()
    ]


def visits_by_url(*webs):
    urls = [web.url(hit.host + hit.path) for web in webs for hit in web.visits()]
    return {url: urls.count(url) for url in urls}


def test_a_whole_page_is_stored_at_the_first_try_however_it_was_sent(project, both_webs):
    urls = add_each(both_webs, WHOLE)
    project.crawl(project.seeds(urls), DOWNLOAD_TIMEOUT=8, **ALIKE_ON_PURPOSE)
    assert project.endings() == dict.fromkeys(urls, "success")
    assert project.texts() == dict.fromkeys(urls, TEXT)
    assert visits_by_url(*both_webs.values()) == dict.fromkeys(urls, 1)


def test_a_cut_page_is_an_error_and_is_tried_again(project, both_webs):
    lost = add_each(both_webs, CUT | {"no-reply": Raw(b"")})
    healing = add_each(both_webs, {f"heals-{name}": answer for name, answer in CUT.items()}, after=[raw(PAGE)])
    project.crawl(project.seeds(lost + healing), **ALIKE_ON_PURPOSE)
    assert project.endings() == dict.fromkeys(lost, "http_error") | dict.fromkeys(healing, "success")
    assert project.texts() == dict.fromkeys(healing, TEXT)
    assert visits_by_url(*both_webs.values()) == dict.fromkeys(lost, TRIES) | dict.fromkeys(healing, 2)


def test_a_cut_page_on_a_connection_left_open_is_a_timeout(project, both_webs):
    answers = {"length": raw(START, length=len(PAGE), then="wait"), "chunks": chunked(START, ends=False, then="wait")}
    urls = add_each(both_webs, answers)
    project.crawl(project.seeds(urls), DOWNLOAD_TIMEOUT=5, RETRY_TIMES=0)
    assert project.endings() == dict.fromkeys(urls, "timeout")


def test_the_browser_stores_no_cut_page_either(project, web, chromium):
    def after_a_refusal(prefix, answers, names):
        chosen = {f"{prefix}-{name}": answers[name] for name in names}
        return add_each({"https": web}, chosen, before=[Reply(status=403)])

    names = ["gzip-with-length", "deflate-chunked", "brotli-with-length", "until-close"]
    whole = after_a_refusal("whole", WHOLE, names)
    cut = after_a_refusal("cut", CUT, [*names, "short-of-its-length", "with-its-length", "with-its-last-chunk"])
    project.crawl(project.seeds(whole + cut), GDELT_BROWSER_ENABLED=True)
    assert set(project.texts()) == set(whole)
    assert set(project.texts().values()) == {TEXT}
    assert min(visits_by_url(web)[url] for url in cut) >= 2


def test_a_huge_or_mislabelled_robots_txt_is_obeyed(project, web):
    def robots(body, **headers):
        return Reply(body, headers=headers, content_type="text/plain")

    rules, filler = b"User-agent: *\nDisallow: /\n", b"# nothing but a remark, and then another\n"
    huge = rules + filler * (12 * 2**20 // len(filler))
    answers = {
        "huge-gzipped": robots(huge),
        "huge": robots(huge, **{"Content-Length": str(len(huge))}),
        "huge-until-close": robots([huge]),
        "rules-at-500-kb": robots(filler * (499_000 // len(filler)) + huge),
        "labelled-gzip": robots(rules, **{"Content-Encoding": "gzip"}),
        "labelled-utf-8": robots(rules, **{"Content-Encoding": "utf-8"}),
    }
    allowing = robots(huge.replace(b"Disallow: /", b"Disallow: /other"))
    for name, answer in (answers | {"allows": allowing}).items():
        web.add(f"{name}.example/robots.txt", answer)
    forbidden = [web.add(f"{name}.example/a", pages.article(name)) for name in answers]
    allowed = web.add("allows.example/a", pages.article(1))
    project.crawl(project.seeds([*forbidden, allowed]))
    assert project.endings() == dict.fromkeys(forbidden, "robots") | {allowed: "success"}
    assert visits_by_url(web) == {allowed: 1}


def notice(title, text):
    return pages.page(title, f"<h1>{title}</h1><p>{text}</p>")


REFUSALS = {
    "not-acceptable": Reply(notice("Not Acceptable", "No fitting form of this page was found."), 406),
    "check-503": Reply(notice("Just a moment...", "Checking your browser before you reach the site."), 503),
    "check-405": Reply(notice("Human Verification", "Solve this CAPTCHA to show that you are human."), 405),
    "aws-captcha": Reply("<div id='box'></div>", 405, {"x-amzn-waf-action": "captcha"}),
    "aws-challenge": Reply("", 202, {"x-amzn-waf-action": "challenge"}),
    "vercel": Reply("<div id='box'></div>", 429, {"x-vercel-mitigated": "challenge"}),
}
PLAIN_ERRORS = {
    "plain-503": Reply(notice("Service Unavailable", "We are down for maintenance."), 503),
    "plain-405": Reply(notice("Method Not Allowed", "That method is not allowed here."), 405),
    "no-reply": Raw(b""),
}


def test_a_refusal_is_told_from_a_plain_error(project, both_webs):
    refusals, errors = add_each(both_webs, REFUSALS), add_each(both_webs, PLAIN_ERRORS)
    resets = add_each(both_webs, {"reset": RESET})
    project.crawl(project.seeds(refusals + resets + errors), **ALIKE_ON_PURPOSE)
    assert project.endings() == dict.fromkeys(refusals + resets, "blocked") | dict.fromkeys(errors, "http_error")
    assert visits_by_url(*both_webs.values()) == dict.fromkeys(refusals, 1) | dict.fromkeys(resets + errors, TRIES)


def test_a_refusal_gets_a_render_and_a_plain_error_does_not(project, web, chromium):
    opened = add_each({"https": web}, REFUSALS, after=[raw(PAGE)])
    opened.append(web.add("resets-at-first.example/a", *[RESET] * TRIES, raw(PAGE)))
    shut, errors = web.add("resets.example/a", RESET), add_each({"https": web}, PLAIN_ERRORS)
    project.crawl(project.seeds([*opened, shut, *errors]), GDELT_BROWSER_ENABLED=True)
    expected = dict.fromkeys(opened, "success") | {shut: "blocked"} | dict.fromkeys(errors, "http_error")
    assert project.endings() == expected
    assert project.sql("SELECT DISTINCT fetched_via, full_text FROM articles") == [("browser", TEXT)]
    visits = visits_by_url(web)
    assert visits[shut] > TRIES
    # A server that hangs up with no reply may talk to browsers only, so it may get a render.
    assert {visits[url] for url in errors if "no-reply" not in url} == {TRIES}


def refresh(content):
    return pages.page("One moment", "", f'<meta http-equiv="refresh" content="{content}">')


@pytest.mark.parametrize("has_browser", [False, True])
def test_a_meta_refresh_to_itself_is_a_loop_at_once(project, web, request, has_browser):
    if has_browser:
        request.getfixturevalue("chromium")
    targets = {"absolute": web.url("absolute.example/a"), "relative": "/a", "fragment": "/a#top"}
    urls = [web.add(f"{name}.example/a", refresh(f"0; url={target}")) for name, target in targets.items()]
    # News pages reload themselves now and then, to stay fresh.
    reloading = PAGE.replace(b"<head>", b'<head><meta http-equiv="refresh" content="300; url=/a">')
    article = web.add("live.example/a", Reply(reloading))
    project.crawl(project.seeds([*urls, article]), GDELT_BROWSER_ENABLED=has_browser)
    assert project.endings() == dict.fromkeys(urls, "redirect_loop") | {article: "success"}
    # One repeat is fair, over HTTP and in a render, since the first answer may have set a cookie.
    assert max(visits_by_url(web).values()) <= (4 if has_browser else 2)


def test_a_robot_check_does_not_slow_its_site_or_others_at_its_address(project, web):
    """A rate limit would have the site left after five refusals, and its other URLs pending."""
    names = ("vercel", "aws-captcha")
    urls = [web.add(f"{name}.example/{n}", REFUSALS[name]) for name in names for n in range(8)]
    for name in names:
        web.add(f"all-{name}.example/robots.txt", REFUSALS[name])
        urls += [web.add(f"all-{name}.example/{n}", REFUSALS[name]) for n in range(8)]
    neighbours = [web.add(f"next-door.example/{n}", pages.article(n)) for n in range(8)]
    project.crawl(project.seeds(urls + neighbours))
    assert project.endings() == dict.fromkeys(urls, "blocked") | dict.fromkeys(neighbours, "success")
