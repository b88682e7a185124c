"""Where a page names its authors."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from gdelt_scraper.extraction.metadata.east_asian_bylines import IN_BRACKETS, LABELLED, east_asian_names
from gdelt_scraper.extraction.metadata.language import LikelyLanguages
from gdelt_scraper.extraction.metadata.lead_ins import LeadIns, is_lead_in, without_certain_lead_in
from gdelt_scraper.extraction.metadata.names import distinct_names
from gdelt_scraper.extraction.metadata.site_name import is_the_site
from gdelt_scraper.extraction.metadata.surroundings import is_other_matter
from gdelt_scraper.extraction.metadata.written_dates import before_date
from gdelt_scraper.extraction.page.blocks import Block
from gdelt_scraper.extraction.page.document import Document, plain, text_of

_META_NAMES = """citation_author author article:author og:article:author article:author_name parsely-author
    sailthru.author dc.creator dcterms.creator byl cxenseparse:author authors""".split()
_BYLINES = "[rel=author], [itemprop*=author], [id^=author], [class*=uthor], [class*=yline], [class*=autor]"
_NOT_THE_BYLINE = re.compile("comment|related|sidebar|footer|teaser|recommend|caption|quote", re.IGNORECASE)
_NOT_A_NAME_PART = re.compile("bio|desc|title|role|job|position|date|time|mail|contact|social|twitter|follow", re.I)
_AUTHORS_PAGE = re.compile(r"/(?:authors?|auto(?:r|re|ren|res|ri)|auteurs?|by|people|profiles?|staff|users?)/.", re.I)
_WORD = r"[A-ZÀ-ÞА-ЯĐİŞ][^\s\d:]*"
_PARTICLE = r"(?:v[ao]n|d[aei]|bint?)(?: de[nr]| la)? |[ae]l[- ]"
_FULL_NAME = re.compile(rf"(?:{_WORD} ){{1,3}}(?:{_PARTICLE})?{_WORD}[^\W\d]")
_SURNAME_WITH_PARTICLE = re.compile(rf"(?:{_PARTICLE}){_WORD}$")
# An account or a desk, where the page may also name the person.
_ACCOUNT = re.compile(r"^[a-z0-9]+[._][a-z0-9._]+$|\b(?:[Aa]dmin|[Rr][eé]da[ckzç]\w+|Team|[Ss]taff|Newsroom|Desk)\b")
_AFTER_DATE = re.compile(r".*?\d\W*\s(?=(?:by|von|par|por|di|door|av)\s)|.*?(?=(?:written|posted) by\s)", re.IGNORECASE)
_USER_NAME = re.compile(r"(?:^|\d )(?:[Pp]osted )?(?:[Bb]y|[Vv]on) ([a-z][\w-]+)(?:$| (?:on|am) .*\d)")
_JOINED_BY = re.compile(r"^(By|Von|Par|Por|Penulis)(?=[A-Z])")
_END_OF_BYLINE = re.compile(
    r"[|•·]|(?<!كتب)(?<!كتبت)\s[-–—]\s|(?<=[a-z]{3})\.\s"
    r"|\s(?:on|am|in|for|View|[Uu]pdated|[Pp]ublished|(?:le|el)(?! [A-Z]))(?![\w-])"
    r"|(?<=[a-z]{5})\sIn\b"  # after a shorter word it may be part of a Korean name
)
_LONGEST_BYLINE = 120


def find_authors(
    document: Document,
    blocks: list[Block],
    place: range | None,
    lines: list[Block],
    site_names: set[str],
    languages: LikelyLanguages,
) -> list[str]:
    """People come before a desk, an account or the site's own name, which templates give where no one is named."""
    fallback: list[str] = []
    for names in _candidates(document, blocks, place, lines, languages):
        others = [name for name in names if not is_the_site(name, site_names)]
        people = [name for name in others if not _ACCOUNT.search(name)]
        if people and (not fallback or _is_full_name(people[0])):
            return others
        fallback = fallback or others or names
    return fallback


def _is_full_name(text: str) -> bool:
    words = text.split()
    has_no_capitals = text.upper() == text.lower()
    return has_no_capitals or (1 < len(words) < 5 and words[-1].removeprefix("al-").removeprefix("el-")[:1].isupper())


