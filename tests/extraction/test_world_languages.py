"""Dates, bylines and languages beyond English."""

import pytest

from demo.pages import markup
from gdelt_scraper.extraction.metadata import read
from gdelt_scraper.extraction.metadata.language import language_of
from gdelt_scraper.extraction.page.blocks import read_layout
from gdelt_scraper.extraction.page.document import Document
from gdelt_scraper.items import Page

URL = "https://post.example/news/a"
TITLES = {"zh": "渡轮下周恢复运营", "ja": "フェリーが運航を再開", "ko": "여객선 운항 재개"}


def document(language, html, url=URL):
    title = TITLES.get(language, "Ferry")
    source = f"<html lang={language}><title>{title}</title><body><h1>{title}</h1><div>{html}</div>"
    return Document(Page(url, url, source.encode(), "text/html; charset=utf-8", captured_at="2025-12-20T00:00:00Z"))


def found(language, html, url=URL):
    page = document(language, html, url)
    return read.read_metadata(page, read_layout(page.tree))


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("fa", "سه‌شنبه ۲۷ آبان ۱۴۰۴ - ۱۰:۳۲"),
        ("fa", "۲۷ آبان‌ماه ۱۴۰۴"),
        ("fa", "۱۴۰۴/۰۸/۲۷"),
        ("fa", "27 عقرب 1404"),
        ("ps", "۲۷ لړم ۱۴۰۴"),
        ("ar", "الثلاثاء 27 جمادى الأولى 1447 هـ"),
        ("ar", "1447/05/27"),
        ("ar", "27/05/1447"),
        ("ar", "26 جمادى الاولى 1447 - 18 نوفمبر 2025"),
        ("ar", "<p>26 جمادى الأولى 1447</p><p>18 نوفمبر 2025</p>"),
        ("ar", "18 تشرين2 2025"),
        ("ar", "18 تشرين ثاني 2025"),
        ("ar", "18 نوفمبر/ تشرين الثاني 2025"),
        ("ar", "18 نوفمبر (تشرين الثاني) 2025"),
        ("ar", "\u202d18\u202c نوفمبر، \u20662025\u2069"),
        ("ne", "२ मंसिर २०८२"),
        ("ne", "२०८२ मंसिर २ गते"),
        ("ne", "मंसिर २, २०८२"),
        ("ne", "2082-08-02"),
        ("th", "18 พ.ย. 68 (10:32 น.)"),
        ("th", "18 พ.ย. 25"),
        ("th", "18/11/68"),
        ("zh", "114/11/18 10:32"),
        ("zh", "中華民國114年11月18日"),
        ("ja", "令和7年11月18日"),
        ("ja", "25/11/18"),
        ("ko", "25.11.18 20:26"),
        ("ko", "25년 11월 18일"),
        ("mn", "2025 оны 11 сарын 18"),
        ("vi", "18 thg 11, 2025"),
        ("fr", "18/11/25"),
        ("am", "18/11/2025"),
    ],
)
def test_one_day_in_many_calendars(language, line):
    assert found(language, line).publish_date == "2025-11-18"


@pytest.mark.parametrize(
    ("language", "line", "day"),
    [
        ("ja", "令和元年5月1日", "2019-05-01"),
        ("zh", "民國99年3月19日", "2010-03-19"),
        ("fa", "30 اسفند 1403", "2025-03-20"),
    ],
)
def test_the_edges_of_calendars(language, line, day):
    assert found(language, line).publish_date == day


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("am", "09/03/2018"),
        ("am", "25/03/2018"),
        ("om", "Sadaasa 9, 2018"),
        ("fa", "04/08/17"),
        ("fa", "30 اسفند 1402"),
        ("zh", "16/08/13"),
        ("hi", "कार्तिक 5, 2080"),
        ("tl", "12/1/2023"),
        ("en", "05/11/23"),
        ("en", "05/11/2023"),
        ("en", "114/11/18"),
        ("en", "1404/08/27"),
    ],
)
@pytest.mark.parametrize("form", ["<p class=date>{}</p>", "<meta property=article:published_time content='{}'>"])
def test_a_date_in_doubt_is_left_to_the_seed(language, line, form):
    html = f"{form.format(line)}<footer>2025</footer>"
    assert found(language, html).publish_date is None
    assert read.last_resort_date(document(language, html), language) is None


@pytest.mark.parametrize(
    ("language", "declared", "line", "path", "day"),
    [
        ("es", "12/1/2023", "1 de diciembre de 2023", "a", "2023-12-01"),
        ("en", "12/1/2023", "12 January 2023", "a", "2023-01-12"),
        ("en", "12/1/2023", "", "2023/12/ferry", "2023-12-01"),
        ("es", "12/1/2023", "", "2023/12/01/ferry", "2023-12-01"),
        ("es", "12/1/2023", "", "a", "2023-01-12"),
        ("es", "12/1/2023 9:00:00 AM", "01/12/2023", "a", "2023-12-01"),
        ("ko", "16.08.13", "", "a", "2016-08-13"),
        ("zh", "2016-08-13", "16.08.13", "a", "2016-08-13"),
        ("fa", "1404-08-27T10:32:00+03:30", "", "a", "2025-11-18"),
    ],
)
def test_figures_in_markup_are_read_against_the_page(language, declared, line, path, day):
    html = markup("Ferry", datePublished=declared) + line
    assert found(language, html, f"https://post.example/{path}").publish_date[:10] == day


