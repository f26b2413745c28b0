"""The `treegrowth` command."""

import argparse
import atexit
import gc
import importlib
import io
import signal
import sys
from typing import NoReturn

from treegrowth.refusal import Refusal


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def _file_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("for a file that cannot say")
    group.add_argument("--id", action="append", metavar="COLUMN", help="what identifies a tree; repeatable")
    group.add_argument("--units", metavar="cm|mm|in")
    group.add_argument("--years", metavar="Y,Y,…", help="of the censuses, in the order of their columns or numbers")
    group.add_argument("--diameter-column", action="append", metavar="COLUMN", help="repeatable, for a wide table")
    group.add_argument("--year-column", metavar="COLUMN")
    for role in ("species", "plot", "status", "canopy", "height", "notes"):
        group.add_argument(f"--{role}-column", metavar="COLUMN")
    group.add_argument("--girth", action="store_true", help="the sizes are girths, not diameters")
    group.add_argument("--date-order", choices=["dmy", "mdy"], help="of dates such as 03/04/2010")
    group.add_argument("--sheet", metavar="NAME", help="of a workbook or an RData file with several tables; or all")
    group.add_argument("--trust-reading", action="store_true", help="go on although the reading looks implausible")


def _ring_file_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("your own rings")
    group.add_argument("--rings", action="extend", nargs="+", metavar="FILE", help="one or more files of ring widths")
    group.add_argument("--ring-units", choices=["mm", "cm", "in", "0.01mm", "0.001mm"], help="of a table of widths")
    group.add_argument("--trees", metavar="FILE", help="a table of the cored trees; --data is then their censuses")
    group.add_argument("--area", action="append", metavar="[PLOT=]SIZE", help="hectares, or a radius such as 20m")
    group.add_argument("--nest", action="append", metavar="CM=SIZE", help="20=13m: trees under 20 cm only within 13 m")
    group.add_argument("--nested-census", choices=["yes", "no"], help="whether the censuses kept to the nests too")
    group.add_argument("--accept-matches", action="store_true", help="use equations matched by genus or family")
    group.add_argument("--equation", action="append", metavar="SPECIES=B0,B1", help="or =QURU; repeatable")


