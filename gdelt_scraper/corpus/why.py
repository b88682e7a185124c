"""Explains one URL: what was tried, the verdict, its kept page, and what to do next."""

import json
import shlex
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path

from gdelt_scraper.advice import count_of, program, recovery_arguments
from gdelt_scraper.config.arguments import DEFAULT_DB
from gdelt_scraper.corpus.exclude import stored_url
from gdelt_scraper.corpus.files import replacing
from gdelt_scraper.errors import UserError
from gdelt_scraper.outcomes import REBUILT_TEXT, RULES, Reason, Status, Via
from gdelt_scraper.store import database, flags, lookup, lost, ngrams, reading
from gdelt_scraper.store.kept.reader import Found, PageReader, PagesOfUrl
from gdelt_scraper.store.own_columns import our_cells

_MISREAD = (Reason.TOO_SHORT, Reason.NOT_ARTICLE, Reason.REPEATED_TEXT)
_WITHOUT_A_CRAWL = {
    Reason.ROBOTS: "Ask the publisher for permission or for the text.",
    Reason.PAYWALL: "Get the text from a licensed source.",
    Reason.NOT_HTML: "Fetch the file with another tool.",
    Reason.INVALID_URL: "Correct the URL in your table, and load the table again.",
}
# Gives the paywalled domains. Reading them loads a slow library, so it is called only for a URL that is lost.
Paywalled = Callable[[], frozenset[str]]


def why(
    path: Path, typed: str, warc_dir: str | None, save_to: Path | None = None, paywalled: Paywalled = frozenset
) -> list[str]:
    with database.read_only(path) as db:
        url = stored_url(db, path, typed)
        row, article = lookup.url_row(db, url), reading.article_at(db, url)
        answer = ngrams.last_answer(db, url)
        is_lost = row and row["status"] == Status.FAILED
        may_be_rebuilt = bool(is_lost) and ngrams.is_worth_asking(db, lost.at_most(paywalled()), url)
        reader = PageReader(db, path, warc_dir)
        kept = reader.of_article(article) if article else reader.of_url(url)
    assert row
    found = _judged_page(kept)
    if save_to:
        _save(found, save_to, path, url)
    # The commands that are shown must work as they stand.
    db_name = None if path == Path(DEFAULT_DB).absolute() else shlex.quote(str(path))
    sections = {
        "Tried": _tried(row, answer),
        "Verdict": _verdict(row, article),
        "Kept page": _kept_page(found, kept, f"{program()} why {shlex.quote(url)}{_db_option(db_name)}", save_to),
        "Next": _next_steps(row, db_name, paywalled, has_page=found is not None, may_be_rebuilt=may_be_rebuilt),
    }
    lines = [url]
    for heading, section in sections.items():
        lines += [f"{heading}:", *(f"  {line}" for line in section)]
    return [line.encode(errors="replace").decode() for line in lines]


def _db_option(db_name: str | None) -> str:
    return f" --db {db_name}" if db_name else ""


def _judged_page(kept: PagesOfUrl) -> Found | None:
    """The newest first page."""
    return max(reversed(kept.found), key=lambda one: (not one.page.further, one.page.captured_at), default=None)


def _save(found: Found | None, target: Path, path: Path, url: str) -> None:
    if not found:
        raise UserError(f"No kept page of {url} can be read. Leave out --save to see why.")
    page, _, warc = found
    if target.exists() and any(map(target.samefile, (path, warc))):
        raise UserError(f"{target} is part of the corpus. Give --save another name, such as page.html.")
    with replacing(target) as partial:
        partial.write_bytes(page.body)


def _tried(row: sqlite3.Row, ngrams_answer: sqlite3.Row | None) -> Iterator[str]:
    visits = json.loads(row["visits"] or "[]")
    for visit in visits:
        target = f" {visit['target']}" if "target" in visit else ""
        yield f"{visit['at']}  {visit['how']}{target}: {visit['answer']}"
    if not visits and (row["attempt_count"] or row["last_attempt"]):
        attempts = count_of(row["attempt_count"] or 0, "attempt")
        yield f"{attempts}, the last at {row['last_attempt'] or 'an unknown time'}. The visits were not recorded."
    elif not visits:
        yield "No visit is recorded."
    if row["archive_checked"]:
        yield f"The Wayback Machine was asked at {row['archive_checked']}."
    if ngrams_answer:
        yield f"GDELT's Web NGrams were asked at {ngrams_answer['asked_at']}: {ngrams_answer['evidence']}."


