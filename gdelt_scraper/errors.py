"""Errors that the user can mend."""


class UserError(Exception):
    """Shown as one line, without a traceback: the message names the cause and the mend."""


class OverLimitError(UserError):
    """A file is past a limit. It is refused, and the other files are still read."""


class UnusableStoreError(UserError):
    """The database or its kept pages cannot be read or written."""


class NoBrowserError(Exception):
    """No Chromium can be started. The crawl goes on without one."""


class BrowserCrashError(Exception):
    """The browser died or hung under a page, which may be no fault of that page."""
