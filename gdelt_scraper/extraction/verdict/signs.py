"""The signs that a page is no article. Each returns its evidence, or None.

To add one, write a function and list it in SIGNS. Dropping an article is as bad as storing a wall,
so each sign needs more than a phrase: an article may well be about paywalls, robots or error pages.
"""

import re
from collections.abc import Callable
from itertools import dropwhile
from urllib.parse import SplitResult, parse_qs

from gdelt_scraper.extraction.body.teasers import is_linked_headline
from gdelt_scraper.extraction.metadata.headline import SEPARATOR
from gdelt_scraper.extraction.verdict import phrases
from gdelt_scraper.extraction.verdict.clues import Clues
from gdelt_scraper.extraction.verdict.offers import offer_after_teaser
from gdelt_scraper.outcomes import Reason
from gdelt_scraper.text import fair_length

# A notice is no longer than this, in characters.
_NOTICE_LENGTH = 1800
_FRONT_PATH = re.compile(r"(?:/[a-z]{2}(?:[-_][a-z]{2})?)?(?:/(?:index|home|homepage|default|main)(?:\.\w+)?)?/?")
_SEARCH_PATH = re.compile(r"/(?:search|suche|recherche|buscar|busca|cerca|ricerca|zoeken|szukaj|arama|sok)(?:[/.]|$)")
_SEARCH_KEYS = {"q", "s", "query", "search", "keyword", "keywords"}
_ID_KEY = re.compile(r"p|.*id|article|story|news|page|post|view|n|no")


def _segments(url: SplitResult) -> list[str]:
    return [segment for segment in url.path.split("/") if segment]


def _is_front_page(url: SplitResult) -> bool:
    has_id = any(_ID_KEY.fullmatch(name) and not name.endswith("clid") for name in parse_qs(url.query))
    return bool(_FRONT_PATH.fullmatch(url.path)) and not has_id


def _has_moved(clues: Clues) -> bool:
    """A change of scheme, host name or closing slash is no move."""
    is_same_path = _segments(clues.asked) == _segments(clues.landed)
    return not is_same_path or (_is_front_page(clues.landed) and not _is_front_page(clues.asked))


def _landed_on(clues: Clues, place: str) -> bool:
    """Whether a redirect led to a host or a path segment with this name."""
    pattern = re.compile(rf"(?:^|/)(?:{place})(?:[/.]|$)")
    landed, asked = (pattern.search(url.netloc + url.path) for url in (clues.landed, clues.asked))
    return bool(landed and not asked)


def _is_notice(clues: Clues) -> bool:
    return not clues.is_published and clues.story.length < _NOTICE_LENGTH


def _says(clues: Clues, pattern: re.Pattern[str], opening: int = 2) -> str | None:
    """A phrase in the title or the opening paragraphs of a page that may be a notice."""
    if not _is_notice(clues):
        return None
    lines = clues.paragraphs[: opening if clues.story.length >= clues.min_length else 40]
    unquoted = (re.sub(r"[\"“„«][^\"“”»]*[\"”“»]", "", line) for line in (*clues.titles, *lines))
    return next((f"the page says {match[0]!r}" for line in unquoted if (match := pattern.search(line))), None)


def consent_host(clues: Clues) -> str | None:
    place = r"(?:\w*consent\w*|guce|myprivacy|privacy-?(?:gate|wall)|cookie-?(?:wall|gate)|cookies?|cmp|zustimmung)"
    return (
        f"led to {clues.landed.netloc}{clues.landed.path}"
        if _landed_on(clues, place) and not clues.is_published
        else None
    )


def login_page(clues: Clues) -> str | None:
    place = r"log-?in|sign-?in|subscribe|subscriptions?|paywall|register|abo|abonnement"
    return f"led to {clues.landed.path}" if _landed_on(clues, place) and not clues.is_published else None


def error_path(clues: Clues) -> str | None:
    is_there = _landed_on(clues, r"(?:error-?)?404|(?:page-?)?not[-_]?found")
    return f"led to {clues.landed.path}" if is_there and not clues.is_published else None


def front_page(clues: Clues) -> str | None:
    is_story = clues.is_published and clues.document.article and not list_of_teasers(clues)
    if _has_moved(clues) and _is_front_page(clues.landed) and not is_story:
        return f"led to the front page of {clues.landed.netloc}"
    return None


def search_page(clues: Clues) -> str | None:
    has_query = not _SEARCH_KEYS.isdisjoint(parse_qs(clues.landed.query)) and len(_segments(clues.landed)) < 2
    is_search = _SEARCH_PATH.search(clues.landed.path) or has_query
    return "led to a search page" if is_search and _has_moved(clues) and not clues.is_published else None


def section_page(clues: Clues) -> str | None:
    """An article may move to a short path too, so the page must also lack a story of its own."""
    asked, landed = _segments(clues.asked), _segments(clues.landed)
    if not _has_moved(clues) or not landed:
        return None
    has_plain_name = not re.search(r"\d{3}|(?:[-_][^-_]+){3}", landed[-1])
    is_above = has_plain_name and (
        asked[: len(landed)] == landed or landed[0] in ("tag", "category", "section", "topics")
    )
    lacks_story = not (clues.has_markup or clues.is_signed_or_dated) and clues.story.length < 2 * clues.min_length
    if list_of_teasers(clues) or list_of_links(clues) or (is_above and lacks_story and clues.blocks):
        return f"led to the section {clues.landed.path}"
    return None


def robot_check(clues: Clues) -> str | None:
    is_bare = clues.story.length < _NOTICE_LENGTH / 2 and not (clues.is_published or clues.is_signed_or_dated)
    if clues.widgets.has_captcha and is_bare:
        return "the page holds a CAPTCHA, and no story"
    return _says(clues, phrases.ROBOT_CHECK)


