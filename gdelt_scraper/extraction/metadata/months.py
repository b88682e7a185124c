"""The names of the months, from the Unicode CLDR where it has them."""

import re
import unicodedata
from contextlib import suppress
from functools import cache

from gdelt_scraper.extraction.metadata.calendars import Calendar, bikram_sambat, gregorian, hijri, jalali
from gdelt_scraper.extraction.metadata.language import LikelyLanguages

# Where one language has several sets of names.
_LOCALES = {
    "ar": ("ar", "ar_SY", "ar_IQ", "ar_DZ", "ar_MA", "ar_MR"),  # Egypt and the Gulf, the Levant, the Maghreb
    "az": ("az", "az_Cyrl"),
    "bs": ("bs", "bs_Cyrl", "hr"),
    "de": ("de", "de_AT"),
    "es": ("es", "es_PE"),
    "fa": ("fa", "fa_AF"),
    "hr": ("hr", "bs"),
    "ms": ("ms", "id"),
    "sr": ("sr", "sr_Latn"),
    "tl": ("fil",),
    "uz": ("uz", "uz_Cyrl"),
}
# Common spellings that the CLDR lacks.
_ALSO = {
    "de": {"Maerz": 3, "Mrz": 3},
    "hi": {"अक्टूबर": 10, "अक्तूबर": 10, "सितम्बर": 9, "नवम्बर": 11, "दिसम्बर": 12},
    "bn": {"জানুয়ারি": 1, "ফেব্রুয়ারি": 2, "জানুয়ারী": 1, "ফেব্রুয়ারী": 2},
}
# In order, with a bar between the spellings of one month. Babel has only the Gregorian names.
_OTHER_CALENDARS = (
    (jalali, "فروردین اردیبهشت خرداد تیر مرداد|امرداد شهریور مهر آبان آذر دی بهمن اسفند"),
    (jalali, "حمل ثور جوزا سرطان اسد سنبله میزان عقرب قوس جدی دلو حوت"),  # Afghanistan
    (jalali, "وری غویی غبرگولی چنگاښ زمری وږی تله لړم لیندۍ مرغومی سلواغه کب"),  # Pashto
    (
        hijri,
        """محرم صفر ربيع_الأول ربيع_الثاني|ربيع_الآخر جمادى_الأولى|جمادى_الأول
        جمادى_الآخرة|جمادى_الآخر|جمادى_الثانية|جمادى_الثاني رجب شعبان رمضان شوال
        ذو_القعدة|ذي_القعدة ذو_الحجة|ذي_الحجة""",
    ),
    (
        bikram_sambat,
        """वैशाख|बैशाख जेठ|जेष्ठ असार|आषाढ साउन|श्रावण भदौ|भाद्र असोज|आश्विन कात्तिक|कार्तिक मंसिर|मङ्सिर
        पुस|पुष|पौष माघ फागुन|फाल्गुन|फाल्गुण चैत|चैत्र""",
    ),
)
# Written out, so that an English date needs neither the CLDR nor the page's language.
_ENGLISH = "january february march april may june july august september october november december"
# Another month in Sesotho, Finnish and Manx.
_FALSE_FRIENDS = ("jan", "mar", "may")
# "Of" or "in" before the name in Spanish, Portuguese, Catalan, English and Hebrew; Arabic "the"; Persian "month".
_SMALL_WORDS = re.compile(r"^(?:de |d['’]|of |ב)|[ _]ال|ماه$")
# Arabic and Persian keyboards give different letters for the same sound.
_PLAIN_LETTERS = str.maketrans("یىکةګ", "ييكهگ", " _.,'’׳\u200c")
_SHORTEST_ABBREVIATION = 3


def month_named(name: str, languages: LikelyLanguages) -> tuple[Calendar, int]:
    """The calendar that has a month of this name, and the month's number, or 0 if none has."""
    folded = _fold(name)
    other = None if folded.isascii() else _other_months().get(folded)
    # India's lunar months have the same names as Nepal's.
    if other and other[0] is bikram_sambat and not languages.include("ne"):
        return gregorian, 0
    return other or (gregorian, _gregorian_month(folded, languages) or 0)


def _gregorian_month(folded: str, languages: LikelyLanguages) -> int | None:
    """By the first of these languages that knows the name, or else by English."""
    english = _english_months().get(folded)
    if english and folded not in _FALSE_FRIENDS:
        return english
    others = (_months(language).get(folded) for language in languages.codes if language != "en")
    return next(filter(None, others), english)


def _fold(name: str) -> str:
    letters = unicodedata.normalize("NFKD", _SMALL_WORDS.sub("", name.casefold())).translate(_PLAIN_LETTERS)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@cache
def _other_months() -> dict[str, tuple[Calendar, int]]:
    return {
        _fold(name): (calendar, number)
        for calendar, months in _OTHER_CALENDARS
        for number, spellings in enumerate(months.split(), 1)
        for name in spellings.split("|")
    }


@cache
def _english_months() -> dict[str, int]:
    names = {name: number for number, name in enumerate(_ENGLISH.split(), 1)}
    return _abbreviations(names) | names


@cache
def _months(language: str) -> dict[str, int]:
    from babel import Locale, UnknownLocaleError

    names = {_fold(name): number for name, number in _ALSO.get(language, {}).items()}
    for locale in _LOCALES.get(language, (language,)):
        with suppress(UnknownLocaleError):
            for forms in Locale.parse(locale).months.values():
                for width in ("wide", "abbreviated"):
                    names = {_fold(name): number for number, name in forms[width].items()} | names
    return _abbreviations(names) | names


def _abbreviations(names: dict[str, int]) -> dict[str, int]:
    """Sites shorten a name at any letter. That serves where only one month starts so."""
    meanings: dict[str, set[int]] = {}
    for name, number in names.items():
        for length in range(_SHORTEST_ABBREVIATION, len(name)):
            meanings.setdefault(name[:length], set()).add(number)
    return {start: numbers.pop() for start, numbers in meanings.items() if len(numbers) == 1}
