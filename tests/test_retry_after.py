import time
from email.utils import formatdate

import pytest

from gdelt_scraper.retry_after import seconds_to_wait


@pytest.mark.parametrize(
    ("retry_after", "date", "seconds"),
    [
        ("Sun, 06 Nov 1994 08:50:07 GMT", "Sun, 06 Nov 1994 08:49:37 GMT", 30),
        ("Fri, 01 Jan 2100 00:00:30 GMT", "Fri, 01 Jan 2100 00:00:00 GMT", 30),
        ("Sunday, 06-Nov-94 08:50:07 GMT", "Sun, 06 Nov 1994 09:49:37 +0100", 30),
        ("Sun Nov  6 08:50:07 1994", "Sun, 06 Nov 1994 08:49:37 GMT", 30),
        ("Sun, 06 Nov 1994 08:50:07 GMT", "Sun, 06 Nov 1994 08:49:00 GMT\nSun, 06 Nov 1994 08:49:37 GMT", 30),
        ("Sun, 06 Nov 1994 08:00:00 GMT", "Sun, 06 Nov 1994 08:49:37 GMT", 0),
        (" 7 ", "broken", 7),
        ("1.5", "", 1.5),
        ("soon", "Sun, 06 Nov 1994 08:49:37 GMT", None),
        ("-5", "", None),
        ("²", "", None),
        ("", "", None),
    ],
)
def test_a_date_is_read_by_the_servers_clock(retry_after, date, seconds):
    assert seconds_to_wait(retry_after, date) == seconds


@pytest.mark.parametrize("date", ["", "0", "Sun, 99 Nov 1994 08:49:37 GMT"])
def test_without_a_usable_date_our_own_clock_counts(date):
    in_a_minute = formatdate(time.time() + 60, usegmt=True)
    assert seconds_to_wait(in_a_minute, date) == pytest.approx(60, abs=5)
