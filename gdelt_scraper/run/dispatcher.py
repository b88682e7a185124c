"""Turns the end of each request into a result, and acts on what `next_step` makes of it."""

import logging
from dataclasses import dataclass, replace

from scrapy import Request
from scrapy.http import Response

from gdelt_scraper.config.options import Policy
from gdelt_scraper.errors import NoBrowserError, TooLittleMemoryError, UserError
from gdelt_scraper.frontier.frontier import Frontier
from gdelt_scraper.frontier.next_step import Later, next_step
from gdelt_scraper.frontier.turn import Turn
from gdelt_scraper.frontier.visits import Contact, History, Redirect, Result, Visit
from gdelt_scraper.items import Outcome, Part, Refresh
from gdelt_scraper.net import answers
from gdelt_scraper.net.requests import NameUnansweredError, TooEarlyError, VisitError, turn_of, visit_of
from gdelt_scraper.net.stopping import StoppedError
from gdelt_scraper.outcomes import Reason, Via
from gdelt_scraper.run.judge import Judge
from gdelt_scraper.run.name_waits import NameWaits
from gdelt_scraper.run.outage import OutageWatch
from gdelt_scraper.run.portal.watch import PortalWatch
from gdelt_scraper.run.stop import Stop
from gdelt_scraper.run.worker_faults import is_lack_of_memory
from gdelt_scraper.urls import log_about

logger = logging.getLogger(__name__)


@dataclass
class Dispatcher:
    """Its methods return what the spider must yield: a visit to make now, a URL's outcome, or nothing."""

    frontier: Frontier
    judge: Judge
    outage: OutageWatch
    portal: PortalWatch
    name_waits: NameWaits
    stop: Stop
    policy: Policy

    def advance(self, turn: Turn) -> Visit | Outcome | None:
        """Asked after each result, and again when the URL's next turn comes, since its site may have shown more."""
        history = turn.history
        step = next_step(history, self.frontier.site(history.site).record, self.policy)
        if isinstance(step, Visit) and turn.covers(step):
            log_about(step.url, logger, logging.DEBUG, f"visit by {step.via} ({step.cause})")
            turn.network_proofs = self.outage.proofs
            return step
        self.frontier.release(turn)
        if isinstance(step, Visit):
            self.frontier.put_back(history, step)
        elif isinstance(step, Later):
            if step.because:
                log_about(history.url, logger, logging.WARNING, f"left for a later run, since {step.because}")
            self.frontier.close(history.url, pass_over=True)
        else:
            return self.portal.admit(step, history)
        return None

    async def after_response(self, request: Request, response: Response) -> Visit | Outcome | None:
        visit, turn = _parts_of(request)
        try:
            result = answers.read_response(visit, request, response, self.policy)
            self._note_contact(turn, result)
            if not result.verdict:
                result = await self._with_verdict(result, response, turn.history)
        except Exception as error:
            return self.after_error(request, error)
        is_spoilt_render = (
            visit.via is Via.BROWSER and result.failure and (turn.was_interrupted or turn.excuses(result))
        )
        return self._conclude(turn, replace(result, verdict=None) if is_spoilt_render else result)

    def after_error(self, request: Request, error: BaseException) -> Visit | Outcome | None:
        visit, turn = _parts_of(request)
        if is_lack_of_memory(error):
            error = TooLittleMemoryError()
        if isinstance(error, StoppedError | UserError):
            if isinstance(error, UserError):
                self.stop.fail(error)
            self.frontier.release(turn)
            self.frontier.close(visit.url, pass_over=True)
            return None
        result = self._result_of_error(visit, request, error)
        if result.contact is not Contact.NOT_SENT and (turn.was_interrupted or turn.excuses(result)):
            turn.note_start()
            result = Result(visit, Contact.NOT_SENT, None, wait=result.wait)
        self._note_contact(turn, result)
        return self._conclude(turn, result)

    def _result_of_error(self, visit: Visit, request: Request, error: BaseException) -> Result:
        turn = turn_of(request)
        assert turn
        if isinstance(error, NameUnansweredError) and (pause := self.name_waits.pause_for(turn, error.host)):
            return Result(visit, Contact.NOT_SENT, None, wait=pause)
        if isinstance(error, VisitError):
            return answers.read_error(visit, request, error)
        if isinstance(error, TooEarlyError):
            return Result(visit, Contact.NOT_SENT, None, wait=error.seconds)
        if isinstance(error, NoBrowserError):
            self._go_on_without_browser(error)
            return Result(visit, Contact.NOT_SENT, None)
        log_about(visit.url, logger, logging.ERROR, "unexpected error", error)
        turn.note_start()  # the request may have gone out
        return Result(visit, Contact.NOT_SENT, answers.failure(Reason.INTERNAL_ERROR, repr(error), visit.target))

    def _note_contact(self, turn: Turn, result: Result) -> None:
        """Comes before extraction, so that the site's next URL need not wait for that."""
        self.outage.note(result)
        turn.note_result(result)
        silence = turn.site.record.silence
        if turn.site.waiting and silence and silence.needs_proof(self.outage.proofs):
            self.outage.want_proof()
        if not isinstance(result.verdict, Redirect):
            turn.end()

    async def _with_verdict(self, result: Result, response: Response, history: History) -> Result:
        page = replace(answers.page_in(response, result.visit), further=result.visit.further)
        verdict, kept = await self.judge.judge(page)
        if isinstance(verdict, Part):
            return replace(result, verdict=verdict.article, kept=kept, next_url=verdict.next_url, paging=verdict.paging)
        if isinstance(verdict, Refresh):
            return replace(result, verdict=answers.refresh(result.visit, response, verdict.url, history, self.policy))
        return replace(result, verdict=verdict, kept=kept)

    def _conclude(self, turn: Turn, result: Result) -> Visit | Outcome | None:
        if failure := result.failure:
            log_about(result.visit.url, logger, logging.DEBUG, f"{failure.reason} ({failure.evidence})")
        turn.history = turn.history.after(result)
        if not result.is_spoilt:
            turn.site.record = turn.site.record.after_verdict(turn.history)
        return self.advance(turn)

    def _go_on_without_browser(self, error: NoBrowserError) -> None:
        # With no message, the user has turned the browser's middleware off.
        if self.policy.has_browser and str(error):
            logger.warning(
                "No browser could be started, so the crawl goes on without one (%s). Run `playwright install "
                "chromium` or put Chromium on PATH, then crawl with -a retry=too_short,blocked,consent_wall.",
                error,
            )
        self.policy = replace(self.policy, has_browser=False)


def _parts_of(request: Request) -> tuple[Visit, Turn]:
    visit, turn = visit_of(request), turn_of(request)
    assert visit and turn
    return visit, turn
