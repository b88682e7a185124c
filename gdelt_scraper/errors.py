"""Errors that the user can fix."""


class UserError(Exception):
    """Shown as one line, without a traceback: the message names the cause and the fix."""

    def _render_traceback_(self) -> list[str]:
        """What IPython and Jupyter show in place of a traceback."""
        return [f"Error: {self}"]


class OverLimitError(UserError):
    """A file is past a limit. It is refused, and the other files are still read."""


class UnusableStoreError(UserError):
    """The database or its kept pages cannot be read or written."""


class NoNetworkError(UserError):
    """Our own connection, name server or proxies are down, so no URL is to blame."""


class TooLittleMemoryError(UserError):
    def __init__(self, symptom: str = "the crawl ran out of it") -> None:
        super().__init__(
            f"There is too little memory: {symptom}. Close other programs or raise the limit (ulimit -v, or that of "
            "the container or job), or lower CONCURRENT_REQUESTS. Then run the same command again."
        )


class NoBrowserError(Exception):
    """No Chromium can be started. The crawl goes on without one."""
