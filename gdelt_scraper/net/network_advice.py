"""What to tell a user whose own network stands between the crawl and the sites."""

import os

from gdelt_scraper.advice import count_of
from gdelt_scraper.net.likeness import BAD_CERTIFICATE, Likeness

_PROXY_VARIABLES = ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy")
_PROXY_LOGIN_REQUIRED = 407
IF_SITES_OWN = "If a browser shows that this is the sites' own answer, add -s GDELT_LOGIN_PAGE_CHECK=false."
_AGAIN = "then run the same command again."


def one_answer(likeness: Likeness, sites: int) -> str:
    problem = f"Your network seems to answer in place of the sites: {count_of(sites, 'site')} gave {likeness}."
    if likeness == BAD_CERTIFICATE:
        return (
            f"{problem} Log in to the network in a browser or, if it has a root certificate of its own, name that "
            f"file in the environment's SSL_CERT_FILE. Check this machine's clock too, {_AGAIN}"
        )
    if likeness.status == _PROXY_LOGIN_REQUIRED:
        return f"{problem} Name its proxy with -s ROTATING_PROXY_LIST=user:password@host:port, {_AGAIN}"
    return f"{problem} {_unused_proxy()}If it has a login page, log in with a browser, {_AGAIN}"


def no_answer(symptom: str) -> str:
    return f"The network seems to be down: {symptom}. {_unused_proxy()}Check the connection, {_AGAIN}"


def _unused_proxy() -> str:
    """It names the variable alone, since the value may hold a password."""
    name = next((name for name in _PROXY_VARIABLES if os.environ.get(name)), None)
    if not name:
        return ""
    return f"{name} is set, but pages go through that proxy only if you also give it with -s ROTATING_PROXY_LIST=. "
