"""A topic means the same in every language, and for `title=`, `--match` and `search`."""

import random
import sys
import unicodedata

import pytest

from gdelt_scraper.config.arguments import parse_arguments
from gdelt_scraper.store import database
from gdelt_scraper.store.search.matching import matching_ids
from gdelt_scraper.store.search.ranking import search
from gdelt_scraper.topics.folding import fold, fold_keeping_case_and_accents
from gdelt_scraper.topics.query import Query
from gdelt_scraper.topics.snippets import snippet_of
from tests import corpora

SAME = [
    *[("ΚΛΙΜΑΤΙΚΗ", "κλιματική"), ("ΣΕΙΣΜΟΣ", "σεισμός"), ("ΠΡΩΤΕΪΝΗ", "πρωτεΐνη"), ("ωδη", "ᾠδή")],
    *[("SIĞINMACI", "sığınmacı"), ("istanbul", "İSTANBUL"), ("Massnahmen", "Maßnahmen"), ("STRAẞE", "strasse")],
    *[("ученые", "учёные"), ("мой", "мо\u0301й"), ("мой", "МОИ\u0306"), ("м'яч", "мʼяч"), ("o'zbek", "oʻzbek")],
    *[("اوكرانيا", "أوكرانيا"), ("اسلام", "إسلام"), ("الان", "الآن"), ("مناخ", "مُنَاخٌ"), ("مناخ", "منـــاخ")],
    *[("مدرسه", "مدرسة"), ("مستشفي", "مستشفى"), ("لا", "\ufefb"), ("2024", "٢٠٢٤"), ("۲۰۲۴", "٢٠٢٤")],
    *[("ايران", "ایران"), ("كتاب", "کتاب"), ("میرود", "می\u200cرود"), ("می رود", "می\u200cرود")],
    *[("ज़मीन", "जमीन"), ("\u095bमीन", "ज\u093cमीन"), ("गाँव", "गांव"), ("שלום", "שָׁלוֹם")],
    *[("Da Nang", "Đà Nẵng"), ("Lodz", "Łódź"), ("Tromso", "Tromsø"), ("coeur", "cœur"), ("São", "Sa\u0303o")],
    *[("AI", "ＡＩ"), ("ガス", "ｶﾞｽ"), ("ガス", "カ\u3099ス"), ("기후", unicodedata.normalize("NFD", "기후"))],
    *[("CO2", "CO₂"), ("finance", "ﬁnance"), ("Klimawandel", "Klima\u00adwandel"), ("კლიმატი", "ᲙᲚᲘᲛᲐᲢᲘ")],
]
DIFFERENT = [
    *[("мой", "мои"), ("їх", "іх"), ("काम", "कम"), ("दिन", "दीन"), ("กิน", "กัน"), ("ไม่", "ไม้")],
    *[("ガス", "カス"), ("パン", "バン"), ("기후", "기훈"), ("Moskva", "Москва"), ("51", "5½")],
]
# Each query, a text with brackets around what it finds, and texts in which it finds nothing.
FINDS = [
    ("flood", "A [flood], then floods", "Floods", "a bloodflood"),
    ("flood*, NOT sport", "[Floods] hit", "Flood at sport club"),
    ('"sea lev*"', "[Sea-level] rise", "level sea"),
    ("401(k) snake", "A [401(k]) [snake]_case", "401 snake"),
    ("100 Tesla wow", "[100]₺ [Tesla]™ 🥳[wow]🫠", "1000₺ Tesla wow"),
    ("Fuss Lodz", "Maße ﬁ Sa\u0303o ½ [Fuß] [Łódź].", "Fuß"),
    ("जलवायु", "[जलवायु] परिवर्तन", "जल"),
    ("کتاب", "این [کتاب]\u200cها", "این کتابخانه"),
    ("کتابها", "این [کتاب\u200cها]", "این کتاب"),
    ("NOT کتاب این", "[این] کتابخانه", "این کتاب\u200cها"),
    ("బైడెన్", "[బైడెన్]\u200cకు", "బైడెన్కు"),
    ('"climate change"', "[climate\u200bchange]", "change a\u200cb climate", "climate\u00adchange"),
    ("CNN", "[CNN]\u202bقال\u202c", "CNNقال"),
    ("iphone", "新[iPhone]发布", "新iPhones发布"),
    ("国家", "这个[国家]很大", "中国，家很大", "家国"),
    ('"기후 변화"', "[기후변화]가 심각", "변화 기후"),
    ("น้ำท่วม", "เกิด[น้ำท่วม]ในเมือง", "น้ำ"),
    ("*klima*", "Der [Weltklimarat] und das [Klima]", "Kli ma"),
    ("*مناخ", "تغير [والمُناخ] هنا", "المناخية"),
    ('"immigra* *debatte"', "Die [Immigrations-Dauerdebatte]", "Immigration und Debatte"),
    ("flood*-related", "[Flooding-related] deaths", "Flooding is related"),
    ("anti-*klima", "[Anti-Weltklima]", "Weltklima, anti"),
    ("=AI", "Ai, ai, [AI] and [ＡＩ]", "Ai Weiwei", "j'ai", "AIDS"),
    ("=résumé", "A [re\u0301sume\u0301] to resume", "resume", "Résumé"),
    ('="AI Act" law', "The [AI Act] is [LAW]", "the AI act is law"),
    ("=*GPT*", "[ChatGPT4]", "chatgpt"),
    ("NOT =US us", "Tell [us]", "Tell us, US"),
    ('"immigration debate"~2', "A [debate] on new [immigration]", "debate on the new immigration", "debate"),
    ('"a b c"~1', "a x x [c] [a] x [b]", "a x b x c"),
    ('"war war"~1', "[war] on [war]", "war"),
    ('"immigra* *debatte"~0', "[Dauerdebatte]: [Immigration]", "Debatte um Immigration"),
    ('="US AI"~1', "[AI] in [US]", "AI in us"),
    ('"气候 政策"~2', "[气候]变化的[政策]", "气候变化是今天所有人都在讨论的政策"),
]


