"""A page in; an article, a part of one, a reason or a meta refresh out."""

import re
from dataclasses import replace
from urllib.parse import urljoin

from gdelt_scraper.extraction.body import choice, ruled
from gdelt_scraper.extraction.body.embedded import embedded_body
from gdelt_scraper.extraction.body.features import find_candidates
from gdelt_scraper.extraction.body.outline import Outline
from gdelt_scraper.extraction.body.repeats import second_copy
from gdelt_scraper.extraction.body.text import Body
from gdelt_scraper.extraction.learned.forest import Floats
from gdelt_scraper.extraction.learned.models import Model, Models, shipped_models
from gdelt_scraper.extraction.metadata.declared import with_declared
from gdelt_scraper.extraction.metadata.language import language_of
from gdelt_scraper.extraction.metadata.read import last_resort_date, read_metadata
from gdelt_scraper.extraction.options import MODEL, Options, SiteRule
from gdelt_scraper.extraction.page.blocks import read_layout
from gdelt_scraper.extraction.page.document import Document
from gdelt_scraper.extraction.page.sniff import MOST_TAGS, has_too_many_tags, is_html
from gdelt_scraper.extraction.verdict.clues import Clues
from gdelt_scraper.extraction.verdict.features import page_facts
from gdelt_scraper.extraction.verdict.further import further_body, further_refusal, is_photo_page, new_photos, notice_in
from gdelt_scraper.extraction.verdict.signs import (
    is_list_of_links,
    likely_reason,
    media_page,
    moved_to_a_list,
    refusal_by_rule,
)
from gdelt_scraper.extraction.verdict.teasers import Wholeness, weigh
from gdelt_scraper.items import MAYBE_TEASER, Article, Finding, FurtherPage, Page, Paging, Part, Refresh
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.text import hash_text, shortness

# A page is stored if the page model gives it at least this chance of being an article.
LEAST_CHANCE = 0.42
# Below this, no second opinion on the text could save it.
_HOPELESS = 0.1
# A page plainly has a story if this many characters are in blocks with at least this chance.
_PLAIN_STORY_LENGTH, _SURE = 1000, 0.9
_REFRESH = re.compile(r"\s*(\d+)[\d.]*\s*[;,]?\s*(?:url\s*=\s*)?['\"]?([^'\"]*)", re.IGNORECASE)
# A later refresh reloads a page that is meant to be read.
_LONGEST_REFRESH_SECONDS = 15
# Room for a line such as "Please turn JavaScript on".
_LONGEST_SHELL = 100


class Reading:
    """All that can be read from a page without a model."""

    def __init__(self, page: Page, rule: SiteRule | None = None) -> None:
        self.document = Document(page)
        self.layout = read_layout(self.document.tree)
        self.metadata = read_metadata(self.document, self.layout)
        self.removed = ruled.removed_by(rule, self.document) if rule else frozenset()
        self._left_out = self.removed or second_copy(self.layout)
        remaining = read_layout(self.document.tree, self._left_out) if self._left_out else self.layout
        self.outline = Outline(self.document, remaining)
        self.candidates = find_candidates(self.document, self.outline)

    def chance_of_article(self, model: Model, chances: Floats) -> float:
        if not len(chances):
            return 0.0
        if self._is_plainly_an_article(chances):
            return 1.0
        facts = page_facts(self.document, self.metadata, self.outline, self.candidates, chances)
        chance = float(model.forests[0].chances(facts.columns(model.words))[0])
        # A story with no word that the model knows gets the benefit of the doubt: twice the odds.
        is_unread = facts.words["text"] and facts.words["text"].isdisjoint(model.words["text"])
        return 2 * chance / (1 + chance) if is_unread else chance

    def _is_plainly_an_article(self, chances: Floats) -> bool:
        """True of most news. The page model would only agree, so its time is saved."""
        is_declared = self.document.article and self.metadata.has_byline and self.metadata.declares_date
        return bool(is_declared and self.candidates.columns["length"][chances > _SURE].sum() >= _PLAIN_STORY_LENGTH)

    def body(self, models: Models, options: Options) -> tuple[Body, float]:
        """The story that the page shows, and the chance that the page is an article."""
        body, chance = self.chosen_body(models, options)
        return ruled.placed_in(self.layout, body) if self._left_out else body, chance

    def chosen_body(self, models: Models, options: Options) -> tuple[Body, float]:
        """The same, with the very blocks that were read, from which a site's rule may have left words out."""
        chances, extractor = choice.block_chances(models.blocks, self.candidates), options.extractors[0]
        chance = self.chance_of_article(models.page, chances)
        if chance > _HOPELESS:
            chances = choice.with_second_reading(models.blocks, self.document, self.outline, self.candidates, chances)
        in_doubt = chance > _HOPELESS and choice.is_in_doubt(self.candidates, chances, options.min_length)
        if len(chances) and (extractor != MODEL or in_doubt):
            language = self.metadata.language
            chances, extractor = choice.with_opinions(self.outline, self.candidates, chances, language, options)
        headline = self.metadata.headline
        return choice.story_of(self.document, self.outline, self.candidates, chances, headline, extractor), chance


