import pytest

from gdelt_scraper.net import wholeness
from gdelt_scraper.net.wholeness import Ending

START = b"<html><body><p>The ferry runs again.</p>"


@pytest.mark.parametrize(
    ("rest", "is_whole"),
    [
        (b"</body></html>", True),
        (b"</BODY></HTML>\n<!-- cached --><script>count()</script>", True),
        (b"<script>open('<body>')</script></body></html>", True),
        (b"<p>Fares fa", False),
        (b"<script>write('</body></html>'", False),
        (b"<html><body>A widget</body></html>", False),
        (b"</body></html><p>Fares fa", False),
    ],
)
def test_a_page_ends_with_its_own_closing_tags(rest, is_whole):
    assert wholeness.is_whole(START + rest, Ending.UNMARKED) == is_whole


@pytest.mark.parametrize(
    ("rest", "is_cut"),
    [(b"", False), (b"<p>Fares fall.", False), (b"</html> 12 ms", False), (b"<p>Fa", True), (b"<a hr", True)],
)
def test_a_page_may_leave_out_its_closing_tags_but_not_stop_midway(rest, is_cut):
    assert wholeness.is_whole(START + rest, Ending.AS_DECLARED) != is_cut
