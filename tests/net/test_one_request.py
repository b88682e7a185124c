import pytest
from curl_cffi import Curl, CurlOpt

from gdelt_scraper.net import one_request


@pytest.fixture(autouse=True)
def fresh_callback():
    one_request._callback.cache_clear()
    yield
    one_request._callback.cache_clear()


def test_the_installed_curl_cffi_has_the_private_names():
    assert one_request._callback()


def test_without_them_pages_are_still_fetched_and_it_is_said_once(plain_web, monkeypatch, caplog):
    monkeypatch.setattr(one_request, "lib", object())
    url, chunks = plain_web.add("127.0.0.1/a", "Hello"), []
    for _ in range(2):
        curl = Curl()
        curl.setopt(CurlOpt.URL, url)
        curl.setopt(CurlOpt.PROXY, "")
        curl.setopt(CurlOpt.WRITEFUNCTION, lambda data: chunks.append(data) or len(data))
        with one_request.one_request(curl):
            curl.perform()
        curl.close()
    assert chunks == [b"Hello"] * 2
    assert caplog.text.count("curl_cffi") == 1
