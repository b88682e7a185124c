"""Reading imitated Web NGrams files, and rebuilding their texts exactly or not at all."""

import gzip
import json
import random
from datetime import UTC, datetime
from itertools import accumulate

import pytest

from demo import pages
from demo.ngrams import file_of, records_of
from gdelt_scraper.sources.feed.listing import BadAnswerError
from gdelt_scraper.sources.ngrams.quarters import Unplaced, quarters_for
from gdelt_scraper.sources.ngrams.rebuilding import RebuildError, rebuild
from gdelt_scraper.sources.ngrams.records import Record, read_file

URL = "https://post.example/a/story"
STORY = " ".join(pages.story(1))
CHINESE = "市议会周一批准了新的防洪计划。 官员说， New York 的工程师已经检查了旧桥，费用比去年高出百分之十二。"
THAI = "สภาเมืองอนุมัติแผนป้องกันน้ำท่วมเมื่อวันจันทร์ เจ้าหน้าที่กล่าวว่าค่าใช้จ่ายเพิ่มขึ้นจากปีที่แล้ว"


def words(prefix, count):
    return " ".join(f"{prefix}{number}" for number in range(count))


def rebuilt(fields):
    deciles = {10 * decile: decile for decile in range(10)}
    try:
        return rebuild([Record(f["pre"], f["ngram"], f["post"], deciles.get(f["pos"]), f["type"] == 1) for f in fields])
    except RebuildError:
        return None


