"""Made-up news pages. The same seed always gives the same story."""

import json
import random
from html import escape

_WHO = """the council|the harbour board|a farmers' union|the water company|the transport office|a group of teachers
|the regional court|the hospital trust|a fishing cooperative|the health ministry|the town's traders|the rail operator"""
_DID = "approved|questioned|delayed|defended|rejected|published|revised|welcomed|funded|reopened|examined|proposed"
_WHAT = """a plan for new flood barriers|the winter ferry timetable|a survey of the old bridge|next year's school budget
|rules for the night market|a scheme for cheaper seed|the repair of the coast road|an inquiry into water prices
|a tax on empty houses|the sale of the grain store|a trial of electric buses|limits on river dredging"""
_WHEN = """on Monday|after a long debate|late last week|before the holiday|at a public meeting|by a narrow vote
|for the second time|despite a petition|earlier than expected|without a statement|in a short letter|this spring"""
_WHY = """costs have risen by|demand has fallen by|complaints are up by|traffic has grown by|the harvest is down by
|rents have climbed by|waiting times are shorter by|exports have dropped by"""


def _pick(draw: random.Random, choices: str) -> str:
    return draw.choice(choices.split("|")).strip()


def _sentence(draw: random.Random) -> str:
    who, did, what, when, why = (_pick(draw, part) for part in (_WHO, _DID, _WHAT, _WHEN, _WHY))
    counts = f"{draw.randint(2, 90)} percent in {draw.randint(2, 60)} weeks across {draw.randint(2, 400)} districts"
    return f"{who.capitalize()} {did} {what} {when}, and said that {why} {counts}."


def headline(seed: object) -> str:
    draw = random.Random(f"headline {seed}")
    return f"{_pick(draw, _WHO).capitalize()} {_pick(draw, _DID)} {_pick(draw, _WHAT)}"


def story(seed: object, paragraphs: int = 5) -> list[str]:
    draw = random.Random(f"story {seed}")
    return [" ".join(_sentence(draw) for _ in range(2)) for _ in range(paragraphs)]


def as_html(paragraphs: list[str]) -> str:
    return "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)


def page(title: str, main: str, head: str = "", language: str = "en") -> str:
    return (
        f'<!doctype html><html lang="{language}"><head><title>{escape(title)}</title>{head}</head><body>'
        '<nav><a href="/">Home</a> <a href="/local">Local</a> <a href="/sport">Sport</a></nav>'
        f"<main>{main}</main><footer>Printed and published by a made-up newsroom.</footer></body></html>"
    )


def markup(title: str, **fields: object) -> str:
    declared = json.dumps({"@type": "NewsArticle", "headline": title, **fields}).replace("<", "\\u003c")
    return f'<script type="application/ld+json">{declared}</script>'


def article(seed: object, paragraphs: int = 5, date: str = "2024-03-01T09:30:00+01:00") -> str:
    title = headline(seed)
    head = markup(title, datePublished=date, author={"@type": "Organization", "name": "News Desk"})
    return page(title, f"<article><h1>{escape(title)}</h1>{as_html(story(seed, paragraphs))}</article>", head)


def filled_by_script(seed: object, after_ms: int = 0, more_script: str = "") -> str:
    """An empty shell, which holds its story only once its script has run."""
    content = json.dumps(f"<h1>{escape(headline(seed))}</h1>{as_html(story(seed))}").replace("<", "\\u003c")
    script = f"setTimeout(() => document.querySelector('article').innerHTML = {content}, {after_ms}); {more_script}"
    return page(headline(seed), f"<article></article><script>{script}</script>")


def front_page() -> str:
    cards = (f'<div><h2><a href="/story-{n}">{headline(n)}</a></h2><p>{story(n)[0]}</p></div>' for n in range(20))
    return page("The latest news", "".join(cards))


def consent_wall() -> str:
    notice = [
        "We and our partners store cookies on your device, to measure audiences and to choose the adverts you see.",
        "With your consent we also use personal data, such as your location, to improve what we offer to readers.",
        "You can accept all cookies now or go through each purpose, and change your mind in the privacy settings.",
    ]
    return page("Before you go on", f"<h1>Before you go on</h1>{as_html(notice)}<button>Accept all</button>")


def teaser(seed: object) -> str:
    offer = '<div class="paywall"><p>Subscribe to continue reading.</p><a href="/subscribe">See our offers</a></div>'
    title = headline(seed)
    main = f"<article><h1>{escape(title)}</h1>{as_html(story(seed, 2))}{offer}</article>"
    return page(title, main, markup(title, isAccessibleForFree=False))
