"""The main loop: each site's turn when it is due, until no work is left."""

from collections.abc import AsyncIterator

from gdelt_scraper.frontier.turn import Turn
from gdelt_scraper.items import Outcome
from gdelt_scraper.run.dispatcher import Dispatcher
from gdelt_scraper.run.outage import Probe
from gdelt_scraper.run.portal.questions import Ask

_LONGEST_SLEEP_SECONDS = 1


async def turns(dispatcher: Dispatcher, probe: Probe, ask: Ask, *, follows_feed: bool) -> AsyncIterator[Turn | Outcome]:
    """Between the turns come the outcomes that were held back, and may now be stored."""
    frontier, judge, stop = dispatcher.frontier, dispatcher.judge, dispatcher.stop
    outage, portal = dispatcher.outage, dispatcher.portal
    while not stop.error:
        if check := portal.check_to_make(ask):
            stop.supervise(check)
        if portal.cleared:
            yield portal.cleared.popleft()
            continue
        dispatcher.name_waits.leave_if_last()
        if proof := outage.proof_to_seek(probe):
            stop.supervise(proof)
        is_done = frontier.is_finished and (not follows_feed or frontier.room == 0)
        has_room = not judge.is_swamped and not outage.needs_check
        if (outage.needs_check and not frontier.visits) or (outage.needs_last_check and is_done):
            await outage.check(probe)
        elif has_room and (turn := frontier.take()):
            yield turn
        elif is_done:
            stop.is_finished = True
            return
        elif not (frontier.is_finished and not follows_feed):  # `take` may just have found the last queue empty
            seconds = frontier.seconds_to_next() if has_room else _LONGEST_SLEEP_SECONDS
            await stop.sleep(min(seconds, _LONGEST_SLEEP_SECONDS))