def regional_block(clues: Clues) -> str | None:
    return _says(clues, phrases.REGIONAL_BLOCK)


def parked_domain(clues: Clues) -> str | None:
    host = (clues.landed.hostname or "").removeprefix("www.")
    is_own_title = len(clues.titles) > 1 and all(title.removeprefix("www.") == host for title in clues.titles)
    if is_own_title and _is_notice(clues) and clues.story.length >= clues.min_length:
        return "the page's only heading is its domain name"
    return _says(clues, phrases.PARKED)


def error_page(clues: Clues) -> str | None:
    document = clues.document
    if "error404" in document.tree.body.classes or document.meta("prerender-status-code") in ("404", "410"):
        return "the page is marked as an error page"
    parts = [part for title in clues.titles for part in SEPARATOR.split(title)]
    if clues.story.length < _NOTICE_LENGTH and not document.article:
        for part in parts:
            match = phrases.NOT_FOUND.search(part)
            is_whole_title = (match and len(match[0]) > len(part) * 0.75) or re.fullmatch(r"(?:\w+ )?\W*404\W*", part)
            if is_whole_title or (_is_notice(clues) and re.search(r"^404\b[^\w\s]|\(404\)|\W404\W*$", part)):
                return f"the page is titled {part!r}"
    return _says(clues, phrases.NOT_FOUND, opening=1)


def way_back_home(clues: Clues) -> str | None:
    """In any language, an error page is a few unsigned lines that send the reader to the front page."""
    if clues.is_signed_or_dated or clues.document.article or clues.story.length > _NOTICE_LENGTH / 2:
        return None
    homes = ("/", f"{clues.landed.scheme}://{clues.landed.netloc}/", f"{clues.landed.scheme}://{clues.landed.netloc}")
    flows = {block.element.getparent() for block in clues.story.blocks if block.element.tag == "p"}
    under_heading = dropwhile(lambda block: not block.is_heading, clues.blocks)
    links = (block for block in under_heading if block.href in homes and block.element.tag in ("p", "main", "div"))
    if any(block.element in flows or block.element.getparent() in flows for block in links if "©" not in block.text):
        return "a few unsigned lines that lead back to the front page"
    return None


def maintenance_page(clues: Clues) -> str | None:
    return _says(clues, phrases.MAINTENANCE, opening=1)


def consent_notice(clues: Clues) -> str | None:
    """A banner over an article is cleared away before this, so what is left here stands in the article's place."""
    has_buttons = any(block.element.getparent() in clues.widgets.with_buttons for block in clues.story.blocks)
    names_cookies = any(map(phrases.COOKIE.search, clues.paragraphs[:8] if clues.is_published else clues.paragraphs))
    if not names_cookies and not (has_buttons and _is_notice(clues)):
        return None
    about_consent = [text for text in clues.paragraphs if phrases.CONSENT.search(text)]
    share = sum(map(fair_length, about_consent)) / (sum(map(fair_length, clues.paragraphs)) or 1)
    if share < 0.5:
        return None
    if clues.story.length < clues.min_length:
        return "a consent notice, and no story"
    as_the_site = any(phrases.AS_THE_SITE.search(re.split('["“„«]', text)[0]) for text in about_consent[:2])
    has_heading = any(block.is_heading and block.text == clues.headline for block in clues.blocks)
    lacks_trappings = not (has_heading and (clues.is_published or clues.is_signed_or_dated))
    is_notice = has_buttons + as_the_site + lacks_trappings >= 2
    return f"{share:.0%} of the text is a consent notice" if is_notice else None


def list_of_teasers(clues: Clues) -> str | None:
    heads = sum(block.opens_with_link for block in clues.story.teasers)
    teased = sum(block.length for block in clues.story.teasers)
    is_like_story = clues.has_markup or clues.is_signed_or_dated or len(clues.story.paragraphs) >= 3
    has_own_story = clues.story.length >= clues.min_length and is_like_story
    is_shell = clues.story.length < clues.min_length and clues.document.article
    if heads >= 6 and teased > 4 * clues.story.length and not has_own_story and not is_shell:
        return f"{heads} linked headlines, and {clues.story.length} characters of other text"
    return None


def list_of_links(clues: Clues) -> str | None:
    if clues.story.length >= clues.min_length or clues.has_markup:
        return None
    heads = sum(is_linked_headline(block) and block.length > 30 for block in clues.blocks)
    return f"{heads} linked headlines, and no story" if heads >= 15 else None


Sign = Callable[[Clues], str | None]

# The first sign that shows gives the reason.
SIGNS: list[tuple[Sign, Reason]] = [
    (consent_host, Reason.CONSENT_WALL),
    (error_path, Reason.NOT_FOUND),
    (login_page, Reason.PAYWALL),
    (parked_domain, Reason.NOT_FOUND),
    (robot_check, Reason.BLOCKED),
    (regional_block, Reason.BLOCKED),
    (front_page, Reason.REDIRECTED_AWAY),
    (search_page, Reason.REDIRECTED_AWAY),
    (error_page, Reason.NOT_FOUND),
    (section_page, Reason.REDIRECTED_AWAY),
    (offer_after_teaser, Reason.PAYWALL),
    (list_of_teasers, Reason.NOT_ARTICLE),
    (consent_notice, Reason.CONSENT_WALL),
    (maintenance_page, Reason.HTTP_ERROR),
    (way_back_home, Reason.NOT_FOUND),
    (list_of_links, Reason.NOT_ARTICLE),
]
