"""What is behind `gdelt_scraper.crawl`, `Corpus` and `extract`. docs/python.md describes them."""