@pytest.mark.parametrize("wraps", [False, True])
@pytest.mark.parametrize(
    ("text", "options"),
    [
        (STORY, {}),
        (STORY, {"window": 4}),
        (f"News / Local / {STORY} Photo / Agency", {}),
        (f"/ {STORY} /", {}),
        (f"{words('a', 50)} {words('r', 30)} {words('b', 50)} {words('r', 30)} {words('c', 50)} {words('r', 30)}", {}),
        *((text, {"spaced": False, "window": window}) for text in (CHINESE, THAI) for window in (5, 14, 30)),
    ],
)
def test_a_text_comes_back_exactly_and_not_with_any_record_missing(text, options, wraps):
    records = records_of(URL, text, wraps=wraps, **options)
    assert rebuilt(records[::-1]) == rebuilt(records * 2) == text
    for at in [*range(9), len(records) // 2, len(records) - 1]:
        assert rebuilt(records[:at] + records[at + 1 :]) is None
        assert rebuilt(records[at + 1 :]) is rebuilt(records[:at]) is None


def test_spaces_survive_contexts_that_are_trimmed():
    records = records_of(URL, CHINESE, spaced=False)
    assert rebuilt([r | {"pre": r["pre"].strip(), "post": r["post"].strip()} for r in records]) == CHINESE


@pytest.mark.parametrize("length", range(14, 19))
def test_a_long_run_of_one_word_is_refused_since_its_length_cannot_be_known(length):
    records = records_of(URL, f"{words('a', 310)} {'ha ' * length}{words('b', 400)}")
    assert rebuilt(records) is None
    assert rebuilt([r for r in records if set(f"{r['pre']} {r['post']}".split()) != {"ha"}]) is None


def test_two_orders_that_both_fit_are_refused():
    passage = words("r", 15)
    assert rebuilt(records_of(URL, f"start {passage} one {passage} two {passage} {words('z', 900)}")) is None


def test_the_loss_of_all_between_two_copies_of_a_passage_shows_in_the_deciles():
    records = records_of(URL, f"{words('a', 40)} {words('r', 20)} {words('b', 100)} {words('r', 20)} {words('c', 20)}")
    assert rebuilt(records[:50] + records[170:]) is None


def by_characters(records):
    *starts, total = accumulate((len(record["ngram"]) + 1 for record in records), initial=0)
    return [record | {"pos": 10 * (10 * start // total)} for record, start in zip(records, starts, strict=True)]


@pytest.mark.parametrize("counted", [list, by_characters])
@pytest.mark.parametrize("between", [0, 1, 30, 150])
def test_even_a_small_loss_between_two_copies_shows_wherever_it_is(counted, between):
    draw = random.Random(0)
    passage, story = words("said", 14).split(), [f"{'w' * draw.randint(1, 6)}{number:03}" for number in range(600)]
    for at in range(1, 440, 27):
        units = [*story[:at], *passage, *story[at : at + between], *passage, *story[at + between :]]
        records = counted(records_of(URL, " ".join(units)))
        assert rebuilt(records) in (" ".join(units), None)
        kept = records[: at + 7] + records[at + 7 + 14 + between :]
        assert rebuilt(kept) is None, at
        assert rebuilt([*kept[:-1], kept[-1] | {"pos": -10}]) is None, at


def test_deciles_may_count_characters():
    for seed in range(20):
        text = " ".join(pages.story(seed, 3))
        assert rebuilt(by_characters(records_of(URL, text))) == text


def test_a_piece_left_over_is_refused():
    assert rebuilt([*records_of(URL, STORY), records_of(URL, words("x", 30))[15]]) is None


@pytest.mark.parametrize("pos", [None, -10, 55, 100, "x"])
def test_a_bad_pos_costs_only_a_text_that_needs_it(pos):
    repeating = f"{words('a', 50)} {words('r', 30)} {words('b', 50)} {words('r', 30)} end"
    for text, expected in ((STORY, STORY), (repeating, None)):
        records = records_of(URL, text)
        records[60]["pos"] = pos
        assert rebuilt(records) == expected


def test_shuffled_doubled_or_missing_records_give_the_right_text_or_none():
    whole = 0
    for seed in range(1500):
        draw = random.Random(seed)
        spaced, units = draw.random() < 0.7, []
        letters = draw.choice(["ab/", "abcdef/", "abcdefghijklmnopqrstuvwxyz/"])
        while len(units) < draw.randint(20, 300):
            start = draw.randrange(len(units) + 1)
            fresh, run = draw.choices(letters, k=draw.randint(1, 40)), draw.choices(letters, k=draw.randint(1, 3))
            units += draw.choices([fresh, units[start : start + 25], run * draw.randint(2, 17)], [12, 2, 1])[0]
        text = (" " if spaced else "").join(units)
        records = records_of(URL, text, spaced=spaced, wraps=draw.random() < 0.5)
        start = draw.randrange(len(records))
        kept = draw.choice(
            [
                records,
                [record for record in records if draw.random() > 0.01],
                records[:start] + records[start + draw.randint(1, 7) :],
            ]
        )
        kept = kept + draw.choices(kept, k=draw.choice([0, 5, len(kept)]))
        draw.shuffle(kept)
        result = rebuilt(kept)
        assert result in (text, None), seed
        whole += result == text
    assert whole > 300


def test_records_that_all_look_alike_are_refused_without_comparing_each_pair():
    alike = [Record(f"{number} a a a", "a", "a a a", 0, True) for number in range(20_000)]
    with pytest.raises(RebuildError, match="repeated"):
        rebuild([Record("", "a", "a a a", 0, True), Record("a a a", "a", "", 9, True), *alike])


@pytest.mark.parametrize("url", [URL, "https://post.example/grüße/新闻?a=1&b=2", 'https://post.example/"quoted"'])
@pytest.mark.parametrize(
    "write",
    [
        json.dumps,
        lambda record: json.dumps(record, separators=(",", ":"), ensure_ascii=False),
        lambda record: json.dumps(dict(reversed(record.items())), separators=(" , ", " :\t")) + "\r",
        lambda record: json.dumps(record).replace("/", "\\/").replace("&", "\\u0026"),
    ],
)
def test_a_file_is_read_however_its_json_is_written(url, write):
    text = f'{STORY} url "url": "{URL}" “é”'
    others = [record for number in range(40) for record in records_of(f"{URL}{number}", words("w", 50))]
    lines = ["", "not json", '{"url": 5}', *map(write, others), *map(write, records_of(url, text, "noon"))]
    packed = gzip.compress("\n".join(lines).encode())
    haul = read_file((packed[start : start + 999] for start in range(0, len(packed), 999)), [url])
    assert rebuild(haul.records[url, "noon"]) == text
    assert len(haul.records) == 1 + len(haul.specimens) == 6


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-3], lambda b: b[:500], lambda b: b"", lambda b: b"<html>", bytes.upper]
)
def test_a_damaged_file_is_an_error(damage):
    with pytest.raises(BadAnswerError):
        read_file([damage(file_of(records_of(URL, STORY)))], [URL])


@pytest.mark.parametrize(
    ("seen_at", "expected"),
    [
        ("2024-03-01T00:15:00Z", ["00:00", "00:15", "23:45"]),
        ("2024-03-01 01:16:30+01:00", ["00:15", "00:00", "23:45"]),
        ("2020-01-01T00:15:00Z", ["00:00", "00:15"]),
        ("2019-12-31T23:45:00Z", Unplaced.TOO_OLD),
        ("2024-03-02T11:00:00Z", Unplaced.TOO_RECENT),
        *((date, Unplaced.NO_TIME) for date in ("2024-03-01", "2024-03", None)),
    ],
)
def test_a_seeds_time_says_where_to_look(seen_at, expected):
    found = quarters_for(seen_at, datetime(2024, 3, 2, 12, tzinfo=UTC))
    assert (found if isinstance(found, Unplaced) else [f"{quarter:%H:%M}" for quarter in found]) == expected
