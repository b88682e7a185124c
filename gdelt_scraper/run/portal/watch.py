"""Holds back each outcome until its answers are known to be the sites' own, so nothing needs taking back."""

import asyncio
from collections import Counter, deque
from collections.abc import Callable, Coroutine, Mapping
from typing import Any

from cachetools import LRUCache

from gdelt_scraper.frontier.frontier import Frontier
from gdelt_scraper.frontier.record import SiteRecord
from gdelt_scraper.frontier.visits import History, Visit, Wanted
from gdelt_scraper.items import Article, Outcome
from gdelt_scraper.net.likeness import BAD_CERTIFICATE, Likeness
from gdelt_scraper.outcomes import Via
from gdelt_scraper.run.outage import MOST_WITNESSES, TRUST_SECONDS
from gdelt_scraper.run.portal.doubts import Doubt, Witness
from gdelt_scraper.run.portal.questions import Ask, outage, question
from gdelt_scraper.urls import robots_url, site_of, with_scheme

# How long an answer waits for a different one to follow it.
PATIENCE_SECONDS = 2
_MOST_FRESH_STARTS = 2
_MOST_STRANGERS = 10
_FEWEST_CHANGED_SITES = 2
_MOST_REMEMBERED = 5000


class PortalWatch:
    def __init__(self, frontier: Frontier, untried_urls: Callable[[int], list[str]]) -> None:
        self._frontier, self._untried_urls = frontier, untried_urls
        # At sites that answered before this run.
        self.earlier_urls: list[str] = []
        self.cleared: deque[Outcome] = deque()
        # These may have been the login page, and must be fetched again before they are used.
        self.stale_robots_urls: set[str] = set()
        self._doubts: dict[Likeness, Doubt] = {}
        self._held: dict[str, tuple[Outcome, History]] = {}
        # By whether they use HTTPS, and then by site; the newest last.
        self._witnesses: dict[bool, dict[str, Witness]] = {True: {}, False: {}}
        # By URL, since a site's host names may each have their own.
        self._robots_txts: LRUCache[str, Likeness | None] = LRUCache(_MOST_REMEMBERED)
        # By site: the URL of a page that was its own, and how that looked.
        self._own_pages: LRUCache[str, tuple[str, Likeness]] = LRUCache(_MOST_REMEMBERED)
        # The answers that sites really share. A bad certificate counts for its own site alone.
        self._sites_own: LRUCache[Likeness | str, bool] = LRUCache(_MOST_REMEMBERED)
        self._networks_own: set[Likeness] = set()
        self._spoilt: set[str] = set()
        self._fresh_starts: Counter[str] = Counter()
        self._is_checking = False
        self._next_check_at = 0.0

    def note(self, visit: Visit, likeness: Likeness | None, sent_at: float) -> None:
        """Takes in an answer, to a visit or for its robots.txt."""
        if visit.url not in self._frontier:
            return
        site = site_of(visit.target)
        if likeness and (site if likeness == BAD_CERTIFICATE else likeness) not in self._sites_own:
            self._doubt(visit, site, likeness)
        # A login page may redirect to a real site, and looks different when rendered.
        is_at_own_site = visit.via is Via.ARCHIVE or site == site_of(visit.url)
        if likeness == BAD_CERTIFICATE or not is_at_own_site or visit.via is Via.BROWSER:
            return
        if visit.wanted is Wanted.ROBOTS_TXT:
            self._robots_txts.setdefault(robots_url(visit.target), likeness)
        else:
            self._clear_before(sent_at, visit.target.startswith("https:"), but=likeness)
        if not likeness:
            self._add_witness(site, visit.target)

    def admit(self, outcome: Outcome, history: History) -> Outcome | None:
        """Returns the outcome if it may be stored now. Otherwise it comes out of `cleared`, or is dropped."""
        url = outcome.url
        if url in self._spoilt:
            self._start_afresh(history)
            return None
        if history.results and history.results[-1].contact.reached_nobody:
            # A network that shows its login page over HTTP often lets nothing else through.
            for doubt in self._doubts.values():
                if not doubt.likeness.is_https:
                    doubt.urls.add(url)
        if all(_is_plainly_genuine(outcome, doubt) for doubt in self._doubts.values() if url in doubt.urls):
            return outcome
        self._held[url] = outcome, history
        if isinstance(outcome.verdict, Article):
            for doubt in self._doubts.values():
                if doubt.may_be_one_sites_shell and url in doubt.urls:
                    doubt.stories[url] = hash(max(outcome.verdict.full_text.splitlines(), key=len, default=""))
        return None

    def check_to_make(self, ask: Ask) -> Coroutine[Any, Any, None] | None:
        """It runs beside the crawl, and raises NoNetworkError if the network answers in place of the sites."""
        if not self._doubts:
            return None
        now = self._frontier.clock()
        is_idle = bool(self._held) and self._frontier.is_finished_but_for(self._held.keys())
        has_witnesses = any(self._witnesses.values())
        due = []
        for doubt in list(self._doubts.values()):
            has_waited = is_idle or now >= doubt.first_seen + PATIENCE_SECONDS
            if doubt.may_be_one_sites_shell and not (has_witnesses or is_idle or len(self._held) > 1):
                continue  # only what its pages turn out to hold can tell
            if doubt.is_suspected:
                due += [doubt] if has_waited or has_witnesses else []
            elif has_waited and doubt.likeness.is_certified:
                self._clear(doubt)
            elif is_idle or (has_waited and now >= self._next_check_at):
                due.append(doubt)
        if not due or self._is_checking:
            return None
        self._is_checking, self._next_check_at = True, now + TRUST_SECONDS
        return self._check([doubt for doubt in due if doubt.likeness.is_https == due[0].likeness.is_https], ask)

    def _doubt(self, visit: Visit, site: str, likeness: Likeness) -> None:
        now = self._frontier.clock()
        if not (doubt := self._doubts.get(likeness)):
            doubt = self._doubts[likeness] = Doubt(likeness, now, is_back=likeness in self._networks_own)
        doubt.last_seen = now
        doubt.urls.add(visit.url)
        doubt.targets[site] = visit.target
        doubt.follows_own_page |= site in self._own_pages and self._own_pages[site][1] != likeness
        doubt.is_plain |= visit.via is not Via.BROWSER
        if visit.wanted is Wanted.ROBOTS_TXT and (not visit.redirects or site == site_of(visit.url)):
            doubt.robots_urls.add(robots_url(visit.target))
        if doubt.is_suspected:
            self.stale_robots_urls |= doubt.robots_urls

    def _clear_before(self, sent_at: float, is_https: bool, *, but: Likeness | None) -> None:
        """A later request got a different answer, so the network does not give one answer to all."""
        others = [one for one in self._doubts.values() if one.likeness.is_https == is_https and one.likeness != but]
        for doubt in others:
            # A rendered page differs from a plain one even if both are the login page.
            is_comparable = doubt.is_plain or not but
            if doubt.last_seen < sent_at and is_comparable and not doubt.is_suspected:
                self._clear(doubt)
            doubt.is_among_others |= doubt.first_seen < sent_at

    def _clear(self, doubt: Doubt) -> None:
        if self._doubts.get(doubt.likeness) is not doubt:
            return
        del self._doubts[doubt.likeness]
        if doubt.likeness.status == 200 and not doubt.is_suspected:
            for site, target in doubt.listed_targets.items():
                self._add_witness(site, target)
                if not doubt.robots_urls:
                    self._own_pages[site] = target, doubt.likeness
        for url in doubt.urls & self._held.keys():
            if not any(url in other.urls for other in self._doubts.values()):
                self.cleared.append(self._held.pop(url)[0])
        self._frontier.on_change()

    def _add_witness(self, site: str, url: str) -> None:
        witnesses = self._witnesses[url.startswith("https:")]
        witnesses.pop(site, None)
        robots = robots_url(url)
        witnesses[site] = Witness(url, robots in self._robots_txts, self._robots_txts.get(robots))
        if len(witnesses) > MOST_WITNESSES:
            del witnesses[next(iter(witnesses))]

    async def _check(self, due: list[Doubt], ask: Ask) -> None:
        is_https, began_at = due[0].likeness.is_https, self._frontier.clock()
        await self._question_sites(is_https, ask)
        for doubt in sorted(due, key=lambda doubt: not doubt.is_plain):
            if self._doubts.get(doubt.likeness) is not doubt:
                continue
            if doubt.may_have_passed:
                await self._look_again(doubt, ask)
            elif doubt.last_seen <= began_at or doubt.is_suspected:
                self._accept(doubt)
        self._is_checking = False
        self._frontier.on_change()

    async def _question_sites(self, is_https: bool, ask: Ask) -> None:
        """Witnesses of the same scheme come first, since a network may intercept HTTP alone."""
        suspects = {site: url for doubt in self._doubts.values() for site, url in doubt.listed_targets.items()}
        earlier = [Witness(url) for url in self.earlier_urls if site_of(url) not in suspects]
        alike, unlike = ([*reversed(self._witnesses[scheme].values())] for scheme in (is_https, not is_https))
        for witnesses in (alike, unlike, earlier):
            if await question(witnesses, self._doubts, ask):
                return
        strangers = [*list(suspects.values())[:_MOST_STRANGERS], *self._untried_urls(_MOST_STRANGERS)]
        await question([Witness(url, is_stranger=True) for url in strangers], self._doubts, ask)

    async def _look_again(self, doubt: Doubt, ask: Ask) -> None:
        """The network works now. So either the sites still give that answer, or a login page has come and gone."""
        if doubt.likeness == BAD_CERTIFICATE:
            targets = dict(doubt.targets)
            replies = await asyncio.gather(*(ask(robots_url(target)) for target in targets.values()))
            lasting = [site for site, reply in zip(targets, replies, strict=True) if reply == BAD_CERTIFICATE]
            self._sites_own.update(dict.fromkeys(lasting, True))
            has_passed = len(lasting) < len(targets)
        else:
            url = min(doubt.robots_urls, default="") or await self._next_due(doubt.targets)
            has_passed = url is not None and await ask(url) != doubt.likeness
        if has_passed:
            self._networks_own.add(doubt.likeness)
            rendered = [one for one in self._doubts.values() if not one.is_plain and one is not doubt]
            for spoilt in (doubt, *rendered):
                self._take_back(spoilt)
        else:
            await self._question_sites(doubt.likeness.is_https, ask)  # or the login page may just have come back
            await self._question_pages(doubt, ask)
            self._accept(doubt)

    async def _question_pages(self, doubt: Doubt, ask: Ask) -> None:
        """A network may let robots.txt through. It then shows itself where a site's own page was before."""
        if doubt.robots_urls or doubt.likeness.is_error_page or doubt.likeness == BAD_CERTIFICATE:
            return
        known = {site: self._own_pages[site] for site in doubt.targets if site in self._own_pages}
        pages = {site: url for site, (url, likeness) in known.items() if likeness != doubt.likeness}
        if len(pages) < _FEWEST_CHANGED_SITES or doubt.is_among_others:
            return
        if (url := await self._next_due(pages)) and await ask(url) == doubt.likeness and not doubt.is_among_others:
            raise outage(doubt.likeness, len(doubt.targets))

    async def _next_due(self, pages: Mapping[str, str]) -> str | None:
        """Waits until one site's page may be asked for, at its pace. None if all are left for a later run."""
        sites = [site for site in map(self._frontier.site, pages) if not site.record.left_because]
        if not sites:
            return None
        site = min(sites, key=lambda site: (site.is_busy, site.due_at))
        now = self._frontier.clock()
        site.last_start = max(site.due_at, now + site.delay * site.is_busy, now)
        await asyncio.sleep(site.last_start - now)
        return pages[site.name]

    def _accept(self, doubt: Doubt) -> None:
        if doubt.is_suspected and doubt.likeness != BAD_CERTIFICATE:
            self._sites_own[doubt.likeness] = True
            self.stale_robots_urls -= doubt.robots_urls
        self._clear(doubt)

    def _take_back(self, doubt: Doubt) -> None:
        for name, target in doubt.targets.items():
            site = self._frontier.site(name)
            site.record = SiteRecord(left_because=site.record.left_because, needs_http1=site.record.needs_http1)
            self._robots_txts.pop(robots_url(target), None)
        self._spoilt.update(url for url in doubt.urls if self._fresh_starts[url] < _MOST_FRESH_STARTS)
        for url in self._spoilt & self._held.keys():
            self._start_afresh(self._held.pop(url)[1])
        self._clear(doubt)

    def _start_afresh(self, history: History) -> None:
        url = history.url
        self._spoilt.discard(url)
        self._fresh_starts[url] += 1
        first = Visit(url, with_scheme(url), Via.ARCHIVE if history.lost_as else Via.HTTP)
        self._frontier.put_back(History(history.seed, lost_as=history.lost_as), first)


def _is_plainly_genuine(outcome: Outcome, doubt: Doubt) -> bool:
    """Most outcomes are, and so need not wait."""
    is_declared_article = isinstance(outcome.verdict, Article) and outcome.verdict.has_markup
    return is_declared_article and doubt.likeness.is_certified and len(doubt.targets) == 1 and not doubt.is_back
