"""The item pipelines. Any pipeline after these sees stored articles only."""

from dataclasses import replace

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from gdelt_scraper.errors import UserError
from gdelt_scraper.items import Article, Outcome
from gdelt_scraper.middlewares.base import CrawlComponent
from gdelt_scraper.outcomes import Failure
from gdelt_scraper.text import shortness


class LengthPipeline(CrawlComponent):
    def process_item(self, item: object) -> object:
        adapter = ItemAdapter(item)
        article = adapter.get("verdict")
        if isinstance(article, Article):
            failure = shortness(article.full_text, self.crawl.config.extraction.min_length)
            if failure:
                adapter["verdict"] = replace(failure, http_status=200, final_url=article.final_url)
        return item


class StorePipeline(CrawlComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._give_up, signals.item_dropped)
        crawler.signals.connect(self._give_up, signals.item_error)

    async def process_item(self, item: object) -> object:
        if not isinstance(item, Outcome):
            return item
        try:
            verdict = await self.crawl.store(item)
        except UserError as error:
            self.crawl.abort(error)
            raise DropItem("not stored", log_level="DEBUG") from None
        if isinstance(verdict, Failure):
            self.crawler.stats.inc_value(f"gdelt/{verdict.reason.status}/{verdict.reason}")
            raise DropItem(f"{verdict.reason} ({verdict.evidence})", log_level="DEBUG")
        self.crawler.stats.inc_value(f"gdelt/success/{verdict.fetched_via}")
        return verdict

    def _give_up(self, item: object) -> None:
        """An outcome that never reached the store must not keep the crawl waiting. Its URL stays pending."""
        if isinstance(item, Outcome) and not item.is_stored:
            self.crawl.frontier.close(item.url, pass_over=True)