def _candidates(
    document: Document, blocks: list[Block], place: range | None, lines: list[Block], languages: LikelyLanguages
) -> Iterator[list[str]]:
    as_declared, as_shown = LeadIns(languages, is_shown=False), LeadIns(languages, is_shown=True)

    def shown(texts: list[str]) -> list[str]:
        return [name for name in distinct_names(texts, as_shown) if _is_written_as_name(name)]

    signed = next(filter(None, map(shown, _signed_lines(lines, as_shown))), [])
    declared = list(filter(None, (distinct_names(texts, as_declared) for texts in _declared(document))))
    reporters = east_asian_names(LABELLED, blocks, place, languages)
    # Where the markup has the same name, it may have more. Otherwise it has the paper's name or the editor's.
    if not any(set(names) & set(reporters) for names in declared):
        yield reporters
    yield from (signed if _is_unseen(signed, names, blocks) else names for names in declared)
    yield signed
    yield [] if declared else east_asian_names(IN_BRACKETS, blocks, place, languages)
    yield from map(shown, _marked_bylines(document))
    links = [line.text for line in lines if line.is_link and _AUTHORS_PAGE.search(line.href or "")]
    yield shown([text for text in links if _is_full_name(text)])
    yield from map(shown, _bare_names(lines, blocks))
    yield from (distinct_names(texts, as_shown) for texts in _user_names(lines))
    yield from map(shown, _signed_lines(_signatures(blocks, place), as_shown))


def _is_unseen(signed: list[str], declared: list[str], blocks: list[Block]) -> bool:
    """Whether the markup names whoever put the story up, and the byline someone else."""
    surnames = [name.split()[-1].lower() for name in declared]
    if not signed or not _is_full_name(signed[0]) or signed[0].isascii() != declared[0].isascii():
        return False
    return not any(name in block.text.lower() for block in blocks for name in surnames)


def _declared(document: Document) -> Iterator[list[str]]:
    authors = document.article.get("author") or document.article.get("creator") or []
    names = [plain(document.resolve(author)) for author in (authors if isinstance(authors, list) else [authors])]
    # One entry is one author, so what follows a bar in it is the author's paper.
    yield [name.partition(" | ")[0] for name in names]
    yield from ([plain(value) for value in document.metas[name]] for name in _META_NAMES if name in document.metas)
    if document.meta("twitter:label1").lower() == "written by":
        yield [document.meta("twitter:data1")]


def _marked_bylines(document: Document) -> Iterator[list[str]]:
    for element in document.tree.css(_BYLINES)[:20]:
        if element.tag in ("html", "body") or _is_elsewhere(element) or len(text_of(element)) > 200:
            continue
        named = element.css("[itemprop=name], [rel=author], [class*=name]")
        yield [text for part in named or [element] for text in _own_texts(part)]


def _is_elsewhere(element: LexborNode | None) -> bool:
    for _ in range(5):
        if element is None or element.tag in ("body", "html"):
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
            is_contact = href.startswith(("mailto:", "tel:")) and not _FULL_NAME.match(text_of(child))
            if not (is_contact or child.tag in ("time", "button") or _NOT_A_NAME_PART.search(names)):
                yield from _own_texts(child)


def _signed_lines(lines: list[Block], lead_ins: LeadIns) -> Iterator[list[str]]:
    """Lines such as "By Ada Lovelace" or "5 March 2024 by Ada Lovelace", whatever their markup."""
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        text = _JOINED_BY.sub(r"\1 ", line.text)
        if is_lead_in(text) and following and following.index == line.index + 1:
            text = f"{text} {following.text}"
        if len(text) > _LONGEST_BYLINE or (text.endswith(".") and text.count(" ") > 3 and text[-2].islower()):
            continue
        if start := _AFTER_DATE.match(text):
            text = text[start.end() :] if lead_ins.strip(text) == text else text
        rest = lead_ins.strip(text)
        if rest != text and not rest.islower():
            yield [_END_OF_BYLINE.split(before_date(text))[0]]


def _bare_names(lines: list[Block], blocks: list[Block]) -> Iterator[list[str]]:
    """A full name by the headline that a date follows on its line, or that a note on the author has."""
    for line in lines:
        undated = before_date(line.text)
        name = undated.strip(" ,-–—|•·")
        if line.is_heading or line.is_link or not _FULL_NAME.fullmatch(name):
            continue
        is_dated = undated != line.text and not re.search("/(?:categor|tag|topic)", line.href or "")
        if is_dated or any(b.text.startswith(f"{name} is ") for b in blocks):
            yield [name]


def _user_names(lines: list[Block]) -> Iterator[list[str]]:
    """A word in lower case is a name only where the line has nothing else but "by" and a date."""
    return ([match[1]] for line in lines if (match := _USER_NAME.search(line.text)))


def _signatures(blocks: list[Block], place: range | None) -> list[Block]:
    """Lines further from the headline that open with a sure word for "by"."""
    lines = [block for block in blocks[place.stop if place else 0 :] if len(block.text) <= _LONGEST_BYLINE]
    signed = [line for line in lines if without_certain_lead_in(line.text) != line.text]
    # Several of them belong to a list of other stories.
    return [line for line in signed if not is_other_matter(line.box, place)] if len(signed) <= 2 else []


def _is_written_as_name(text: str) -> bool:
    if text[0].islower():
        return bool(_SURNAME_WITH_PARTICLE.match(text))
    return not is_lead_in(text) and without_certain_lead_in(text) == text
