"""`treegrowth prepare`"""

import argparse
import math
import time
from concurrent.futures import ThreadPoolExecutor

from treegrowth.course.course import teach
from treegrowth.course.reading import read_course
from treegrowth.engines import programs
from treegrowth.engines.sampler_input import Engine
from treegrowth.engines.toolchain import find_toolchain
from treegrowth.fitting.cluster import worker_count
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.spec import AUTOMATIC
from treegrowth.lesson.preparation import PROGRAMS, STAND_IN, Preparation
from treegrowth.lesson.time_left import TimeLeft, in_words
from treegrowth.posterior import stan_code
from treegrowth.refusal import Refusal


def run(arguments: argparse.Namespace) -> None:
    """Compile the programs and run the lesson's fits, so that a class waits for neither."""
    if arguments.course:
        teach(read_course(arguments.course))
    engine = Engine.CMDSTAN.value
    try:
        compile_programs()
    except Refusal as refusal:
        if arguments.programs_only:
            raise
        print(f"{refusal} The lesson's fits will run on stanli, which needs no compiler.", flush=True)
        engine = AUTOMATIC
    if not arguments.programs_only:
        _run_lesson_fits(arguments.simulated, arguments.all_plots, engine)


def compile_programs() -> None:
    """Install CmdStan if need be, and compile every model's program."""
    toolchain = find_toolchain()
    if not toolchain.is_installed():
        print(f"Installing CmdStan {toolchain.version} from conda-forge", flush=True)
        toolchain.install()
    # A compiler takes about 2 GB, so no more than four run at once.
    at_once, began = min(max(worker_count(), 1), 4), time.monotonic()
    with ThreadPoolExecutor(at_once) as pool:
        for done, _ in enumerate(pool.map(programs.build, map(stan_code.source, PROGRAMS)), 1):
            rounds_done, rounds = math.ceil(done / at_once), math.ceil(len(PROGRAMS) / at_once)
            left = in_words((time.monotonic() - began) / rounds_done * (rounds - rounds_done), "compiling")
            print(f"Compiled {done} of {len(PROGRAMS)}: {PROGRAMS[done - 1]}{left}", flush=True)


def _run_lesson_fits(simulated: bool, all_plots: bool, engine: str) -> None:
    with Fitter() as fitter:
        preparation = Preparation(fitter, simulated, all_plots, engine=engine)
        preparation.plan()
        for real, failure in preparation.download_failures.items():
            print(f"{failure} Preparing {STAND_IN[real]} instead of {real}.")
        time_left = TimeLeft(preparation.steps, fitter, engine)
        preparation.start(then_cmdstan=False)
        for done, step in enumerate(preparation.steps, 1):
            while not step.ended.wait(0.2):
                pass
            if step.failure:
                raise step.failure
            left = in_words(time_left.seconds(), "fitting")
            print(f"Fitted {done} of {len(preparation.steps)}: {step.title}{left}", flush=True)
    print(f"Ready: the lesson on {' and '.join(map(preparation.best, STAND_IN))} now works offline.")
