"""The `gdelt-scraper` script: `scrapy` with this project's settings, in any folder."""

import os

from scrapy.cmdline import execute


def main() -> None:
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "gdelt_scraper.settings")
    execute()


if __name__ == "__main__":
    main()
