"""A site's rule chooses the text, and lets no wall through."""

from dataclasses import replace

import pytest

from demo import pages
from gdelt_scraper.config.site_rules import read_site_rules
from gdelt_scraper.errors import UserError
from gdelt_scraper.extraction.extract import extract
from gdelt_scraper.extraction.options import Options, SiteRule
from gdelt_scraper.outcomes import Reason
from tests import corpora

URL = "http://news.site.example/story-1"
STORY = pages.story(1)
RULES = '# Café\n["www.Site.example"]\nbody = "div.story"\nremove = [".promo"]\n'


def read(html, body=None, remove=(), final_url=URL):
    options = Options(site_rules={"site.example": SiteRule(body, remove)})
    return extract(replace(corpora.page(URL, html), final_url=final_url), options)


def with_main(main):
    return pages.page("A headline", f"<h1>A headline</h1>{main}", pages.markup("A headline"))


@pytest.mark.parametrize("body", ["div.story", "div.story p", "div.story, .story, .story p", "td"])
def test_the_body_is_the_story_once_and_in_order(body):
    junk = '<p class="promo">Buy a hat.</p><p hidden>Unseen.</p>'
    inner = pages.as_html(STORY[:1]) + junk + f'<p>{STORY[1]}<b class="promo"> Buy one.</b></p>'
    main = f'<article>{pages.as_html(pages.story(2, 9))}</article><table><td><div class="story">{inner}</div></table>'
    article = read(with_main(main), body, (".promo",))
    assert (article.full_text, article.extractor) == ("\n\n".join(STORY[:2]), "rule")


def test_the_body_overrules_the_page_model():
    assert read(pages.front_page()).reason is Reason.NOT_ARTICLE
    assert read(pages.front_page(), "main p").extractor == "rule"


@pytest.mark.parametrize("body", [".absent", "div.empty"])
def test_a_page_on_which_the_body_matches_no_text_is_read_as_usual(body):
    html = pages.article(1).replace("<main>", '<main><div class="empty"></div>')
    assert read(html, body, (".absent",)) == extract(corpora.page(URL, html), Options())


def test_remove_works_alone_and_costs_no_metadata():
    article = read(pages.article(1), remove=("p:nth-of-type(2)", "h1"))
    assert (article.full_text, article.headline) == ("\n\n".join([STORY[0], *STORY[2:]]), pages.headline(1))


@pytest.mark.parametrize("body", [None, "article", "article > p"])
@pytest.mark.parametrize("remove", [(), (".paywall",)])
def test_a_teaser_is_still_refused(body, remove):
    assert read(pages.teaser(1), body, remove).reason is Reason.PAYWALL


@pytest.mark.parametrize("path", ["", "local"])
def test_a_redirect_to_the_front_page_or_a_section_is_still_refused(path):
    assert read(pages.front_page(), "main", final_url=f"http://site.example/{path}").reason is Reason.REDIRECTED_AWAY


def test_the_nearest_domain_gives_the_rule():
    wide, narrow = SiteRule("a"), SiteRule("b")
    options = Options(site_rules={"a.com": wide, "blog.a.com": narrow, "127.0.0.1:81": wide})
    hosts = ["www.a.com", "x.blog.a.com", "nota.com", "127.0.0.1:81", "127.0.0.1:82"]
    assert [options.rule_for(f"http://{host}/1") for host in hosts] == [wide, narrow, None, wide, None]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_rules_are_read_as_editors_save_them(tmp_path, encoding):
    (tmp_path / "r.toml").write_text(RULES, encoding, newline="\r\n")
    assert read_site_rules(tmp_path / "r.toml") == {"site.example": SiteRule("div.story", (".promo",))}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('["a.com"]\nbody = div', "not valid TOML.*line 2"),
        ('[a.com]\nbody = "div"', "name in quotes"),
        ('body = "div"', "not a site's table"),
        ('["a.com"]\nbdy = "div"', "unknown key 'bdy'"),
        ('["a.com"]\nbody = "div["', "not a CSS selector"),
        ('["a.com"]\nremove = ["p", 3]', "remove has 3"),
        ('["a.com/news"]', "has a path"),
        ('["a b"]', "not a domain"),
        ('["a.com"]\n["www.a.com"]', "two tables"),
        ("# Rules\n", "holds no rule"),
        (None, "Cannot read"),
    ],
)
def test_bad_rules_get_one_line(tmp_path, text, message):
    if text:
        (tmp_path / "r.toml").write_text(text)
    with pytest.raises(UserError, match=message) as error:
        read_site_rules(tmp_path / "r.toml")
    assert "\n" not in str(error.value)
