"""Gives a name that the name server cannot answer for (SERVFAIL) a minute, before it counts as a dead host."""

from collections.abc import Callable
from dataclasses import replace

from gdelt_scraper.frontier.frontier import Frontier
from gdelt_scraper.frontier.site import Site
from gdelt_scraper.frontier.turn import Turn

PATIENCE_SECONDS = 60
# How long a run that has nothing else to do still waits.
LAST_WAIT_SECONDS = 3
# Each lookup is a spoilt visit, so the minute must hold fewer than `next_step.MOST_SPOILT`.
_SHORTEST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 1, 15
_WHY_LEFT = "the name server could not say where it is. The next run waits up to a minute for an answer"


class NameWaits:
    def __init__(self, frontier: Frontier, was_left_before: Callable[[str], bool]) -> None:
        self._frontier, self._was_left_before = frontier, was_left_before
        # Whether the run may end sooner than wait the minute out.
        self.may_leave = True
        self.left_urls: list[str] = []
        self._waiting: set[Site] = set()

    def pause_for(self, turn: Turn, host: str) -> float | None:
        """The seconds until the name is looked up again. None once it has failed for long enough."""
        site = turn.site
        waited = site.record.name_waits.get(host, 0)
        if waited >= PATIENCE_SECONDS:
            return None
        pause = min(max(waited, _SHORTEST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)
        waited += pause + (0 if turn.was_interrupted else turn.clock() - turn.download.began_at)
        site.record = replace(site.record, name_waits={**site.record.name_waits, host: waited})
        self._waiting.add(site)
        return pause

    def leave_if_last(self) -> None:
        """Leaves the waiting sites to the next run if they are all that keeps this one going."""
        if not self._waiting or not self.may_leave or self._frontier.visits:
            return
        self._waiting = {site for site in self._waiting if site.waiting and _is_waiting(site)}
        if any(max(site.record.name_waits.values()) <= LAST_WAIT_SECONDS for site in self._waiting):
            return
        if not self._waiting or any(
            site.waiting and site not in self._waiting for site in self._frontier.sites.values()
        ):
            return
        urls = [history.url for site in self._waiting for line in site.lines.values() for history in line]
        if any(map(self._was_left_before, urls)):
            self.may_leave = False
            return
        self.left_urls += urls
        for site in self._waiting:
            site.leave(_WHY_LEFT)
        self._frontier.add_backlog({site.name: 0 for site in self._waiting})


def _is_waiting(site: Site) -> bool:
    return any(seconds < PATIENCE_SECONDS for seconds in site.record.name_waits.values())
