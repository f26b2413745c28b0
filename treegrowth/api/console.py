"""Notes and progress, in a terminal or a notebook."""

import sys
from typing import TextIO

from treegrowth.fitting.job import Job

_LINE_WIDTH = 50


def _in_notebook() -> bool:
    return type(sys.stdout).__module__.startswith("ipykernel")


def _stream() -> TextIO:
    # A notebook shows standard error as a warning, and in a terminal standard output is for the results.
    return sys.stdout if _in_notebook() else sys.stderr


def tell(*notes: str) -> None:
    """Print each note on a line of its own."""
    for note in notes:
        print(note, file=_stream())


def _rewrite_line(words: str) -> None:
    print(f"\r{words:<{_LINE_WIDTH}}\r", end="", file=_stream(), flush=True)


def wait_for(job: Job, quiet: bool) -> None:
    """Wait until the job ends, and keep its progress on one line if someone can see it."""
    shown, is_watched = "", not quiet and (_in_notebook() or _stream().isatty())
    try:
        while not job.ended.wait(0.2):
            words = f"{job.stage}: {job.share_done:.0%}" if job.share_done else f"{job.stage}..."
            if is_watched and words != shown:
                _rewrite_line(shown := words)
    finally:
        if shown:
            _rewrite_line("")
