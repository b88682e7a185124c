"""Scrapy's decompression, with a reason for each way in which it can fail."""

from scrapy import Request
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from gdelt_scraper.outcomes import Reason
from gdelt_scraper.visits import refuse, ticket_of


class CompressionMiddleware(HttpCompressionMiddleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        ticket = ticket_of(request)
        if not ticket:
            return super().process_response(request, response)
        try:
            return response if ticket.verdict else super().process_response(request, response)
        except IgnoreRequest:
            return refuse(ticket, Reason.TOO_LARGE, "over the limit of size once decompressed", response)
        except Exception as error:  # each codec has an error type of its own
            return refuse(ticket, Reason.HTTP_ERROR, f"the body cannot be decompressed: {error}", response)
