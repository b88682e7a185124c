"""The description, section, tags and canonical URL that a page declares. Nothing here is guessed from its text."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, pairwise
from urllib.parse import urljoin, urlsplit

from gdelt_scraper.extraction.metadata.site_name import is_the_site, site_names
from gdelt_scraper.extraction.page.document import Document, key, plain
from gdelt_scraper.items import Article
from gdelt_scraper.text import tokens
from gdelt_scraper.urls import host_of, locate, source_of, without_login

# Meta tags, best first. The page's JSON-LD comes before them all.
_DESCRIPTIONS = ("og:description", "description", "twitter:description", "dc.description", "dcterms.description")
_SECTIONS = ("article:section", "og:article:section", "articlesection", "parsely-section", "og:section", "section")
_TAGS = ("article:tag", "og:article:tag", "news_keywords", "parsely-tags", "sailthru.tags", "tags")
# A longer value is something else, such as the whole story.
_LONGEST_DESCRIPTION, _LONGEST_NAME, _LONGEST_URL, _MOST_TAGS = 1000, 100, 2000, 50
# A site's own keywords are many, and few of them stand in any one story.
_MANY_KEYWORDS, _LEAST_SHARE_IN_STORY = 8, 0.25
_COMMAS = re.compile(r"(?<!\d),|,(?!\d{3}\b)|[;|،؛、，；]")
_HTML_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_PLACEHOLDER = re.compile(r"^(?:null|none|undefined|n/a|array|\[object object\]|\W*)$|\{\{|\$\{|%%\w+%%", re.IGNORECASE)
_FRONT_PAGE = re.compile(r"/*(?:(?:index|default|home)(?:\.\w+)?/?)?", re.IGNORECASE)


def with_declared(article: Article, document: Document) -> Article:
    names, story = site_names(document), f"{article.headline or ''} {article.full_text}"
    return replace(
        article,
        description=_description(document, names, story),
        section=_section(document, names),
        tags=_tags(document, names, story),
        canonical_url=_canonical_url(document),
    )


def _texts(value: object) -> list[str]:
    """One value or a list, without markup, and without what a template left unfilled."""
    texts = map(plain, value if isinstance(value, list) else [value])
    bare = (" ".join(_HTML_TAG.sub(" ", text).split()) if "<" in text else text for text in texts)
    return [text for text in bare if not _PLACEHOLDER.search(text)]


def _declarations(document: Document, json_key: str, metas: Iterable[str]) -> Iterator[list[str]]:
    yield _texts(document.article.get(json_key))
    yield from (_texts(document.metas[name]) for name in metas if name in document.metas)


def _description(document: Document, names: set[str], story: str) -> str | None:
    sites = [node for node in document.nodes if re.search("WebSite|Organization", str(node.get("@type")))]
    slogans = {plain(node.get("description")) for node in sites}
    for texts in _declarations(document, "description", _DESCRIPTIONS):
        for text in texts[:1]:
            if len(text) > _LONGEST_DESCRIPTION or is_the_site(text, names):
                continue
            speaks_of_site = text in slogans or any(name and name in key(text) for name in names)
            if not speaks_of_site or _share_in(story, _word_pairs(text)) >= _LEAST_SHARE_IN_STORY:
                return text
    return None


def _word_pairs(text: str) -> list[str]:
    return [first + second for first, second in pairwise(tokens(text))]


def _share_in(story: str, phrases: list[str]) -> float:
    letters = story.replace(" ", "").lower()
    return sum(phrase.replace(" ", "").lower() in letters for phrase in phrases) / max(len(phrases), 1)


def _names_among(texts: Iterable[str], site: set[str]) -> list[str]:
    """Each once, as it is first spelt."""
    found: dict[str, str] = {}
    for text in map(str.strip, texts):
        if len(text) <= _LONGEST_NAME and not _PLACEHOLDER.search(text) and key(text) not in site:
            found.setdefault(text.casefold(), text)
    return list(found.values())


def _section(document: Document, names: set[str]) -> str | None:
    for texts in _declarations(document, "articleSection", _SECTIONS):
        if sections := _names_among(texts, names):
            return "; ".join(sections[:_MOST_TAGS])
    return None


def _tags(document: Document, names: set[str], story: str) -> list[str]:
    for texts in _declarations(document, "keywords", _TAGS):
        if tags := _names_among(_split(texts), names):
            return tags[:_MOST_TAGS]
    # Many sites give all their pages the same plain keywords.
    keywords = _split(_texts(document.metas.get("keywords")))[:_MOST_TAGS]
    tags = _names_among(keywords, names)
    may_be_the_sites = len(tags) >= _MANY_KEYWORDS or any(key(keyword) in names for keyword in keywords)
    return [] if may_be_the_sites and _share_in(story, tags) < _LEAST_SHARE_IN_STORY else tags


def _split(texts: list[str]) -> list[str]:
    """Where the page lists its tags one by one, a comma is part of a tag, as in "Paris, Texas"."""
    texts = list(dict.fromkeys(texts))
    if len(texts) == 1:
        return _COMMAS.split(texts[0])
    return [tag for text in texts for tag in (_COMMAS.split(text) if len(_COMMAS.findall(text)) > 1 else [text])]


def _canonical_url(document: Document) -> str | None:
    tags = (link.attrs for link in document.tree.tags("link"))
    links = (tag.get("href") for tag in tags if "canonical" in (tag.get("rel") or "").lower().split())
    # Not through `plain`, which would read the `&copy` of `&copy=1` as an entity.
    for address in chain(links, document.metas.get("og:url", ())):
        with suppress(ValueError):
            if url := _resolved((address or "").strip().replace("&amp;", "&"), document):
                return url
    return None


def _resolved(address: str, document: Document) -> str | None:
    own = document.page.final_url
    if len(address) > _LONGEST_URL or _PLACEHOLDER.search(address) or not address.isprintable():
        return None
    if address.removeprefix("www.").startswith(f"{source_of(own)}/"):
        address = f"//{address}"
    base = None if address.startswith(("http://", "https://")) else document.tree.css_first("base[href]")
    url = urljoin(urljoin(own, base.attrs.get("href") or "") if base else own, address)
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not locate(url) or parts.path.endswith(("/undefined", "/null")):
        return None
    # A faulty template names the front page, or its developer's own machine.
    is_front_page = _FRONT_PAGE.fullmatch(parts.path) and not parts.query
    is_private = host_of(url) != host_of(own) and not re.search(r"\.\D", parts.hostname or "")
    return None if is_front_page or is_private else without_login(url)
