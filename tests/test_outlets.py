import pytest

from gdelt_scraper.outlets import country_by_ending, names_to_look_up, outlet_of


@pytest.mark.parametrize(
    ("host", "outlet"),
    [
        *((f"{start}.Post.com:443", "post.com") for start in ("www", "WWW2", "m", "amp", "mobile", "www.m")),
        ("de.m.euronews.com", "de.euronews.com"),
        ("www.m.co.uk", "m.co.uk"),
        ("m.amp.com.au", "amp.com.au"),
        ("m.post.example", "post.example"),
        ("www.medium.com", "medium.com"),
        ("127.0.0.2:8000", "127.0.0.2"),
        *(
            (host, host)
            for host in ("abcnews.go.com", "www.gov.uk", "mobile.de", "amp.substack.com", "ww2.history.org")
        ),
        ("not a host", None),
    ],
)
def test_the_outlet_is_the_host_without_ways_of_reading_it(host, outlet):
    assert outlet_of(f"https://{host}/story") == outlet


def test_only_a_national_ending_gives_a_country():
    national = {"nation.co.ke": "KE", "bbc.co.uk": "GB", "eltiempo.com.co": "CO", "nbc.na": "NA", "a.xn--p1ai": "RU"}
    silent = ["a.com", "a.io", "a.tv", "a.co", "a.me", "a.fm", "a.eu", "a.zz", "a.blogspot.de", "10.0.0.12", None]
    assert {outlet: country_by_ending(outlet) for outlet in [*national, *silent]} == national | dict.fromkeys(silent)


@pytest.mark.parametrize(
    "names",
    [
        ["a.news.bbc.co.uk", "news.bbc.co.uk", "bbc.co.uk"],
        ["abcnews.go.com", "go.com"],
        ["news.post.example", "post.example"],
        ["mine.wordpress.com"],
        ["mine.blogspot.co.uk"],
        ["mine.github.io"],
        ["medium.com"],
        ["www.gov.uk"],
        ["127.0.0.2"],
    ],
)
def test_a_list_is_searched_short_of_a_suffix_or_a_platform(names):
    assert names_to_look_up(names[0]) == names
