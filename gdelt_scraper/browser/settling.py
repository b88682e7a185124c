"""Decides, from one glance at a page after another, when its text has settled."""

import re
from dataclasses import dataclass

# How long the text must hold still on a page whose scripts stay busy:
_STILL_SECONDS = 1.0
# if scripts wrote some of it, since it may come in parts;
_BETWEEN_PARTS_SECONDS = 3.0
# if a timer or a request is under way that the page has not made before;
_AWAITED_SECONDS = 6.0
# the same for a refusal that shows its notice and promises nothing;
_AWAITED_AFTER_REFUSAL_SECONDS = 1.5
# if the page is an empty shell or a notice to wait. With good cause to expect more, it has the whole limit.
_SHELL_SECONDS = 10.0

_SHELL_BYTES = 100
_NOTICE_BYTES = 600


@dataclass(frozen=True)
class Glance:
    """What `watch.js` sees."""

    stage: str
    # Of the sentences outside menus, links and placeholders.
    prose_bytes: int
    is_blank: bool
    # It shows a placeholder, or has a script that leads to another page.
    promises_more: bool
    is_busy: bool
    # The seconds until the next timer for work that has not run before.
    next_timer: float | None
    refresh: str


@dataclass(frozen=True)
class Traffic:
    is_busy: bool
    # Whether a script or data is on its way from an address that the page has not asked before.
    is_awaited: bool


class Settling:
    """For one document."""

    def __init__(self, is_refusal: bool, refresh_header: str = "") -> None:
        self._is_refusal, self._refresh_header = is_refusal, refresh_header
        self._sizes: set[int] = set()
        self._changed_at = 0.0
        self._was_idle = self._was_awaiting = False

    def has_settled(self, glance: Glance, traffic: Traffic, now: float, until: float) -> bool:
        if glance.stage == "loading":
            return False
        # A clock or a ticker comes back to sizes that it has had, and so is no change.
        if glance.prose_bytes not in self._sizes:
            self._sizes.add(glance.prose_bytes)
            self._changed_at, self._was_idle = now, False

        is_shell = self._is_shell(glance)
        longest = self._longest_wait(glance, is_shell, until)
        refresh = self._refresh_seconds(glance)
        will_refresh = refresh is not None and refresh <= _SHELL_SECONDS
        if will_refresh and glance.prose_bytes < _NOTICE_BYTES:
            return now > self._changed_at + _SHELL_SECONDS + _STILL_SECONDS

        is_idle = glance.stage == "complete" and not glance.is_busy and not traffic.is_busy
        was_idle, self._was_idle = self._was_idle, is_idle
        if is_idle:
            return was_idle
        has_timer = glance.next_timer is not None and now + glance.next_timer < longest
        # What has just arrived gets one more glance to show its text.
        was_awaiting, self._was_awaiting = self._was_awaiting, has_timer or traffic.is_awaited
        if (was_awaiting or self._was_awaiting) and now < longest:
            return False
        return now - self._changed_at >= self._patience(is_shell)

    def _longest_wait(self, glance: Glance, is_shell: bool, until: float) -> float:
        """Many pages have some script that never arrives, so that alone earns no long wait."""
        if is_shell:
            has_cause = glance.is_blank or glance.promises_more or glance.next_timer is not None
            return until if has_cause else self._changed_at + _SHELL_SECONDS
        is_plain_refusal = self._is_refusal and len(self._sizes) == 1 and glance.next_timer is None
        return self._changed_at + (_AWAITED_AFTER_REFUSAL_SECONDS if is_plain_refusal else _AWAITED_SECONDS)

    def _is_shell(self, glance: Glance) -> bool:
        if glance.promises_more and glance.prose_bytes < _NOTICE_BYTES:
            return True
        return glance.is_blank if self._is_refusal else glance.prose_bytes < _SHELL_BYTES

    def _patience(self, is_shell: bool) -> float:
        if is_shell:
            return _SHELL_SECONDS
        return _BETWEEN_PARTS_SECONDS if len(self._sizes) > 1 else _STILL_SECONDS

    def _refresh_seconds(self, glance: Glance) -> int | None:
        delay = re.match(r"\s*(\d{1,9})", glance.refresh or self._refresh_header)
        return int(delay[1]) if delay else None