def stored(path, texts):
    with database.opened(path, create=True) as db:
        for number, text in enumerate(texts):
            corpora.store(db, corpora.url_of(number), corpora.article(corpora.url_of(number), text))
        db.execute("UPDATE articles SET headline = NULL")


def agreed_matches(path, texts, queries):
    """The texts that each query finds, once it is seen that all ways of asking give the same."""
    stored(path, texts)
    with database.read_only(path) as db:
        without_index = [matching_ids(db, Query(query)) for query in queries]
    search(path, "anything", 0)
    with database.read_only(path) as db:
        assert [matching_ids(db, Query(query)) for query in queries] == without_index
    for query, ids in zip(queries, without_index, strict=True):
        title = parse_arguments({"csv": "any", "title": query}).wanted.title
        assert [number for number, text in enumerate(texts, 1) if title.matches(text)] == ids, query
        found = search(path, query, 3)
        assert found.total == len(ids), query
        for hit in found.hits:
            assert hit.article_id in ids, query
            assert hit.snippet.replace("[", "").replace("]", "").strip("…") in texts[hit.article_id - 1], query
    return [[texts[number - 1] for number in ids] for ids in without_index]


def test_spellings_of_one_word_find_each_other_and_other_words_do_not(tmp_path):
    words = sorted({word for pair in SAME + DIFFERENT for word in pair})
    found = dict(zip(words, agreed_matches(tmp_path / "a.db", words, [f'"{word}"' for word in words]), strict=True))
    assert [(one, other) for one, other in SAME if other not in found[one] or one not in found[other]] == []
    assert [(one, other) for one, other in DIFFERENT if other in found[one] or one in found[other]] == []
    for one, other in SAME:
        assert snippet_of(f"Maß: {other}, so.", Query(f'"{one}"')) == f"Maß: [{other}], so."


@pytest.mark.parametrize("case", FINDS, ids=range(len(FINDS)))
def test_what_a_query_finds_and_marks(tmp_path, case):
    query, marked, *others = case
    text = marked.replace("[", "").replace("]", "")
    assert agreed_matches(tmp_path / "a.db", [text, *others], [query]) == [[text]]
    assert search(tmp_path / "a.db", query, 1).hits[0].snippet == marked


@pytest.mark.parametrize("query", ["＝AI", "flood＊", '"气候 政策"～3', "（气候 OR 天气） 政策"])
def test_a_full_width_sign_gets_a_warning(query, caplog):
    Query("北京（中国） 3～5")
    assert not caplog.text
    Query(query)
    assert "Type the ordinary one" in caplog.text


def test_a_snippet_shows_the_passage_with_most_terms():
    filler = "Große Straße. " * 50
    passage = snippet_of(f"Klima. {filler}Das Klima in Łódź. {filler}", Query("klima lodz"))
    assert passage == f"…Das [Klima] in [Łódź]. {filler[:138]}…"


def test_what_is_found_exactly_is_found_loosely_too():
    """The index relies on it."""
    letters = " ".join(filter(str.isprintable, map(chr, range(min(sys.maxunicode, 0x1FFFF)))))
    assert fold(fold_keeping_case_and_accents(letters)).split() == fold(letters).split()


WORDS = """flood Floods FLOODING sea level São sao Sa\u0303o Việt viet Straße strasse İstanbul ıslak 5µg 5μg
    ΣΕΙΣΜΟΣ σεισμος Κρήτη мой мои мо\u0301й जलवायु जल ज़मीन مناخ المُناخ می\u200cرود می رود 401(k) don't iPhone AI ai ＡＩ
    100₺ ᲙᲚᲘᲛᲐᲢᲘ კლიმატი 新iPhone发布 发布 人々 ｶﾞｽ ガス 기후변화가 기후 น้ำท่วม""".split()


def any_query(chance, depth):
    if not depth or chance.random() < 0.3:
        word, other = (
            chance.choice([word, word, word, f"{word[:3]}*", f"*{word[-3:]}", f"*{word[:2]}*"])
            for word in chance.sample(WORDS, 2)
        )
        term = chance.choice([f'"{word}"', f'"{word}"', f'"{word} {other}"', f'"{word} {other}"~{chance.randrange(5)}'])
        return chance.choice(["", "", "="]) + term
    form = chance.choice(["({} OR {})", "({} OR {})", "{} {}", "{} NOT {}", "NOT ({})"])
    return form.format(any_query(chance, depth - 1), any_query(chance, depth - 1))


def test_title_match_and_search_agree_on_any_query_and_text(tmp_path):
    chance = random.Random(1)
    gaps = [" ", " ", " ", "-", ", ", "_", "\n", "’", " (", "", "🫠", "\u200c"]
    texts = ["".join(word + chance.choice(gaps) for word in chance.choices(WORDS, k=12)) for _ in range(60)]
    found = agreed_matches(tmp_path / "a.db", texts, [any_query(chance, chance.randrange(4)) for _ in range(200)])
    assert sum(0 < len(matches) < len(texts) for matches in found) > 100
