from gdelt_scraper.extraction.body.extractors import chosen_by


def test_an_extractor_that_finds_no_text_logs_nothing(caplog):
    assert chosen_by("trafilatura", "<html><body><nav>Home</nav></body></html>", [], "en") == []
    assert not caplog.text
