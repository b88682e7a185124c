"""Makes strict JSON of the loose kind that the DOC API writes, as it streams."""

import re
from collections.abc import Iterator
from itertools import accumulate

import ijson

_ESCAPE = re.compile(
    r"""\\(?:
        u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}
      | (?P<half_a_character>u[dD][89a-fA-F][0-9a-fA-F]{2})
      | u[0-9a-fA-F]{4}
      | "(?!\s{0,20},\s{0,20}"\w{1,30}":)  # before the next key, it is a text that ends with a backslash
      | [\\/bfnrt]
      | (?P<apostrophe>')
      | (?P<backslash>)
    )""",
    re.VERBOSE,
)
_REPAIRS = {"half_a_character": "\ufffd", "apostrophe": "'", "backslash": "\\\\"}
# More than _ESCAPE can look at.
_LOOKAHEAD = 100
# In characters. As UTF-8, a piece fits in the 64 KB that ijson asks for.
_PIECE = 16_000
# ijson's memory grows with the square of the depth.
_DEEPEST = 200
_BRACKET = re.compile(r"[\[\]{}]")
# ijson crashes the whole process on a number that Python refuses.
_HUGE_NUMBER = re.compile(r"\d(?:(?<!\d\d)\d{1000}|[eE][+-]?\d{10})")
# A space is allowed both within a string and between values.
_CONTROLS_AS_SPACES = bytes.maketrans(bytes(range(32)), b" " * 32)


def _pieces_of(lines: Iterator[str]) -> Iterator[str]:
    """All but the last are of full length."""
    text = ""
    for line in lines:
        text += line
        if len(text) >= _PIECE:
            whole = len(text) - len(text) % _PIECE
            yield from (text[start : start + _PIECE] for start in range(0, whole, _PIECE))
            text = text[whole:]
    yield text


class StrictJson:
    """Text as the UTF-8 bytes that ijson reads, without bad escapes or control characters."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._pieces = _pieces_of(lines)
        self.unread = ""
        self._depth, self._is_in_text = 0, False

    def read(self, size: int) -> bytes:
        if not size:  # ijson only wants to see the type
            return b""
        more = next(self._pieces, "")
        text = self.unread + more
        # An escape near the end may go on in the next piece.
        end = len(text) - _LOOKAHEAD if len(more) == _PIECE else len(text)
        pieces, done = [], 0
        for escape in _ESCAPE.finditer(text):
            if escape.start() >= end:
                break
            pieces += [text[done : escape.start()], _REPAIRS.get(escape.lastgroup or "", escape[0])]
            done = escape.end()
        self.unread = text[max(done, end) :]
        strict = "".join([*pieces, text[done:end]])
        self._check_limits(strict)
        return strict.encode().translate(_CONTROLS_AS_SPACES)

    def _check_limits(self, piece: str) -> None:
        between_quotes = piece.replace("\\\\", "").replace('\\"', "").split('"')
        outside_texts = " ".join(between_quotes[self._is_in_text :: 2])
        if _HUGE_NUMBER.search(outside_texts):
            raise ijson.JSONError("it has a number that is too long to read")
        brackets = _BRACKET.findall(outside_texts)
        depths = list(accumulate((1 if bracket in "[{" else -1 for bracket in brackets), initial=self._depth))
        if max(depths) > _DEEPEST:
            raise ijson.JSONError(f"it is nested over {_DEEPEST} levels deep")
        self._depth = depths[-1]
        self._is_in_text ^= len(between_quotes) % 2 == 0
