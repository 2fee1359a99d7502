"""Progress: a bar for a person, occasional plain lines for a log, or nothing."""

import sys
import time
from typing import Any, TextIO

LOG_SECONDS = 15.0
_BAR = "{percentage:3.0f}%|{bar}| {n:,.0f}/{total:,} runs, {elapsed} gone, {remaining} left"


class Silent:
    def say(self, message: str) -> None:
        pass

    def start(self, done: int, total: int) -> None:
        pass

    def update(self, done: float) -> None:
        pass

    def finish(self) -> None:
        pass


class Log(Silent):
    def say(self, message: str) -> None:
        print(message, file=_stream(), flush=True)

    def start(self, done: int, total: int) -> None:
        self.earlier, self.total = done, total
        self.started = self.logged = time.monotonic()

    def update(self, done: float) -> None:
        now = time.monotonic()
        if now - self.logged >= LOG_SECONDS and done > 0:
            self.logged = now
            left = (now - self.started) * (self.total - self.earlier - done) / done
            self.say(
                f"{int(self.earlier + done):,} of {self.total:,} runs done, about {show_duration(left)} left"
            )


class Bar(Log):
    bar: Any = None

    def start(self, done: int, total: int) -> None:
        from tqdm import tqdm

        self.earlier = done
        # A notebook can't take a line back, and would keep an empty one.
        leave = _in_notebook()
        self.bar = tqdm(
            total=total, initial=done, bar_format=_BAR, file=_stream(), leave=leave, miniters=0, smoothing=0
        )

    def update(self, done: float) -> None:
        self.bar.update(min(self.earlier + done, self.bar.total - 1e-9) - self.bar.n)

    def finish(self) -> None:
        if self.bar.n > self.bar.total - 1e-6:
            self.bar.n = self.bar.total
        self.bar.close()


def choose_progress(quiet: bool) -> Silent:
    if quiet:
        return Silent()
    return Bar() if sys.stderr.isatty() or _in_notebook() else Log()


def _stream() -> TextIO:
    """Standard error, except in a notebook, which shows that in red like a warning."""
    return sys.stdout if _in_notebook() else sys.stderr


def _in_notebook() -> bool:
    """Whether a Jupyter kernel is running this code; a plain script may import one too."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def show_duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60), ("seconds", 1)):
        if seconds >= 1.5 * length:
            return f"{seconds / length:,.0f} {unit}"
    return "a second"
