import argparse
import os
from collections.abc import Iterable

from gdelt_scraper import command_base
from gdelt_scraper.errors import UserError


class Command(command_base.FeedCommand):
    """Serve country signals over HTTP"""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)")
        parser.add_argument("--port", type=int, default=8000, help="the port (default: 8000)")

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        try:
            import uvicorn

            from gdelt_scraper.country_signals.api import create_app
        except ImportError as error:
            raise UserError("The server needs FastAPI. Install it: pip install fastapi uvicorn") from error

        token = self.settings["GDELT_API_TOKEN"] or os.environ.get("GDELT_API_TOKEN")
        uvicorn.run(create_app(self.service(patient=False), opts.host, token), host=opts.host, port=opts.port)
        return []
