"""A page's bytes as text: UTF-8 if they are that, and otherwise decoded as a browser would."""

from w3lib.encoding import html_to_unicode, http_content_type_encoding, read_bom

from gdelt_scraper.items import Page


def decode(page: Page) -> str:
    content_type = "charset=utf-8" if is_utf8(page.body) else page.content_type
    return html_to_unicode(content_type, page.body, url=page.final_url)[1]


def is_utf8(body: bytes) -> bool:
    """Sites move to UTF-8 and go on declaring their old encoding. Text in that one is all but never valid UTF-8."""
    return not body.isascii() and body.decode(errors="ignore").encode() == body


def is_plain_utf8(page: Page) -> bool:
    """Then the parser takes the bytes as they are, which saves a twentieth of a page's time."""
    says_utf8 = http_content_type_encoding(page.content_type) == "utf-8"
    return (says_utf8 or is_utf8(page.body)) and not read_bom(page.body)[0]