def _fit_options(fit: argparse.ArgumentParser) -> None:
    fit.add_argument(
        "model", nargs="?", metavar="MODEL", help="such as gompertz, pooled-growth or rings, or a PROGRAM.stan"
    )
    fit.add_argument(
        "--data",
        action="extend",
        nargs="+",
        metavar="NAME|FILE",
        help="av06, practice, harvard, practice-rings, or files",
    )
    fit.add_argument("--no-cache", action="store_true", help="sample again even if the fit is cached")
    fit.add_argument("--out", metavar="FILE", help="save FILE.nc (ArviZ), FILE.csv (draws) or FILE.zip (Python and R)")
    fit.add_argument("--json", action="store_true", help="print one JSON object")

    group = fit.add_argument_group("which trees (default: all)")
    group.add_argument("--first", type=int, metavar="N", help="keep the first N tree ids before cleaning")
    group.add_argument("--drop", action="append", metavar="TREE_ID", help="leave a tree out; repeatable")
    group.add_argument("--plot", action="append", metavar="P", help="keep this plot; repeatable for growth curves")
    group.add_argument(
        "--species", action="append", metavar="CODE", help="growth curves: keep this species; repeatable"
    )
    group.add_argument("--min-visits", type=int, metavar="N", help="growth curves: the fewest readings a tree needs")
    group.add_argument("--until", type=float, metavar="YEAR", help="hide later visits, and score a forecast of them")
    group.add_argument("--since", type=int, metavar="YEAR", help="ring and census models: the first year")
    group.add_argument("--cored-only", action="store_true", help="ring and census models: leave out uncored trees")

    group = fit.add_argument_group("the model")
    group.add_argument("--noise", metavar="KIND", help="normal (the default), student-t or log-normal")
    group.add_argument("--published", action="store_true", help="ring and census models: as published, no tape factor")
    group.add_argument("--prior", action="append", metavar="NAME=VALUE", help="such as growth_rate=3; repeatable")
    group.add_argument("--lesson-priors", action="store_true", help="do not widen the priors to suit your own trees")
    group.add_argument("--starter", metavar="MODEL", help="the model that lends PROGRAM.stan its data and priors")

    group = fit.add_argument_group("drivers and forecasts")
    group.add_argument(
        "--driver", action="append", metavar="NAME", help="size, canopy, crowding, a column, or rain:6-8"
    )
    group.add_argument("--climate", metavar="FILE", help="monthly or yearly weather, for a ring model")
    group.add_argument(
        "--no-trend", dest="trend", action="store_false", help="weather without a trend or correlated years"
    )
    group.add_argument("--forecast", type=float, metavar="YEAR", help="pooled-growth: each living tree's diameter then")

    group = fit.add_argument_group("the sampler")
    for name in ("seed", "chains", "warmup", "draws", "max-depth"):
        group.add_argument(f"--{name}", type=int, metavar="N")
    group.add_argument("--engine", metavar="NAME", help="cmdstan or stanli (default: whichever suits and is ready)")
    group.add_argument("--target-acceptance", type=float, metavar="P", help="Stan's adapt_delta")
    _file_options(fit)
    _ring_file_options(fit)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="treegrowth", description="Learn Bayesian modelling with real trees.")
    commands = parser.add_subparsers(dest="command", required=True)

    serve = commands.add_parser("serve", help="start the workshop (the default)")
    serve.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets other machines in (default: %(default)s)")
    serve.add_argument("--port", type=int, help="default: 8501, or the next free one")
    serve.add_argument("--url", metavar="ADDRESS", help="what learners open, for the QR code and shared links")
    serve.add_argument("--no-browser", action="store_true", help="do not open a browser")
    serve.add_argument("--worker-port", type=int, metavar="P", help="let `treegrowth worker` join on this port")

    course = commands.add_parser("course", help="write an example of a course of your own, or check one")
    course.add_argument("action", choices=["new", "check"])
    course.add_argument("folder", metavar="FOLDER")

    worker = commands.add_parser("worker", help="lend this machine's cores to a workshop on another")
    worker.add_argument("address", metavar="ADDRESS", help="as the server printed it: tls://HOST:PORT")
    worker.add_argument("--credentials", metavar="FILE", help="a copy of the server's worker.pem")

    prepare = commands.add_parser("prepare", help="fetch the data, install CmdStan, compile, and run the lesson's fits")
    for command in (serve, prepare):
        command.add_argument("--course", metavar="FOLDER", help="your own title, steps, data, questions and exercises")
    prepare.add_argument("--simulated", action="store_true", help="prepare the practice data, not the real")
    prepare.add_argument("--all-plots", action="store_true", help="also fit rings and censuses to all plots together")
    prepare.add_argument("--programs-only", action="store_true", help="install and compile; no data and no fits")

    # An option that is not given is not passed on, and each goes to `tg.fit` or `tg.check` under its own name.
    _fit_options(
        commands.add_parser("fit", help="fit a model and diagnose the fit", argument_default=argparse.SUPPRESS)
    )

    inspect = commands.add_parser(
        "inspect", help="read and check files of diameters or ring widths", argument_default=argparse.SUPPRESS
    )
    inspect.add_argument("file", nargs="+", metavar="FILE")
    inspect.add_argument("--json", action="store_true", help="print one JSON object")
    _file_options(inspect)
    return parser


def _print_any_character() -> None:
    """Windows gives redirected output a code page that has no σ. A terminal keeps its own encoding."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def main() -> None:
    """Run the command that the arguments name. A refusal ends it with one sentence."""
    _print_any_character()
    words = sys.argv[1:]
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help")):
        words = ["serve", *words]
    arguments = _parser().parse_args(words)
    # The libraries' objects live for good. Searching them for garbage slows every import, every page and the exit.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        importlib.import_module(f"treegrowth.commands.{arguments.command}").run(arguments)
    except Refusal as refusal:
        if log := getattr(refusal, "log", ""):
            print(log.rstrip(), file=sys.stderr)
        sys.exit(f"treegrowth: {refusal}")
    except KeyboardInterrupt:
        sys.exit(130)