def extract(page: Page, options: Options, models: Models | None = None) -> Finding:
    if not is_html(page.body, page.content_type):
        return _failure(page, Reason.NOT_HTML, f"the body starts with {page.body[:12]!r}")
    if has_too_many_tags(page.body):
        return _failure(page, Reason.TOO_LARGE, f"over the limit of {MOST_TAGS:,} tags")
    # The signs compare where a page is with what was asked for.
    asked = replace(page, url=page.further.url) if page.further else page
    rule = options.rule_for(page.final_url)
    reading = Reading(asked, rule)
    shown, chance = reading.body(models or shipped_models(), options)
    headline = reading.metadata.headline
    if rule and rule.body and (body := ruled.body_in(rule.body, reading.document, reading.removed, headline)):
        return _judge_ruled(reading, ruled.placed_in(reading.layout, body), shown, options)
    return judge(reading, shown, chance, options)


def _judge_ruled(reading: Reading, body: Body, models_body: Body, options: Options) -> Finding:
    """A site's rule takes the place of both models, but of no sign."""
    clues = Clues(reading.document, reading.layout, reading.metadata, body, options.min_length)
    if not clues.is_published and (evidence := moved_to_a_list(clues)):
        return _failure(clues.page, *(refusal_by_rule(clues) or (Reason.REDIRECTED_AWAY, evidence)))
    # The selector may take in a long offer too, which would hide where the teaser ends.
    is_wider = models_body.length >= body.length / 2 and set(models_body.blocks) <= set(body.blocks)
    if is_wider and (weighing := weigh(replace(clues, body=models_body))).wholeness is Wholeness.TEASER:
        return _failure(clues.page, Reason.PAYWALL, weighing.evidence)
    return judge(reading, body, 1.0, options)


def judge(reading: Reading, shown: Body, chance: float, options: Options) -> Finding:
    """The first question that gets an answer decides. `shown` is the story that the page shows."""
    clues = Clues(reading.document, reading.layout, reading.metadata, shown, options.min_length)
    page = clues.page

    if refresh := _refresh_to_elsewhere(clues):
        return refresh
    if refusal := refusal_by_rule(clues):
        return _failure(page, *refusal)
    wholeness, signs = weigh(clues)
    if wholeness is Wholeness.TEASER:
        return _failure(page, Reason.PAYWALL, signs)

    embedded = _story_in_json(reading, clues)
    # Neither its length nor the page model can refuse a further page.
    if page.further:
        return _further_part(clues, embedded, chance, page.further, wholeness)
    if earlier := _earlier_page(clues, embedded, chance):
        return earlier

    if not embedded and (lack := _lack_of_text(reading, clues)):
        return lack
    if not embedded and chance < LEAST_CHANCE:
        return _refused_by_model(clues, chance)
    if not clues.next_url and (evidence := media_page(clues, embedded or shown)):
        return _failure(page, Reason.NOT_ARTICLE, evidence)
    return _article_or_part(clues, embedded or shown, wholeness)


def _refresh_to_elsewhere(clues: Clues) -> Refresh | None:
    refresh = _refresh(clues)
    return refresh if refresh and refresh.url.partition("#")[0] != clues.page.final_url.partition("#")[0] else None


