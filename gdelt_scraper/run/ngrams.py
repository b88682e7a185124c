"""The last step of a crawl with `ngrams=`: it reads GDELT's files for the URLs that are still lost."""

import logging
import sqlite3
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import asdict
from functools import partial

from gdelt_scraper.advice import count_of
from gdelt_scraper.config.arguments import Arguments
from gdelt_scraper.config.options import Config
from gdelt_scraper.ingest import door
from gdelt_scraper.ingest.ngrams.plan import Errand, Plan, stamp_of
from gdelt_scraper.ingest.ngrams.tally import STEP, Tally
from gdelt_scraper.ingest.ngrams.texts import Rebuilt, agreement, outcome_of, texts_in
from gdelt_scraper.ingest.ngrams.trial import Trial, are_unlike_the_first
from gdelt_scraper.items import Article, Outcome
from gdelt_scraper.run.background import in_background
from gdelt_scraper.run.job import Job
from gdelt_scraper.run.loading import Loader
from gdelt_scraper.run.stop import Stop
from gdelt_scraper.sources.feed.listing import BadDownloadError, FeedDownError, MissingSlotError
from gdelt_scraper.sources.ngrams import quarters
from gdelt_scraper.sources.ngrams.records import Haul, read_file
from gdelt_scraper.store import reading, steps
from gdelt_scraper.store.lost import LostUrls
from gdelt_scraper.urls import without_credentials

logger = logging.getLogger(__name__)

# One file may always fail. Two quarters in a row that fail are an outage.
_FAILURES_OF_AN_OUTAGE = 2


