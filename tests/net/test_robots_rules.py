import random

from protego import Protego

from gdelt_scraper.net.robots_rules import Rules

AGENT_LINES = [
    f"{field}{name}"
    for field in ("User-agent: ", "user agent ", " USERAGENT :")
    for name in ("*", "gdelt-scraper", "GDELT*", "scraper", "other # gdelt", "")
]
OTHER_LINES = ["Disallow: /", "Disallow: /a*b$", "Allow: /a", "Disallow:", "Crawl-delay: 3", "Sitemap: /map", "", "# a"]


def test_the_rules_are_those_that_protego_finds_in_the_whole_file():
    draw = random.Random(1)
    for _ in range(1000):
        text = "\n".join(draw.choice(draw.choice([AGENT_LINES, OTHER_LINES])) for _ in range(10))
        whole, rules = Protego.parse(text), Rules(text, "gdelt-scraper")
        for url in ("https://post.example/", "https://post.example/a", "https://post.example/a/b"):
            expected = whole.can_fetch(url, "gdelt-scraper"), whole.crawl_delay("gdelt-scraper") or 0
            assert rules.permission(url) == expected, text
