"""Judges a story's second or later page. It may be short and bare, so it is refused only for what it shows."""

from gdelt_scraper.extraction.body.page_numbers import addresses_of
from gdelt_scraper.extraction.body.text import Body
from gdelt_scraper.extraction.page.blocks import Block
from gdelt_scraper.extraction.page.document import key
from gdelt_scraper.extraction.verdict.clues import Clues
from gdelt_scraper.extraction.verdict.signs import is_list_of_links, likely_reason
from gdelt_scraper.items import FurtherPage
from gdelt_scraper.outcomes import Reason

_SENTENCE_ENDS = tuple('.!?。！？؟।"”»」')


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
    return (Reason.REDIRECTED_AWAY, f"it is another page, titled {clues.metadata.headline!r}") if is_other else None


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
    has_heading = clues.document.article.get("headline") or any(block.tag == "h1" for block in clues.shown)
    is_list = not looks_like_article and is_list_of_links(clues)
    return bool((further.headline and has_heading) or is_list) and not clues.pager.points_back
