"""Judges a story's second or later page. It may be short and bare, so it is refused only for what it shows."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from gdelt_scraper.extraction.body.page_numbers import addresses_of
from gdelt_scraper.extraction.body.text import Body
from gdelt_scraper.extraction.page.blocks import Block
from gdelt_scraper.extraction.page.document import key
from gdelt_scraper.extraction.verdict.clues import Clues, unquoted
from gdelt_scraper.extraction.verdict.phrases import NOT_FOUND, OUTAGE, table
from gdelt_scraper.extraction.verdict.signs import is_list_of_links, likely_reason
from gdelt_scraper.items import FurtherPage
from gdelt_scraper.outcomes import Reason

_SENTENCE_ENDS = tuple('.!?。！？؟।"”»」')
_LONGEST_NOTICE = 400
_MOST_PHOTOS = 300
_NOT_THE_STORYS = ("nav", "aside", "header", "footer")
_NOTICE = table(
    english=[
        r"\b(?:page|article|story|content)\b.{0,30}(?:unavailable|not (?:currently )?available|no longer available)",
        r"\b(?:page|article|story|content) (?:could not|cannot|can't) be (?:loaded|shown|displayed)",
        r"try again (?:later|in a)|please try again|something went wrong",
    ],
    german=[r"(?:seite|artikel|inhalt).{0,30}nicht (?:mehr )?verfügbar|versuchen sie es"],
    french=[r"(?:page|article|contenu).{0,30}(?:indisponible|pas disponible)|veuillez réessayer"],
    spanish=[r"(?:página|artículo|contenido).{0,30}no está disponible|inténtelo (?:de nuevo|más tarde)"],
    portuguese=[r"(?:página|artigo|conteúdo).{0,30}(?:indisponível|não está disponível)|tente novamente"],
    italian=[r"(?:pagina|articolo|contenuto).{0,30}non (?:è )?disponibile|riprova più tardi"],
    russian=[r"(?:страница|статья|материал).{0,30}недоступ|(?:попробуйте|повторите попытку) позже"],
    turkish=[r"tekrar deneyin"],
    indonesian=[r"(?:halaman|artikel).{0,30}tidak tersedia|silakan coba lagi"],
    arabic=[r"الصفحة.{0,20}غير (?:متاحة|متوفرة)|يرجى المحاولة"],
    chinese=[r"请稍后[再重]试|請稍後[再重]試"],
    japanese=[r"再度お試し|ページ.{0,10}表示できません"],
    korean=[r"다시 시도해"],
)


def further_body(clues: Clues, embedded: Body | None, further: FurtherPage) -> Body:
    # The JSON of each page may hold the whole story, or its first page.
    if embedded and further.first_ending not in embedded.text:
        return embedded
    if clues.body.length:
        return clues.body
    # A last page may have a line or two, which the block model does not take for a story.
    places = ("article", "main") if _has_its_headline(clues, further) else ("article",)
    blocks = [b for b in clues.shown if _is_sentence(b) and any(box.tag in places for box in b.box.lineage())]
    return Body([block.text for block in blocks], clues.body.extractor, blocks)


def further_refusal(clues: Clues, further: FurtherPage, looks_like_article: bool) -> tuple[Reason, str] | None:
    is_own = _has_its_headline(clues, further)
    is_other = not is_own and _is_another_page(clues, further, looks_like_article)
    if not looks_like_article and (is_other or not clues.has_body):
        reason, evidence = likely_reason(clues)
        if reason is not Reason.NOT_ARTICLE:
            return reason, evidence
    if is_other:
        return Reason.REDIRECTED_AWAY, f"it is another page, titled {clues.metadata.headline!r}"
    if url := _other_page_of_its_story(clues, further):
        return Reason.REDIRECTED_AWAY, f"the site gave {url} in its place"
    return None


def notice_in(clues: Clues, body: Body) -> str | None:
    """Evidence that the story's place is taken by a word from the site, which may come after the repeated lead."""
    paragraphs = clues.pager.paragraphs(body)
    if sum(map(len, paragraphs[1:])) > _LONGEST_NOTICE:
        return None
    for text in (text for text in paragraphs if len(text) <= _LONGEST_NOTICE):
        if any(phrases.search(unquoted(text)) for phrases in (_NOTICE, NOT_FOUND, OUTAGE)):
            return f"it has a notice in place of the story: {text!r}"
    return None


