"""Real stories in made-up templates. The saved pages have few plain sites, briefs, or stories buried in comments."""

import json
import random
import re
from collections.abc import Iterator
from dataclasses import replace
from html import escape

from training.changes import TRAINED
from training.pages import FOLDS, Sample

MADE_UP = "made up"
_HARDEST_CHANGES = ["folded away", "the end in a cousin", "the end in a cousin", "names hashed", "names removed"]
_BODY_NAMES = [
    "",
    "",
    "",
    "article-body",
    "entry-content",
    "text",
    "paywall",
    "cmp-text",
    "sidebar-grid__content",
    "x1",
]
_COMMENT_NAMES = ["comments", "comment-list", "replies", "ReplyBox", "discussion", "forum", "kommentare", "reactions"]
_UNKNOWN_NAMES = ["''", "wpis", "gorus", "pinglun", "otzyv", "kx7"]
_SIGNATURES = ["Posted 2 March by reader{}", "<b>ola{}</b> <span>02.03.2024 14:10</span>", "<a href=/u>kim{}</a>"]
_COMMENT_TEXTS = ["<div><p>{}</p></div>", "<p>{}</p>", "<div>{}</div>"]
_SHORT_LINKS = ["<a href=/app>{}</a>", "(<a href=/a>{}</a>, <a href=/b>Android</a>)", "<a href=https://t.me/p>{}</a>"]
_ADVERT_NAMES = ["ad-slot", "advert", "promo", "newsletter", "signup-box", "sponsored", "related", "author-bio"]
_MORE = ["More news", "Latest", "Related stories", "Most read", "More on this story", "Mehr zum Thema", "À la une"]
_APPEALS = ["Enjoyed this? <a href=/n>Sign up</a> for our daily post.", "Follow us <a href=/f>here</a> for more news."]
_CARDS = [
    "<article><h2><a href=/{n}>{title}</a></h2><p>{text}</p></article>",
    "<div><h3><a href=/{n}>{title}</a></h3><p>{text}</p></div>",
    "<h3><a href=/{n}>{title}</a></h3><p>{text}</p>",
    "<li><a href=/{n}>{title}</a> {text}</li>",
    "<li><a href=/{n}>{title}</a></li>",
    "<a href=/{n}><h2>{title}</h2><p>{text}</p></a>",
    "<div><a href=/{n}><h3>{title}</h3></a><p>{text}</p></div>",
    "<div><h2>{title}</h2><p>{text}</p><a href=/{n}>More</a></div>",
]


