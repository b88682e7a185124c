"""Authors, as names alone."""

import re
from collections.abc import Iterator
from itertools import chain

from lxml import etree

from gdelt_scraper.extraction.body.story import key
from gdelt_scraper.extraction.page.document import Document, plain, tidy

_META_NAMES = """author article:author og:article:author parsely-author sailthru.author dc.creator dcterms.creator
    citation_author byl cxenseparse:author authors""".split()
_BYLINES = etree.XPath(
    """//@rel[.='author']/.. | //@itemprop[contains(., 'author')]/.. | //@id[starts-with(., 'author')]/..
    | //@class[contains(., 'uthor') or contains(., 'yline') or contains(., 'autor')]/.."""
)
_NOT_THE_BYLINE = re.compile("comment|related|sidebar|footer|teaser|recommend|caption|quote", re.IGNORECASE)
_NOT_A_NAME_PART = re.compile("bio|desc|title|role|job|position|date|time|mail|contact|social|twitter|follow", re.I)
_ADDRESS = re.compile(r"https?://\S+|www\.\S+|[\w.+-]*@[\w.-]+|\([^)]*\)|\[[^]]*\]")
_BY = re.compile(
    r"^(?:(?:written|posted|reported|reporting|story|words|text|edited|analysis)\s+)?"
    r"(?:by|von|par|por|door|av|af|di|przez|oleh|author|autor|auteur|автор|текст|teksti?|text|γράφει [ηο]|بقلم|โดย)"
    r"[\s:]+|^(?:记者|記者|作者|文)[\s:：/／]+",
    re.IGNORECASE,
)
# Where markup says that a line is the byline, any label can go. "Na" is Swahili's "by", and also a Korean surname.
_LEAD_IN = re.compile(rf"{_BY.pattern}|^[^\W\d]+\s?[:：]\s*|^na (?=\S+ \S+$)|\s*기자$", re.IGNORECASE)
_BETWEEN_NAMES = re.compile(r"\s*(?:[,;|•·、，\n]|\s[-–—/&]\s|\s(?:and|und|et|och|og|и|ve|dan)\s)\s*(?!Jr\b|Sr\b)")
_ROLE = re.compile(
    r"\b(?:correspondent|reporter|editor|writer|columnist|contributor|journalist|korrespondent\w*|redakteur\w*"
    r"|quelle|source|contact|e-?mail|follow|updated|published|share|profile|kontakt)s?\b",
    re.IGNORECASE,
)
_NOT_AN_AUTHOR = re.compile(r"\W*(?:f|ph)oto\w*\s?:|\W*(?:source|quelle|twitter|image)\s?:", re.IGNORECASE)
_PLACEHOLDERS = {"admin", "administrator", "author", "unknown", "none", "null", "by"}
_MOST_WORDS = 6
_NAME = re.compile(r"[A-ZÀ-ÞА-Я]\S+ [A-ZÀ-ÞА-Я]")
_LONGEST_BYLINE = 120


def _names_in(text: str) -> list[str]:
    parts = _BETWEEN_NAMES.split(_ADDRESS.sub(" ", text))
    parts = [_LEAD_IN.sub("", part.strip()) for part in parts if not _NOT_AN_AUTHOR.match(part)]
    names = (tidy(part).strip(" :-–—,") for part in parts)
    return [name for name in names if _could_be_name(name)]


def _could_be_name(text: str) -> bool:
    is_short = 1 < len(text) <= 60 and len(text.split()) <= _MOST_WORDS
    has_letters = bool(key(text)) and not re.search(r"\b\d\d|\d[./:]\d|[{}<>]", text)
    return is_short and has_letters and key(text) not in _PLACEHOLDERS and not _ROLE.search(text)


def _from_json_ld(document: Document) -> list[str]:
    authors = document.article.get("author") or document.article.get("creator") or []
    return [plain(document.resolve(author)) for author in (authors if isinstance(authors, list) else [authors])]


def _from_byline(document: Document) -> Iterator[list[str]]:
    for element in _BYLINES(document.tree)[:20]:
        lineage = [element, *element.iterancestors()][:-2]
        is_elsewhere = any(_NOT_THE_BYLINE.search(f"{e.tag} {e.get('class')} {e.get('id')}") for e in lineage[:5])
        if is_elsewhere or not lineage or len(tidy(element.text_content())) > 200:
            continue
        named = element.xpath(".//*[@itemprop='name' or @rel='author' or contains(@class, 'name')]")
        yield [text for part in named or [element] for text in _own_texts(part)]


def _own_texts(element: etree._Element) -> Iterator[str]:
    yield tidy(element.text)
    for child in element:
        is_contact = child.get("href", "").startswith(("mailto:", "tel:")) and not _NAME.match(tidy(child.text))
        if not (is_contact or child.tag in ("time", "button") or _NOT_A_NAME_PART.search(child.get("class", ""))):
            yield from _own_texts(child)
        yield tidy(child.tail)


def _declared(document: Document) -> Iterator[list[str]]:
    yield _from_json_ld(document)
    yield from ([plain(value) for value in document.metas[name]] for name in _META_NAMES if name in document.metas)
    if document.meta("twitter:label1").lower() == "written by":
        yield [document.meta("twitter:data1")]


def _distinct_names(texts: list[str]) -> list[str]:
    return list({key(name): name for text in texts for name in _names_in(text)}.values())


def _under_headline(lines: list[str]) -> Iterator[list[str]]:
    """A line such as "By Ada Lovelace" that no markup points to."""
    for line in lines:
        lead_in = _BY.match(line)
        if lead_in and len(line) <= _LONGEST_BYLINE and not line.endswith(".") and not line[lead_in.end() :].islower():
            yield [re.split(r"[|•·]|\s[-–—]\s|\s(?:on|am|le|el|in|for)\s", line)[0]]


def find_authors(document: Document, site_names: set[str], lines_by_headline: list[str]) -> list[str]:
    """People come before the site's own name, which many templates give where no one is named."""
    fallback: list[str] = []
    for texts in _declared(document):
        names = _distinct_names(texts)
        if people := [name for name in names if key(name) not in site_names]:
            return people
        fallback = fallback or names
    for texts in chain(_from_byline(document), _under_headline(lines_by_headline)):
        names = [name for name in _distinct_names(texts) if not name[0].islower() and not _LEAD_IN.match(name + " ")]
        if people := [name for name in names if key(name) not in site_names]:
            return people
    return fallback
