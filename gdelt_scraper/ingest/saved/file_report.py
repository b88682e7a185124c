"""What became of each file that an import was given."""

import os
from collections import defaultdict
from pathlib import Path

from gdelt_scraper.advice import count_of

# Why files are skipped. Each is the heading of a list of them.
_USE_A_TABLE = "To import them, also name a table with the columns url and path"
NO_URL = f"Found no URL for {{pages}}. {_USE_A_TABLE}"
SHARED_URL = f"Skipped {{pages}} whose canonical link is also that of a different article. {_USE_A_TABLE}"
LATER_PAGE = "Skipped {files} with a later page of an article, which could not be joined to its first page"
COPY = "Skipped {files} for whose URL another saved page was used"
UNKNOWN_KIND = "Skipped {files} of a kind that cannot be imported. Unpack any zip file, and name any table of URLs"
NO_PAGES = "Found no web page in {files}"
NO_FILE = "Skipped links that lead to a folder or to nothing. To import such a folder, name it"
UNREADABLE = "Could not read {files}"


class FileReport:
    def __init__(self) -> None:
        self.skipped: dict[str, list[str]] = defaultdict(list)
        # One line for each fault in a file that was read all the same.
        self.faults: list[str] = []
        # Hidden files, and the images and frames that a browser saves beside a page.
        self.ignored = 0
        # The files that are a further page of an article.
        self.joined = 0
        # As hashes, which take less room.
        self._seen: set[int] = set()

    def is_new(self, path: Path) -> bool:
        """Counts a file once, however often it is named."""
        before = len(self._seen)
        self._seen.add(hash(os.path.realpath(path)))
        return len(self._seen) > before

    def skip(self, file: Path | str, cause: str) -> None:
        self.skipped[cause].append(str(file))

    def warnings(self) -> list[str]:
        lists = (
            cause.format(files=count_of(len(files), "file"), pages=count_of(len(files), "page"))
            + "".join([":", *(f"\n  {file}" for file in files)])
            for cause, files in self.skipped.items()
        )
        return [*self.faults, *lists]

    def summary(self) -> str:
        skipped = sum(map(len, self.skipped.values()))
        counts = {
            "joined to an article's first page": self.joined,
            "skipped (see the warnings)": skipped,
            "ignored (hidden, or saved by a browser beside a page)": self.ignored,
        }
        others = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
        return f"{count_of(len(self._seen), 'file')}: {len(self._seen) - sum(counts.values()):,} read{others}"