def _verdict(row: sqlite3.Row, article: sqlite3.Row | None) -> Iterator[str]:
    reason = row["reason"]
    meaning = f" ({RULES[Reason(reason)].meaning})" if reason in RULES else ""
    yield f"{row['status']}: {reason}{meaning}" if reason else row["status"]
    facts = {"Evidence": row["error_msg"], "HTTP status": row["http_status"]}
    if row["final_url"] != row["url"]:
        facts["Ended at"] = row["final_url"]
    if article:
        facts |= {
            "Article": f"{article['article_id']}, of {count_of(article['word_count'], 'word')}",
            "Headline": article["headline"],
            "Fetched via": article["fetched_via"],
            "Note": REBUILT_TEXT if article["fetched_via"] == Via.NGRAMS else None,
            "Extractor": row["extractor"],
            "Flags": "; ".join(map(_explained, flags.names_in(article["flags"]))),
        }
    yield from (f"{name}: {value}" for name, value in facts.items() if value)


def _explained(flag: str) -> str:
    return f"{flag} ({flags.MEANINGS[flag]})" if flag in flags.MEANINGS else flag


def _kept_page(found: Found | None, kept: PagesOfUrl, command: str, saved: Path | None) -> list[str]:
    if found:
        page, _, warc = found
        how = f"Saved as {saved}" if saved else f"To get it: {command} --save page.html"
        return [f"Captured at {page.captured_at} via {page.via}, in {warc}", how]
    if kept.unreadable:
        return [f"{kept.unreadable[-1].name} is missing or damaged. Put it back, or set GDELT_WARC_DIR."]
    return ["None. A page is kept only if the site sent HTML that was judged, and GDELT_KEEP_PAGES was on."]


def _next_steps(
    row: sqlite3.Row, db_name: str | None, paywalled: Paywalled, *, has_page: bool, may_be_rebuilt: bool
) -> list[str]:
    url, site, reason, db = shlex.quote(row["url"]), shlex.quote(row["site"] or ""), row["reason"], _db_option(db_name)
    crawl = f"{program()} crawl gdelt" + (f" -a db={db_name}" if db_name else "")
    by_rule = (
        f"write a site rule, then: {program()} reextract --site {site}{db} -s GDELT_SITE_RULES=rules.toml --dry-run"
    )
    if reason == Reason.EXCLUDED:
        return [f"To put it back: {program()} exclude {url}{db} --undo"]
    cells = our_cells(row)
    if cells["sample_group"] and not cells["sample_weight"] and row["status"] != Status.SUCCESS:
        return [f"No crawl fetches it, since it was not drawn. Draw a larger sample, or: {program()} sample{db} --undo"]
    if row["status"] == Status.SUCCESS:
        steps = [f"If the text is cut or polluted, {by_rule}"] if has_page else []
        if row["extractor"] == Via.NGRAMS:
            steps.append(f"To ask the site for the page again: {crawl} -a retry=ngrams -a domain={site}")
        return [*steps, f'If it does not belong in the corpus: {program()} exclude {url}{db} --why "your reason"']
    if row["status"] in (Status.PENDING, Status.PROCESSING):
        return [f"It waits for a crawl: {crawl}"]
    steps = [f"If the kept page holds the story, {by_rule}"] if has_page and reason in _MISREAD else []
    added = "" if reason in lost.GONE else f",{reason}"
    facts = (row[name] for name in ("url", "reason", "http_status", "final_url", "visits"))
    if not row["archive_checked"] and lost.at_most(paywalled()).includes_row(*facts):
        steps.append(f"To ask the Wayback Machine: {crawl} -a archive=yes{added}")
    if may_be_rebuilt:
        steps.append(f"To rebuild its text from GDELT's Web NGrams: {crawl} -a ngrams=yes{added}")
    if reason in _WITHOUT_A_CRAWL:
        return [*steps, _WITHOUT_A_CRAWL[reason]]
    arguments = recovery_arguments(reason) or ""
    if "retry=" not in arguments:
        arguments = f"-a retry={reason or row['status']}"
    return [*steps, f"To ask the site again: {crawl} {arguments}" + (f" -a domain={site}" if row["site"] else "")]
