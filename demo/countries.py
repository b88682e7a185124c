"""Nine made-up outlets in three countries. The largest write least about the drought, so a sample needs its weights."""

import random
from collections.abc import Iterator
from datetime import date, timedelta
from html import escape

from demo import pages
from demo.web import Answer, Reply, Web

# Each outlet's country, its number of stories, and the share of these that are about the drought.
OUTLETS = {
    "savannah-daily.example": ("Kenya", 400, 0.3),
    "lakeside-star.example": ("Kenya", 40, 0.7),
    "highland-farmer.example": ("Kenya", 12, 0.9),
    "rhine-courier.example": ("Germany", 250, 0.05),
    "baltic-post.example": ("Germany", 40, 0.3),
    "alpine-weekly.example": ("Germany", 14, 0.5),
    "deccan-ledger.example": ("India", 600, 0.15),
    "monsoon-mail.example": ("India", 30, 0.6),
    "delta-observer.example": ("India", 20, 0.7),
}
_DROUGHT = "The drought has now lasted {} weeks, and the wells of {} villages have run dry, officials said."
_ADVERT = "This feature was sponsored by a seller of water tanks, which paid for it and chose its subject."


def open_countries(web: Web) -> Iterator[dict[str, object]]:
    """Puts the outlets on the web, and gives a row for each story, as a table from GDELT would."""
    draw = random.Random(1)
    for outlet, (_, count, share) in OUTLETS.items():
        for number in range(count):
            day = date(2024, 1, 1) + timedelta(draw.randrange(366))
            url = web.add(f"{outlet}/news/story-{number}", _answer(f"{outlet}-{number}", day, share, draw))
            yield {"url": url, "date": day, "EventCode": draw.choice(["010", "043", "141"])}


def _answer(seed: str, day: date, share: float, draw: random.Random) -> Answer:
    if draw.random() < 0.1:
        return draw.choice([Reply("Gone", 404), pages.teaser(seed)])
    if draw.random() < 0.05:
        return pages.article("agency", 8, str(day))
    title, story = pages.headline(seed), pages.story(seed)
    if draw.random() < share:
        story[1] += " " + _DROUGHT.format(draw.randint(5, 40), draw.randint(3, 90))
    if draw.random() < 0.05:
        story[2] += " " + _ADVERT
    main = f"<article><h1>{escape(title)}</h1>{pages.as_html(story)}</article>"
    return pages.page(title, main, pages.markup(title, datePublished=str(day)))
