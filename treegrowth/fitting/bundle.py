"""A fit as a zip that repeats it anywhere, with CmdStanPy alone."""

import io
import zipfile

from treegrowth.engines.sampler_input import to_json
from treegrowth.engines.toolchain import find_toolchain
from treegrowth.fitting.request import Request

BUNDLE_VERSION = 1
_CMDSTANPY_NAMES = {
    "num_warmup": "iter_warmup",
    "num_samples": "iter_sampling",
    "delta": "adapt_delta",
    "max_depth": "max_treedepth",
    "init_buffer": "adapt_init_phase",
    "window": "adapt_metric_window",
    "term_buffer": "adapt_step_size",
}
_SCRIPT = '''"""Repeats a fit from the Tree Growth Workshop, which ran it with CmdStan {version}.

    pip install cmdstanpy
    python -m cmdstanpy.install_cmdstan
    python reproduce.py

about.json has the trees' ids, in the order of the parameters. Another compiler gives other draws of the same posterior.
"""

from pathlib import Path

from cmdstanpy import CmdStanModel

here = Path(__file__).resolve().parent
model = CmdStanModel(stan_file=here / "model.stan")
fit = model.sample(
    data=str(here / "data.json"),
    inits=[str(here / f"start_{{chain}}.json") for chain in range(1, {chains} + 1)],
{options}    show_progress=False,
)
summary = fit.summary()
summary.to_csv(here / "summary.csv")
print(summary)
print(fit.diagnose())
'''


def bundle(request: Request) -> bytes:
    """The program, its input, and a script that runs them."""
    given, trees = request.sampler_input(), request.target.trees
    options: dict[str, object] = {"chains": len(given.starts)}
    options |= {_CMDSTANPY_NAMES.get(name, name): value for name, value in given.options.items()}
    if given.metric:
        options["inv_metric"] = 'str(here / "metric.json")'
    about = {"format": BUNDLE_VERSION, "trees": trees.ids, "species": trees.species_codes, "data_credit": trees.credit}
    files = given.files | {"about.json": to_json(about)}
    lines = "".join(f"    {name}={value},\n" for name, value in options.items())
    files["reproduce.py"] = _SCRIPT.format(version=find_toolchain().version, chains=len(given.starts), options=lines)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()
