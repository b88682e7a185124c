"""The item pipelines. Any pipeline after these sees stored articles only."""

from dataclasses import replace
from typing import Self

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from gdelt_scraper.items import Article, Outcome
from gdelt_scraper.outcomes import Failure
from gdelt_scraper.run.ledger import Ledger
from gdelt_scraper.run.run import run_started
from gdelt_scraper.text import shortness


class LengthPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self.settings = crawler.settings

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: object) -> object:
        adapter = ItemAdapter(item)
        article = adapter.get("verdict")
        if isinstance(article, Article):
            failure = shortness(article.full_text, self.settings.getint("GDELT_MIN_TEXT_LENGTH"))
            if failure:
                adapter["verdict"] = replace(failure, http_status=200, final_url=article.final_url)
        return item


class StorePipeline:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        crawler.signals.connect(self._open, run_started)
        crawler.signals.connect(self._give_up, signals.item_dropped)
        crawler.signals.connect(self._give_up, signals.item_error)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_item(self, item: object) -> object:
        if not isinstance(item, Outcome):
            return item
        verdict = await self._ledger.store(item)
        if verdict is None:
            raise DropItem("not stored", log_level="DEBUG")
        if isinstance(verdict, Failure):
            self.crawler.stats.inc_value(f"gdelt/{verdict.reason.status}/{verdict.reason}")
            raise DropItem(f"{verdict.reason} ({verdict.evidence})", log_level="DEBUG")
        self.crawler.stats.inc_value(f"gdelt/success/{verdict.fetched_via}")
        return verdict

    def _open(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def _give_up(self, item: object) -> None:
        if isinstance(item, Outcome):
            self._ledger.give_up(item)
