"""Finds what a paywall blurs in place of the paid text: lorem ipsum, or the story with its letters scrambled."""

import re
from string import ascii_lowercase

# Words of the usual generators, without those that a living language uses much.
_LOREM = frozenset(
    """lorem ipsum dolor amet consectetur consetetur adipiscing adipisicing sadipscing elit elitr eiusmod eirmod
    tempor incididunt invidunt labore dolore magna aliqua aliquam aliquyam aliquip enim veniam quis nostrud ullamco
    laboris nisi commodo consequat duis aute irure voluptate voluptua velit cillum fugiat nulla nullam pariatur
    excepteur occaecat cupidatat proident officia deserunt mollit laborum erat diam nonumy eget vitae mauris nunc
    vestibulum pellentesque tincidunt donec morbi fusce praesent curabitur vivamus phasellus suspendisse maecenas
    sapien lacus turpis risus purus augue neque nibh ligula tellus metus felis lectus justo rebum accusam takimata
    egestas ultrices posuere faucibus viverra pharetra volutpat quam quia voluptatem voluptas dolorem voluptatum
    voluptates voluptatibus consequatur consequuntur assumenda sequi quibusdam quisquam quaerat quidem quod quae
    eius eum eos illum ipsam ipsa nihil omnis autem aut rerum earum harum molestiae molestias doloribus doloremque
    laudantium accusantium accusamus perspiciatis repellendus repellat reprehenderit necessitatibus temporibus
    dignissimos blanditiis deleniti""".split()
)
_WORD = re.compile(r"[^\W\d_]{3,}")
_ROT47_LETTER, _ROT47_J_TO_O = re.compile("[2-K]"), re.compile("[;-@]")
# In characters: a paragraph that can be judged, and enough of a paragraph and of several to judge by.
LONG_PARAGRAPH, _SAMPLE, _LONG_SAMPLE = 100, 240, 900
_FEWEST_WORDS = 20
# Longer words in common between an opening and an ending. Most stories have this many, and need no closer look.
_SHARED_BY_REAL_TEXT = 3


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def is_foreign_to(opening: str, text: str) -> bool:
    """Whether the text uses next to none of the opening's words. Real text may do so too."""
    known, words = set(_words(opening)), _words(text)
    return sum(word in known for word in words) <= min(len(words), len(known)) / 10


def _is_lorem(paragraph: str) -> bool:
    words = set(_words(paragraph[:_SAMPLE]))
    return len(words & _LOREM) >= max(5, len(words) / 4)


def is_rot47(paragraph: str) -> bool:
    """That cipher turns `<p>` into `kAm`, and the small letters into digits, capitals and the signs between them."""
    if paragraph.startswith("kAm") and "k^" in paragraph:
        return True
    sample = paragraph[:_SAMPLE]
    if len(sample) < LONG_PARAGRAPH or len(_ROT47_J_TO_O.findall(sample)) < len(sample) / 16:
        return False
    return len(_ROT47_LETTER.findall(sample)) > len(sample) * 0.6


def _is_shuffled(text: str, opening: str) -> bool:
    """Then the commonest words come back with their letters in one order after another."""
    words = set(_words(f"{opening} {text}"))
    anagrams = len(words) - len({"".join(sorted(word)) for word in words})
    return len(words) >= _FEWEST_WORDS and anagrams >= max(5, len(words) / 16)


def _is_shifted(text: str, opening: str) -> bool:
    """Then moving each letter back along the alphabet brings out the opening's words."""
    text = text.lower()
    known = set(_words(opening)).difference(_words(text))
    commonest = ascii_lowercase.index(max(ascii_lowercase, key=text.count))
    for letter in "eatin":
        if shift := (ascii_lowercase.index(letter) - commonest) % 26:
            moved = text.translate(str.maketrans(ascii_lowercase, ascii_lowercase[shift:] + ascii_lowercase[:shift]))
            if len(known.intersection(moved.split())) >= 3:
                return True
    return False


def filler_in(paragraphs: list[str], headline: str) -> str | None:
    """Filler runs on from where the free text ends, so a story that only quotes some is not taken for it."""
    long = [paragraph for paragraph in paragraphs if len(paragraph) >= LONG_PARAGRAPH]
    if any(map(is_rot47, long[-3:])):
        return "scrambled text"
    # An offer may follow the filler, so the last paragraph alone does not tell.
    if any(map(_is_lorem, long[-2:])):
        is_much = sum(map(len, filter(_is_lorem, long))) >= sum(map(len, long)) / 4
        return "lorem ipsum" if is_much else None
    if len(long) < 2:
        return None
    opening, ending = f"{headline} {long[0][:_LONG_SAMPLE]}", " ".join(long[1:][-5:])[-_LONG_SAMPLE:]
    shared = set(opening.split()).intersection(ending.split())
    if sum(len(word) > 3 for word in shared) >= _SHARED_BY_REAL_TEXT:
        return None
    is_scrambled = _is_shuffled(ending, opening) or _is_shifted(ending, opening)
    return "scrambled text" if is_scrambled else None
