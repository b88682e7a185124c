"""Walls, and the articles that look like them."""

import codecs
import random

import pytest

from demo import pages
from demo.pages import as_html, markup, page, story
from gdelt_scraper.extraction.extract import extract
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.items import Article, Page

URL = "https://post.example/news/2024/ferry-strike-ends-at-last"
# Walls often stand in a template with enough words of its own to pass a length check.
FILLER = as_html(story("template", 2))
BYLINE = '<p class="byline">By Ada King</p><time datetime="2024-03-01">1 March 2024</time>'


def ending(html, final_url=URL, url=URL):
    verdict = extract(Page(url, final_url, html.encode(), "text/html; charset=utf-8"), Options())
    return "article" if isinstance(verdict, Article) else verdict.reason


def notice(title, line, more=FILLER):
    return page(f"{title} | The Post", f"<h1>{title}</h1><p>{line}</p>{more}")


def report(title, *paragraphs, head="", after=""):
    return page(title, f"<article><h1>{title}</h1>{BYLINE}{as_html(list(paragraphs))}{after}</article>", head)


@pytest.mark.parametrize(
    ("title", "line", "reason"),
    [
        ("Oops", "Sorry, the page you are looking for could not be found.", "not_found"),
        ("Seite nicht gefunden", "Bitte nutzen Sie die Suche.", "not_found"),
        ("Désolé", "Cette page est introuvable.", "not_found"),
        ("Página no encontrada", "Vuelva a la portada.", "not_found"),
        ("Страница не найдена", "Вернитесь на главную.", "not_found"),
        ("页面不存在", "请返回首页。", "not_found"),
        ("الصفحة غير موجودة", "عد إلى الرئيسية.", "not_found"),
        ("Villa 404", "Síðan er horfin.", "not_found"),
        ("Æ", 'Farðu á <a href="/">forsíðuna</a> og reyndu aftur þaðan.', "not_found"),
        ("Sorry", "Our site is down for maintenance.", "http_error"),
        ("post.example", "This domain may be for sale.", "not_found"),
        ("Willkommen", "Diese Domain steht zum Verkauf.", "not_found"),
        ("Just a moment...", "We need a second.", "blocked"),
        ("Sicherheit", "Bitte bestätigen Sie, dass Sie kein Roboter sind.", "blocked"),
        ("確認", "ロボットではないことを確認してください。", "blocked"),
        ("Öryggi", '</p><div class="h-captcha" data-sitekey="k"></div><p>', "blocked"),
        ("Sorry", "Our site is not available in your region.", "blocked"),
        ("Sorry", "This feature isn't currently supported in your country.", "blocked"),
        ("Stop", "Your request was blocked.", "blocked"),
        ("Welcome to nginx!", "The server is installed.", "not_found"),
        ("Hmm", "We can't seem to find the page you wanted.", "not_found"),
        ("502 Bad Gateway", "Try later.", "http_error"),
        ("Privacy Policy", "This says what is kept about you.", "not_article"),
        ("Impressum", "Verlag und Redaktion.", "not_article"),
        ("Lo sentimos", "Este contenido no está disponible en tu país.", "blocked"),
    ],
)
def test_notices_with_status_200(title, line, reason):
    assert ending(notice(title, line)) == reason


@pytest.mark.parametrize(
    "sentence",
    [
        "We and our partners use cookies to measure audiences and to choose adverts for you.",
        "Wir und unsere Partner verwenden Cookies, um Reichweiten zu messen und Werbung auszuwählen.",
        "Nous et nos partenaires utilisons des cookies pour mesurer l'audience et choisir vos publicités.",
        "Utilizamos cookies propias y de terceros para medir la audiencia y elegir los anuncios.",
        "Мы используем файлы cookie, чтобы измерять аудиторию и подбирать рекламу для вас.",
        "当サイトでは、閲覧状況の分析と広告の配信のためにクッキーを使用しています。",
        "Við notum vafrakökur (cookies) til að mæla lestur og velja auglýsingar handa þér.",
    ],
)
@pytest.mark.parametrize("head", ["", markup("Ferry strike ends", datePublished="2024-03-01")])
def test_consent_walls(sentence, head):
    text = as_html([f"{sentence} ({n})" for n in range(6)])
    assert ending(page("The Post", f"<div>{text}<button>OK</button></div>", head)) == "consent_wall"


