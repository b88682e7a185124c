"""What pagers say, in lower case."""

import re


def _any_of(table: dict[str, str]) -> str:
    return "(?:{})".format("|".join(" ".join(table.values()).split()))


_PAGE_WORDS = {
    "English": "page pg paged pagenum pageno page_num page_no pagenumber",
    "Czech, Polish, Serbian": "strana strona stranica stránka",
    "Danish, Norwegian, Swedish, Finnish": "side sida sivu",
    "French": "page",
    "German": "seite",
    "Greek": "σελίδα",
    "Hungarian": "oldal",
    "Indonesian": "halaman laman",
    "Italian, Spanish, Portuguese, Dutch, Romanian": "pagina página pag",
    "Russian, Ukrainian": "страница сторінка",
    "Turkish": "sayfa",
    "Vietnamese": "trang",
    "Arabic, Persian": "الصفحة صفحة صفحه",
    "Chinese, Japanese, Korean": "页 頁 ページ 페이지",
}
PAGE_WORD = _any_of(_PAGE_WORDS)

_NEXT_WORDS = {
    "English": "next continue continued more",
    "Czech, Polish": "další następna dalej",
    "Danish, Norwegian, Swedish": "næste neste nästa",
    "Dutch": "volgende",
    "French": "suivant suivante suite",
    "German": "weiter nächste vor",
    "Indonesian": "selanjutnya berikutnya",
    "Italian": "successiva avanti",
    "Portuguese, Spanish": "próxima seguinte siguiente",
    "Russian": "далее следующая",
    "Turkish": "sonraki",
    "Arabic": "التالي التالية",
    "Chinese, Japanese, Korean": "下一 次へ 次の 다음",
}
_NEXT_WORD = _any_of(_NEXT_WORDS)
SAYS_NEXT = re.compile(rf"\W*{_NEXT_WORD}\W*|\W*[>»›→]\W*")
SAYS_NEXT_PAGE = re.compile(rf"{_NEXT_WORD} ?{PAGE_WORD}|{PAGE_WORD} {_NEXT_WORD}")
_PREVIOUS_WORDS = {
    "English": "prev previous back",
    "Czech, Polish": "předchozí poprzednia",
    "Danish, Norwegian, Swedish": "forrige föregående",
    "Dutch": "vorige",
    "French": "précédente?",
    "German": "zurück vorherige",
    "Indonesian": "sebelumnya",
    "Italian": "precedente indietro",
    "Portuguese, Spanish": "anterior",
    "Russian": "назад предыдущая",
    "Turkish": "önceki",
    "Arabic": "السابقة?",
    "Chinese, Japanese, Korean": "上一 前へ 前の 이전",
}
SAYS_PREVIOUS = re.compile(rf"\W*(?:{PAGE_WORD} )?{_any_of(_PREVIOUS_WORDS)} ?{PAGE_WORD}?\W*|\W*[<‹←]\W*")
SAYS_NUMBER = re.compile(rf"\W*(?:{PAGE_WORD}|第)?\W*(\d\d?)\W*{PAGE_WORD}?")
# "Page 1 of 3" in any language, "1/3", or 共3页.
SAYS_TOTAL = re.compile(
    rf"(?:{PAGE_WORD}\W{{0,2}}|^\D*?(?=\d\d? ?/ ?\d\d?\D*$))(?P<page>\d\d?)(?: ?/ ?| [^\W\d]{{1,4}} )(?P<total>\d\d?)\b"
    rf"|[共全] ?(?P<only_total>\d\d?) ?{PAGE_WORD}"
)
PAGER_WORD = re.compile(rf"{PAGE_WORD}s?|{_NEXT_WORD}|prev(?:ious)?|zurück|of|von|de|sur|di|on|from|to|the|auf")
_COMMENT_WORDS = {
    "English, French, German, Italian": "comment(?!ary) kommentar reviews",
    "Dutch": "reacties",
    "Indonesian, Polish": "komentar",
    "Portuguese, Spanish": "coment[aá]ri",
    "Russian": "коммент отзыв",
    "Turkish": "yorumlar",
    "Arabic": "تعليق",
    "Chinese, Japanese, Korean": "评论 コメント 댓글",
}
COMMENTS = re.compile(_any_of(_COMMENT_WORDS))
GALLERY_PAGE = re.compile(
    r"(?:single|type|template)[-_]\w*(?:gallery|slideshow)|gallery[-_](?:detail|page)|/(?:\w*galer[iy]\w*|gallery|slideshow)s?/"
)
# Things beside a story that have pages of their own.
OTHER_PAGER = re.compile(
    rf"{COMMENTS.pattern}|disqus|forum|gall?er[iy]|slide|carousel|lightbox|video|related|sidebar|archive"
    r"|\b(?:photo|foto|image|picture|bild)s?\b"
)