@pytest.mark.parametrize(
    ("language", "line", "names"),
    [
        ("zh", "2025年11月18日 来源：海岛日报 作者：王小明 编辑：陈大文", ["王小明"]),
        ("zh", "本报讯（记者 王小明 林芳 通讯员 陈大文）渡轮将于下周恢复运营。", ["王小明", "林芳"]),
        ("zh", "記者林芳／澎湖報導", ["林芳"]),
        ("zh", "<meta name=author content=海島通訊社>（記者王小明、林芳）渡輪下週復航。", ["王小明", "林芳"]),
        ("zh", "文/王小明", ["王小明"]),
        ("zh", "码头上的渡轮。本报记者 王小明 摄", []),
        ("zh", "碼頭上的渡輪。（圖／記者林芳）", []),
        ("zh", "记者获悉，渡轮将于下周恢复运营。", []),
        ("zh", "<span class=author>责任编辑：陈大文</span>", []),
        ("ja", "取材・文／山田 花子", ["山田 花子"]),
        ("ja", "山田花子記者", ["山田花子"]),
        ("ja", "【ソウル＝山田花子】フェリーが運航を再開した。", ["山田花子"]),
        ("ja", "フェリーが運航を再開した。【山田花子、佐藤一】", ["山田花子", "佐藤一"]),
        ("ja", "政治部記者", []),
        ("ko", "김민수 기자 입력 2025.11.18", ["김민수"]),
        ("ko", "(부산=섬뉴스) 김민수 박지영 기자 = 여객선이 다시 다닌다.", ["김민수", "박지영"]),
        ("ko", "사진=김민수 기자", []),
        ("ko", "정치부 기자", []),
        ("ko", "김민수 기자가 상을 받았다.", []),
        ("ar", "كتب - سامي حسن", ["سامي حسن"]),
        ("ar", "كتبت: ليلى حسن", ["ليلى حسن"]),
        ("fa", "نویسنده: سارا کریمی ۲۷ آبان ۱۴۰۴", ["سارا کریمی"]),
        ("ru", "Авторы: Анна Орлова, Иван Белов", ["Анна Орлова", "Иван Белов"]),
        ("tr", "Yazar: Ayşe Demir", ["Ayşe Demir"]),
        ("tr", "Haber Merkezi", []),
        ("ar", "كتب سامي حسن", ["سامي حسن"]),
        ("ar", "كتب وإصدارات", []),
        ("en", "Reporter: What Happened?", []),
        ("id", "Penulis adalah dosen, Universitas Pulau", []),
        ("th", "ผู้เขียน สมชาย ใจดี", ["สมชาย ใจดี"]),
        ("vi", "Bài và ảnh: Nguyễn Văn An", ["Nguyễn Văn An"]),
        ("id", "Penulis: Budi Santoso | Editor: Sari Dewi", ["Budi Santoso"]),
        ("id", "<p class=author>Editor: Sari Dewi</p>", []),
        ("hi", "लेखक: सीमा वर्मा", ["सीमा वर्मा"]),
    ],
)
def test_a_byline_names_the_writers_alone(language, line, names):
    assert found(language, line).authors == names


@pytest.mark.parametrize(
    "name", ["Hwang In-chan", "Hwang In Chan", "Mohamed el Sayed", "Omar el-Din", "Jan van der Berg", "Abd al-Rahman"]
)
@pytest.mark.parametrize(
    "form", ["By {}", "By {} on 5 March 2024", "{} - 5 March 2024", "<meta name=author content=web.desk>By {}"]
)
def test_small_words_in_a_name_do_not_end_it(name, form):
    assert found("en", form.format(name)).authors == [name]


def test_an_ethiopian_date_is_not_read_under_an_english_template():
    assert found("en", "<p>25/03/2018</p><p>ጀልባው በሚቀጥለው ሳምንት ሥራ ይጀምራል።</p>").publish_date is None


STORIES = {
    "id": "Kapal feri itu tidak bisa berlayar karena cuaca buruk, kata petugas pelabuhan kepada para penumpang. ",
    "ms": "Feri itu tidak dapat belayar kerana cuaca buruk, kata pegawai pelabuhan kepada para penumpang semalam. ",
    "sr": "Trajekt će posle dve nedelje ponovo ploviti, rekao je predsednik opštine putnicima koji su čekali. ",
    "hr": "Trajekt će tijekom idućeg tjedna ponovno ploviti, rekao je načelnik općine putnicima koji su čekali. ",
    "da": "Færgen sejler igen fra mandag, og billetterne bliver ikke dyrere, end de var før strejken, siger rederiet. ",
    "sv": "Färjan går igen från och med måndag, och biljetterna blir inte dyrare än de var före strejken. ",
    "hi": "अधिकारियों ने बताया कि नौका सेवा अगले सप्ताह से फिर शुरू होगी और किराया नहीं बढ़ेगा। ",
    "mr": "फेरी सेवा पुढील आठवड्यापासून पुन्हा सुरू होणार आहे आणि भाडे वाढणार नाही, असे अधिकाऱ्यांनी सांगितले. ",
    "ne": "डुङ्गा सेवा अर्को हप्तादेखि फेरि सुरु हुने र भाडा नबढ्ने अधिकारीहरूले बताएका छन्। ",
    "fa": "مسئولان گفتند که کشتی از هفته آینده دوباره حرکت می‌کند و کرایه‌ها افزایش نمی‌یابد. ",
    "ur": "حکام نے بتایا کہ کشتی اگلے ہفتے سے دوبارہ چلے گی اور کرایہ نہیں بڑھے گا۔ ",
}


@pytest.mark.parametrize("language", STORIES)
def test_close_languages_are_told_apart_under_an_english_template(language):
    assert language_of(STORIES[language] * 4, "en") == language


def test_a_list_of_results_stays_english():
    assert language_of("Leeds 2 Derby 1, Luton 0 Stoke 3, Hull 1 Wigan 1, " * 9, "en") == "en"