@pytest.mark.parametrize(
    "offer",
    [
        "<p>Subscribe to continue reading.</p>",
        "<div><p>Jetzt weiterlesen mit einem Abo.</p></div>",
        "<aside>La suite est réservée aux abonnés.</aside>",
        "<p>Suscríbete para seguir leyendo.</p>",
        "<p>Articolo riservato agli abbonati.</p>",
        "<p>この記事は有料会員限定です。</p>",
        '<div class="paywall"><p>Áskrift frá 990 kr á mánuði</p><a href="/subscribe">Kaupa</a></div>',
    ],
)
def test_teasers(offer):
    assert ending(report("Ferry strike ends", *story(1, 2), after=offer)) == "paywall"


@pytest.mark.parametrize(
    ("html", "path", "reason"),
    [
        (pages.front_page(), "/", "redirected_away"),
        (notice("Welcome", "News since 1901."), "/en/index.html?utm_source=gone", "redirected_away"),
        (pages.front_page(), "/local", "redirected_away"),
        (notice("News", "All our news.", ""), "/news/", "redirected_away"),
        (notice("Results", "Nothing matched."), "/search?q=ferry", "redirected_away"),
        (notice("Hello", "Choose."), "/consent?next=1", "consent_wall"),
        (notice("Hello", "Who are you?"), "/login?next=1", "paywall"),
        (pages.article(1), "/?p=123", "article"),
        (pages.article(1), "/ferry", "article"),
        (notice("Ferry strike ends", story(2)[0]), "/s/ferry", "article"),
        (notice("Ferry strike ends", story(2)[0]), "/?p=123", "article"),
    ],
    ids=range(11),
)
def test_where_a_redirect_led(html, path, reason):
    assert ending(html, f"https://post.example{path}") == reason


@pytest.mark.parametrize(
    "card",
    [
        "<article><h2><a href='/{n}'>{title}</a></h2><p>{text}</p></article>",
        "<h3><a href='/{n}'>{title}</a></h3><p>{text}</p>",
        "<li><a href='/{n}'>{title}</a> {text}</li>",
        "<a href='/{n}'><h2>{title}</h2><p>{text}</p></a>",
        "<li><a href='/{n}'>{title}</a></li>",
        "<div><h2>{title}</h2><p>{text}</p><a href='/{n}'>More</a></div>",
    ],
)
def test_a_section_page_is_no_article(card):
    cards = "".join(card.format(n=n, title=pages.headline(n), text=story(n)[0]) for n in range(20))
    assert ending(page("Local news", f"<h1>Local news</h1><div>{cards}</div>")) == "not_article"


BANNER = (
    "<div id='cookie-banner'>" + "<p>We use cookies to choose the adverts that you see here. Is that all right?</p>" * 9
)
ABOUT_COOKIES = [
    f"The regulator said on day {n} that sites must not set cookies without consent from readers." for n in range(6)
]


