"""`treegrowth course`"""

import argparse
import shutil
from pathlib import Path

from treegrowth import places
from treegrowth.course.reading import read_course
from treegrowth.lab.starters import STARTERS
from treegrowth.refusal import Refusal
from treegrowth.words import count


def _write_example(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refusal(f"{folder} is already in use. Name a new or empty folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(places.WORKSHOP_DATA / "example_course" / "course.toml", folder / "course.toml")
        shutil.copyfile(places.WORKSHOP_DATA / "practice" / "visits.csv", folder / "diameters.csv")
        (folder / "lines.stan").write_text(STARTERS["lines"].solution_code, "utf-8")
    except OSError as error:
        raise Refusal(f"Cannot write to {folder}: {error.strerror}.") from None


def run(arguments: argparse.Namespace) -> None:
    """Write an example course, or check one."""
    if arguments.action == "new":
        _write_example(Path(arguments.folder))
        print(f"Wrote an example. Edit its course.toml, and then run: treegrowth serve --course {arguments.folder}")
        return
    course = read_course(arguments.folder)
    print(
        f"{course.title}: {count(len(course.steps), 'step')}, {count(len(course.questions), 'extra question')} and "
        f"{count(len(course.exercises), 'extra exercise')}. No mistake was found."
    )
