"""A page's bytes as text, decoded as a browser would."""

from w3lib.encoding import html_to_unicode, http_content_type_encoding, read_bom

from gdelt_scraper.items import Page


def decode(page: Page) -> str:
    return html_to_unicode(page.content_type, page.body, url=page.final_url)[1]


def is_plain_utf8(page: Page) -> bool:
    """Then the parser takes the bytes as they are, which saves a twentieth of a page's time."""
    return http_content_type_encoding(page.content_type) == "utf-8" and not read_bom(page.body)[0]
