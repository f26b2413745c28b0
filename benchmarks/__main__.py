"""`./run bench NAME`: the last line printed is the benchmark's figures, as JSON."""

import importlib
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import use_fresh_home
from treegrowth.commands.prepare import compile_programs

NAMES = (
    "fits",
    "pages",
    "class",
    "burst",
    "stand",
    "calibration",
    "suspects",
    "rings",
    "ring_fits",
    "approximation",
    "drivers",
    "route",
)

if __name__ == "__main__":
    name, *sizes = sys.argv[1:] or [""]
    if name not in NAMES or len(sizes) > (2 if name == "class" else 0) or not all(map(str.isdecimal, sizes)):
        sys.exit(f"Usage: ./run bench {'|'.join(NAMES)}\n       ./run bench class [LEARNERS [SECONDS]]")
    with tempfile.TemporaryDirectory(prefix="treegrowth-bench-") as home:
        use_fresh_home(Path(home))
        # Or a program that is not yet compiled would be timed on stanli.
        compile_programs()
        # No module can be called "class".
        figures = importlib.import_module(f"benchmarks.{name.replace('class', 'classroom')}").run(*map(int, sizes))
    print(json.dumps(figures))
