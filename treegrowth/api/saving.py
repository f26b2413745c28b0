"""Writing a file without ever losing the one that was there."""

import os
import secrets
import shutil
from pathlib import Path

from treegrowth.refusal import Refusal


def check_destination(path: str | os.PathLike[str]) -> None:
    """Refuse a place that cannot be written to, so that nobody waits for a fit to find that out."""
    if os.path.isdir(path) or not os.path.isdir(Path(path).parent):
        raise Refusal(f"Cannot write {path}: it must name a file in a folder that exists.")
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise Refusal(f"Cannot write {path}: it is read-only.")


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    """Write beside the file, and take its place only once every byte is on the disk."""
    check_destination(path)
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            # A pipe or a device must not be replaced, and has nothing to lose.
            Path(path).write_bytes(content)
        else:
            _replace(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}.") from error


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".treegrowth-{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
