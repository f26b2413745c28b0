"""Runs one chain with stanli, the Stan interpreter, and writes its draws as CmdStan would.

    python run_stanli.py id=1 seed=1 num_warmup=1000 num_samples=1000 delta=0.8 max_depth=10 output=draws.csv
    python run_stanli.py check

It reads model.stan, data.json, start_ID.json and any metric.json from the working folder. It is the only module that
imports stanli. It runs as a process of its own and goes into every fit's zip, so it imports nothing of the workshop.

stanli's `sample` returns only at the end, and has neither a chain number nor the unconstrained position from which to
go on. The C function beneath it has both, so this calls that, and needs exactly the pinned version of stanli.
"""

import ctypes
import json
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import stanli
from stanli import _dptr, _lib

CANNOT_RUN = "stanli cannot run this program: "
DRAWS_PER_BLOCK, STREAMS_PER_BLOCK, TRIES_TO_START = 50, 100, 100
LONGEST_WITHOUT_METRIC = 149
"""In a warm-up of at most this length, Stan adapts the step size alone."""
_FAULTS_OF_THE_PROGRAM = "out of bounds|incompatible|mismatch|must |bad_alloc"


def load(code: str, data: str, seed: int = 1) -> stanli.Model:
    """The program with its data. Exits with CANNOT_RUN if it is valid Stan that stanli lacks the means to run."""
    with warnings.catch_warnings():
        # Left as a warning, this would drop the generated quantities and carry on.
        warnings.filterwarnings("error", "(?s).*are unavailable")
        try:
            return stanli.Model(stan_code=code, data=data, seed=seed)
        except (RuntimeError, RuntimeWarning) as error:
            said = str(error)
            lacking = re.search(r"unsupported [^|)\n]*", said)
            if lacking or ("stanli compile" in said and not re.search(_FAULTS_OF_THE_PROGRAM, said)):
                sys.exit(CANNOT_RUN + (lacking[0] if lacking else said))
            raise


def starting_point(model: stanli.Model, given: dict[str, Any], rng: np.random.Generator) -> np.ndarray:
    """The unconstrained start. As in CmdStan, what is not given is drawn at random until the density is finite."""
    names = np.array([name.partition("[")[0] for name in model.constrained_names])
    given = {name: value for name, value in given.items() if name in names}
    position, drawn, fault = None, np.empty(len(names)), ""
    for _ in range(TRIES_TO_START):
        _lib.stanli_constrain(ctypes.c_void_p(model._m), _dptr(rng.uniform(-2, 2, model.n_unconstrained)), _dptr(drawn))
        try:
            position = model.unconstrain({name: drawn[names == name] for name in set(names.tolist())} | given)
        except ValueError as error:
            # A parameter with no elements has no column to be known by, yet must be given.
            if empty := re.search(r"no starting value for parameter (\w+)", fault := str(error)):
                given[empty[1]] = []
            continue
        with suppress(RuntimeError):
            if np.isfinite(np.append(*model.log_prob_grad(position))).all():
                break
    if position is None:
        raise RuntimeError(fault)
    # If the density is still not finite, the sampler says why.
    return position