def made_up_pages(samples: list[Sample], count: int, seed: int) -> Iterator[Sample]:
    """Each is made of one fold's texts alone, so that no fold's model has seen its own test."""
    draw = random.Random(seed)
    for fold in range(FOLDS):
        sources = [one for one in samples if one.fold == fold and len(_paragraphs(one)) >= 6]
        for number in range(count // FOLDS if sources else 0):
            source, maker = draw.choice(sources), _Maker(draw, sources)
            answers = {"id": f"made-up-{fold}-{number}", "url": source.answers["url"]}
            if draw.random() < 0.16:
                html, answers["kind"] = maker.section(), "front_or_section"
            else:
                html, answers["text"] = maker.article(source)
            yield Sample(MADE_UP, answers, html.encode(), is_made_up=True)


def changed_pages(samples: list[Sample], seed: int) -> Iterator[Sample]:
    """One or two copies of each page in other markup. A copy keeps the page's URL, and so its fold."""
    draw = random.Random(seed)
    changes = [*TRAINED.values(), *(TRAINED[name] for name in _HARDEST_CHANGES)]
    for sample in samples:
        if page := sample.cut_up():
            for change in draw.sample(changes, draw.randint(1, 2)):
                yield sample.with_source(change(page, draw))


def _paragraphs(sample: Sample) -> list[str]:
    return [line for line in sample.answers.get("text", "").splitlines() if 60 <= len(line) <= 900]


class _Maker:
    def __init__(self, draw: random.Random, sources: list[Sample]) -> None:
        self.draw, self.sources = draw, sources

    def section(self) -> str:
        title = self.draw.choice(["Local news", "Sport", "Business", "The latest news", "Politik", "Archive", "Home"])
        return self._page(title, "", self._maybe(0.7, f"<h1>{title}</h1>") + self._cards(self.draw.randint(7, 30)))

    def article(self, source: Sample) -> tuple[str, str]:
        draw = self.draw
        self.sources = [one for one in self.sources if one.answers["text"] != source.answers["text"]] or self.sources
        language = source.answers.get("language")
        self.sources = [one for one in self.sources if one.answers.get("language") == language] or self.sources
        paragraphs = _paragraphs(source)
        lines = paragraphs[: draw.choice([1, 2, 2, 3, 4, 5, 6, 7, 9, 14])]
        while sum(map(len, lines)) < 320:
            lines = paragraphs[: len(lines) + 1]
        if len(paragraphs) > len(lines) + 5 and draw.random() < 0.4:  # comments and teasers may share a story's topic
            self.sources = [replace(source, answers={"text": "\n".join(paragraphs[len(lines) :])})]
        title = escape(source.answers.get("headline") or " ".join(lines[0].split()[2:9]))
        title = " ".join(title.split()[: draw.randint(1, 4)]) if draw.random() < 0.25 else title
        if draw.random() < 0.15:  # a bare page of one paragraph, or a few
            lines = [" ".join(lines[:3]).replace('"', "")] if draw.random() < 0.6 else lines[:3]
            if draw.random() < 0.3:  # as in scripts with no spaces, capitals or Latin full stops
                lines = ["".join(line.lower().split()).replace(".", "。")[: draw.randint(320, 600)] for line in lines]
            name = title[: draw.choice([1, 5, 20, 80])]
            main = self._maybe(0.5, f"<h1>{name}</h1>") + _as_html(list(map(escape, lines)))
            return self._page(name, "", main), "\n".join(lines)
        body, lines = self._body(lines)
        byline = self._maybe(0.35, "<p class=byline>By News Desk</p><time datetime=2024-03-01>1 March 2024</time>")
        figure = self._maybe(0.15, f"<figure><img src=a><figcaption>{self._other()[0]}</figcaption></figure>")
        body += self._maybe(0.15, self._box(_ADVERT_NAMES, 1))
        body += self._maybe(0.2 if len(lines) < 4 else 0, self._cards(draw.randint(8, 24)))
        body = draw.choice(["{}"] * 5 + ["<article>{}</article>"]).format(body + self._after(0.1))
        story = self._maybe(0.85, f"<h1>{title}</h1>") + byline + figure + body
        wrapper = draw.choice(["<article>{}</article>", "<article>{}</article>", "<div>{}</div>", "{}", "{}"])
        declared = json.dumps({"@type": "NewsArticle", "headline": title, "datePublished": "2024-03-01"})
        head = self._maybe(0.4, f"<script type=application/ld+json>{declared}</script>")
        return self._page(title, head, wrapper.format(story) + self._after(0.12)), "\n".join(lines)

    def _body(self, lines: list[str]) -> tuple[str, list[str]]:
        draw, texts = self.draw, list(map(escape, lines))
        name, plea = draw.choice(_BODY_NAMES), self._maybe(0.4, self._plea())
        style = draw.choice(["p"] * 6 + ["sections", "sections", "br", "div", "table", "aside", "headed", "headed"])
        if style == "sections":
            parts = (_as_html(texts[start : start + 2]) for start in range(0, len(texts), 2))
            return self._box(_ADVERT_NAMES, 1).join(f"<div class='{name}'>{part}</div>" for part in parts), lines
        if style == "headed" and len(lines) > 2:
            short = [" ".join(draw.choice(lines).split()[1 : draw.randint(3, 8)]).capitalize() for _ in range(3)]
            inner = "<h2>{}</h2><ul><li>{}</li><li>{}</li></ul>".format(*map(escape, short))
            inner = re.sub(r" (\w+)</li></ul>", r" <a href=/l>\1</a></li></ul>", inner)
            return _as_html(texts[:2]) + inner + _as_html(texts[2:]), [*lines[:2], *short, *lines[2:]]
        html = {
            "br": f"<div>{'<br><br>'.join(texts)}</div>",
            "div": "".join(f"<div class=para>{text}</div>" for text in texts),
            "table": f"<table><tr><td>{'<br>'.join(texts)}</td></tr></table>",
            "aside": f"<aside>{_as_html(texts)}</aside>",
        }.get(style, _as_html(texts) + plea)
        return f"<div class='{name}'>{html}</div>" if name else html, lines

    def _plea(self) -> str:
        """Known only by its form, as in a language whose words the model lacks."""
        draw, words = self.draw, self._other()[-1][:150].split()[:16]
        link = draw.choice(_SHORT_LINKS).format(draw.choice(words)[:12])
        words.insert(draw.randint(0, len(words)), f"The Paper {link}")
        note = self._maybe(0.3, f"<p><i>{self._title()}.</i></p>")
        return f"{note}<p>{' '.join(words)}.</p>"

    def _after(self, chance: float) -> str:
        """What stands under a story."""
        draw = self.draw
        tag, name = draw.choice(["h1", "h1", "h2"]), draw.choice([" class=next", "", ""])
        dateline = self._maybe(0.5, "<div>2 March 2024</div>")
        body = draw.choice(["<div>{}</div>", "{}"])
        further = f"<div{name}><{tag}>{{}}</{tag}>{dateline if tag == 'h1' else '<time>02.03.2024</time>'}{body}</div>"
        parts = [
            f"<p><em>{draw.choice(_APPEALS)}</em></p>",
            self._box(_ADVERT_NAMES, 1),
            self._maybe(0.7, f"<h2>{draw.choice(_MORE)}</h2>") + self._cards(draw.choice([3, 4, 6, 20])),
            self._comments(),
            f"<div class=modal role=dialog hidden>{_as_html(self._other()[:3])}</div>",
            "".join(further.format(self._title(), _as_html(self._other()[:9])) for _ in range(draw.randint(1, 3))),
            f"<div class=btm><p>{self._other()[0]}</p><p>© 2024 The Paper</p></div>",
        ]
        return "".join(self._maybe(chance, part) for part in parts)

    def _comments(self) -> str:
        draw = self.draw
        if draw.random() < 0.3:
            return self._box(_COMMENT_NAMES, 20)
        tag, name = draw.choice(["div", "details", "li", "article", "section"]), draw.choice(_COMMENT_NAMES)
        name, text = draw.choice([name, draw.choice(_UNKNOWN_NAMES)]), draw.choice(_COMMENT_TEXTS)
        one = f"<{tag} class={name}><div>{draw.choice(_SIGNATURES)}</div>{text}</{tag}>"
        return "".join(one.format(number, self._other()[-1]) for number in range(draw.randint(2, 16)))

    def _cards(self, count: int) -> str:
        card = self.draw.choice(_CARDS)
        cards = "".join(card.format(n=n, title=self._title(), text=self._other()[0][:400]) for n in range(count))
        return self.draw.choice(["<div>{}</div>", "<main>{}</main>", "<section>{}</section>"]).format(cards)

    def _page(self, title: str, head: str, main: str) -> str:
        menu = "".join(f"<a href=/{name}>{name}</a> " for name in ("Home", "News", "Sport", "Culture"))
        banner = self._maybe(0.08, self._box(["cookie-banner", "consent"], 9))
        body = self._maybe(0.8, f"<nav>{menu}</nav>") + self.draw.choice(["<main>{}</main>", "{}"]).format(main)
        footer = self._maybe(0.8, "<footer>Published by the paper's own newsroom.</footer>")
        name = self._maybe(0.6, " | The Paper")
        return f"<html><head><title>{title}{name}</title>{head}</head><body>{body}{banner}{footer}</body></html>"

    def _box(self, names: list[str], most_paragraphs: int) -> str:
        return f"<div class={self.draw.choice(names)}>{_as_html(self._other()[:most_paragraphs])}</div>"

    def _other(self) -> list[str]:
        return list(map(escape, _paragraphs(self.draw.choice(self.sources))))

    def _title(self) -> str:
        return " ".join(self._other()[0].split()[:9])[:90]

    def _maybe(self, chance: float, html: str) -> str:
        return html if self.draw.random() < chance else ""


def _as_html(texts: list[str]) -> str:
    return "".join(f"<p>{text}</p>" for text in texts)
