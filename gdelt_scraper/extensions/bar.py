"""A crawl's progress bar, on a terminal, in a notebook or for a cluster."""

from typing import NoReturn, TextIO

from tqdm import tqdm

_FORMAT = "{percentage:3.0f}%|{bar:10}| {n_fmt}/{total_fmt} [{desc}]"


class Bar:
    """It appears when it is first drawn, on standard error unless a stream is given."""

    def __init__(self, stream: TextIO | None = None) -> None:
        self._stream = stream
        self._bar: tqdm[NoReturn] | None = None

    def draw(self, done: int, total: int, words: str) -> None:
        if self._bar is None:
            fits = self._stream is None
            self._bar = tqdm(total=total, file=self._stream, bar_format=_FORMAT, dynamic_ncols=fits, leave=False)
        self._bar.total, self._bar.n = total, done
        self._bar.set_description_str(words)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
