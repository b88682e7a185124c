"""The signs that a page is no article. Each returns its evidence, or None.

To add one, write a function and list it in a table at the end. A sure sign refuses a page whatever the page model
would say, so it needs more than a phrase: an article may well be about paywalls, robots or error pages.
A weak sign only names the reason for a page that is refused anyway.
"""

import re
from collections.abc import Callable
from itertools import dropwhile
from urllib.parse import SplitResult, parse_qs

from selectolax.lexbor import LexborNode

from gdelt_scraper.extraction.body.text import Body
from gdelt_scraper.extraction.verdict import phrases
from gdelt_scraper.extraction.verdict.clues import Clues, unquoted
from gdelt_scraper.outcomes import Reason
from gdelt_scraper.text import fair_length

# In characters.
_LONGEST_NOTICE, _LONGEST_LINE = 1800, 400
# Under a video. Markup alone says less than the URL does, since a broadcaster's briefs have it too.
_LONGEST_BLURB, _LONGEST_BARE_BLURB = 700, 520
_HEADLINES_IN_A_LIST = 12
_FRONT_PATH = re.compile(r"(?:/[a-z]{2}(?:[-_][a-z]{2})?)?(?:/(?:index|home|homepage|default|main)(?:\.\w+)?)?/?")
_SEARCH_PATH = re.compile(r"/(?:search|suche|recherche|buscar|busca|cerca|ricerca|zoeken|szukaj|arama|sok)(?:[/.]|$)")
_SEARCH_KEYS = {"q", "s", "query", "search", "keyword", "keywords"}
_ID_KEY = re.compile(r"p|.*id|article|story|news|page|post|view|n|no")
_MEDIA_TYPE = re.compile("VideoObject|Episode|ImageGallery")
_MEDIA_FOLDER = re.compile(
    r"^(?:v[ií]d[eé]os?|wideo|видео|watch|replay|mediathek|podcasts?|audios?|(?:[fp]h?oto-?)?gall?er(?:y|ies|i[ae]?))"
    r"(?:-(?!games?)[a-z]+)?$"
)
_CAPTCHA = re.compile("captcha|turnstile|challenge-(?:form|running|stage)|cf-chl|_Incapsula_", re.IGNORECASE)


def _segments(url: SplitResult) -> list[str]:
    return [segment for segment in url.path.split("/") if segment]


def _is_front_page(url: SplitResult) -> bool:
    if not _FRONT_PATH.fullmatch(url.path):
        return False
    return not any(_ID_KEY.fullmatch(name) and not name.endswith("clid") for name in parse_qs(url.query))


def _has_moved(clues: Clues) -> bool:
    """A change of scheme, host name or closing slash is no move."""
    if not clues.was_redirected:
        return False
    is_same_path = _segments(clues.asked) == _segments(clues.landed)
    return not is_same_path or (_is_front_page(clues.landed) and not _is_front_page(clues.asked))


def _led_to(clues: Clues, place: str) -> str | None:
    """A redirect to a host or a path segment with this name."""
    if not clues.was_redirected or clues.is_published:
        return None
    pattern = re.compile(rf"(?:^|/)(?:{place})(?:[/.]|$)")
    landed, asked = (pattern.search(url.netloc + url.path) for url in (clues.landed, clues.asked))
    return f"led to {clues.landed.netloc}{clues.landed.path}" if landed and not asked else None


def _is_notice(clues: Clues) -> bool:
    return not clues.is_published and clues.body.length < _LONGEST_NOTICE


def _first_phrase(pattern: re.Pattern[str], lines: list[str]) -> str | None:
    matches = (pattern.search(unquoted(line[:_LONGEST_LINE])) for line in lines)
    return next((f"the page says {match[0]!r}" for match in matches if match), None)


def _says(clues: Clues, pattern: re.Pattern[str], paragraphs: int = 2) -> str | None:
    """A phrase in the title or the opening of a page that may be a notice."""
    if not _is_notice(clues):
        return None
    # A headline may hold the phrase too, but then it says much more.
    titles = [part for part in clues.title_parts if (match := pattern.search(part)) and len(match[0]) >= len(part) / 2]
    return _first_phrase(pattern, [*titles, *clues.lead, *clues.body.paragraphs[:paragraphs]])


