import pytest

from gdelt_scraper.browser.settling import Glance, Settling, Traffic


@pytest.mark.parametrize("awaits", ["a request", "a timer"])
def test_half_a_story_waits_six_seconds_for_its_rest(awaits):
    settling, traffic = Settling(is_refusal=False), Traffic(is_busy=True, is_awaited=awaits == "a request")

    def has_settled(now):
        timer = 5.5 - now if awaits == "a timer" else None
        return settling.has_settled(Glance("complete", 900, False, False, True, timer, ""), traffic, now, until=26)

    assert [has_settled(now) for now in (0, 2, 5.4, 6.1)] == [False, False, False, True]
