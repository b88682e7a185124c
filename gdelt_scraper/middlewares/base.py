"""What our middlewares have in common."""

from typing import TYPE_CHECKING, Self

from scrapy.crawler import Crawler

if TYPE_CHECKING:
    from gdelt_scraper.crawl import Crawl


def crawl_of(crawler: Crawler) -> "Crawl":
    crawl: Crawl = crawler.spider.crawl  # type: ignore[union-attr]
    return crawl


class CrawlComponent:
    """A Scrapy component that works on the spider's crawl, which exists once the seeds are being read."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.settings = crawler.settings

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @property
    def crawl(self) -> "Crawl":
        return crawl_of(self.crawler)