def new_photos(clues: Clues) -> frozenset[str]:
    """Of a first page, every image. Of a further one, those in the story's place that the first did not have."""
    images, further = clues.document.tree.tags("img"), clues.page.further
    if not further:
        return frozenset(map(_address_of, images[:_MOST_PHOTOS]))
    return frozenset(map(_address_of, filter(_may_be_the_storys, images[:_MOST_PHOTOS]))) - further.first_photos - {""}


def is_photo_page(clues: Clues, further: FurtherPage) -> bool:
    return bool(new_photos(clues)) and (_has_its_headline(clues, further) or clues.pager.points_back)


def _address_of(image: LexborNode) -> str:
    return (image.attrs.get("data-src") or image.attrs.get("src") or "")[:500]


def _may_be_the_storys(image: LexborNode) -> bool:
    """Not an advert, a counter's pixel or a sign that the text is still loading."""
    if re.search(r"spinner|load(?:er|ing)|pixel|\.(?:gif|svg)\b|^data:|/ads?/", _address_of(image)):
        return False
    return image.attrs.get("width") not in ("0", "1") and not any(
        around.tag in _NOT_THE_STORYS for around in islice(_elements_around(image), 30)
    )


def _elements_around(element: LexborNode) -> Iterator[LexborNode]:
    while parent := element.parent:
        yield (element := parent)


def _other_page_of_its_story(clues: Clues, further: FurtherPage) -> str | None:
    """Many sites name the first page as every page's canonical one, so there only a later number counts."""
    asked, landed = addresses_of(further.url)[0].number, addresses_of(clues.page.final_url)[0].number
    if landed != asked and (further.is_shown or (landed or 0) > 1):
        return clues.page.final_url
    canonical = clues.pager.canonical_url()
    named = addresses_of(canonical)[0] if canonical else None
    is_of_this_story = named and named.stem == addresses_of(further.url)[0].stem
    return canonical if named and is_of_this_story and (named.number or 0) > max(asked or 0, 1) else None


def _is_sentence(block: Block) -> bool:
    is_whole = block.text.endswith(_SENTENCE_ENDS) and not block.text.endswith("...")
    return block.tag == "p" and is_whole and not block.is_link and "javascript" not in block.text.lower()


def _has_its_headline(clues: Clues, further: FurtherPage) -> bool:
    titles = (*clues.titles, clues.document.meta("og:title"), clues.metadata.headline)
    return bool(key(further.headline)) and any(key(further.headline) in key(title) for title in titles)


def _is_another_page(clues: Clues, further: FurtherPage, looks_like_article: bool) -> bool:
    """A page may have no heading, or one of its own if it points back to the story."""
    stems = {address.stem for address in addresses_of(further.url)}
    for url in (clues.page.final_url, clues.pager.canonical_url()):
        if url and stems.isdisjoint(address.stem for address in addresses_of(url)):
            return True
    # A template may put the story's pager under any text. But only another story has its own headline in its markup.
    is_declared = further.headline and clues.document.article.get("headline") and clues.metadata.declares_date
    if is_declared and not any(key(further.headline) in key(block.text) for block in clues.shown):
        return True
    has_heading = clues.document.article.get("headline") or any(block.tag == "h1" for block in clues.shown)
    is_list = not looks_like_article and is_list_of_links(clues)
    return bool((further.headline and has_heading) or is_list) and not clues.pager.points_back
