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


STORY = "<p>" + "The ferry runs again, and the harbour board says that it will do so all winter. " * 3 + "</p>"
OPENING = f"<!doctype html><html><body><div><nav>Home</nav></div><div><h1>Ferry</h1>{STORY * 3}"
APACHES_ERROR = "<!DOCTYPE HTML PUBLIC>\n<html><head>\n<title>200 OK</title></head><body><p>An error.</p></body></html>"


@pytest.mark.parametrize("ending", Ending)
@pytest.mark.parametrize(
    "rest",
    [
        "",
        "<p>Fares fa",
        "<p>Fares fall.",
        "<p>票价下降。",
        '<p>Fares <a href="/fa',
        "<div>An advert</div>",
        "<script>if (a > b) {}",
        "<!-- an <b>old</b>",
        "<blockquote>Good<footer>The mayor</footer></blockquote>",
        f"</body></html>{STORY * 2}",
        "<b>Fatal error</b> on line <b>12</b><br />",
        f"<p>Fares fa{APACHES_ERROR}",
    ],
)
def test_a_cut_page_is_cut_however_its_transfer_ended(ending, rest):
    assert not wholeness.is_whole((OPENING + rest).encode(), ending)


@pytest.mark.parametrize(
    "rest",
    [
        "</div>",
        "</div><script>count('<div>')</script><!-- cached -->",
        "</div><p>© The Post",
        '<div class="footer">The Post</div>',
        f"</body></html><div>{STORY}</div>",
    ],
)
def test_a_careless_page_is_whole(rest):
    assert wholeness.is_whole((OPENING + rest).encode(), Ending.MARKED)


def test_a_compressed_stream_that_gave_the_browser_nothing_was_cut():
    assert not wholeness.is_whole(b"", Ending.COMPRESSED_IN_A_BROWSER)
