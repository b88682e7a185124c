import pytest

from gdelt_scraper.corpus.direction import direction_of

ARABIC = "وافق مجلس المدينة على خطة جديدة لبناء الجسر"
PERSIAN = "شورای شهر طرح تازه‌ای را برای ساخت پل پذیرفت"
HEBREW = "מועצת העיר אישרה תוכנית חדשה לבניית הגשר"
URDU = "شہری کونسل نے پل بنانے کا نیا منصوبہ منظور کر لیا"
ENGLISH = "The council approved a new plan for the bridge"


@pytest.mark.parametrize("text", [ARABIC, PERSIAN, HEBREW, URDU])
@pytest.mark.parametrize("opening", ["", "BBC News: ", "2024 ", "https://a.example/one/two/three/a/b/c/d/e/f/g/h/i/j "])
@pytest.mark.parametrize("around", [None, "ltr", "rtl"])
def test_a_text_runs_right_to_left_whatever_opens_it(text, opening, around):
    assert direction_of(opening + text, around) == "rtl"


@pytest.mark.parametrize(
    "text", [ENGLISH, "市议会批准了建桥的新计划", "Совет города одобрил новый план постройки моста"]
)
@pytest.mark.parametrize("around", [None, "ltr", "rtl"])
def test_one_arabic_word_does_not_turn_a_text(text, around):
    assert direction_of(f"مرحبا {text}", around) == "ltr"


@pytest.mark.parametrize("text", ["", "12:30", "Galaxy Tab Ultra يصل"])
@pytest.mark.parametrize("around", ["ltr", "rtl"])
def test_a_doubtful_line_runs_as_its_text_does(text, around):
    assert direction_of(text, around) == around
