"""The `gdelt-scraper` script: `scrapy` with this project's settings, in any folder."""

import os

from gdelt_scraper.startup import loading_modules


def main() -> None:
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "gdelt_scraper.settings")
    with loading_modules():
        from scrapy.cmdline import execute
    execute()


if __name__ == "__main__":
    main()
