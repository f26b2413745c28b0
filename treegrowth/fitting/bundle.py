"""A fit as a zip that repeats it anywhere, with stanli, CmdStanPy or cmdstanr alone."""

import csv
import io
import zipfile
from collections.abc import Mapping
from typing import Any

import jinja2

from treegrowth import places
from treegrowth.engines import stanli
from treegrowth.engines.engine import RUNNERS, with_version
from treegrowth.engines.sampler_input import Engine, to_json
from treegrowth.fitting.bundle_plot import bundle_plot
from treegrowth.fitting.request import Request

BUNDLE_VERSION = 1
_CMDSTANR_NAMES = {
    "num_warmup": "iter_warmup",
    "num_samples": "iter_sampling",
    "delta": "adapt_delta",
    "max_depth": "max_treedepth",
}
_CMDSTANPY_NAMES = _CMDSTANR_NAMES | {
    "init_buffer": "adapt_init_phase",
    "window": "adapt_metric_window",
    "term_buffer": "adapt_step_size",
    "metric_file": "inv_metric",
}


def _script(name: str, line: str, options: Mapping[str, Any], names: Mapping[str, str], **more: Any) -> str:
    text = (places.WORKSHOP_DATA / "bundle" / f"{name}.jinja").read_text("utf-8")
    lines = "\n".join(line.format(names.get(option, option), value) for option, value in options.items())
    template = jinja2.Template(text, trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined)
    return template.render(chains=options["chains"], options=lines, **more)


def bundle(request: Request) -> bytes:
    """The program, its input, and a script in each language that runs them."""
    given, trees, plot = request.sampler_input(), request.target.trees, bundle_plot(request.target)
    about = {"format": BUNDLE_VERSION, "trees": trees.ids, "species": trees.species_codes, "data_credit": trees.credit}
    about |= {"engine": str(given.engine), "engine_version": RUNNERS[given.engine].version()}
    on_cmdstan = given.engine is Engine.CMDSTAN
    of_engine = {
        "engine": with_version(given.engine),
        "on_cmdstan": on_cmdstan,
        "needs_cmdstan": on_cmdstan and request.is_stand_in,
        "stanli_version": stanli.version(),
        "stanli_arguments": " ".join(stanli.arguments(given)),
        "settings": given.settings,
    }
    in_python: dict[str, object] = {"chains": len(given.starts), **given.options}
    in_r = dict(in_python)
    if given.metric:
        in_python["metric_file"], in_r["metric_file"] = 'str(here / "metric.json")', '"metric.json"'
    files = given.files | {
        "about.json": to_json(about),
        "reproduce.py": _script("reproduce.py", "        {}={},", in_python, _CMDSTANPY_NAMES, **of_engine),
        "reproduce.R": _script("reproduce.R", "  {} = {},", in_r, _CMDSTANR_NAMES, plot=plot, **of_engine),
        stanli.SCRIPT.name: stanli.SCRIPT.read_text("utf-8"),
    }
    if plot:
        # A cell of text starts with a word of ours, so none can pass for a formula.
        files["plot.csv"] = plot.rows.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC)
    if plot and plot.program:
        files["predict.stan"] = plot.program
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()
