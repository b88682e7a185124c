"""Scrapy's decompression, with a reason for each way in which it can fail."""

from scrapy import Request
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from gdelt_scraper.frontier.visits import Contact
from gdelt_scraper.net.requests import VisitError
from gdelt_scraper.outcomes import Reason


class CompressionMiddleware(HttpCompressionMiddleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if response.status >= 300 or "download_stopped" in response.flags:
            return response
        try:
            return super().process_response(request, response)
        except IgnoreRequest:
            reason, evidence = Reason.TOO_LARGE, "over the limit of size once decompressed"
        except Exception as error:  # each codec has an error type of its own
            reason, evidence = Reason.HTTP_ERROR, f"the body cannot be decompressed: {error}"
        raise VisitError(reason, evidence, Contact.ANSWER, response.status)
