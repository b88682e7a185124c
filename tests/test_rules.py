from demo import pages
from gdelt_scraper.extraction.extract import extract
from gdelt_scraper.extraction.options import Options
from training.pages import Sample
from training.rules import find_rules, try_rules


def test_a_rule_is_credited_with_the_pages_that_it_helps_and_blamed_for_those_that_it_harms():
    cut = pages.article(1).replace("</article>", "<p>You have read 30% of this article.</p></article>").encode()
    teaser = Sample("set", {"id": "teaser", "url": "http://a.example/1", "kind": "paywall"}, cut)
    whole = Sample("set", {"id": "whole", "url": "http://b.example/1", "text": " ".join(pages.story(1))}, cut)
    rules = {rule.name: rule for rule in find_rules()}
    try_rules(list(rules.values()), [teaser, whole], enough=10)

    assert {name.partition(".")[0] for name in rules} == {"verdict", "body", "metadata"}
    decisive, idle = rules["verdict.teasers.says_how_much_remains"], rules["verdict.signs.parked_domain"]
    assert (decisive.helps, decisive.harms) == (["teaser"], ["whole"])
    assert (idle.helps, idle.harms) == ([], [])
    assert extract(teaser.as_page(), Options()).reason == "paywall", "the rule is switched on again"
