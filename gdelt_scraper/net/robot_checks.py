"""Tells a robot check from the plain error that its status would mean."""

import re

from scrapy.http import Response

from gdelt_scraper.extraction.verdict.phrases import ROBOT_CHECK
from gdelt_scraper.net.requests import header
from gdelt_scraper.net.wholeness import visible_text

# Cloudflare, AWS and Vercel.
_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated")
_STATUSES = (405, 503)
_LONGEST_NOTICE = 2000
_WIDGET = re.compile(rb"challenge-form|cf[-_]chl|awswaf|captcha-delivery|[gh]-(?:re)?captcha\"|cf-turnstile", re.I)


def is_robot_check(response: Response) -> bool:
    if any(header(response, name).lower() in ("challenge", "captcha") for name in _HEADERS):
        return True
    if response.status not in _STATUSES:
        return False
    source = response.body
    text = visible_text(source).decode(errors="replace")
    if len(text) > _LONGEST_NOTICE:
        return False
    sets_cookie_and_reloads = b"document.cookie" in source and re.search(rb"location(?:\.href)?\s*=|\.reload\(", source)
    return bool(ROBOT_CHECK.search(text) or "captcha" in text or _WIDGET.search(source) or sets_cookie_and_reloads)
