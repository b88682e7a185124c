"""A page's bytes as text, decoded as Scrapy would, without the time that importing Scrapy costs a worker."""

from contextlib import suppress

from charset_normalizer import from_bytes
from w3lib import encoding


def decode(body: bytes, content_type: str) -> str:
    declared = (
        encoding.read_bom(body)[0]
        or encoding.http_content_type_encoding(content_type)
        or encoding.html_body_declared_encoding(body)
    )
    if declared:
        return encoding.html_to_unicode(f"charset={declared}", body)[1]
    with suppress(UnicodeDecodeError):
        return body.decode("utf-8")
    return encoding.to_unicode(body, _guessed_encoding(body) or "ascii")


def _guessed_encoding(body: bytes) -> str | None:
    guess = from_bytes(body).best()
    return encoding.resolve_encoding(guess.encoding) if guess else None
