"""The system's limit on open files, of which each learner's connections hold about four."""

import sys
from contextlib import suppress

# macOS reports no hard limit, yet some versions refuse more than 10,240.
_WANTED = (65_536, 10_240)


def raise_open_file_limit() -> None:
    """Ask for enough for a large class: a shell usually allows only 256 or 1,024. Windows has no such limit."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        for wanted in _WANTED:
            allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
            if soft == resource.RLIM_INFINITY or soft >= allowed:
                return
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
                return
