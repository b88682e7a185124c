"""The HTTP API for signals."""

import secrets
from typing import Annotated

from fastapi import FastAPI, Header, HTTPException

from gdelt_scraper import __version__
from gdelt_scraper.country_signals.service import SignalService
from gdelt_scraper.country_signals.summary import Signals
from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.countries import find_country
from gdelt_scraper.urls import address_without_lookup


def create_app(service: SignalService, host: str, token: str | None) -> FastAPI:
    # FastAPI's own pages of docs would load their scripts from another site.
    app = FastAPI(title="gdelt-scraper signals", version=__version__, docs_url=None, redoc_url=None)
    address = address_without_lookup(host)
    is_loopback = address is not None and address.is_loopback

    @app.get("/signals/{country}")
    def signals(country: str) -> Signals:
        try:
            found = find_country(country)
        except UserError as error:
            raise HTTPException(404, str(error)) from error
        try:
            return service.signals(found)
        except UserError as error:
            raise HTTPException(503, str(error)) from error

    @app.get("/health")
    def health() -> dict[str, object]:
        return service.health()

    @app.delete("/cache")
    def clear_cache(authorization: Annotated[str, Header()] = "") -> dict[str, int]:
        if token and not secrets.compare_digest(authorization.encode(), f"Bearer {token}".encode()):
            raise HTTPException(401, "Send the header Authorization: Bearer <token>.", {"WWW-Authenticate": "Bearer"})
        if not token and not is_loopback:
            raise HTTPException(
                403,
                "Other machines can reach this server, so this needs a token. Start it with GDELT_API_TOKEN set.",
            )
        return service.clear()

    return app
