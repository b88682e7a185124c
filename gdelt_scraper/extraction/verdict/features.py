"""What the page model sees of a page. It never sees the URL. After a change here, train again: see docs/model.md."""

import re
from dataclasses import dataclass

import numpy as np

from gdelt_scraper.extraction.body.features import Candidates
from gdelt_scraper.extraction.body.marks import BIT, FURNITURE
from gdelt_scraper.extraction.body.outline import PROSE_LENGTH, Numbers, Outline
from gdelt_scraper.extraction.learned.forest import Floats
from gdelt_scraper.extraction.learned.models import Weights, word_scores
from gdelt_scraper.extraction.metadata.read import Metadata
from gdelt_scraper.extraction.page.blocks import Block, Box
from gdelt_scraper.extraction.page.document import Document, key

# The first choice is only a quicker way to match the commonest words.
_WORD = re.compile(r" ?([a-z]++(?= )|[^\W\d]+|404)")
_OWN_PATH = re.compile(r"(?:https?:)?//[^/?#]*")
_SAMPLE_LENGTH = 1200
_AVERAGED = (
    "linked opens_with_link ends_sentence breaks_off sentences capitals in_description in_list container_twins".split()
)
# The values of a page that declares nothing of itself.
WITHOUT_MARKUP = {
    **dict.fromkeys(("declares_article", "declares_published_time", "declares_list_or_product", "declares_date"), 0),
    "open_graph_type": 1,
    "own_path_length": -1,
    "own_path_words": -1,
    "own_path_has_number": 0,
    **dict.fromkeys(("asks_not_to_index", "article_count", "main_is_in_article", "story_in_description"), 0),
}


@dataclass
class PageFacts:
    values: dict[str, float]
    words: dict[str, frozenset[str]]

    def columns(self, weights: dict[str, Weights]) -> dict[str, list[float]]:
        """The forest's features, as a table of one row."""
        scores = {f"{kind}_words": word_scores(weights[kind], [bag]) for kind, bag in self.words.items()}
        return {name: [value] for name, value in self.values.items()} | scores


def page_facts(
    document: Document, metadata: Metadata, outline: Outline, candidates: Candidates, chances: Floats
) -> PageFacts:
    body = candidates.numbers[chances > 0.5]
    opening = " ".join(outline.blocks[number].text for number in body[:12])[:_SAMPLE_LENGTH]
    title = f"{document.title} {outline.heading.text if outline.heading else ''}"[:300]
    near = _blocks_near(outline, body)
    words = {
        "title": _words_in(title),
        "text": _words_in(opening),
        "names": _names_of(
            outline, [*outline.main.lineage(), *(outline.heading.box.lineage() if outline.heading else ())]
        ),
        "near_text": _words_in(" ".join(block.text for block in near if block.length < PROSE_LENGTH)),
        "near_names": _names_of(outline, [box for block in near for box in (block.box, block.box.parent) if box]),
        "markup": frozenset((*document.metas, *(str(node.get("@type")) for node in document.nodes))),
    }
    values = (
        _declared(document, metadata) | _headline(document, metadata, outline) | _shape(outline, candidates, chances)
    )
    headline_words = {word for word in _words_in(metadata.headline) if len(word) > 3}
    values["headline_in_text"] = len(headline_words & words["text"]) / (len(headline_words) + 1)
    return PageFacts(values, words)


def _words_in(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower()))


def _blocks_near(outline: Outline, body: Numbers) -> list[Block]:
    """Around the headline and under the story, where an article has its byline, sharing links and tags."""
    first, last = (body[0], body[-1]) if len(body) else (0, 0)
    top, blocks = outline.heading.index if outline.heading else first, outline.blocks
    return [*blocks[max(top - 4, 0) : top], *blocks[top + 1 : top + 8], *blocks[last + 1 : last + 20]]


def _names_of(outline: Outline, boxes: list[Box]) -> frozenset[str]:
    return frozenset().union(*(outline.box_marks[box.index].words for box in boxes))


