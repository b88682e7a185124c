"""Eight made-up news sites, which lose articles in the ways that real ones do."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from html import unescape

from demo import ngrams, pages
from demo.web import Answer, Reply, Web, redirect

_SITES = {"harbour-post": 22, "valley-times": 20, "city-ledger": 18, "morning-wire": 16, "coast-herald": 14}
_SITES |= {"farm-weekly": 12, "river-courier": 10, "island-news": 8}
_THEMES = ("ECON_INFLATION", "EDUCATION", "ENV_CLIMATECHANGE", "GENERAL_HEALTH", "PROTEST", "TRANSPORT")
# The time of day at which GDELT saw each story.
SEEN_AT = time(12)


def _answer(site: str, number: int, day: date, draw: random.Random) -> Answer:
    """Each site has its own way of losing articles, and old links rot most."""
    seed = f"{site}-{number}"
    if site == "city-ledger" and number % 5:
        return pages.teaser(seed)
    if site == "island-news" and number < 3:
        return pages.consent_wall()
    if site == "morning-wire" and number < 3:
        return pages.filled_by_script(seed, after_ms=300)
    if day.month <= 4 and draw.random() < 0.5:
        return draw.choice([Reply("Gone", 404), Reply("Gone", 410), redirect("/")])
    is_from_agency = number == 5
    return pages.article("agency" if is_from_agency else seed, 8 if is_from_agency else draw.randint(2, 24), str(day))


def open_newsroom(web: Web) -> Iterator[list[object]]:
    """Puts the sites on the web. Gives the URL, source, date, themes and tone of each story."""
    draw = random.Random(1)
    answers: dict[date, dict[str, Answer]] = defaultdict(dict)
    for site, count in _SITES.items():
        web.add(f"{site}.example/", pages.front_page())
        for number in range(count):
            day = date(2024, 1, 1) + timedelta(draw.randrange(366))
            answer = _answer(site, number, day, draw)
            url = web.add(f"{site}.example/news/story-{number}", answer)
            answers[day][url] = answer
            yield [url, f"{site}.example", day, ";".join(draw.sample(_THEMES, 2)), round(draw.gauss(-1.5, 3), 2)]
    for day, of_day in answers.items():
        if any(isinstance(answer, Reply) for answer in of_day.values()):
            texts = {url: _as_gdelt_read_it(url, answer) for url, answer in of_day.items()}
            ngrams.publish(web, datetime.combine(day, SEEN_AT), texts)


def _as_gdelt_read_it(url: str, answer: Answer) -> str:
    """At that time, the links that are dead now still had their stories."""
    html = answer if isinstance(answer, str) else pages.article(re.sub(r":\d+", "", url))
    return unescape(" ".join(re.findall("<p>(.*?)</p>", html)))