class NgramsStep:
    def __init__(self, arguments: Arguments, config: Config, loader: Loader, job: Job, stop: Stop) -> None:
        self._arguments, self._config, self._job, self._stop = arguments, config, job, stop
        self._feed = loader.client_for("GDELT_NGRAMS_URL")
        self._trial = Trial(without_credentials(self._feed.base_url))
        self._tally, self._step_uid = Tally(), ""
        self._plan: Plan | None = None
        self._unread_quarters = self._failures_in_a_row = 0

    async def plan_in_words(self) -> list[str]:
        plan = await self._make_plan()
        likely, most = (count * quarters.TYPICAL_BYTES / 1e9 for count in (plan.likely_quarters, plan.quarters))
        files = count_of(plan.likely_quarters * quarters.TYPICAL_FILES, "file")
        lines = [f"Web NGrams: {count_of(plan.urls, 'URL')} lost so far"]
        if plan.urls:
            lines[0] += f", in about {files} ({likely:,.2f} GB; up to {most:,.2f} GB if they are hard to find)"
        return lines + _left_out(plan)

    def summary(self) -> list[str]:
        if not self._plan:
            return []
        tally = self._tally
        lines = [
            f"Web NGrams: {count_of(tally.files, 'file')} held {tally.found:,} of "
            f"{count_of(self._plan.urls, 'lost URL')}, and {tally.articles:,} gave an article"
        ]
        if self._unread_quarters:
            times = count_of(self._unread_quarters, "quarter")
            lines.append(f"  The files of {times} of an hour could not be read. To try again, run the same command.")
        if not self._trial.is_passed:
            no_file = self._trial.quarters and not self._trial.quarters_with_files and not self._stop.error
            return lines[1:] + [f"Web NGrams: {self._trial.folder} had no file for these times."] * bool(no_file)
        return lines + _left_out(self._plan) + [f"  {tally.check_in_words}"] * bool(tally.files)

    async def articles(self) -> AsyncIterator[Outcome]:
        """They go through the pipelines as any other. The other answers are written here."""
        held: list[Outcome] = []
        self._plan = await self._make_plan()
        for errand in self._plan.errands():
            held += await self._look(errand, self._plan)
            if self._trial.is_passed:
                async for outcome in self._store(held):
                    yield outcome
                held = []
            if self._stop.error:
                return
        self._trial.conclude()
        async for outcome in self._store(held if self._trial.is_passed else []):
            yield outcome

    async def _make_plan(self) -> Plan:
        lost = LostUrls(self._arguments.ngrams, self._config.policy.paywalled)
        return await self._job.writer.write_alone(
            lambda db: Plan(db, lost, self._arguments.in_shard, self._arguments.limit)
        )

    async def _look(self, errand: Errand, plan: Plan) -> list[Outcome]:
        urls = {*errand.checks, *(seed.url for seed in errand.lost)}
        if not (haul := await in_background(partial(self._download, errand, urls))):
            return self._leave(errand, plan)
        texts = await in_background(partial(texts_in, haul, urls | haul.specimens))
        if self._trial.is_passed and are_unlike_the_first(haul, texts):
            logger.warning("The Web NGrams of %s are not as we expect: %a", stamp_of(errand.quarter), haul.first_line)
            return self._leave(errand, plan)
        self._trial.note(errand, haul, texts)
        found = [seed.url for seed in errand.lost if seed.url in texts]
        for url in found:
            plan.settle(url)
        self._tally.files += haul.files
        self._tally.found += len(found)
        for url in errand.checks if haul.files else ():
            self._tally.checked += 1
            if isinstance(text := texts.get(url), Rebuilt) and (ours := reading.article_at(self._job.reader, url)):
                self._tally.compared += 1
                self._tally.agreement += agreement(ours["full_text"], text.text)
        stamp, min_length = stamp_of(errand.quarter), self._config.extraction.min_length
        logger.info("Web NGrams of %s: %d of %d URLs found", stamp, len(found), len(errand.lost))
        return await in_background(lambda: [outcome_of(s, texts.get(s.url), stamp, min_length) for s in errand.lost])

    def _leave(self, errand: Errand, plan: Plan) -> list[Outcome]:
        """For a later run, so it gives no outcome."""
        self._unread_quarters += 1
        for url in errand.expected:  # other quarters are unlikely to have them
            plan.settle(url)
        return []

    def _download(self, errand: Errand, urls: set[str]) -> Haul | None:
        """None unless every file that exists was read to its end."""
        haul = Haul()
        try:
            for name in quarters.file_names(errand.quarter):
                with suppress(MissingSlotError):
                    haul.add(self._feed.stream(name, partial(read_file, urls=urls)))
        except (BadDownloadError, FeedDownError) as error:
            self._failures_in_a_row += isinstance(error, FeedDownError)
            if self._failures_in_a_row == _FAILURES_OF_AN_OUTAGE:
                raise
            logger.warning("%s is left for a later run. %s", name, error)
            self._feed.breaker.close()
            return None
        self._failures_in_a_row = 0
        return haul

    async def _store(self, outcomes: list[Outcome]) -> AsyncIterator[Outcome]:
        if not outcomes:
            return
        articles = [outcome for outcome in outcomes if isinstance(outcome.verdict, Article)]
        others = [outcome for outcome in outcomes if not isinstance(outcome.verdict, Article)]
        self._step_uid = await self._job.writer.write_alone(partial(self._write, others))
        for outcome in articles:
            yield outcome
        while not self._stop.error and not all(outcome.is_stored or outcome.is_given_up for outcome in articles):
            await self._stop.sleep(1)
        self._tally.articles += sum(bool(reading.article_at(self._job.reader, outcome.url)) for outcome in articles)
        await self._job.writer.write_alone(partial(self._write, []))

    def _write(self, outcomes: list[Outcome], db: sqlite3.Connection) -> str:
        door.record_all(db, outcomes, self._job.run.run_id)
        uid = self._step_uid or steps.record_step(db, STEP, {})
        # Of two copies of a step, a merge keeps the one that is more `finished`.
        steps.amend_step(db, uid, {**asdict(self._tally), "finished": time.time()})
        return uid


def _left_out(plan: Plan) -> list[str]:
    return [f"  Not looked for: {count_of(count, 'URL')} where {why}" for why, count in plan.unplaced.most_common()]