def _declared(document: Document, metadata: Metadata) -> dict[str, float]:
    link = document.tree.css_first("link[rel=canonical]")
    own_url = (link.attrs.get("href") if link else None) or document.meta("og:url")
    path = _OWN_PATH.sub("", own_url, count=1).strip("/")
    kind, types = document.meta("og:type").lower(), " ".join(str(node.get("@type")) for node in document.nodes)
    return {
        "declares_article": bool(document.article),
        "open_graph_type": 2 if "article" in kind else 1 if not kind else 0,
        "declares_published_time": bool(document.meta("article:published_time")),
        "declares_list_or_product": bool(re.search("CollectionPage|Product|SearchResults", types)) or "product" in kind,
        "asks_not_to_index": "noindex" in document.meta("robots"),
        "own_path_length": len(path) if own_url else -1,
        "own_path_words": path.count("-") + path.count("_") if own_url else -1,
        "own_path_has_number": bool(re.search(r"\d{4}", path)),
        "has_byline": metadata.has_byline,
        "declares_date": metadata.declares_date,
        "shows_date": metadata.shows_date,
        "has_date": metadata.publish_date is not None,
    }


def _headline(document: Document, metadata: Metadata, outline: Outline) -> dict[str, float]:
    heading = outline.heading
    return {
        "headline_length": len(metadata.headline),
        "heading_length": heading.length if heading else 0,
        "heading_is_in_title": heading is not None and key(heading.text) in key(document.title),
        "heading_is_link": heading.linked if heading else 0,
        "heading_is_h1": heading is not None and heading.tag == "h1",
        "h1_count": outline.is_h1.sum(),
        "article_count": [box.tag for box in outline.boxes].count("article"),
        "main_is_in_article": any(box.tag == "article" for box in outline.main.lineage()),
    }


def _shape(outline: Outline, candidates: Candidates, chances: Floats) -> dict[str, float]:
    """How the likely story lies on the page: in one run under the headline, or scattered between links."""
    columns, length = candidates.columns, candidates.columns["length"]
    weight = chances * length
    total = weight.sum() + 1
    body = candidates.numbers[chances > 0.5]
    first, last = (body[0], body[-1] + 1) if len(body) else (0, 0)
    lengths = outline.length[body] if len(body) else np.zeros(1)
    is_head = (outline.linked > 0.8) & (outline.length > 25)
    is_own = outline.marks_apart[outline.box] & (FURNITURE | BIT["header"]) == 0
    values = {
        "story_length": lengths.sum(),
        "story_blocks": len(body),
        "longest_paragraph": lengths.max(),
        "mean_paragraph": lengths.sum() / len(lengths),
        "certainty": (weight * chances).sum() / total,
        "best_chance": chances.max(initial=0),
        "share_of_prose": total / (outline.prose.sum() + 1),
        "share_of_text": total / (outline.length[is_own].sum() + 1),
        "share_of_span": lengths.sum() / (outline.length[first:last].sum() + 1),
        "runs": (np.diff(body) > 1).sum() / (len(body) + 1),
        "heads_within": is_head[first:last].sum() / (len(body) + 1),
        "heads_before": (is_head & is_own)[:first].sum(),
        "heads": (is_head & is_own).sum(),
        "linked_headings": (is_head * outline.is_heading).sum(),
        "text_per_head": total / ((is_head & is_own).sum() + 1),
        "prose_before": outline.prose[:first].sum(),
        "heading_to_story": first - outline.heading.index if outline.heading else -1000,
        "blocks": len(outline.blocks),
        "buttons": outline.main.buttons,
        "images": outline.main.images / total,
    }
    for name, group in candidates.groups.items():
        values[f"largest_{name}"] = np.bincount(group, weight).max(initial=0) / total
    for name in _AVERAGED:
        values[f"story_{name}"] = (weight * columns[name]).sum() / total
    opening = "".join(outline.blocks[number].text for number in body[:20])
    values["story_quotations"] = sum(map(opening.count, '"“»«„「')) / total
    values["dates"] = sum("time" in block.names or "date" in block.box.names for block in outline.blocks[: last + 3])
    values["has_comments"] = (outline.marks_apart & BIT["comments"]).any()
    values["story_headings"] = (chances * (columns["tag"] > 3)).sum() / (len(body) + 1)
    return values
