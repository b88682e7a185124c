"""Which lost URLs may be looked for elsewhere, and how a user asks for more of them."""

import json

import pytest

from gdelt_scraper.api.values import as_text
from gdelt_scraper.config.arguments import parse_arguments
from gdelt_scraper.errors import UserError
from gdelt_scraper.items import Seed
from gdelt_scraper.store import coverage, database, lost, seeds

URL, PAID = "https://post.example/a", "https://www.paid.example/a"


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (True, lost.GONE),
        (False, set()),
        ("Yes, BLOCKED", lost.GONE | {"blocked"}),
        (["blocked", "consent_wall"], lost.GONE | {"blocked", "consent_wall"}),
        ([True, "consent_wall"], lost.GONE | {"consent_wall"}),
    ],
)
def test_reasons_can_be_added(given, expected):
    assert parse_arguments({"archive": as_text(given)}).archive == expected


@pytest.mark.parametrize(
    ("given", "message"),
    [
        *((f"yes,{reason}", f"can never add {reason}") for reason in ("paywall", "robots", "excluded")),
        *((given, "is not understood") for given in ("no,blocked", "yes,no", "yes,too_short", "maybe")),
        ("not_found", "already covers not_found"),
    ],
)
def test_other_reasons_cannot(given, message):
    with pytest.raises(UserError, match=message):
        parse_arguments({"archive": given})


@pytest.mark.parametrize(
    ("url", "reason", "status", "final_url", "visits", "expected"),
    [
        (URL, "blocked", 403, None, [], True),
        (URL, "consent_wall", None, None, [], True),
        (PAID, "not_found", 404, PAID, [], True),
        (URL, "too_short", 200, URL, [], False),
        (URL, "blocked", 401, URL, [], False),
        (URL, "http_error", 402, URL, [], False),
        (PAID, "blocked", 403, None, [], False),
        (URL, "blocked", 403, PAID, [], False),
        (URL, "consent_wall", 200, "https://consent.example/", [{"target": PAID}], False),
        (URL, "blocked", 403, URL, [{"answer": "HTTP 401, blocked"}], False),
    ],
)
def test_a_stored_row(tmp_path, url, reason, status, final_url, visits, expected):
    wanted = lost.at_most(frozenset(["paid.example"]))
    facts = (reason, status, final_url, json.dumps(visits) if visits else None)
    with database.opened(tmp_path / "a.db", create=True) as db:
        seeds.add_seeds(db, [Seed(url)], lambda: None)
        db.execute("UPDATE urls SET status = 'failed', reason = ?, http_status = ?, final_url = ?, visits = ?", facts)
        assert coverage.count_unasked_of_archive(db, wanted).total() == wanted.includes_row(url, *facts) == expected