def is_list_of_links(clues: Clues) -> bool:
    """An article's empty shell may have a long menu and a list of other stories, but then it says what it is."""
    is_shell = not clues.has_body and clues.has_markup
    return not is_shell and clues.headline_count >= _HEADLINES_IN_A_LIST


def consent_host(clues: Clues) -> str | None:
    place = r"(?:\w*consent\w*|guce|myprivacy|privacy-?(?:gate|wall)|cookie-?(?:wall|gate)|cookies?|cmp|zustimmung)"
    return _led_to(clues, place)


def login_page(clues: Clues) -> str | None:
    return _led_to(clues, r"log-?in|sign-?in|subscribe|subscriptions?|paywall|register|abo|abonnement")


def error_path(clues: Clues) -> str | None:
    return _led_to(clues, r"(?:error-?)?404|(?:page-?)?not[-_]?found")


def front_page(clues: Clues) -> str | None:
    if not (_has_moved(clues) and _is_front_page(clues.landed)):
        return None
    is_story = clues.is_published and clues.document.article and not is_list_of_links(clues)
    return None if is_story else f"led to the front page of {clues.landed.netloc}"


def search_page(clues: Clues) -> str | None:
    if clues.is_published or not _has_moved(clues):
        return None
    has_query = not _SEARCH_KEYS.isdisjoint(parse_qs(clues.landed.query)) and len(_segments(clues.landed)) < 2
    return "led to a search page" if has_query or _SEARCH_PATH.search(clues.landed.path) else None


def section_page(clues: Clues) -> str | None:
    """An article may move to a short path too, so the page must also lack a story of its own."""
    if not _has_moved(clues):
        return None
    asked, landed = _segments(clues.asked), _segments(clues.landed)
    if not landed or re.search(r"\d{3}|(?:[-_][^-_]+){3}", landed[-1]):
        return None
    is_above = asked[: len(landed)] == landed or landed[0] in ("tag", "category", "section", "topics")
    lacks_body = not (clues.has_markup or clues.is_signed_or_dated) and clues.body.length < 2 * clues.min_length
    return f"led to the section {clues.landed.path}" if is_above and lacks_body and clues.shown else None


def moved_to_a_list(clues: Clues) -> str | None:
    return f"led to the section {clues.landed.path}" if _has_moved(clues) and is_list_of_links(clues) else None


def _is_captcha(element: LexborNode) -> bool:
    """One that guards a form for comments or a newsletter does not count."""
    attributes = element.attributes
    if not _CAPTCHA.search(" ".join(attributes.get(name) or "" for name in ("class", "id", "src", "action"))):
        return False
    around: LexborNode | None = element
    while around is not None and around.is_element_node:
        guards_a_form = around.tag == "form" and around.css_first("textarea, input[type=email]") is not None
        if guards_a_form or "recaptcha-badge" in (around.attributes.get("class") or ""):
            return False
        around = around.parent
    return True


def captcha(clues: Clues) -> str | None:
    if clues.body.length >= _LONGEST_NOTICE / 2 or clues.is_signed_or_dated or clues.document.article:
        return None
    places = clues.document.tree.css("iframe, form, [data-sitekey], body > div, body > div > div, body > main > div")
    return "the page holds a CAPTCHA, and no story" if any(map(_is_captcha, places)) else None


def robot_check(clues: Clues) -> str | None:
    return _says(clues, phrases.ROBOT_CHECK)


def regional_block(clues: Clues) -> str | None:
    return _says(clues, phrases.REGIONAL_BLOCK)


def parked_domain(clues: Clues) -> str | None:
    return _says(clues, phrases.PARKED)


def named_for_its_domain(clues: Clues) -> str | None:
    host = (clues.landed.hostname or "").removeprefix("www.")
    is_own_title = len(clues.titles) > 1 and all(title.removeprefix("www.") == host for title in clues.titles)
    return "the page's only heading is its domain name" if is_own_title and clues.has_body else None


