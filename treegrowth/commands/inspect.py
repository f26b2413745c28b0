"""`treegrowth inspect`"""

import argparse
import json

from treegrowth.api.reading import check


def run(arguments: argparse.Namespace) -> None:
    """Print what is in a file, and what was noticed in it."""
    options = {name: value for name, value in vars(arguments).items() if name not in ("command", "file", "json")}
    found = check(arguments.file, **options)
    print(json.dumps(found.summary._asdict() | {"notes": found.notes}) if "json" in arguments else found)
