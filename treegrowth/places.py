"""Where the workshop finds its own files, and where it keeps what it makes."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the top-level folders inside the package; a checkout has them beside it.
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
STAN = ROOT / "stan"
WORKSHOP_DATA = ROOT / "workshop_data"


def home() -> Path:
    """The folder for downloads and fits."""
    return Path(os.environ.get("TREEGROWTH_HOME") or platformdirs.user_cache_dir("treegrowth")).absolute()


def tools() -> Path:
    """The folder for CmdStan and compiled programs."""
    return Path(os.environ.get("TREEGROWTH_TOOLS") or home()).absolute()


def records() -> Path:
    """The folder for learners' work, which is no cache: nothing could make it again."""
    return Path(os.environ.get("TREEGROWTH_HOME") or platformdirs.user_data_dir("treegrowth")).absolute()


def supplied_data() -> Path | None:
    """A folder that already holds the public data. When there is one, nothing is downloaded."""
    folder = os.environ.get("TREEGROWTH_DATA")
    return Path(folder).absolute() if folder else None


def write_secret(path: Path, text: str) -> None:
    """Write a file that only this user can read."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600)
    path.write_text(text)