class Chain:
    """A chain that is run a piece at a time. Each piece goes on from the last, with random numbers of its own."""

    def __init__(self, model: stanli.Model, options: dict[str, str], start: np.ndarray, metric: np.ndarray) -> None:
        self.model, self.options, self.position, self.metric = model, options, start, metric
        self.step_size, self.iteration, self.stream = 1.0, 0, int(options["id"])

    def _advance(self, warmup: int, draws: int, keep_warmup: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The unconstrained positions that are kept, and their rows of output."""
        run, tuning, options = stanli._SampleOpts(), stanli._MetricOpts(), self.options
        _lib.stanli_sample_opts_init(run)
        _lib.stanli_metric_opts_init(tuning)
        run.seed, run.chain_id, run.chains, run.num_threads = int(options["seed"]), self.stream, 1, 1
        run.delta, run.max_depth = float(options["delta"]), int(options["max_depth"])
        run.warmup, run.samples, run.save_warmup, run.inits = warmup, draws, keep_warmup, _dptr(self.position)
        tuning.adapt_engaged, tuning.step_size, tuning.inv_metric = warmup > 0, self.step_size, _dptr(self.metric)
        step_size, metric = np.empty(1), np.empty_like(self.metric)
        tuning.adapted_step_size, tuning.adapted_inv_metric = _dptr(step_size), _dptr(metric)
        widths = len(self.position), len(stanli.SAMPLER_COLUMNS), len(self.model._column_names()[0])
        positions, statistics, values = (np.empty((_lib.stanli_n_stored_draws(run), width)) for width in widths)
        outputs, error = (_dptr(positions), _dptr(statistics), _dptr(values)), ctypes.create_string_buffer(4096)
        progress = stanli._SampleProgressCallback(
            lambda chain, done, total, is_warmup, _: print(f"Iteration: {self.iteration + done}", flush=True)
        )
        watchers = progress, None, stanli._SamplePollCallback(), None, ctypes.c_int(), stanli._SampleReport()
        if _lib.stanli_sample_multi_metric(self.model._m, run, tuning, 10, *outputs, *watchers, error, len(error)):
            raise RuntimeError(error.value.decode(errors="replace"))
        if warmup:
            self.step_size, self.metric = step_size[0], metric
        self.position, self.stream = positions[-1].copy(), self.stream + STREAMS_PER_BLOCK
        self.iteration += warmup + draws
        return positions, np.hstack([statistics, values])

    def _adapt_step_size(self, option: str) -> np.ndarray:
        iterations = int(self.options[option])
        pieces = np.array_split(range(iterations), -(-iterations // LONGEST_WITHOUT_METRIC))
        return np.vstack([self._advance(len(piece), 0, keep_warmup=True)[0] for piece in pieces])

    def _warm_up_in_one_window(self) -> None:
        """CmdStan's init_buffer, window and term_buffer, for which stanli has no options."""
        self._adapt_step_size("init_buffer")
        window = self._adapt_step_size("window")
        # Stan's own estimate, which is shrunk a little towards a small constant.
        self.metric = (len(window) * window.var(axis=0, ddof=1) + 5e-3) / (len(window) + 5)
        self._adapt_step_size("term_buffer")

    def blocks(self) -> Iterator[np.ndarray]:
        """Warm up, and then give the rows of output, a block at a time."""
        warmup, draws = int(self.options["num_warmup"]), int(self.options["num_samples"])
        if "window" in self.options and warmup:
            self._warm_up_in_one_window()
        for done in range(0, draws, DRAWS_PER_BLOCK):
            yield self._advance(max(warmup - self.iteration, 0), min(DRAWS_PER_BLOCK, draws - done))[1]


def _text(name: str) -> str:
    return Path(name).read_text("utf-8")


def run_chain(options: dict[str, str]) -> None:
    """Sample from the files of the working folder into the CSV file `output`."""
    seed, chain = int(options["seed"]), int(options["id"])
    model = load(_text("model.stan"), _text("data.json"), seed)
    start = starting_point(model, json.loads(_text(f"start_{chain}.json")), np.random.default_rng([seed, chain, 1]))
    metric = np.ones(model.n_unconstrained)
    if Path("metric.json").exists():
        metric[:] = json.loads(_text("metric.json"))["inv_metric"]
    names = [re.sub(r"[\[,]", ".", name).rstrip("]") for name in model._column_names()[0]]
    with open(options["output"], "w", encoding="utf-8") as output:
        print(*stanli.SAMPLER_COLUMNS, *names, sep=",", file=output)
        for rows in Chain(model, options, start, metric).blocks():
            np.savetxt(output, rows, "%.9g", ",")
            output.flush()


if __name__ == "__main__":
    try:
        if sys.argv[1:] == ["check"]:
            stanli.stan_to_mir(_text("model.stan"))
        else:
            run_chain(dict(argument.split("=", 1) for argument in sys.argv[1:]))
    except MemoryError:
        sys.exit("Out of memory (bad_alloc).")
    except (RuntimeError, RuntimeWarning) as fault:
        sys.exit(str(fault))
