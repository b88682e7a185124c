"""What a robots.txt asks of one agent."""

import re
from typing import NamedTuple

from protego import Protego

# In each spelling that Protego takes.
_AGENT_LINE = re.compile(r"\s*+user(?:-|\s*+)agent(?:\s*+:|\s|$)([^#]*)", re.IGNORECASE)
_ANYONE = "*"


class Permission(NamedTuple):
    is_allowed: bool
    delay: float


class Rules:
    """Protego gives every agent a copy of its group's rules, in quadratic time. So it is shown only our own name."""

    def __init__(self, text: str, agent: str) -> None:
        self.size = len(text)
        lines = [(line, _agent_in(line)) for line in text.splitlines()]
        names = dict.fromkeys(name for _, name in lines if name)
        ours = max((name for name in names if _is_part_of(agent.lower(), name)), key=len, default=_ANYONE)
        kept = (line if name is None else f"User-agent: {_ANYONE if name == ours else ''}" for line, name in lines)
        self._parser = Protego.parse("\n".join(kept))

    def permission(self, url: str) -> Permission:
        return Permission(self._parser.can_fetch(url, _ANYONE), self._parser.crawl_delay(_ANYONE) or 0)


def _agent_in(line: str) -> str | None:
    if not (match := _AGENT_LINE.match(line)):
        return None
    name = match[1].strip().lower()
    return name if name == _ANYONE else name.replace("*", "")


def _is_part_of(agent: str, name: str) -> bool:
    """From the start of a word: `bot` does not name `mybot`."""
    return name in agent and re.search(rf"(?<![\w-]){re.escape(name)}", agent) is not None