@pytest.mark.parametrize(
    "html",
    [
        report("Ferry strike ends", *story(1, 2), head=markup("Ferry strike ends", isAccessibleForFree=False)),
        report("Ferry strike ends", *story(1, 2), after=f"{BANNER}<button>Accept</button></div>"),
        report("Ferry strike ends", *story(1, 14), after="<p>Subscribe to continue reading our news.</p>"),
        report("Ferry strike ends", *story(1, 3), after="<aside>Already a subscriber? Log in.</aside>"),
        report("Ferry strike ends", after=f"<div class='paywall'>{as_html(story(1, 3))}</div>"),
        report("Paywalls spread", *story(1, 2), 'Readers now meet "subscribe to continue reading" on most sites.'),
        report("Are you a robot? Checks annoy readers", "Sites ask you to verify you are human.", *story(1, 2)),
        report("Page not found: why links rot", "The page you wanted could not be found, many learn.", *story(1, 2)),
        report("Cookie banners are ruled unlawful", *ABOUT_COOKIES),
        report("This domain is for sale, town learns", *story(1, 2)),
        notice("404 homes lose power", story(2)[0]),
        notice("Missing hiker not found", story(2)[0]),
        notice(
            "Brief",
            story(2)[0],
            FILLER + "<form><textarea></textarea><div class='g-recaptcha' data-sitekey='k'></div></form>",
        ),
        page("Brief", as_html(story(1, 2))),
        report("Ferry strike ends", *story(1, 2), after=pages.front_page()),
        report(
            "Ten best kettles",
            after="".join(
                f"<h2><a href='https://shop.example/{n}'>The kettle number {n}</a></h2><p>{story(n)[0]}</p>"
                for n in range(10)
            ),
        ),
    ],
    ids=range(16),
)
def test_articles_that_look_like_walls_are_kept(html):
    assert ending(html) == "article"


def test_meta_tags_on_every_page_of_a_template_do_not_make_a_notice_an_article():
    head = "<meta property=og:type content=article><meta property=article:published_time content=2024-03-01></head>"
    assert ending(notice("Just a moment...", "We need a second.").replace("</head>", head)) == "blocked"


def test_a_paid_story_with_a_priced_offer_in_an_unknown_language_is_a_teaser():
    offer = "<div><p>Fyrsti mánuðurinn kostar 990 kr.</p><a href='/kaupa'>Kaupa</a></div>"
    assert (
        ending(report("Ferry", *story(1, 2), head=markup("Ferry", isAccessibleForFree=False), after=offer)) == "paywall"
    )


@pytest.mark.parametrize(
    "after",
    [
        "<div class='paywall' style='display: none'>Subscribe to continue reading. <a href='/buy'>Buy</a></div>",
        "<div><p>Support local news: subscribe now for unlimited access.</p></div>",
        "<div class='grecaptcha-badge'><iframe src='/recaptcha/anchor'></iframe></div>",
        pages.front_page(),
    ],
    ids=range(4),
)
def test_a_brief_without_markup_survives_what_stands_around_it(after):
    assert ending(notice("Ferry strike ends", story(2)[0], FILLER + after)) == "article"


@pytest.mark.parametrize(("shown", "reason"), [(2, "paywall"), (0, "too_short")])
def test_paid_text_is_not_taken_from_the_markup(shown, reason):
    head = markup("Ferry", isAccessibleForFree=False, articleBody="\n".join(story(1, 12)))
    assert ending(report("Ferry", *story(1, shown), head=head)) == reason


def test_a_count_of_characters_declared_as_words_does_not_make_a_paid_brief_a_teaser():
    head = markup("Ferry", isAccessibleForFree=False, wordCount=len(" ".join(story(1, 3))))
    assert ending(report("Ferry", *story(1, 3), head=head)) == "article"


def test_a_paid_story_that_breaks_off_is_a_teaser():
    assert ending(report("Ferry", *story(1, 2), "All...", head=markup("Ferry", isAccessibleForFree=False))) == "paywall"


@pytest.mark.parametrize(
    ("title", "opening"),
    [
        ("Car left in ditch", "Police could not find the driver of a car that left the coast road on Sunday."),
        ("New counter opens", "The post office has been moved to the old grain store by the harbour."),
        ("Search ends", "Nothing was found in the river, the divers said after a second day."),
        ("Koniec poszukiwań", "Nie znaleziono kierowcy samochodu, który w niedzielę wpadł do rowu."),
        ("Access denied: wheelchair users wait for a ramp", "The station has had no lift since the spring."),
        ("Just a moment of silence for the crew", "The town stood still at noon on Sunday."),
        ("Coach forgives keeper", "You are human and you will make mistakes, the coach told her keeper."),
        ("Lights dim", "The power station is down for maintenance until the end of the week."),
        ("Drug delayed", "The new vaccine is not available in Europe yet, its maker said."),
        ("Privacy policy angers parents", "The school changed its rules without a word."),
    ],
)
def test_an_unsigned_story_may_use_the_words_of_a_notice(title, opening):
    assert ending(notice(title, opening, as_html(story(1, 3)))) == "article"


