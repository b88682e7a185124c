"""Scrapy's downloader, without a pace of its own."""

from scrapy import Request
from scrapy.core.downloader import Downloader
from scrapy.crawler import Crawler


class UnpacedDownloader(Downloader):
    """The frontier applies DOWNLOAD_DELAY and CONCURRENT_REQUESTS, to visits alone.

    Scrapy would also delay robots.txt and redirects, and count pages that only wait for extraction.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._delay = 0
        self.total_concurrency = 0
        self.domain_concurrency = 2**31

    def get_slot_key(self, request: Request) -> str:
        return "all"