def _story_in_json(reading: Reading, clues: Clues) -> Body | None:
    # It would bring back what a site's rule left out.
    if clues.body.extractor == ruled.RULE or (reading.removed and clues.has_body):
        return None
    return embedded_body(clues.document, clues.body, clues.metadata.headline, clues.min_length)


def _further_part(
    clues: Clues, embedded: Body | None, chance: float, further: FurtherPage, wholeness: Wholeness
) -> Finding:
    if refusal := further_refusal(clues, further, looks_like_article=chance >= LEAST_CHANCE):
        return _failure(clues.page, *refusal)
    body = further_body(clues, embedded, further)
    if not clues.pager.paragraphs(body) and not is_photo_page(clues, further):
        return _too_short(clues, "it has no text")
    if evidence := notice_in(clues, body):
        return _failure(clues.page, Reason.HTTP_ERROR, evidence)
    return _article_or_part(clues, body, wholeness)


def _earlier_page(clues: Clues, embedded: Body | None, chance: float) -> Refresh | None:
    """A list's pages are numbered too."""
    url = clues.pager.earlier_page() if embedded or clues.body.length else None
    if not url or (chance < LEAST_CHANCE and is_list_of_links(clues)):
        return None
    return Refresh(url, is_to_earlier_page=True)


def _lack_of_text(reading: Reading, clues: Clues) -> Failure | Refresh | None:
    if clues.has_body or not (short := shortness(clues.body.text, clues.min_length)):
        return None
    reason, evidence = likely_reason(clues)
    if reason is not Reason.NOT_ARTICLE:
        return _failure(clues.page, reason, evidence)
    if is_list_of_links(clues):
        # A front page has lines about its stories, where a shell under a long menu has none.
        is_shell = _is_shell(clues) and not reading.outline.prose.any()
        return replace(_failure(clues.page, reason, evidence), is_shell=is_shell)
    return _refresh(clues) or _too_short(clues, short.evidence)


def _refused_by_model(clues: Clues, chance: float) -> Failure:
    reason, evidence = likely_reason(clues)
    return _failure(clues.page, reason, f"{evidence}; the model gives it a {chance:.0%} chance of being an article")


def _article_or_part(clues: Clues, body: Body, wholeness_of_shown: Wholeness) -> Article | Part:
    wholeness = wholeness_of_shown if body is clues.body else weigh(replace(clues, body=body)).wholeness
    if clues.is_one_of_several_pages:
        body = Body(clues.pager.paragraphs(body), body.extractor)
    article = _article(clues, body, flags=None if wholeness is Wholeness.WHOLE else MAYBE_TEASER)
    if not clues.is_one_of_several_pages:
        return article
    number = clues.page.number
    paging = Paging(clues.pager.pages_shown(number), new_photos(clues))
    return (
        Part(article, clues.next_url, paging) if clues.next_url or paging.photos or paging.pages > number else article
    )


def _too_short(clues: Clues, evidence: str) -> Failure:
    return replace(_failure(clues.page, Reason.TOO_SHORT, evidence), is_shell=_is_shell(clues))


def _is_shell(clues: Clues) -> bool:
    return clues.body.length < _LONGEST_SHELL and b"<script" in clues.page.body.lower()


def _failure(page: Page, reason: Reason, evidence: str) -> Failure:
    return Failure(reason, evidence[:500], page.http_status, page.final_url)


def _article(clues: Clues, body: Body, flags: str | None) -> Article:
    page, metadata = clues.page, clues.metadata
    language = language_of(body.text, metadata.language)
    article = Article(
        url=page.url,
        final_url=page.final_url,
        full_text=body.text,
        headline=metadata.headline or None,
        authors=metadata.authors,
        publish_date=metadata.publish_date or last_resort_date(clues.document, language),
        language=language,
        word_count=body.word_count,
        text_hash=hash_text(body.text),
        has_markup=clues.has_markup,
        extractor=body.extractor,
        fetched_via=page.via.value,
        captured_at=page.captured_at,
        flags=flags,
    )
    return with_declared(article, clues.document)


def _refresh(clues: Clues) -> Refresh | None:
    match = _REFRESH.match(clues.document.meta("refresh"))
    if not match or clues.is_published or float(match[1]) > _LONGEST_REFRESH_SECONDS:
        return None
    try:
        return Refresh(urljoin(clues.page.final_url, match[2].strip()))
    except ValueError:
        return None
