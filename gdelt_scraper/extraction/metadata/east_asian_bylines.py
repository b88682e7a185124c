"""Chinese, Japanese and Korean bylines. They share a line with the date or the story, and no capital marks a name."""

import re

from gdelt_scraper.extraction.metadata.language import LikelyLanguages
from gdelt_scraper.extraction.metadata.surroundings import is_other_matter
from gdelt_scraper.extraction.page.blocks import Block

# Patterns by language. The first group of each holds the names.
Bylines = dict[str, tuple[str, ...]]

_SCRIPTS = re.compile("[぀-鿿가-힣]")
_HAN = "[一-鿿々]"
# Not the label of whoever is named next, nor "reports" or "anonymous".
_CHINESE = rf"(?!通[讯訊]员|[实實见見][习習]|[报報][道導]|[记記]者|[编編责責][辑輯编編]|佚名|[简簡]介){_HAN}{{2,3}}"
_JAPANESE = rf"{_HAN}{{1,3}} ?[一-鿿々ぁ-ん]{{1,3}}"
_KOREAN_SURNAMES = (
    "김이박최정강조윤장임한오서신권황안송류전홍고문양손배백허유남심노하곽성차주우구민진지엄채원천방공현함변염여추도소석"
    "선설마길연위표명기반왕금옥육인맹제모탁국어은편용"
)
# Three syllables, unless they name a desk.
_KOREAN = f"[{_KOREAN_SURNAMES}][가-힣](?![부팀])[가-힣]"
# With a word for "reporter" or "author".
LABELLED: Bylines = {
    "zh": (
        rf"(?:[记記]者|作者|撰[文稿]|(?<!\w)文)[ :：/／|丨]+({_CHINESE}(?:[ 、]{_CHINESE})*)"
        r"(?=$|[ )）】/／|]|[报報][道導])",
        rf"[记記]者({_CHINESE}(?:、{_CHINESE})*)[)）】/／]",
        rf"中央社記者({_HAN}{{3}}){_HAN}{{2,}}\d+日",
    ),
    "ja": (
        rf"(?:(?<!\w)文|執筆|著者|筆者|記者) ?[:：/／=＝] ?({_JAPANESE})(?!\w)",
        rf"(?:^|[（【 ])({_HAN}{{1,2}} {_HAN}{{1,3}}|(?!.*[部局聞当]){_HAN}{{4,5}}) ?記者(?:$|[）】])",
    ),
    "ko": (
        rf"(?<!\w)({_KOREAN}(?:[ ·,]+{_KOREAN})*) ?(?:선임|수습|인턴|객원)?(?:기자|특파원)"
        r"(?! ?(?!입력|승인|등록)[가-힣])",
    ),
}
# Less sure, since an agency or a note may stand in the same brackets.
IN_BRACKETS: Bylines = {
    "ja": (rf"【\w+[=＝]({_JAPANESE}(?:、{_JAPANESE})*)】", rf"。【({_HAN}{{3,5}}(?:、{_HAN}{{3,5}})*)】$"),
}
_PHOTO_BEFORE = re.compile(r"(?:[摄攝]影|[图圖]片?|写真|사진)[ :：/／=]*\w{,5} ?$")
_PHOTO_AFTER = re.compile(r"[ /／]*翻?[摄攝]")
_LINES_ABOVE, _LINES_UNDER = 3, 12
# A paragraph holds a byline only this near to one of its ends.
_EDGE = 50


def east_asian_names(
    bylines: Bylines, blocks: list[Block], place: range | None, languages: LikelyLanguages
) -> list[str]:
    """From the first byline by the headline, or else from the only one further down."""
    if place is None or not any(_SCRIPTS.search(block.text) for block in blocks[place.start : place.stop + 1]):
        return []
    language = next((code for code in languages.codes if code in bylines), None)
    if not language:
        return []
    further = set()
    for block in blocks[max(place.start - _LINES_ABOVE, 0) :]:
        found = _byline_in(block.text, bylines[language])
        if not found or block.index in place or is_other_matter(block.box, place):
            continue
        # A Japanese name may have a space in it.
        names = re.split("、" if language == "ja" else "[ 、·,]+", found)
        if block.index < place.stop + _LINES_UNDER:
            return names
        if not block.is_link or "@" in block.text:
            further.add(tuple(names))
    return list(further.pop()) if len(further) == 1 else []


def _byline_in(text: str, bylines: tuple[str, ...]) -> str | None:
    for match in (match for byline in bylines for match in re.finditer(byline, text)):
        is_at_an_end = match.start() < _EDGE or match.end() > len(text) - _EDGE
        if is_at_an_end and not (_PHOTO_BEFORE.search(text[: match.start()]) or _PHOTO_AFTER.match(text, match.end())):
            return match[1]
    return None
