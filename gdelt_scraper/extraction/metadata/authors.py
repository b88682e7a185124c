"""Authors, as names alone."""

import re
from collections.abc import Iterator
from itertools import chain

from selectolax.lexbor import LexborNode

from gdelt_scraper.extraction.metadata.lead_ins import LeadIns, is_lead_in, without_certain_lead_in
from gdelt_scraper.extraction.page.document import Document, key, plain, text_of, tidy

_META_NAMES = """author article:author og:article:author parsely-author sailthru.author dc.creator dcterms.creator
    citation_author byl cxenseparse:author authors""".split()
_BYLINES = "[rel=author], [itemprop*=author], [id^=author], [class*=uthor], [class*=yline], [class*=autor]"
_NOT_THE_BYLINE = re.compile("comment|related|sidebar|footer|teaser|recommend|caption|quote", re.IGNORECASE)
_NOT_A_NAME_PART = re.compile("bio|desc|title|role|job|position|date|time|mail|contact|social|twitter|follow", re.I)
_ADDRESS = re.compile(r"https?://\S+|www\.\S+|[\w.+-]*@[\w.-]+|\([^)]*\)|\[[^]]*\]")
# Where markup says that a line is the byline, any label can go. Korean puts "reporter" after the name.
_LABEL = re.compile(r"^[^\W\d]+\s?[:：]\s*|\s*기자$")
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
_SURNAME_WITH_PARTICLE = re.compile(r"(?:(?:v[ao]n|d[aei])(?: de[nr]| la)? |[ae]l-)[A-ZÀ-Þ]\S+$")
_LONGEST_BYLINE = 120
# Room for a research paper's authors. The patterns above would take minutes over a megabyte.
_LONGEST_LIST = 5000


def _names_in(text: str, lead_ins: LeadIns, follows_lead_in: bool) -> list[str]:
    names = []
    for part in _BETWEEN_NAMES.split(_ADDRESS.sub(" ", text)):
        part = part.strip()
        if _NOT_AN_AUTHOR.match(part):
            continue
        # "By" is said once, so the same word before a later name belongs to that name.
        bare = without_certain_lead_in(part) if follows_lead_in else lead_ins.strip(part)
        follows_lead_in = follows_lead_in or bare != part
        names.append(tidy(_LABEL.sub("", bare)).strip(" :-–—,"))
    return [name for name in names if _could_be_name(name)]


def _could_be_name(text: str) -> bool:
    is_short = 1 < len(text) <= 60 and len(text.split()) <= _MOST_WORDS
    has_letters = bool(key(text)) and not re.search(r"\b\d\d|\d[./:]\d|[{}<>]", text)
    return is_short and has_letters and key(text) not in _PLACEHOLDERS and not _ROLE.search(text)


def _from_json_ld(document: Document) -> list[str]:
    authors = document.article.get("author") or document.article.get("creator") or []
    return [plain(document.resolve(author)) for author in (authors if isinstance(authors, list) else [authors])]


def _from_byline(document: Document) -> Iterator[list[str]]:
    for element in document.tree.css(_BYLINES)[:20]:
        if element.tag in ("html", "body") or _is_elsewhere(element) or len(text_of(element)) > 200:
            continue
        named = element.css("[itemprop=name], [rel=author], [class*=name]")
        yield [text for part in named or [element] for text in _own_texts(part)]


def _is_elsewhere(element: LexborNode | None) -> bool:
    for _ in range(5):
        if element is None or element.tag == "body":
            break
        if _NOT_THE_BYLINE.search(f"{element.tag} {element.attrs.get('class')} {element.id}"):
            return True
        element = element.parent
    return False


def _own_texts(element: LexborNode) -> Iterator[str]:
    for child in element.iter(include_text=True):
        if child.is_text_node:
            yield text_of(child)
        elif child.is_element_node:
            href, names = child.attrs.get("href") or "", child.attrs.get("class") or ""
            is_contact = href.startswith(("mailto:", "tel:")) and not _NAME.match(text_of(child))
            if not (is_contact or child.tag in ("time", "button") or _NOT_A_NAME_PART.search(names)):
                yield from _own_texts(child)


def _declared(document: Document) -> Iterator[list[str]]:
    yield _from_json_ld(document)
    yield from ([plain(value) for value in document.metas[name]] for name in _META_NAMES if name in document.metas)
    if document.meta("twitter:label1").lower() == "written by":
        yield [document.meta("twitter:data1")]


def _distinct_names(texts: list[str], lead_ins: LeadIns) -> list[str]:
    names, follows_lead_in = {}, False
    for text in texts:
        if is_lead_in(text):
            follows_lead_in = True
        elif len(text) <= _LONGEST_LIST:
            names.update({key(name): name for name in _names_in(text, lead_ins, follows_lead_in)})
    return list(names.values())


def _under_headline(lines: list[str], lead_ins: LeadIns) -> Iterator[list[str]]:
    """A line such as "By Ada Lovelace" that no markup points to."""
    for line in lines:
        if len(line) > _LONGEST_BYLINE or line.endswith("."):
            continue
        rest = lead_ins.strip(line)
        if rest != line and not rest.islower():
            yield [re.split(r"[|•·]|\s[-–—]\s|\s(?:on|am|le|el|in|for)\s", line)[0]]


def _is_written_as_name(text: str) -> bool:
    if text[0].islower():
        return bool(_SURNAME_WITH_PARTICLE.match(text))
    return not is_lead_in(text) and without_certain_lead_in(text) == text


def find_authors(
    document: Document, site_names: set[str], lines_by_headline: list[str], languages: frozenset[str | None]
) -> list[str]:
    """People come before the site's own name, which many templates give where no one is named."""
    declared, shown = LeadIns(languages, is_shown=False), LeadIns(languages, is_shown=True)
    fallback: list[str] = []
    for texts in _declared(document):
        names = _distinct_names(texts, declared)
        if people := [name for name in names if key(name) not in site_names]:
            return people
        fallback = fallback or names
    for texts in chain(_from_byline(document), _under_headline(lines_by_headline, shown)):
        names = [name for name in _distinct_names(texts, shown) if _is_written_as_name(name)]
        if people := [name for name in names if key(name) not in site_names]:
            return people
    return fallback
