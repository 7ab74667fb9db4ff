"""The status line: what a slow command is doing, for how long, and how to bound it.

Code names its work with `working_on`, which costs next to nothing and prints nothing. Only inside
`status_line`, and only in a terminal, does a thread show that name on standard error.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO, cast

from ocflogic.text import columns, printable, shorten

QUIET_SECONDS = 2.0
_REFRESH_SECONDS = 0.25

_line: "_StatusLine | None" = None


def working_on(work: str | Callable[[], str]) -> None:
    """Name what the command does from now on. A function is called only if the name is shown."""
    if _line is not None:
        _line.work = work, time.monotonic()


def how_to_bound() -> str | None:
    """The advice in the status line, for a progress bar that takes the line's place."""
    return None if _line is None else _line.advice


@contextmanager
def status_line(advice: str) -> Iterator[None]:
    """Show the work of this block once it has taken two seconds, with `advice` on bounding it."""
    global _line
    if _line is not None or sys.stderr is None or not sys.stderr.isatty():
        yield
        return
    line = _line = _StatusLine(sys.stderr, advice)
    output, errors = (cast(TextIO, _Sharing(stream, line)) for stream in (sys.stdout, sys.stderr))
    try:
        threading.Thread(target=line.keep_showing, daemon=True).start()
        with redirect_stdout(output), redirect_stderr(errors):
            yield
    finally:
        _line = None
        line.finished.set()
        with line.lock:
            line.erase()


class _StatusLine:
    """The last line of a terminal. It gives way to any other output."""

    def __init__(self, terminal: TextIO, advice: str) -> None:
        self.advice = advice
        self.lock = threading.RLock()
        self.finished = threading.Event()
        self.is_taken = False  # by an unfinished line of other output, such as a progress bar
        self._terminal = terminal
        self._started = time.monotonic()
        self._width = 0
        self.work: tuple[str | Callable[[], str], float] = "working", self._started

    def keep_showing(self) -> None:
        pause = QUIET_SECONDS
        while not self.finished.wait(pause):
            pause, text = _REFRESH_SECONDS, self._text()
            with self.lock:
                if not (self.is_taken or self.finished.is_set()):
                    self._show(text)

    def erase(self) -> None:
        if self._width:
            self._show("")

    def _show(self, text: str) -> None:
        # Blanks and a carriage return work in every terminal, which escape codes do not.
        blanks = " " * (self._width - columns(text))
        self._width = columns(text)
        with suppress(OSError, ValueError):
            self._terminal.write(f"\r{text}{blanks}\r")
            self._terminal.flush()

    def _text(self) -> str:
        (work, since), now = self.work, time.monotonic()
        clock = f"{now - since:.0f} s"
        if since - self._started >= 1:
            clock += f" of {now - self._started:.0f} s"
        width = 80
        with suppress(OSError, ValueError):
            width = os.get_terminal_size(self._terminal.fileno()).columns or width
        # A line that wraps could not be erased.
        ending = f" [{clock}; {self.advice}]"[: max(0, width - 5)]
        room = max(3, width - 1 - len(ending))
        name = shorten(printable(shorten(work if isinstance(work, str) else work(), room)), room)
        while columns(name) > room:
            name = shorten(name, len(name) - 1)
        return name + ending


class _Sharing:
    """A stream that erases the status line before it writes."""

    def __init__(self, stream: TextIO, line: _StatusLine) -> None:
        self._stream, self._line = stream, line
        self._is_terminal = stream.isatty()

    def write(self, text: str) -> int:
        with self._line.lock:
            self._line.erase()
            if text and self._is_terminal:
                self._line.is_taken = not text.endswith("\n")
            return self._stream.write(text)

    def flush(self) -> None:
        with self._line.lock:
            self._line.erase()
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