def error_page(clues: Clues) -> str | None:
    document = clues.document
    if "error404" in clues.layout.boxes[0].names.split() or document.meta("prerender-status-code") in ("404", "410"):
        return "the page is marked as an error page"
    if clues.body.length < _LONGEST_NOTICE and not document.article:
        for part in clues.title_parts:
            match = phrases.NOT_FOUND.search(part)
            is_whole_title = (match and len(match[0]) > len(part) * 0.75) or re.fullmatch(r"(?:\w+ )?\W*404\W*", part)
            if is_whole_title or (_is_notice(clues) and re.search(r"^404\b[^\w\s]|\(404\)|\W404\W*$", part)):
                return f"the page is titled {part!r}"
    return _says(clues, phrases.NOT_FOUND, paragraphs=1)


def way_back_home(clues: Clues) -> str | None:
    """In any language, an error page is a few unsigned lines that send the reader to the front page."""
    if clues.is_signed_or_dated or clues.document.article or clues.body.length > _LONGEST_NOTICE / 2:
        return None
    homes = ("/", f"{clues.landed.scheme}://{clues.landed.netloc}/", f"{clues.landed.scheme}://{clues.landed.netloc}")
    flows = {block.box.parent for block in clues.body.blocks if block.tag == "p"}
    under_heading = dropwhile(lambda block: not block.is_heading, clues.shown)
    links = (block for block in under_heading if block.href in homes and block.tag in ("p", "main", "div"))
    if any(block.box in flows or block.box.parent in flows for block in links if "©" not in block.text):
        return "a few lines with no author, and a link back to the front page"
    return None


def outage_page(clues: Clues) -> str | None:
    return _says(clues, phrases.OUTAGE, paragraphs=1)


def small_print(clues: Clues) -> str | None:
    """Sites publish these with the template of their articles, so only a byline and a dateline together excuse one."""
    if clues.metadata.has_byline and clues.metadata.shows_date:
        return None
    names = [clues.metadata.headline.lower().strip(" :."), *clues.title_parts[:1]]
    if clues.body.length > 3 * _LONGEST_NOTICE:  # the site's name may stand first
        names += [name.partition(" ")[2] for name in names]
    titled = (name for name in names if phrases.LEGAL_HEADING.fullmatch(name) and name in clues.document.title.lower())
    return next((f"the page is titled {name!r}" for name in titled), None)


def media_page(clues: Clues, story: Body) -> str | None:
    """A few lines under a video, a podcast or pictures. A brief that only holds a video declares an article."""
    if story.length >= _LONGEST_BLURB:
        return None
    document = clues.document
    declares_media = not document.article and any(_MEDIA_TYPE.search(str(n.get("@type"))) for n in document.nodes)
    has_media_markup = declares_media or document.meta("og:type").lower().startswith("video")
    is_filed_as_media = any(map(_MEDIA_FOLDER.search, _segments(clues.landed)[:-1]))
    is_media = is_filed_as_media or (has_media_markup and story.length < _LONGEST_BARE_BLURB)
    return f"a page for a video, a recording or pictures, with {story.length} characters of text" if is_media else None


def _about_consent(texts: list[str]) -> tuple[list[str], float]:
    """Those of the texts that are, and their share of the whole."""
    about = [text for text in map(str.lower, texts) if phrases.CONSENT.search(text)]
    return about, sum(map(fair_length, about)) / (sum(map(fair_length, texts)) or 1)


def consent_notice(clues: Clues) -> str | None:
    """Only the story's own text is judged, so a banner over an article does not count."""
    opening = " ".join(clues.body.paragraphs[:3])[:_LONGEST_LINE].lower()
    if not clues.has_body or not (phrases.CONSENT if _is_notice(clues) else phrases.COOKIE).search(opening):
        return None
    about, share = _about_consent(clues.body.paragraphs)
    holders = (box for block in clues.body.blocks for box in list(block.box.lineage())[:2])
    has_buttons = any(box.buttons for box in holders)
    if share < 0.5 or not (any(map(phrases.COOKIE.search, about)) or (has_buttons and _is_notice(clues))):
        return None
    as_the_site = any(phrases.AS_THE_SITE.search(re.split('["“„«]', text)[0]) for text in about[:2])
    has_heading = any(block.is_heading and block.text == clues.metadata.headline for block in clues.shown)
    lacks_trappings = not (has_heading and (clues.is_published or clues.is_signed_or_dated))
    is_notice = has_buttons + as_the_site + lacks_trappings >= 2
    return f"{share:.0%} of the text is a consent notice" if is_notice else None