SUBSCRIBE = "<p>Subscribe to unlock every story, for $2 a month.</p><a href='/buy'>Subscribe</a>"


@pytest.mark.parametrize(
    ("within", "beside"),
    [
        ("", f"<aside class='paywall-promo'>{SUBSCRIBE}</aside>"),
        ("", f"<div class='sidebar'><div>{SUBSCRIBE}</div></div>"),
        ("", "<div><h3><a href='/other'>The harbour board meets again</a></h3><p>Subscribers only</p></div>"),
        ("<div class='subscription-offer'><p>Local news for $2 a month.</p><a href='/buy'>Join</a></div>", ""),
        ("<div><p>Get the weekly letter that is exclusive to subscribers.</p><a href='/buy'>Join</a></div>", ""),
        ("<div><a href='/other'>Lire la suite</a></div>", ""),
    ],
    ids=range(6),
)
def test_a_whole_brief_with_a_subscription_box_beside_it_is_no_teaser(within, beside):
    html = report("Ferry strike ends", *story(1, 3), after=within).replace("</article>", f"</article>{beside}")
    assert ending(html) == "article"


LOREM = (
    "Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor incididunt ut labore et dolore "
    "magna aliqua. Ut enim ad minim veniam, quis nostrud exercitation ullamco laboris nisi ut aliquip ex ea commodo."
)


def shuffled(text):
    draw = random.Random(1)
    return " ".join("".join(draw.sample(word, len(word))) for word in text.split())


def shifted(text):
    return "".join(chr(ord(letter) + 1) if "a" <= letter.lower() < "z" else letter for letter in text)


@pytest.mark.parametrize("free", [0, 2])
@pytest.mark.parametrize(
    "disguise",
    [lambda text: LOREM, shuffled, shifted, lambda text: codecs.encode(text, "rot13")],
    ids=["lorem ipsum", "shuffled", "shifted", "rotated"],
)
def test_what_a_paywall_blurs_is_never_stored(disguise, free):
    blurred = f"<div style='filter: blur(4px)'>{as_html([disguise(text) for text in story(2, 20)])}</div>"
    assert ending(report("Ferry strike ends", *story(1, free), after=blurred)) == "paywall"


@pytest.mark.parametrize("disguise", [lambda text: LOREM, shuffled, shifted], ids=range(3))
def test_filler_is_known_where_only_a_style_sheet_blurs_it(disguise):
    assert ending(report("Ferry strike ends", *story(1, 2), *map(disguise, story(2, 8)))) == "paywall"


WELSH = (
    "Bydd y llong yn hwylio eto ddydd Llun wrth gwrs, meddai llefarydd y cwmni, gyda mwy o deithiau rhwng "
    "porthladdoedd y gogledd a phrisiau llawer llai trwy gydol misoedd y gaeaf."
)


@pytest.mark.parametrize("rest", [[LOREM, *story(2, 3)], [*story(2, 5), LOREM], [WELSH] * 3], ids=range(3))
def test_a_story_may_quote_lorem_ipsum_or_go_on_in_another_language(rest):
    assert ending(report("Ferry strike ends", *story(1, 2), *rest)) == "article"


def test_a_story_inside_an_aside_is_not_lost_to_a_cookie_notice():
    main = f"<aside><h1>Ferry strike ends</h1>{BYLINE}{as_html(story(1, 4))}</aside>{BANNER}<button>OK</button></div>"
    assert ending(page("Ferry strike ends", main)) == "article"


def test_an_empty_shell_under_a_long_menu_is_left_for_the_browser():
    menu = "".join(f"<li><a href='/{n}'>{pages.headline(n)}</a></li>" for n in range(30))
    assert ending(page("The Post", f"<nav><ul>{menu}</ul></nav><div id='app'></div>")) == "too_short"
