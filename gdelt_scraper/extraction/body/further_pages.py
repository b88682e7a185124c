"""Finds the links between the pages of one story: those that are the story's own URL and a page number."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse, takewhile
from typing import NamedTuple
from urllib.parse import urldefrag, urljoin

from selectolax.lexbor import LexborNode

from gdelt_scraper.extraction.body import pager_words
from gdelt_scraper.extraction.body.page_numbers import Form, PageAddress, addresses_of, without_number
from gdelt_scraper.extraction.body.text import Body
from gdelt_scraper.extraction.page.blocks import Block, Box, Layout
from gdelt_scraper.extraction.page.document import Document, text_of

_MAY_END_IN_A_NUMBER = re.compile(r"\d(?<!\d{3})(?:/|\.\w+)?(?:[?#&]|$)")
# A pager in one line, whose first link may lead to the first page.
_ONE_TWO = re.compile(r"(?<!\d)1\W{0,5}2(?:\W{0,5}3|\D*$)")
_WORD = re.compile("(?<![%a-z0-9])[a-z0-9]{4,}")
_NOT_A_NAME = re.compile(rf"{pager_words.PAGE_WORD}\d*|index|s?html|aspx")
# In blocks: how far from the story its pager may stand.
_REACH_BEFORE, _REACH_AFTER = 8, 30
# In characters.
_LONGEST_PAGER, _SHORTEST_HEADLINE = 120, 30
_HEADLINES_IN_A_LIST = 3


class _Link(NamedTuple):
    url: str
    # How the page's own URL and the link's read, as pages of one story.
    here: PageAddress
    there: PageAddress
    label: str
    rel: str

    @property
    def shown_number(self) -> int | None:
        match = pager_words.SAYS_NUMBER.fullmatch(self.label)
        return int(match[1]) if match else None

    @property
    def says_next(self) -> bool:
        return bool(pager_words.SAYS_NEXT.fullmatch(self.label) or pager_words.SAYS_NEXT_PAGE.search(self.label))

    @property
    def is_one_on(self) -> bool:
        if self.here.number is None:  # some sites count from 0
            return self.there.number == 2 or (self.there.number == 1 and self.shown_number == 2)
        return self.there.number == self.here.number + 1

    @property
    def is_surely_a_page(self) -> bool:
        """The less that the URL says so, the more the label must."""
        if (
            self.there.form is Form.NAMED
            or self.shown_number is not None
            or pager_words.SAYS_NEXT_PAGE.search(self.label)
        ):
            return True
        if self.here.number is not None:  # as /news/1 and /news/2
            return False
        if self.there.form is Form.BARE:
            return True
        # Blogs name a second post with the same title `title-2/`.
        says_next = pager_words.SAYS_NEXT.fullmatch(self.label) or (self.rel == "next" and not self.label)
        return bool(says_next and re.search(r"\.s?html?\b", self.url))


@dataclass
class Pager:
    document: Document
    layout: Layout
    body: Body

    def next_page(self, is_further: bool = False) -> str | None:
        """From a story's second page on, its way of numbering is known, and the label no longer matters."""
        link = self._next_link(is_further)
        return link.url if link else None

    def pages_shown(self, number: int) -> int:
        """How many pages a reader of page `number` is led to expect, at least."""
        onward = self._next_link(is_further=number > 1)
        links = [link for link in self._shown_links if not onward or link.there.stem == onward.there.stem]
        # Some sites count from 0.
        offset = number + 1 - (onward.there.number or 0) if onward else number - (self._addresses[0].number or number)
        labels = {link.there.number + offset: link for link in links if link.there.number is not None}
        pages = number
        while pages + 1 in labels:
            pages += 1
        # Past a gap, a link may be one such as `?page=99` for "all on one page".
        beyond = (page for page, link in labels.items() if link.shown_number == page or link.says_next)
        return max(pages, *beyond, *self._totals_stated(number), number)

    def earlier_page(self) -> str | None:
        """If this is not a story's first page: the first, or the nearest to it that the page names."""
        if not self._is_numbered:
            return None
        if earlier := [link for link in self._links if self._leads_back(link)]:
            return min(earlier, key=lambda link: link.there.number or 0).url
        address = self._addresses[0]
        is_later = address.form is Form.NAMED and (address.number or 0) > 1
        return without_number(self.document.page.final_url) if is_later else None

    def canonical_url(self) -> str | None:
        element = self.document.tree.css_first("link[rel=canonical]")
        return self._target(element) if element else None

    @property
    def points_back(self) -> bool:
        return any(map(self._leads_back, self._links))

    def paragraphs(self, body: Body) -> list[str]:
        """The story without its pager."""
        pager = {block.text for block in body.blocks if block.linked > 0.5 and self._has_own_link(block)}
        return [text for text in body.paragraphs if text not in pager and not _is_pager_text(text)]

    def _next_link(self, is_further: bool) -> _Link | None:
        onward = [link for link in self._links if link.is_one_on and (is_further or link.is_surely_a_page)]
        return min(onward, key=lambda link: link.there.number or 0, default=None)

    def _totals_stated(self, number: int) -> Iterator[int]:
        """As in "Page 1 of 3", in or beside the pager."""
        for box in filter(self._is_the_storys, self._boxes_near_story()):
            beside = self.layout.blocks[max(box.start - 1, 0) : box.end + 1] if any(self._links_in(box)) else []
            for text in (block.text.lower() for block in beside if block.length < _LONGEST_PAGER):
                match = pager_words.SAYS_TOTAL.search(text)
                if match and int(match["page"] or number) == number and not pager_words.OTHER_PAGER.search(text):
                    yield int(match["total"] or match["only_total"])

    @staticmethod
    def _leads_back(link: _Link) -> bool:
        here, there = link.here, link.there
        if here.number is None or (there.number is not None and there.number >= here.number):
            return False
        if here.number < 2:  # a second page only where the site counts from 0
            return here.number == 1 and link.shown_number == 1
        if here.form is Form.NAMED or link.shown_number is not None or re.search(pager_words.PAGE_WORD, link.label):
            return True
        return here.form is Form.BARE and there.number is None and link.rel in ("prev", "canonical")

    @cached_property
    def _addresses(self) -> list[PageAddress]:
        return addresses_of(self.document.page.final_url)

    @cached_property
    def _is_numbered(self) -> bool:
        return bool(_MAY_END_IN_A_NUMBER.search(self.document.page.final_url)) and len(self._addresses) > 1

    @cached_property
    def _longest_word(self) -> str:
        """Of the URL's path; never a page's number, a word for "page" or the ending."""
        path = self.document.page.final_url.partition("?")[0].partition("//")[2].partition("/")[2]
        words = _WORD.findall(path.partition("#")[0].lower())
        return next(filterfalse(_NOT_A_NAME.fullmatch, sorted(words, key=len, reverse=True)), "")

    def _may_be_own(self, href: str) -> bool:
        """A quick test, which spares most links from being parsed."""
        if href.startswith(("/", "http", "#", "mailto:", "javascript:")) and self._longest_word not in href.lower():
            return False
        return not href.startswith("#") and bool(self._is_numbered or _MAY_END_IN_A_NUMBER.search(href))

    @cached_property
    def _shown_links(self) -> list[_Link]:
        return [link for box in self._boxes_near_story() for link in self._links_in(box) if self._is_the_storys(box)]

    @cached_property
    def _links(self) -> list[_Link]:
        links = list(self._shown_links)
        declared = "[rel=next], [rel=prev], [rel=canonical]" if self._is_numbered else "[rel=next]"
        head = self.document.tree.head
        for element in head.css(declared) if head else ():
            link = self._link(element)
            if link and not self._is_of_another_pager(link):
                links.append(link)
        return [] if links and self._is_gallery() else links

    def _boxes_near_story(self) -> list[Box]:
        """Those that may hold a pager. Most pages have none."""
        if not self.body.blocks:
            blocks = self.layout.blocks
        else:
            start, end = self.body.blocks[0].index, self.body.blocks[-1].index
            blocks = self.layout.blocks[max(start - _REACH_BEFORE, 0) : end + _REACH_AFTER]
        boxes = (
            block.box
            for block in blocks
            if block.href is not None
            and (self._may_be_own(block.href) or (block.length < _LONGEST_PAGER and _counts_pages(block.text)))
        )
        return list(dict.fromkeys(boxes))

    def _links_in(self, box: Box) -> Iterator[_Link]:
        """Without those in the boxes within it."""
        inner = {other.node.mem_id for other in takewhile(lambda o: o.start < box.end, self._boxes_after(box))}
        nodes = list(box.node.iter())
        while nodes:
            node = nodes.pop()
            if node.tag == "a":
                yield from filter(None, [self._link(node)])
            elif node.mem_id not in inner:
                nodes += node.iter()

    def _boxes_after(self, box: Box) -> Iterator[Box]:
        return (self.layout.boxes[index] for index in range(box.index + 1, len(self.layout.boxes)))

    def _has_own_link(self, block: Block) -> bool:
        return any(self._links_in(block.box))

    def _target(self, element: LexborNode) -> str | None:
        try:
            return urldefrag(urljoin(self.document.page.final_url, (element.attrs.get("href") or "").strip())).url
        except ValueError:
            return None

    def _link(self, element: LexborNode) -> _Link | None:
        """None unless it leads to a page of this story."""
        attributes = element.attributes
        href = attributes.get("href") or "#"
        if not self._may_be_own(href):
            return None
        url = self._target(element)
        if not url or not url.startswith(("http://", "https://")):
            return None
        pairs = [(here, there) for there in addresses_of(url) for here in self._addresses if here.stem == there.stem]
        if not pairs or pairs[0][0].number == pairs[0][1].number:
            return None
        label = (text_of(element) or attributes.get("title") or attributes.get("aria-label") or "").lower()
        # A long label is the title of a page, which may be about anything.
        names = [href.partition("#")[2], attributes.get("class") or "", label * (len(label) < _SHORTEST_HEADLINE)]
        if pager_words.OTHER_PAGER.search(" ".join(names).lower()):
            return None
        return _Link(url, *pairs[0], label, attributes.get("rel") or "")

    def _is_the_storys(self, box: Box) -> bool:
        """Whether a pager here turns the story, and not its comments, a gallery or a list of other stories."""
        body = self.body.blocks
        anchor = max(body, key=lambda block: block.length) if body else None
        for around in takewhile(lambda around: around.parent and not (anchor and around.holds(anchor)), box.lineage()):
            above = self.layout.blocks[around.start : box.start]
            if pager_words.OTHER_PAGER.search(around.names.lower()) or any(map(_heads_another_pager, above)):
                return False
            headlines = (b for b in above if b.is_link and b.length >= _SHORTEST_HEADLINE and not self._has_own_link(b))
            if len(list(headlines)) >= _HEADLINES_IN_A_LIST:
                return False
        between = self.layout.blocks[body[-1].index + 1 : box.start] if body else []
        return not any(block.is_heading and pager_words.COMMENTS.match(block.text.lower()) for block in between)

    def _is_gallery(self) -> bool:
        is_declared = any("Gallery" in str(node.get("@type")) for node in self.document.nodes)
        names = f"{self.layout.boxes[0].names} {self.document.page.final_url}".lower()
        return (is_declared and not self.document.article) or bool(pager_words.GALLERY_PAGE.search(names))

    def _is_of_another_pager(self, link: _Link) -> bool:
        """Whether the page also shows this link, and only in places that are not the story's."""
        boxes = {box.node.mem_id: box for box in self.layout.boxes}
        verdicts = []
        for anchor in self.document.tree.css("a[href]") if link.rel == "next" else ():
            if _MAY_END_IN_A_NUMBER.search(anchor.attrs.get("href") or "") and self._target(anchor) == link.url:
                node: LexborNode | None = anchor
                while node and node.mem_id not in boxes:
                    node = node.parent
                verdicts.append(bool(node and self._link(anchor) and self._is_the_storys(boxes[node.mem_id])))
        return bool(verdicts) and not any(verdicts)


def _counts_pages(text: str) -> bool:
    return "1" in text and "2" in text and _ONE_TWO.search(text) is not None


def _heads_another_pager(block: Block) -> bool:
    names = pager_words.OTHER_PAGER if block.is_heading else pager_words.COMMENTS
    return block.length < _SHORTEST_HEADLINE and not block.is_link and bool(names.search(block.text.lower()))


def _is_pager_text(text: str) -> bool:
    """Such as "Page 1 of 3", "Continued on the next page" or "1 2 3 Next"."""
    text = text.lower()
    if len(text) > _LONGEST_PAGER or not re.search(rf"{pager_words.PAGE_WORD}|\b1\W+2\b", text):
        return False
    return all(pager_words.PAGER_WORD.fullmatch(word) for word in re.findall(r"[^\W\d]+", text))