def mostly_consent(clues: Clues) -> str | None:
    """The block model may have taken only a part of the notice."""
    story = clues.body.paragraphs if clues.has_body else []
    about, share = max(_about_consent(story), _about_consent(clues.lines), key=lambda found: found[1])
    is_notice = share >= 0.5 and any(map(phrases.COOKIE.search, about)) and not is_list_of_links(clues)
    return f"{share:.0%} of the text is a consent notice" if is_notice else None


Sign = Callable[[Clues], str | None]


def _mentions(pattern: re.Pattern[str]) -> Sign:
    """The phrase anywhere near the top. In a list of stories, it would be some story's."""

    def sign(clues: Clues) -> str | None:
        lines = [*clues.lead, *clues.body.paragraphs[:3]] if clues.has_body else clues.lines
        return _first_phrase(pattern, clues.titles if is_list_of_links(clues) else clues.titles + lines)

    return sign


# In each table, the first sign that shows gives the reason.
_SURE_SIGNS: list[tuple[Sign, Reason]] = [
    (consent_host, Reason.CONSENT_WALL),
    (error_path, Reason.NOT_FOUND),
    (login_page, Reason.PAYWALL),
    (parked_domain, Reason.NOT_FOUND),
    (captcha, Reason.BLOCKED),
    (robot_check, Reason.BLOCKED),
    (regional_block, Reason.BLOCKED),
    (front_page, Reason.REDIRECTED_AWAY),
    (search_page, Reason.REDIRECTED_AWAY),
    (error_page, Reason.NOT_FOUND),
    (section_page, Reason.REDIRECTED_AWAY),
    (consent_notice, Reason.CONSENT_WALL),
    (outage_page, Reason.HTTP_ERROR),
    (way_back_home, Reason.NOT_FOUND),
    (small_print, Reason.NOT_ARTICLE),
]
_WEAK_SIGNS: list[tuple[Sign, Reason]] = [
    (moved_to_a_list, Reason.REDIRECTED_AWAY),
    (named_for_its_domain, Reason.NOT_FOUND),
    (_mentions(phrases.PARKED), Reason.NOT_FOUND),
    (_mentions(phrases.ROBOT_CHECK), Reason.BLOCKED),
    (_mentions(phrases.REGIONAL_BLOCK), Reason.BLOCKED),
    (_mentions(phrases.NOT_FOUND), Reason.NOT_FOUND),
    (mostly_consent, Reason.CONSENT_WALL),
    (_mentions(phrases.OUTAGE), Reason.HTTP_ERROR),
]


def _first_to_show(signs: list[tuple[Sign, Reason]], clues: Clues) -> tuple[Reason, str] | None:
    return next(((reason, evidence) for sign, reason in signs if (evidence := sign(clues))), None)


def refusal_by_rule(clues: Clues) -> tuple[Reason, str] | None:
    """A reason and its evidence, for a page that is refused whatever the page model would say."""
    return _first_to_show(_SURE_SIGNS, clues)


def likely_reason(clues: Clues) -> tuple[Reason, str]:
    """A reason and its evidence, for a page that the page model refused or that has too little text."""
    if found := _first_to_show(_WEAK_SIGNS, clues):
        return found
    facts = [f"{clues.body.length} characters of prose"]
    if headlines := clues.headline_count:
        facts.append(f"{headlines} linked headlines")
    if not clues.is_signed_or_dated:
        facts.append("no author or date")
    if not clues.has_markup:
        facts.append("no article markup")
    return Reason.NOT_ARTICLE, ", ".join(facts)
